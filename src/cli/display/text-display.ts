import type { Diagnostic } from "../../model/diagnostic.ts";
import type { EngineEvent, RunSummary } from "../../model/events.ts";
import { describeUrn } from "../../model/urn.ts";
import { plural } from "../../util/text.ts";
import type { Channel } from "../terminal.ts";
import { briefDetails, type Detail, failedSteps, nestedDetails, stepBody, stepHeading } from "./details.ts";
import { diagnosticLines } from "./diagnostics.ts";
import type { Display, DisplayOptions } from "./display.ts";
import { LiveRegion } from "./live-region.ts";
import { Progress, type RunStart, type TrackedStep } from "./progress.ts";
import type { Style } from "./style.ts";
import { outputLines, summaryLines, titleLine } from "./summary.ts";
import { printable, sections } from "./text.ts";
import { elapsedNote, finalTree, liveFrame } from "./tree-lines.ts";

export interface TextDisplayOptions extends DisplayOptions {
  /** Draw a tree that moves. Without it, each line is written once. */
  readonly live: boolean;
  readonly now?: () => number;
}

/** How often a piped update says which steps are still running, so that a log is never silent for long. */
const HEARTBEAT_MS = 10_000;
const HEARTBEAT_STEPS = 10;

/** The display for people. */
export class TextDisplay implements Display {
  readonly #out: Channel;
  readonly #err: Channel;
  readonly #options: TextDisplayOptions;
  readonly #style: Style;
  readonly #detail: Detail;
  readonly #now: () => number;
  readonly #region: LiveRegion | undefined;
  /** An update repeats the warnings of its preview. */
  readonly #warned = new Set<string>();
  #progress: Progress | undefined;
  #summary: RunSummary | undefined;
  #previewed = false;
  #heartbeat: NodeJS.Timeout | undefined;
  /** Those of a piped update, which were printed as they came. */
  #errors: Diagnostic[] = [];
  #stepsFollowedAnError = false;
  /** Warnings and errors wait for the end, where the tree cannot push them out of sight. */
  #problems: Diagnostic[] = [];
  /** What came while the user was being asked something. */
  #held: (() => void)[] | undefined;

  constructor(out: Channel, err: Channel, options: TextDisplayOptions) {
    this.#out = out;
    this.#err = err;
    this.#options = options;
    this.#style = { ...out.style(options.cwd), showSecrets: options.showSecrets };
    this.#detail = options.diff ? "full" : "brief";
    this.#now = options.now ?? (() => performance.now());
    this.#region = options.live ? new LiveRegion(out) : undefined;
  }

