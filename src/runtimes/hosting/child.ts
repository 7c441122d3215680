import type { Writable } from "node:stream";
import type { Environment } from "../../host/installation.ts";
import { type Exit, spawnOwned } from "../../host/owned-process.ts";
import { codeOf, messageOf, PlinthError } from "../../model/diagnostic.ts";
import { drained, eachLine } from "../../protocols/pulumi/child-output.ts";

export interface Command {
  readonly command: string;
  readonly args: readonly string[];
  readonly environment: Environment;
}

export interface ChildOptions {
  readonly directory: string;
  readonly signal?: AbortSignal;
  /** Written to file descriptor 3. Unlike arguments and the environment, no other process can read that. */
  readonly handover?: string;
  readonly onLine: (line: string, stream: "stdout" | "stderr") => void;
}

/** Runs a command to its end, or until `signal` fires. */
export async function runChild({ command, args, environment }: Command, options: ChildOptions): Promise<Exit> {
  const { directory, signal, handover, onLine } = options;
  signal?.throwIfAborted();
  try {
    const owned = spawnOwned(command, args, {
      cwd: directory,
      env: environment,
      stdio: ["ignore", "pipe", "pipe", handover === undefined ? "ignore" : "pipe"],
    });
    const { child, stop } = owned;
    // A child that ends before it has read this says why itself.
    (child.stdio[3] as Writable | null)?.on("error", () => {}).end(handover);
    for (const stream of ["stdout", "stderr"] as const) eachLine(child[stream], (line) => onLine(line, stream));
    const abort = (): void => void stop();
    signal?.addEventListener("abort", abort);
    const exit = await drained(owned);
    signal?.removeEventListener("abort", abort);
    if (exit.error) throw exit.error;
    for (const stream of child.stdio) stream?.destroy();
    return exit;
  } catch (error) {
    const tooBig = codeOf(error) === "E2BIG";
    throw new PlinthError(`${command} could not be started: ${messageOf(error)}`, {
      hint: tooBig
        ? "Its environment, which holds the stack's config, is too large. Move big values to files."
        : undefined,
    });
  }
}

/** Runs a compiler or the like, and gives what it printed. If it fails, that is the detail of the error. */
export async function runTool(
  tool: Command,
  options: Pick<ChildOptions, "directory" | "signal">,
  failure: (output: string) => { readonly message: string; readonly hint?: string },
): Promise<string> {
  const [printed, all]: [string[], string[]] = [[], []];
  const onLine: ChildOptions["onLine"] = (line, stream) => {
    all.push(line);
    if (stream === "stdout") printed.push(line);
  };
  if ((await runChild(tool, { ...options, onLine })).code === 0) return printed.join("\n").trim();
  const { message, hint } = failure(all.join("\n"));
  throw new PlinthError(message, { detail: all.join("\n").trim() || undefined, hint });
}
