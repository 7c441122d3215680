import { buffer } from "node:stream/consumers";
import { findExecutable } from "../../../host/executable.ts";
import { spawnOwned } from "../../../host/owned-process.ts";
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import type { Reader } from "./reader.ts";

/** Runs one of the user's programs, and gives what it prints. */
export async function runTool(command: string, args: readonly string[], reader: Reader, input = ""): Promise<string> {
  const { directory, environment, signal } = reader;
  const program = await findExecutable(command, environment, directory);
  if (!program) throw new PlinthError(`\`${command}\` was not found`, { hint: "Install it, and put it on PATH." });
  const { child, exited, stop } = spawnOwned(program, args, { cwd: directory, env: environment });
  const halt = (): void => void stop();
  signal?.addEventListener("abort", halt);
  child.stdin?.on("error", () => {}).end(input);
  const [exit, output, errors] = await Promise.all([
    exited,
    child.stdout && buffer(child.stdout),
    child.stderr && buffer(child.stderr),
  ]);
  signal?.removeEventListener("abort", halt);
  const detail = exit.error ? messageOf(exit.error) : String(errors).trim();
  if (exit.code !== 0) throw new PlinthError(`\`${command}\` failed`, { detail: detail || undefined });
  for (const line of detail.split("\n").filter((text) => /warn/i.test(text))) reader.warn(`${command}: ${line}`);
  return String(output);
}
