import { once } from "node:events";
import type { Readable } from "node:stream";
import { LONGEST_TIMER_MS } from "../util/timers.ts";
import type { Environment } from "./installation.ts";
import { type Exit, spawnOwned } from "./owned-process.ts";

/** Of each of stdout and stderr, this much is kept, from the end. */
export const OUTPUT_LIMIT = 1024 * 1024;
/** How long to wait for pipes that a process outside the script's group holds open. */
const PIPE_GRACE_MS = 2000;

export interface Script {
  /** The interpreter and its arguments, with the script's text last. */
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
  readonly stdin: string | undefined;
  readonly timeoutMs: number | undefined;
  readonly signal: AbortSignal;
  /** Lets what the script starts in the background live on. */
  readonly keepDaemons?: boolean;
  readonly onOutput?: (chunk: Buffer) => void;
}

export interface Captured {
  readonly text: string;
  readonly truncated: boolean;
}

export interface ScriptResult extends Exit {
  readonly stdout: Captured;
  readonly stderr: Captured;
  readonly timedOut: boolean;
}

export async function runScript(script: Script): Promise<ScriptResult> {
  const { argv, cwd, env, stdin, timeoutMs, signal, keepDaemons, onOutput } = script;
  signal.throwIfAborted();
  const [command = "", ...args] = argv;
  const { child, exited, stop } = spawnOwned(command, args, { cwd, env, stdio: "pipe", keepDaemons });
  const [stdout, stderr] = [capture(child.stdout, onOutput), capture(child.stderr, onOutput)];
  // A script need not read its input.
  child.stdin?.on("error", () => {}).end(stdin);

  let timedOut = false;
  const abort = (): unknown => stop();
  const expire = (): void => {
    timedOut = true;
    void stop();
  };
  const timer = timeoutMs ? setTimeout(expire, Math.min(timeoutMs, LONGEST_TIMER_MS)) : undefined;
  signal.addEventListener("abort", abort, { once: true });
  const closed = once(child, "close").catch(() => {});
  const exit = await exited;
  clearTimeout(timer);
  signal.removeEventListener("abort", abort);

  // The pipes get one more turn of the event loop, in case it was busy for the whole of the grace.
  const closePipes = (): void => void [child.stdout?.destroy(), child.stderr?.destroy()];
  const grace = setTimeout(setImmediate, PIPE_GRACE_MS, closePipes);
  await closed;
  clearTimeout(grace);
  return { ...exit, stdout: stdout(), stderr: stderr(), timedOut };
}

function capture(stream: Readable | null, onOutput: Script["onOutput"]): () => Captured {
  let chunks: Buffer[] = [];
  let held = 0;
  let total = 0;
  const tail = (): Buffer => Buffer.concat(chunks).subarray(-OUTPUT_LIMIT);
  stream?.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    held += chunk.length;
    total += chunk.length;
    if (held > 2 * OUTPUT_LIMIT) [chunks, held] = [[tail()], OUTPUT_LIMIT];
    onOutput?.(chunk);
  });
  return () => {
    const truncated = total > OUTPUT_LIMIT;
    const text = tail()
      .toString()
      .replace(/\r?\n$/, "");
    // The cut may fall inside a character.
    return { text: truncated ? text.replace(/^\uFFFD{1,3}/, "") : text, truncated };
  };
}
