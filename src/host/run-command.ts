import { text } from "node:stream/consumers";
import { PlinthError } from "../model/diagnostic.ts";
import type { Environment } from "./installation.ts";
import { spawnOwned } from "./owned-process.ts";

export interface CommandOptions {
  readonly directory: string;
  readonly environment: Environment;
  readonly signal?: AbortSignal;
}

export interface CommandResult {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program to its end. It rejects only if the program cannot be started, or is cancelled. */
export async function runCommand(
  command: string,
  args: readonly string[],
  { directory, environment, signal }: CommandOptions,
): Promise<CommandResult> {
  const running = spawnOwned(command, args, { cwd: directory, env: environment, stdio: ["ignore", "pipe", "pipe"] });
  const stop = (): void => void running.stop();
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  const outputs = [running.child.stdout, running.child.stderr].map((pipe) => pipe && text(pipe).catch(() => ""));
  const { code, error } = await running.exited;
  signal?.removeEventListener("abort", stop);
  if (error) throw new PlinthError(`${command} cannot be started`, { hint: "Install it, and put it on PATH." });
  if (signal?.aborted) throw new PlinthError(`${command} was cancelled`);
  const [stdout, stderr] = await Promise.all(outputs);
  return { ok: code === 0, stdout: stdout ?? "", stderr: stderr ?? "" };
}
