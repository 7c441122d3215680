// What the launcher can tell about the current folder before any of the engine has loaded. A wrong guess costs only time.
import { existsSync, readFileSync } from "node:fs";

export interface ProjectGuess {
  readonly runtime: string;
  /** It has pinned providers or plugins. */
  readonly isLocked: boolean;
}

export function guessProject(): ProjectGuess {
  return { runtime: guessRuntime(), isLocked: existsSync("plinth.lock") };
}

function guessRuntime(): string {
  try {
    const named = /^runtime: *([a-z]{1,12})\b/m.exec(readFileSync("plinth.yaml", "latin1"))?.[1];
    return named ?? (existsSync("index.ts") ? "plinth" : "other");
  } catch {
    return existsSync("Pulumi.yaml") ? "pulumi" : "other";
  }
}
