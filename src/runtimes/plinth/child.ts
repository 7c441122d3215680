// The entry point of a program's process.
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { importModule } from "../../host/typescript/import-module.ts";
import { type Diagnostic, diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { RunInfo } from "../../model/monitor.ts";
import { describeFailure } from "../../sdk/failure.ts";
import { isOutput } from "../../sdk/output.ts";
import { inlineProgram } from "../../sdk/program.ts";
import { isPlainObject } from "../../sdk/resolved.ts";
import { currentRun, tryCurrentRun } from "../../sdk/scope.ts";
import { Channel } from "./channel.ts";
import { CHANNEL_FD, type EngineMethods, type ProgramMethods, RUN_INFO } from "./protocol.ts";
import { Callbacks, remoteMonitor } from "./remote-monitor.ts";
import { watchUnawaited } from "./unawaited.ts";

const pipe = new Socket({ fd: CHANNEL_FD });
const callbacks = new Callbacks();
const channel = new Channel<ProgramMethods, EngineMethods>(
  pipe,
  { ...callbacks.methods, start: (run, main) => void runProgram(RUN_INFO.decode(run), main) },
  fail,
);
let reported = false;
/** The program has ended, and the process stays for its hooks. */
let servesHooks = false;

function fail(error: unknown): void {
  const programRun = tryCurrentRun();
  if (programRun && !servesHooks) programRun.fail(error);
  else report(describeFailure(error));
}

function report(failures: readonly Diagnostic[]): void {
  if (reported) return;
  reported = true;
  channel.notify("ended", failures);
  channel.flush();
  // After a failure the program may still have timers and connections open.
  pipe.ref().end(() => process.stdout.write("", () => process.stderr.write("", () => process.exit())));
}

/** A module's named exports, with those of its default export: an object, or a function that gives one. */
async function outputsOf(main: string): Promise<unknown> {
  const onUnawaited = watchUnawaited(currentRun("a program"));
  const { default: exported, ...named } = await importModule(main, { environment: process.env, onUnawaited });
  const result: unknown = await (typeof exported === "function" ? exported() : exported);
  refusePulumiSdk();
  if (isPlainObject(result)) return { ...named, ...result };
  if (result === undefined) return named;
  return isOutput(result) && Object.keys(named).length === 0 ? result : { ...named, default: result };
}

/** With no engine of its own, that SDK drops its resources in silence, and they would be deleted for being absent. */
function refusePulumiSdk(): void {
  const loaded = Object.keys(createRequire(import.meta.url).cache);
  if (!loaded.some((file) => file.endsWith("/node_modules/@pulumi/pulumi/resource.js"))) return;
  throw new PlinthError("the program loads @pulumi/pulumi, whose resources `runtime: plinth` cannot deploy", {
    hint: 'To run it on Pulumi\'s SDK, put `runtime: nodejs` in the project file. Otherwise import from "plinth".',
  });
}

async function runProgram(run: RunInfo, main: string): Promise<void> {
  // The pipe keeps the process alive only while an answer is due. An empty event loop then means the end, or a deadlock.
  pipe.unref();
  const onBusy = (busy: boolean): void => void (busy || servesHooks ? pipe.ref() : pipe.unref());
  const program = inlineProgram(() => outputsOf(main), { ownsProcess: true, onBusy });
  try {
    await program(remoteMonitor(channel, callbacks, run), new AbortController().signal);
    refusePulumiSdk();
    if (callbacks.hasHooks && !process.exitCode) {
      servesHooks = true;
      pipe.ref();
      await channel.request("stayAlive");
    }
    report([]);
  } catch (error) {
    report(diagnosticsOf(error));
  }
}

// Frames of ours and of Node count against the limit, though they are not shown.
Error.stackTraceLimit = 40;
process.on("uncaughtException", fail);
process.on("exit", (code) => {
  // Whatever the code, resources may be left undeclared, and their absence must not be taken for a removal.
  const early = new PlinthError(`the program called process.exit(${code}) before it had finished`, {
    hint: "Let it run to its end, or throw an error to stop the deployment.",
  });
  report(describeFailure(early));
});
pipe.on("end", () => reported || process.exit(1));
