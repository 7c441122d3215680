import { isDeepStrictEqual } from "node:util";
import type { Exit } from "../../host/owned-process.ts";
import { type ChildOptions, type Command, type StartedChild, startChild } from "./child.ts";

/** Starts a process that loads an SDK, and runs none of the user's code until it has its handover. */
export interface RunnerCommand extends Command {
  readonly directory: string;
}

/** The processes of one program, a new one for each run. Loading an SDK takes most of a short run, so they start ahead. */
export class RunnerPool {
  readonly #waiting: { readonly command: RunnerCommand; readonly child: StartedChild }[] = [];
  #warming: Promise<void> | undefined;

  /** `find` gives `undefined` if nothing may start ahead. If it fails, so will the run, which reports the error. */
  warmUp(runs: number, until: AbortSignal, find: () => Promise<RunnerCommand | undefined>): void {
    const start = (command: RunnerCommand | undefined): void => {
      if (!command || until.aborted) return;
      for (let run = 0; run < runs; run++)
        this.#waiting.push({ command, child: startChild(command, command.directory, true) });
    };
    this.#warming = find()
      .then(start)
      .catch(() => {});
    until.addEventListener("abort", () => {
      for (const { child } of this.#waiting.splice(0)) child.kill();
    });
  }

  async run(command: RunnerCommand, options: Omit<ChildOptions, "directory">): Promise<Exit> {
    await this.#warming;
    options.signal?.throwIfAborted();
    return (this.#take(command) ?? startChild(command, command.directory, true)).run(options);
  }

  /** While the user was being asked, a process may have been killed, or the project's environment replaced. */
  #take(wanted: RunnerCommand): StartedChild | undefined {
    const { command, child } = this.#waiting.shift() ?? {};
    if (child?.isRunning() && isDeepStrictEqual(command, wanted)) return child;
    child?.kill();
    return undefined;
  }
}
