import { once } from "node:events";
import { resolve } from "node:path";
import type { Duplex, Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { builtEntry, type Environment } from "../../host/installation.ts";
import { describeExit, type Exit, type OwnedProcess, spawnOwned, takeOwnership } from "../../host/owned-process.ts";
import { HOST_STDIO, takeSpareHost } from "../../host/spare-host.ts";
import { findFile } from "../../host/typescript/resolve.ts";
import { type Diagnostic, diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { Monitor, Program } from "../../model/monitor.ts";
import { runLive } from "../live.ts";
import { Channel } from "./channel.ts";
import { CHANNEL_FD, type EngineMethods, type ProgramMethods, RUN_INFO } from "./protocol.ts";
import { serveMonitor } from "./serve-monitor.ts";

export interface PlinthProgramOptions {
  /** The project's folder, absolute. It is the program's working directory. */
  readonly directory: string;
  /** A file, or a folder with an index file, relative to `directory`. By default the project's own index file. */
  readonly main?: string | undefined;
  readonly environment: Environment;
}

/** A daemon that the program left behind may hold its output open for ever. */
const OUTPUT_GRACE_MS = 2000;

/** A program written with Plinth's SDK. Each run has a process of its own. */
export function plinthProgram({ directory, main, environment }: PlinthProgramOptions): Program {
  const spawnHost = (): OwnedProcess => {
    const spare = takeSpareHost(directory, environment);
    if (spare) return takeOwnership(spare);
    const options = { cwd: directory, env: environment, stdio: HOST_STDIO };
    return spawnOwned(process.execPath, [builtEntry("bin/program-host")], options);
  };
  const waiting: OwnedProcess[] = [];
  const warmUp: Program["warmUp"] = (runs, until) => {
    waiting.push(...Array.from({ length: runs }, spawnHost));
    until.addEventListener("abort", () => {
      for (const host of waiting.splice(0)) void host.stop(0);
    });
  };
  const runToEnd = async (monitor: Monitor, signal: AbortSignal, stayAlive: () => Promise<void>): Promise<void> => {
    const entry = findMain(directory, main);
    if (signal.aborted) throw stopped();
    const ready = waiting.shift();
    const { child, exited, stop } =
      ready?.child.exitCode === null && ready.child.signalCode === null ? ready : spawnHost();
    if (child.pid === undefined) throw unexpectedEnd(await exited);
    const abort = (): void => void stop();
    signal.addEventListener("abort", abort);

    let failures: readonly Diagnostic[] | undefined;
    const pipe = child.stdio[CHANNEL_FD] as Duplex;
    const ended = (reported: readonly Diagnostic[]): void => {
      failures ??= reported;
    };
    const methods: EngineMethods = { ...serveMonitor(monitor, () => channel), ended, stayAlive };
    const channel: Channel<EngineMethods, ProgramMethods> = new Channel(pipe, methods, (error) => {
      ended(diagnosticsOf(error));
      abort();
    });
    channel.notify("start", RUN_INFO.encode(monitor.run), entry);
    channel.flush();
    const pipeClosed = new Promise((closed) => pipe.once("close", closed));
    const outputs = [child.stdout, child.stderr] as Readable[];
    const outputEnded = Promise.all(outputs.map((stream) => logLines(stream, monitor)));

    const exit = await exited;
    signal.removeEventListener("abort", abort);
    await Promise.all([pipeClosed, Promise.race([outputEnded, delay(OUTPUT_GRACE_MS, undefined, { ref: false })])]);
    for (const stream of outputs) stream.destroy();
    if (signal.aborted && !failures) throw stopped();
    await channel.answered();
    if (failures?.length) throw new PlinthError(failures);
    if (!failures || exit.code !== 0) throw unexpectedEnd(exit);
  };
  const run: Program = (monitor, signal) => runLive((stayAlive) => runToEnd(monitor, signal, stayAlive));
  return Object.assign(run, { warmUp });
}

function findMain(directory: string, main: string | undefined): string {
  const path = resolve(directory, main ?? ".");
  const file = findFile(path === resolve(directory) ? `${path}/` : path);
  if (file) return file;
  throw new PlinthError(
    main === undefined ? `there is no index.ts or index.js in ${directory}` : `the program ${path} does not exist`,
    { hint: "Write the program there, or point `main` in the project file at it." },
  );
}

const stopped = (): PlinthError => new PlinthError("the program was stopped before it ended");

function unexpectedEnd(exit: Exit): PlinthError {
  if (exit.error) return new PlinthError(`the program could not be started: ${exit.error.message}`);
  const maybeMemory = exit.signal === "SIGABRT" || exit.signal === "SIGKILL";
  return new PlinthError(`the program ${describeExit(exit)}`, {
    ...(maybeMemory && { hint: "If it ran out of memory, allow it more with NODE_OPTIONS=--max-old-space-size=MB." }),
  });
}

async function logLines(stream: Readable, monitor: Monitor): Promise<void> {
  const log = (text: string): void => monitor.log({ severity: "info", message: text.replace(/\r$/, "") });
  let partial = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) log(line);
  });
  await once(stream, "close").catch(() => {});
  if (partial) log(partial);
}
