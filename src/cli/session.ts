import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Project, ProjectOptions, Stack } from "../api/index.ts";
import type { Environment } from "../api/installation.ts";
import { codeOf, type Diagnostic, diagnosticsOf, isPlinthError, messageOf, PlinthError } from "../model/diagnostic.ts";
import { Limiter } from "../util/limiter.ts";
import { DebugLog } from "./debug-log.ts";
import { diagnosticLines } from "./display/diagnostics.ts";
import type { Display } from "./display/display.ts";
import { jsonText } from "./display/json-text.ts";
import type { Style } from "./display/style.ts";
import { printable } from "./display/text.ts";
import { EXIT_CODES, Exit } from "./exit.ts";
import { Interrupts } from "./interrupts.ts";
import type { Question } from "./prompt.ts";
import { Channel, type ColorChoice } from "./terminal.ts";

export interface GlobalOptions {
  readonly cwd?: string;
  readonly color?: ColorChoice;
  readonly nonInteractive?: boolean;
  readonly verbose?: boolean;
}

/** After the second Ctrl-C the run still closes its journal. If even that hangs, the next run folds it. */
const FORCED_EXIT_MS = 3000;

/** One run of the command: its folder, its terminal, and how it ends. */
export class Session {
  readonly environment: Environment;
  readonly interrupts = new Interrupts();
  readonly out: Channel;
  readonly err: Channel;
  cwd = ".";
  log: DebugLog | undefined;
  /** Set while runs are shown. They stop in their own way; any other command just ends on Ctrl-C. */
  display: Display | undefined;
  /** Whether a run has started and not finished; not so while its confirmation is asked for. */
  running = false;
  readonly #process: NodeJS.Process;
  #options: GlobalOptions = {};
  #command = "plinth";
  readonly #terminalUse = new Limiter(1);
  #exiting = false;

  constructor(process: NodeJS.Process) {
    this.#process = process;
    this.environment = process.env;
    this.out = new Channel(process.stdout, process.env);
    this.err = new Channel(process.stderr, process.env);
  }

