import type { EngineEvent, StepView } from "../../model/events.ts";
import { parseUrn, STACK_TYPE, stackUrn, type Urn } from "../../model/urn.ts";
import { DRIFT, OPS } from "./ops.ts";
import type { Color } from "./style.ts";

export type RunStart = Extract<EngineEvent, { type: "run-started" }>;

export interface TrackedStep {
  readonly view: StepView;
  readonly state: "running" | "done" | "failed";
  /** It reads a resource back; it does not change it. */
  readonly refresh: boolean;
  readonly startedAt?: number;
  readonly endedAt?: number;
}

/** One resource, with all its steps in this run. */
export interface Row {
  /** Rows are shown in the order of their first events. */
  readonly order: number;
  readonly urn: Urn;
  readonly type: string;
  readonly name: string;
  parent: Row | undefined;
  readonly steps: TrackedStep[];
  /** What its provider last said about the running step. */
  status?: string;
}

/** The events of one run, folded. Each costs the same, however many came before. */
export class Progress {
  readonly run: RunStart;
  readonly startedAt: number;
  readonly root: Row;
  readonly running = new Set<Row>();
  /** The rows that are worth showing, in the order in which they became so. */
  readonly notable: Row[] = [];
  finishedSteps = 0;
  readonly #rows = new Map<Urn, Row>();
  readonly #noted = new Set<Row>();
  readonly #showSames: boolean;

  constructor(run: RunStart, now: number, showSames = false) {
    this.run = run;
    this.startedAt = now;
    this.#showSames = showSames;
    this.root = this.#row(stackUrn(run.stack, run.project));
  }

  /** Gives the step that the event is about, if it is one to show. */
  apply(event: EngineEvent, now: number): TrackedStep | undefined {
    if (event.type === "step-status") {
      const row = this.#rows.get(event.urn);
      if (row) row.status = event.message;
    }
    if (event.type === "step-started") return this.#track(event.step, "running", now);
    if (event.type === "step-finished") return this.#track(event.step, "done", now);
    if (event.type === "step-failed") return this.#track(event.step, "failed", now);
    return undefined;
  }

  statusOf(urn: Urn): string | undefined {
    return this.#rows.get(urn)?.status;
  }

  #track(view: StepView, state: TrackedStep["state"], now: number): TrackedStep | undefined {
    if (view.internal && state !== "failed") return undefined;
    const row = this.#row(view.urn);
    if (view.parent && row !== this.root) row.parent = this.#row(view.parent);
    const index = row.steps.findIndex((step) => step.view.step === view.step);
    const earlier = row.steps[index];
    const step: TrackedStep = {
      view,
      state,
      refresh: this.run.operation === "refresh" || view.op === "refresh" || earlier?.refresh === true,
      startedAt: state === "running" ? now : earlier?.startedAt,
      endedAt: state === "running" ? undefined : now,
    };
    row.steps[index < 0 ? row.steps.length : index] = step;
    row.status = undefined;
    if (row.steps.some((other) => other.state === "running")) this.running.add(row);
    else this.running.delete(row);
    if (state !== "running") this.finishedSteps++;

    if (!isNotable(step) && !(this.#showSames && state === "done")) return undefined;
    if (!this.#noted.has(row)) this.notable.push(row);
    this.#noted.add(row);
    return step;
  }

  /** A child's step may come before its parent's, as in a destroy; until then the parent hangs from the stack. */
  #row(urn: Urn): Row {
    let row = this.#rows.get(urn);
    if (!row) {
      const { type, name } = parseUrn(urn);
      const parent = type === STACK_TYPE ? undefined : this.root;
      row = { order: this.#rows.size, urn, type, name, parent, steps: [] };
      this.#rows.set(urn, row);
    }
    return row;
  }
}

export function isNotable({ view, state }: TrackedStep): boolean {
  return (
    state === "failed" ||
    view.renamedFrom !== undefined ||
    (view.op !== "same" && !(view.op === "refresh" && state === "running"))
  );
}

/** The steps to list for a row. Deleting the old copy is shown as part of the replacement, unless it fails. */
export function stepsToShow(row: Row): TrackedStep[] {
  const replaced = row.steps.some(({ view }) => view.op === "replace");
  const told = row.steps.filter(
    (step) => isNotable(step) && !(replaced && step.view.op === "delete-replaced" && step.state === "done"),
  );
  return told.length > 0 ? told : row.steps.slice(-1);
}

/** The one step that stands for a row in the tree. */
export function leadingStep(row: Row): TrackedStep | undefined {
  const notDone = row.steps.findLast(({ state }) => state !== "done");
  const told = stepsToShow(row);
  return notDone ?? told.findLast(({ view }) => view.op !== "delete-replaced") ?? told.at(-1);
}

export interface Verdict {
  readonly symbol: string;
  readonly color: Color;
  readonly word: string;
}

/** A step in a word or two: `create`, `creating`, `created`, `create failed`. */
export function verdictOf({ view, state, refresh }: TrackedStep, preview: boolean): Verdict {
  const { symbol, color, planned, running, done } = OPS[view.op];
  if (state === "failed")
    return { symbol: "!", color: "red", word: view.op === "same" ? "failed" : `${planned} failed` };
  if (state === "running") return { symbol, color, word: preview && !refresh ? planned : running };
  // Ahead of another operation, only a refresh that found something is reported, and it keeps its op.
  const found = view.op === "refresh" ? (view.inputs ? "update" : "delete") : view.op;
  const drift = refresh ? DRIFT[found] : undefined;
  if (drift) return { symbol: OPS[found].symbol, color: OPS[found].color, word: drift };
  if (view.op === "same" && view.renamedFrom)
    return { symbol: "->", color: "cyan", word: preview ? "rename" : "renamed" };
  if (view.op === "delete" && view.retained) return { symbol, color, word: preview ? "forget" : "forgotten" };
  return { symbol, color, word: preview ? planned : done };
}
