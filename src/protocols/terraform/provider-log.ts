// TF_LOG and TF_LOG_PATH. A provider logs requests and responses, so its log goes to a private file and never to the screen.
import { closeSync, fchmodSync, fstatSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { type Environment, plinthHome } from "../../host/installation.ts";
import { type Diagnostic, messageOf, PlinthError } from "../../model/diagnostic.ts";

export interface LogOptions {
  readonly address: string;
  readonly directory: string;
  readonly environment: Environment;
  /** Told where the provider's log goes. */
  readonly notify?: (notice: Diagnostic) => void;
}

const LEVELS = ["trace", "debug", "info", "warn", "error"];
/** In the SDK's JSON lines, and in those of Go's own logger. */
const LEVEL_OF_LINE = /"@level":"(\w+)"|\[(TRACE|DEBUG|INFO|WARN|ERROR)\]/;

const STARTED = new Date().toISOString().replace(/\W/g, "").slice(0, 15);
const announced = new Set<string>();

/** As in Terraform, any word that is not a level means `trace`. */
function levelOf({ TF_LOG, TF_LOG_PROVIDER }: Environment): string {
  const word = (TF_LOG_PROVIDER || TF_LOG || "off").toLowerCase();
  return word === "off" || LEVELS.includes(word) ? word : "trace";
}

/** The variables that set a provider's loggers. Left alone, they trace every call, which takes longer than most calls. */
export function loggerSettings({ address, environment }: LogOptions): Environment {
  const level = levelOf(environment);
  const provider = address.slice(address.lastIndexOf("/") + 1).replaceAll("-", "_");
  const loggers = ["SDK", "SDK_PROTO", "SDK_FRAMEWORK", "SDK_MUX", "SDK_HELPER_SCHEMA", `PROVIDER_${provider}`];
  const names = loggers.map((logger) => `TF_LOG_${logger.toUpperCase()}`);
  return Object.fromEntries(names.map((name) => [name, (level !== "off" && environment[name]) || level]));
}

/** Opens the file, and gives the function that copies a provider's log there. `undefined` if no log is asked for. */
export function openProviderLog(options: LogOptions): ((log: Readable) => void) | undefined {
  const { address, directory, environment, notify } = options;
  const least = LEVELS.indexOf(levelOf(environment));
  if (least < 0) return undefined;
  const usual = join(plinthHome(environment), "logs", `providers-${STARTED}-${process.pid}.log`);
  const path = resolve(directory, environment.TF_LOG_PATH || usual);
  const file = openPrivately(path);
  if (notify && !announced.has(path)) {
    announced.add(path);
    const hint = "It may hold secrets in the clear. Read it before you share it, and delete it afterwards.";
    notify({ severity: "warning", message: `the log of Terraform providers is written to ${path}`, hint });
  }
  return (log) => {
    const lines = createInterface({ input: log }).on("close", () => closeSync(file));
    lines.on("line", (line) => {
      const [, inJson, inText] = LEVEL_OF_LINE.exec(line) ?? [];
      const level = LEVELS.indexOf((inJson ?? inText ?? "error").toLowerCase());
      try {
        if (level >= least) writeSync(file, `${address}: ${line}\n`);
      } catch {
        // A full disk is no reason to break off a deployment.
      }
    });
  };
}

function openPrivately(path: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const file = openSync(path, "a", 0o600);
    if (fstatSync(file).isFile()) fchmodSync(file, 0o600);
    return file;
  } catch (error) {
    throw new PlinthError(`the providers' log cannot be written: ${messageOf(error)}`, {
      hint: "Set TF_LOG_PATH to a file of your own, or unset TF_LOG.",
    });
  }
}