  begin(options: GlobalOptions, command: string): void {
    this.#options = options;
    this.#command = command;
    for (const channel of [this.out, this.err]) channel.color = options.color ?? "auto";
    this.cwd = resolve(options.cwd ?? ".");
    if (options.cwd !== undefined && !statSync(this.cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new PlinthError(`--cwd names ${JSON.stringify(options.cwd)}, which is not a folder`);
    }
    if (!options.verbose) return;
    this.log = new DebugLog(this.environment, command);
    this.err.lines([printable(`Writing a debug log to ${this.log.path}`)]);
  }

  get style(): Style {
    return this.out.style(this.cwd);
  }

  get stdin(): NodeJS.ReadStream {
    return this.#process.stdin;
  }

  /** Whether questions can be asked. They go to standard error, so that they work inside `$(...)` too. */
  get interactive(): boolean {
    return !this.#options.nonInteractive && this.err.stream.isTTY === true && this.stdin.isTTY === true;
  }

  /** Whether the output may be redrawn. */
  get live(): boolean {
    return !this.#options.nonInteractive && this.out.redraws;
  }

  get projectOptions(): ProjectOptions {
    const askPassphrase = ({ stack }: { stack: string }): Promise<string> =>
      this.withTerminal(() => this.require({ text: `Passphrase for the secrets of stack ${stack}:`, hidden: true }));
    return {
      cwd: this.cwd,
      environment: this.environment,
      onNotice: (notice) => this.notice(notice),
      askPassphrase: this.interactive ? askPassphrase : undefined,
    };
  }

  async openProject(): Promise<Project> {
    const { Project } = await import("../api/index.ts");
    return Project.open(this.projectOptions);
  }

  async openStack(name: string | undefined): Promise<Stack> {
    return (await this.openProject()).stack(name);
  }

  /** The display of a command's runs, given the channels for results and for problems. */
  openDisplay(make: (out: Channel, err: Channel) => Display): Display {
    return make(this.out, this.err);
  }

  /** Tells the user something, on standard error. */
  notice(diagnostic: Diagnostic): void {
    this.log?.diagnostic(diagnostic);
    if (diagnostic.severity === "debug") return;
    if (this.display) this.display.notice(diagnostic);
    else this.err.lines(diagnosticLines(diagnostic, this.err.style(this.cwd)));
  }

  /** One line of result, which may hold users' text. */
  say(text: string): void {
    this.out.lines([printable(text)]);
  }

  json(value: unknown): void {
    this.out.lines([jsonText(value)]);
  }

  /** Gives `use` the terminal to itself: the display is paused, and other questions wait. */
  withTerminal<T>(use: () => Promise<T>): Promise<T> {
    return this.#terminalUse.run(() => (this.display ? this.display.paused(use) : use()));
  }

  /** The answer, or `undefined` if the user gives none. During a run, call it inside {@link withTerminal}. */
  async ask(question: Question): Promise<string | undefined> {
    const { prompt } = await import("./prompt.ts");
    const text = this.err.paint("bold", printable(question.text));
    return prompt({ ...question, text }, this.stdin, this.err, this.interrupts);
  }

  async require(question: Question): Promise<string> {
    const answer = await this.ask(question);
    if (answer === undefined) throw new PlinthError("the question was not answered");
    return answer;
  }

  /** Takes over signals, and errors that nothing caught. */
  guardProcess(): void {
    for (const name of ["SIGINT", "SIGTERM"]) this.#process.on(name, () => this.interrupts.request());
    // A lost terminal is no reason to abandon steps, so it never counts as the second request.
    this.#process.on("SIGHUP", () => this.interrupts.signal.aborted || this.interrupts.request());
    this.#process.on("uncaughtException", (error) => this.fail(error));
    this.#process.once("beforeExit", () =>
      this.fail(new Error("the event loop ran empty before the command had finished")),
    );
    this.interrupts.signal.addEventListener("abort", () => {
      if (!this.display || this.#exiting) this.#process.exit(EXIT_CODES.interrupted);
      if (!this.running) return;
      const message = "interrupted: running steps will finish and be recorded";
      this.notice({ severity: "warning", message, hint: "To stop at once, press Ctrl-C again." });
    });
    this.interrupts.forceSignal.addEventListener("abort", () => {
      setTimeout(() => this.#process.exit(EXIT_CODES.interrupted), FORCED_EXIT_MS);
    });
  }

  fail(error: unknown): Promise<void> {
    this.display?.close();
    this.display = undefined;
    if (!(error instanceof Exit)) for (const diagnostic of this.#explain(error)) this.notice(diagnostic);
    const code = error instanceof Exit ? error.code : EXIT_CODES.failed;
    return this.exit(this.interrupts.signal.aborted ? EXIT_CODES.interrupted : code);
  }

  async exit(code: number): Promise<void> {
    if (this.#exiting) return;
    this.#exiting = true;
    await this.out.flush();
    // A reader that closed the pipe, as `head` does, is no failure. Output lost to a full disk is a failure.
    const lost = this.out.failure && codeOf(this.out.failure) !== "EPIPE" && !this.out.stream.isTTY;
    if (lost) this.notice({ severity: "error", message: `cannot write the output: ${messageOf(this.out.failure)}` });
    await this.err.flush();
    this.#process.exit(code || (lost ? EXIT_CODES.failed : 0));
  }

  #explain(error: unknown): readonly Diagnostic[] {
    // A system error (no permission, no space) is not a bug in Plinth, and its message names the path.
    if (isPlinthError(error) || (error instanceof Error && "syscall" in error)) return diagnosticsOf(error);
    const message = `Plinth failed unexpectedly: ${messageOf(error).split("\n")[0]}`;
    try {
      this.log ??= new DebugLog(this.environment, this.#command);
      this.log.write(error instanceof Error ? (error.stack ?? message) : message);
      return [{ severity: "error", message, hint: `The details, for a bug report, are in ${this.log.path}` }];
    } catch (failure) {
      return [{ severity: "error", message, hint: `The details could not be saved: ${messageOf(failure)}` }];
    }
  }
}