  event(event: EngineEvent): void {
    if (event.type === "run-started") this.#start(event);
    else if (event.type === "run-finished") this.#finish(event.summary);
    else if (event.type === "diagnostic") this.#diagnostic(event.diagnostic);
    else {
      const repeated = event.type === "step-status" && this.#progress?.statusOf(event.urn) === event.message;
      const step = this.#progress?.apply(event, this.#now());
      if (!this.#streaming || repeated) return;
      if (step && this.#errors.length > 0) this.#stepsFollowedAnError = true;
      if (step) this.#print(this.#out, this.#stepLines(step));
      if (event.type === "step-status" && event.message)
        this.#print(this.#out, [printable(`   ${describeUrn(event.urn)}: ${event.message}`)]);
    }
  }

  notice(diagnostic: Diagnostic): void {
    this.#print(this.#err, diagnosticLines(diagnostic, this.#err.style(this.#options.cwd)));
  }

  async paused<T>(ask: () => Promise<T>): Promise<T> {
    this.#region?.hide();
    const held: (() => void)[] = [];
    this.#held = held;
    try {
      return await ask();
    } finally {
      this.#held = undefined;
      for (const print of held) print();
      this.#animate();
    }
  }

  showDetails(): void {
    if (!this.#progress || !this.#summary) return;
    const details = nestedDetails(this.#progress, "full", this.#style);
    this.#out.lines([...sections(details, this.#outputs(this.#summary, "full")), ""]);
  }

  close(): void {
    clearInterval(this.#heartbeat);
    this.#region?.hide();
    this.#reportProblems();
  }

  get #running(): boolean {
    return this.#progress !== undefined && this.#summary === undefined;
  }

  /** A piped update prints each step as it happens. A preview is quick and reads best as a whole. */
  get #streaming(): boolean {
    return !this.#region && this.#progress?.run.preview === false;
  }

  #start(run: RunStart): void {
    this.#previewed = this.#progress?.run.preview === true;
    this.#progress = new Progress(run, this.#now(), this.#options.showSames);
    this.#summary = undefined;
    this.#print(this.#out, [...(this.#previewed ? [""] : []), titleLine(run, this.#style)]);
    this.#animate();
    this.#errors = [];
    this.#stepsFollowedAnError = false;
    if (this.#streaming) this.#heartbeat = setInterval(() => this.#listSlowSteps(), HEARTBEAT_MS).unref();
  }

  #listSlowSteps(): void {
    const now = this.#now();
    const slow = [...(this.#progress?.running ?? [])]
      .flatMap(({ steps }) => steps)
      .filter(({ state, startedAt = now }) => state === "running" && now - startedAt >= HEARTBEAT_MS / 2);
    const lines = slow
      .slice(0, HEARTBEAT_STEPS)
      .map((step) => stepHeading(step, false, this.#style) + elapsedNote(step, now));
    const rest = slow.length - lines.length;
    this.#print(this.#out, [...lines, ...(rest > 0 ? [`   and ${plural(rest, "more step")}`] : [])]);
  }

  #animate(): void {
    const progress = this.#progress;
    if (!progress || !this.#running || this.#held) return;
    this.#region?.show(() => liveFrame(progress, this.#now(), this.#out.window, this.#style.paint));
  }

  #stepLines(step: TrackedStep): string[] {
    const heading = stepHeading(step, false, this.#style);
    if (step.state === "running") return [heading];
    const body = this.#previewed ? [] : stepBody(step, this.#detail, this.#style);
    return [heading + elapsedNote(step, this.#now()), ...body];
  }

  #diagnostic(diagnostic: Diagnostic): void {
    const { severity } = diagnostic;
    if (severity === "debug" && !this.#options.debug) return;
    if (severity === "warning") {
      const text = diagnosticLines(diagnostic, this.#style).join("\n");
      if (this.#warned.has(text)) return;
      this.#warned.add(text);
    }
    if (severity === "error" && this.#streaming) this.#errors.push(diagnostic);
    const problem = severity === "warning" || severity === "error";
    if (!this.#running || (problem && this.#streaming)) this.notice(diagnostic);
    else if (problem) this.#problems.push(diagnostic);
    else this.#print(this.#out, diagnosticLines(diagnostic, this.#style));
  }

  #finish(summary: RunSummary): void {
    this.#summary = summary;
    clearInterval(this.#heartbeat);
    this.#region?.hide();
    this.#print(this.#out, sections(...this.#listing(), this.#outputs(summary, this.#detail)));
    this.#reportProblems();
    this.#print(this.#out, sections(summaryLines(summary, this.#style, this.#progress?.notable)));
  }

  #listing(): string[][] {
    const progress = this.#progress;
    if (!progress) return [];
    // In a long log, what failed has scrolled away by now.
    if (this.#streaming) {
      const repeated = this.#stepsFollowedAnError ? this.#errors : [];
      return [failedSteps(progress, this.#style), repeated.map((error) => this.#inOneLine(error))];
    }
    if (!this.#region) return [nestedDetails(progress, this.#detail, this.#style)];
    const tree = finalTree(progress, this.#now(), this.#out.window.columns, this.#style.paint);
    if (this.#previewed) return [tree];
    return [
      tree,
      this.#options.diff ? nestedDetails(progress, "full", this.#style) : briefDetails(progress, this.#style),
    ];
  }

  #inOneLine({ message, urn }: Diagnostic): string {
    return printable(`error: ${urn ? `${describeUrn(urn)}: ` : ""}${message.split("\n", 1)[0]}`);
  }

  #outputs(summary: RunSummary, detail: Detail): string[] {
    return this.#options.suppressOutputs ? [] : outputLines(summary, detail, this.#style);
  }

  #reportProblems(): void {
    const style = this.#err.style(this.#options.cwd);
    const errorsLast = this.#problems.sort((a, b) => Number(a.severity === "error") - Number(b.severity === "error"));
    this.#problems = [];
    this.#print(
      this.#err,
      errorsLast.flatMap((problem) => ["", ...diagnosticLines(problem, style)]),
    );
  }

  #print(channel: Channel, lines: readonly string[]): void {
    if (this.#held) {
      this.#held.push(() => channel.lines(lines));
      return;
    }
    this.#region?.erase();
    channel.lines(lines);
  }
}
