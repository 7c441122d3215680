import type { Writable } from "node:stream";
import type { Environment } from "../../host/installation.ts";
import { type Exit, type OwnedProcess, spawnOwned } from "../../host/owned-process.ts";
import { codeOf, messageOf, PlinthError } from "../../model/diagnostic.ts";
import { drained, eachLine } from "../../protocols/pulumi/child-output.ts";

export interface Command {
  readonly command: string;
  readonly args: readonly string[];
  readonly environment: Environment;
}

type LineListener = (line: string, stream: "stdout" | "stderr") => void;

export interface ChildOptions {
  readonly directory: string;
  readonly signal?: AbortSignal;
  /** Written to file descriptor 3. Unlike arguments and the environment, no other process can read that. */
  readonly handover?: string;
  readonly onLine: LineListener;
}

/** A process that has started. Nothing is lost of what it prints before `run` is called. */
export interface StartedChild {
  isRunning(): boolean;
  /** Gives it its handover, and waits for its end, or stops it when `signal` fires. */
  run(options: Omit<ChildOptions, "directory">): Promise<Exit>;
  kill(): void;
}

/** Runs a command to its end, or until `signal` fires. */
export async function runChild(command: Command, options: ChildOptions): Promise<Exit> {
  options.signal?.throwIfAborted();
  return startChild(command, options.directory, options.handover !== undefined).run(options);
}

export function startChild(command: Command, directory: string, takesHandover: boolean): StartedChild {
  const owned = spawnChild(command, directory, takesHandover);
  const { child, stop } = owned;
  const ended = drained(owned);
  const earlyLines: Parameters<LineListener>[] = [];
  let listener: LineListener = (...line) => earlyLines.push(line);
  for (const stream of ["stdout", "stderr"] as const) eachLine(child[stream], (line) => listener(line, stream));
  // A child that ends before it has read its handover says why itself.
  const pipe = (child.stdio?.[3] as Writable | null | undefined)?.on("error", () => {});

  const run: StartedChild["run"] = async ({ signal, handover, onLine }) => {
    listener = onLine;
    for (const line of earlyLines) onLine(...line);
    pipe?.end(handover);
    const abort = (): void => void stop();
    signal?.addEventListener("abort", abort);
    const exit = await ended;
    signal?.removeEventListener("abort", abort);
    if (exit.error) throw notStarted(command, exit.error);
    for (const stream of child.stdio) stream?.destroy();
    return exit;
  };
  const isRunning = (): boolean => child.pid !== undefined && child.exitCode === null && child.signalCode === null;
  return { run, isRunning, kill: () => void stop(0) };
}

function spawnChild(command: Command, directory: string, takesHandover: boolean): OwnedProcess {
  try {
    return spawnOwned(command.command, command.args, {
      cwd: directory,
      env: command.environment,
      stdio: ["ignore", "pipe", "pipe", takesHandover ? "pipe" : "ignore"],
    });
  } catch (error) {
    throw notStarted(command, error);
  }
}

function notStarted({ command }: Command, error: unknown): PlinthError {
  const hint = "Its environment, which holds the stack's config, is too large. Move big values to files.";
  return new PlinthError(`${command} could not be started: ${messageOf(error)}`, {
    hint: codeOf(error) === "E2BIG" ? hint : undefined,
  });
}

/** Runs a compiler or the like, and gives what it printed. If it fails, that is the detail of the error. */
export async function runTool(
  tool: Command,
  options: Pick<ChildOptions, "directory" | "signal">,
  failure: (output: string) => { readonly message: string; readonly hint?: string },
): Promise<string> {
  const [printed, all]: [string[], string[]] = [[], []];
  const onLine: LineListener = (line, stream) => {
    all.push(line);
    if (stream === "stdout") printed.push(line);
  };
  if ((await runChild(tool, { ...options, onLine })).code === 0) return printed.join("\n").trim();
  const { message, hint } = failure(all.join("\n"));
  throw new PlinthError(message, { detail: all.join("\n").trim() || undefined, hint });
}
