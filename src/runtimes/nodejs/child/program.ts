// What Pulumi's runner takes for the program: it calls the default export inside the stack.
import { closeSync, readFileSync } from "node:fs";
import { isPlinthError } from "../../../model/diagnostic.ts";
import { DIAGNOSTICS_HEADING } from "../../hosting/crashes.ts";
import type { Handover } from "../program.ts";
import { loadEntry, requireFor } from "./load.ts";

interface Sdk {
  readonly Resource: { framePositionRegExp?: RegExp };
  readonly RunError: new (message: string) => Error;
  readonly runtime: { setAllConfig(config: Handover["config"], secretKeys: Handover["secretKeys"]): void };
}

const HANDOVER_DESCRIPTOR = 3;

export default async function runProgram(): Promise<unknown> {
  const { load, config, secretKeys }: Handover = JSON.parse(readFileSync(HANDOVER_DESCRIPTOR, "utf8"));
  closeSync(HANDOVER_DESCRIPTOR);
  const sdk: Sdk = requireFor(load)("@pulumi/pulumi");
  sdk.runtime.setAllConfig(config, secretKeys);
  // The SDK finds where a resource is declared with this pattern. Its own misses code that is in no named function.
  sdk.Resource.framePositionRegExp &&= /^\s*at (?:async )?(?:.* \()?(?<file>.*):(?<line>\d+):(?<column>\d+)\)?$/;
  mendStackTraces();
  signalOnlySuccess(requireFor(load));
  try {
    const exported = await loadEntry(load);
    return await (typeof exported === "function" ? exported() : exported);
  } catch (error) {
    // The SDK logs the message of a RunError as it is.
    throw isPlinthError(error)
      ? new sdk.RunError(`${DIAGNOSTICS_HEADING}\n${JSON.stringify(error.diagnostics)}`)
      : error;
  }
}

/**
 * The SDK's source maps put its files directly under node_modules/@pulumi. On such a frame Node's `inspect`, with which
 * the SDK formats an uncaught error, loops until it runs out of memory.
 */
function mendStackTraces(): void {
  const format = Error.prepareStackTrace;
  if (!format) return;
  Error.prepareStackTrace = (error, sites) =>
    String(format(error, sites)).replace(/(\/node_modules\/@[^/\n]+\/)(?=[^/\n]*$)/gm, "$1./");
}

/**
 * The SDK says that the program is through when the event loop is empty, and only on exit looks for promises that never
 * settled. A program with hooks exits after the deletes, which would take the resources that wait for such a promise.
 */
function signalOnlySuccess(require: ReturnType<typeof requireFor>): void {
  const settings: { signalAndWaitForShutdown?(): Promise<void> } = require("@pulumi/pulumi/runtime/settings");
  const signal = settings.signalAndWaitForShutdown;
  if (!signal) return;
  const state: { getStore(): { leakCandidates?: Set<unknown> } } = require("@pulumi/pulumi/runtime/state");
  settings.signalAndWaitForShutdown = async () => {
    if (!process.exitCode && !state.getStore().leakCandidates?.size) await signal();
  };
}
