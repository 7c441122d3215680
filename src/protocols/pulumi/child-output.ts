// Reading what a program or plugin prints, up to its end.
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Exit, OwnedProcess } from "../../host/owned-process.ts";

/** Once a process has gone its pipes close at once, unless something that left its group holds them. */
const DRAIN_LIMIT_MS = 1000;

export function eachLine(input: Readable | null, use: (line: string) => void): void {
  if (input) createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY }).on("line", use);
}

/** Resolves when a process that has just been started has ended, and all its output has been read. */
export async function drained({ child, exited }: OwnedProcess): Promise<Exit> {
  const closed = new Promise((resolve) => child.once("close", resolve));
  const exit = await exited;
  await Promise.race([closed, sleep(DRAIN_LIMIT_MS, undefined, { ref: false })]);
  return exit;
}
