// Starting Node is the slowest part of a small run. The launcher starts a program's process while it loads the engine.
import type { ChildProcess, SpawnOptions } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import type { Environment } from "./installation.ts";

interface Spare {
  readonly child: ChildProcess;
  readonly directory: string;
  readonly environment: Environment;
}

/** The fourth is the pipe to the engine. */
export const HOST_STDIO: SpawnOptions["stdio"] = ["ignore", "pipe", "pipe", "pipe"];

// The launcher and the bundle each have a copy of this module.
const KEY: unique symbol = Symbol.for("plinth.spareHost");
const holder = globalThis as { [KEY]?: Spare | undefined };

/** It only guesses that one is needed. The process runs no user's code until it is told to, and ends with its pipe. */
export function startSpareHost(script: string): void {
  const { spawn } = process.getBuiltinModule("node:child_process");
  const child = spawn(process.execPath, [script], { stdio: HOST_STDIO, detached: true });
  child.on("error", () => {});
  holder[KEY] = { child, directory: process.cwd(), environment: { ...process.env } };
  // If nothing took it, it would outlive a refused command, and then write a code cache that holds no program's run.
  process.on("exit", () => holder[KEY]?.child.kill("SIGKILL"));
}

/** The launcher's process, if it is still running and was started just as the caller would start one. */
export function takeSpareHost(directory: string, environment: Environment): ChildProcess | undefined {
  const spare = holder[KEY];
  if (!spare) return undefined;
  holder[KEY] = undefined;
  const { child } = spare;
  const isRunning = child.pid !== undefined && child.exitCode === null && child.signalCode === null;
  if (isRunning && spare.directory === directory && isDeepStrictEqual(spare.environment, { ...environment }))
    return child;
  child.kill("SIGKILL");
  return undefined;
}
