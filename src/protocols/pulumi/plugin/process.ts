import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../../../host/installation.ts";
import { describeExit, type Exit, type OwnedProcess, spawnOwned } from "../../../host/owned-process.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import { drained, eachLine } from "../child-output.ts";

/** How to start a plugin. The engine's address is added as the last argument. */
export interface PluginCommand {
  readonly command: string;
  readonly args: readonly string[];
  /** Laid over the run's environment. */
  readonly environment?: Environment;
}

export interface ProcessOptions {
  /** How messages name the plugin. */
  readonly name: string;
  readonly directory: string;
  readonly environment: Environment;
  /** Gets each line that the plugin prints, other than its port. */
  readonly onLine: (line: string) => void;
}

const START_LIMIT_MS = 180_000;
const TAIL_LINES = 40;
/** A dropped connection is noticed a moment before the exit that explains it. */
const EXIT_NOTICE_MS = 5000;

/** A running plugin. It says where it listens by printing a port. */
export class PluginProcess {
  readonly port: Promise<number>;
  /** Resolves when the process has ended and all its output has been read. */
  readonly ended: Promise<Exit>;
  readonly #owned: OwnedProcess;
  readonly #tail: string[] = [];

  constructor(plugin: PluginCommand, engineAddress: string, { name, directory, environment, onLine }: ProcessOptions) {
    this.#owned = spawnOwned(plugin.command, [...plugin.args, engineAddress], {
      cwd: directory,
      env: { ...environment, ...plugin.environment },
      stdio: "pipe",
    });
    const { child } = this.#owned;
    this.ended = drained(this.#owned);

    let listening = false;
    const keep = (line: string): void => {
      if (line.trim() === "") return;
      if (this.#tail.push(line) > TAIL_LINES) this.#tail.shift();
      if (listening) onLine(line);
    };
    eachLine(child.stderr, (line) => keep(stripVTControlCharacters(line)));
    this.port = new Promise((resolve, reject) => {
      const fail = (what: string): void => reject(new PlinthError(`the plugin ${name} ${what}`, { detail: this.tail }));
      const timer = setTimeout(fail, START_LIMIT_MS, `printed no port within ${START_LIMIT_MS / 1000} seconds`);
      void this.ended.then((exit) => {
        clearTimeout(timer);
        fail(exit.error ? `could not be started: ${exit.error.message}` : `${describeExit(exit)} while starting`);
      });
      eachLine(child.stdout, (printed) => {
        // `dotnet run` puts terminal progress codes in front of the port.
        const line = stripVTControlCharacters(printed);
        if (listening || !/^\s*\d{1,5}\s*$/.test(line)) return keep(line);
        listening = true;
        clearTimeout(timer);
        for (const early of this.#tail) onLine(early);
        resolve(Number(line));
      });
    });
  }

  /** The last lines that it printed. */
  get tail(): string | undefined {
    return this.#tail.join("\n") || undefined;
  }

  /** For a call that got no answer: how the process ended, or else that it stopped answering. */
  async describeDisconnect(error: Error): Promise<string> {
    const exit = await Promise.race([this.ended, sleep(EXIT_NOTICE_MS, undefined, { ref: false })]);
    return exit ? describeExit(exit) : `stopped answering (${error.message})`;
  }

  async stop(): Promise<void> {
    await this.#owned.stop();
    await this.ended;
  }
}
