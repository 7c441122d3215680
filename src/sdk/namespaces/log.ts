import type { Severity } from "../../model/diagnostic.ts";
import type { Resource } from "../resource.ts";
import { urnOf } from "../resource-state.ts";
import { tryCurrentRun } from "../scope.ts";
import { callerOf } from "../source.ts";

/** An `ephemeral` message about a resource shows as its status, until the next. `streamId` has no effect. */
export type Logger = (message: string, resource?: Resource, streamId?: number, ephemeral?: boolean) => Promise<void>;

function logger(severity: Severity): Logger {
  const log: Logger = (given, resource, _streamId, ephemeral) => {
    // An output refuses to become a string, and says what to do.
    const message = String(given);
    const programRun = tryCurrentRun();
    if (!programRun) return Promise.resolve(console.error(`${severity}: ${message}`));
    const source = severity === "warning" || severity === "error" ? callerOf(log) : undefined;
    const send = async (): Promise<void> => {
      const urn = resource && (await urnOf(resource).catch(() => undefined));
      if (urn && ephemeral && severity !== "error") programRun.monitor.status(urn, message);
      else programRun.monitor.log({ severity, message, ...(urn && { urn }), ...(source && { source }) });
    };
    return programRun.track({ label: "a log message", source }, send());
  };
  return log;
}

export const debug: Logger = logger("debug");
export const info: Logger = logger("info");
export const warn: Logger = logger("warning");
/** Fails the run, though the program goes on. */
export const error: Logger = logger("error");
