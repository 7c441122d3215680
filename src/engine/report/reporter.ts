import { changesWithoutBookkeeping } from "../../model/bookkeeping.ts";
import { markCredentials } from "../../model/credentials.ts";
import { type Diagnostic, type DiagnosticContext, diagnosticsOf, type SourcePosition } from "../../model/diagnostic.ts";
import type { PropertyChange } from "../../model/diff.ts";
import type { EngineEvent, StepCounts, StepOp, StepView } from "../../model/events.ts";
import { valueAt } from "../../model/property-path.ts";
import { CONCEALED, copySecretMarks } from "../../model/secrecy.ts";
import { describeUrn, parseUrn, type Urn } from "../../model/urn.ts";
import { isSecret, isUnknown, SECRET_TEXT, type Value, type ValueMap } from "../../model/value.ts";
import { isHidden } from "../../model/value-json.ts";
import { rewriteMap, someValue } from "../../model/value-walk.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { isInternalRecord, type ResourceRecord } from "../../state/record.ts";
import { SecretIds } from "../../state/secret-echoes.ts";
import { withoutHidden } from "./hide-diffs.ts";
import { withListsMatched } from "./list-changes.ts";
import type { Redactor } from "./redactor.ts";

/** What there is to say about a step, beside its records. */
export interface StepDescription {
  readonly op: StepOp;
  readonly changes?: readonly PropertyChange[];
  readonly reason?: string;
  readonly deleteBeforeReplace?: boolean;
  readonly retained?: boolean;
  readonly source?: SourcePosition;
  readonly internal?: boolean;
  /** Part of something that another step is counted for. */
  readonly uncounted?: boolean;
  /** For a delete: the URN under which it is shown, in place of its record's. */
  readonly movedTo?: Urn;
}

/** A step that removes something has a `prior` and no `record`. */
export type StepFacts = StepDescription &
  (
    | { readonly record: ResourceRecord; readonly prior?: ResourceRecord }
    | { readonly record?: ResourceRecord; readonly prior: ResourceRecord }
  );

export interface StepEvents {
  readonly view: StepView;
  start(): void;
  /** With facts, if they turned out otherwise than they were known at the start. */
  finish(facts?: StepFacts): void;
  fail(): void;
}

const LISTED_APART = 3;
const LISTED_TOGETHER = 5;

interface ReporterOptions {
  readonly ledger: LedgerView;
  readonly redactor: Redactor;
  readonly showSecrets?: boolean;
  readonly onEvent?: (event: EngineEvent) => void;
}

/** The one way out of the engine for steps and messages, and so the one place that hides secrets in them. */
export class Reporter {
  readonly steps: StepView[] = [];
  readonly diagnostics: Diagnostic[] = [];
  readonly redactor: Redactor;
  readonly #counts = new Map<StepOp, number>();
  readonly #options: ReporterOptions;
  readonly #secretIds = new SecretIds();
  #lastStep = 0;
  #errors = 0;

  constructor(options: ReporterOptions) {
    this.#options = options;
    this.redactor = options.redactor;
  }

  get counts(): StepCounts {
    return Object.fromEntries(this.#counts);
  }

  get hasErrors(): boolean {
    return this.#errors > 0;
  }

  emit(event: EngineEvent): void {
    try {
      this.#options.onEvent?.(event);
    } catch (error) {
      // An error in a listener must not keep a provider's answer from being recorded.
      if (event.type !== "diagnostic") this.error(error, { hint: "This was thrown by the event listener." });
    }
  }

  log(raw: Diagnostic): void {
    const diagnostic = this.#options.showSecrets ? raw : this.redactor.diagnostic(raw);
    if (diagnostic.severity === "error") this.#errors++;
    if (diagnostic.severity === "error" || diagnostic.severity === "warning") this.diagnostics.push(diagnostic);
    this.emit({ type: "diagnostic", diagnostic });
  }

  error(error: unknown, context: DiagnosticContext = {}): void {
    for (const diagnostic of diagnosticsOf(error, context)) this.log(diagnostic);
  }

  warn(message: string, context: DiagnosticContext = {}): void {
    this.log({ severity: "warning", message, ...context });
  }

  /** Logs messages that are alike but for their resources. Many become one, which lists the first few resources. */
  logAlike(diagnostics: readonly Diagnostic[], messageFor: (count: number) => string): void {
    const [first] = diagnostics;
    if (!first || diagnostics.length <= LISTED_APART) {
      for (const diagnostic of diagnostics) this.log(diagnostic);
      return;
    }
    const names = diagnostics.slice(0, LISTED_TOGETHER).map(({ urn }) => urn && describeUrn(urn));
    const rest = diagnostics.length - names.length;
    const detail = [...names, ...(rest > 0 ? [`and ${rest} more`] : [])].join("\n");
    this.log({ severity: first.severity, message: messageFor(diagnostics.length), detail, hint: first.hint });
  }

  status(urn: Urn, message: string): void {
    this.emit({ type: "step-status", urn, message: this.redactor.text(message) });
  }

  /** With the record that they are from, unmarked texts that repeat its secrets are hidden too. */
  show(values: ValueMap, from?: ResourceRecord): ValueMap {
    if (this.#options.showSecrets) return values;
    const hidden = this.#hiddenIn(from);
    return rewriteMap(values, (part) => (hidden(part) ? CONCEALED : undefined));
  }

  #hiddenIn(record: ResourceRecord | undefined): (part: Value) => boolean {
    const hides = this.#secretIds.hiddenIn(record && this.#secretIds.learn(record));
    return hides ? (part) => isSecret(part) || isHidden(part, hides) : isSecret;
  }

  #showId(record: ResourceRecord | undefined): string | undefined {
    if (!record || this.#options.showSecrets) return record?.id;
    this.#secretIds.learn(record);
    return this.#secretIds.has(record.id) ? SECRET_TEXT : record.id;
  }

  step(given: StepFacts): StepEvents {
    const facts = withCredentialsMarked(given);
    const view = this.#view(++this.#lastStep, facts);
    return {
      view,
      start: () => this.emit({ type: "step-started", step: view }),
      fail: () => this.emit({ type: "step-failed", step: view }),
      finish: (final) => {
        const { record, uncounted } = final ?? facts;
        const step = {
          ...(final ? this.#view(view.step, final) : view),
          outputs: record && this.show(record.outputs, record),
        };
        this.finished(step, uncounted);
      },
    };
  }

  /** Shows a step that cannot be planned as it stands, and so is never run. */
  refusedStep(facts: StepFacts): StepView {
    const events = this.step(facts);
    events.fail();
    return events.view;
  }

  /** Shows a finished step, which may be that of the preview. */
  finished(step: StepView, uncounted = false): void {
    if (!step.internal && !uncounted) this.#counts.set(step.op, (this.#counts.get(step.op) ?? 0) + 1);
    this.steps.push(step);
    this.emit({ type: "step-finished", step });
  }

  #view(step: number, facts: StepFacts): StepView {
    const { op, record, prior, reason, deleteBeforeReplace, retained, source } = facts;
    const changes = changesWithoutBookkeeping(facts.changes ?? []);
    const matched = record && prior ? withListsMatched(changes, prior, record) : changes;
    const subject = (record ?? prior) as ResourceRecord;
    const urn = facts.movedTo ?? subject.urn;
    const urnOf = (key: number | undefined): Urn | undefined => this.#options.ledger.tryGet(key)?.urn;
    // What has just become a secret was the same text a moment ago.
    const asNow = (values: ValueMap): ValueMap =>
      this.show(record ? copySecretMarks(copySecretMarks(values, record.inputs), record.outputs) : values, prior);
    return {
      step,
      op,
      urn,
      type: subject.type,
      name: parseUrn(urn).name,
      kind: subject.kind === "external" ? "custom" : subject.kind,
      internal: facts.internal ?? isInternalRecord(subject),
      parent: urnOf(subject.parent),
      provider: urnOf(subject.provider),
      dependencies: (subject.dependencies ?? []).flatMap((key) => urnOf(key) ?? []),
      id: this.#showId(subject),
      renamedFrom: prior && prior.urn !== urn ? prior.urn : undefined,
      priorId: this.#showId(prior),
      priorInputs: prior && asNow(prior.inputs),
      priorOutputs: prior && asNow(prior.outputs),
      inputs: record && this.show(record.inputs),
      outputs: undefined,
      changes: withoutHidden(matched, subject.hideDiffs).map((change) => this.#showChange(change, [record, prior])),
      // It may name a key inside a secret.
      reason: reason === undefined || this.#options.showSecrets ? reason : this.redactor.text(reason),
      deleteBeforeReplace,
      retained,
      protect: subject.protect,
      source,
    };
  }

  /** A provider may report a change without its marks, so the records decide what is secret. */
  #showChange(change: PropertyChange, records: readonly (ResourceRecord | undefined)[]): PropertyChange {
    if (this.#options.showSecrets) return change;
    const stored = records.flatMap((record) => (record ? [record.inputs, record.outputs] : []));
    const values = [change.before, change.after, ...stored.map((properties) => valueAt(properties, change.path))];
    const isSecretIn = (record: ResourceRecord | undefined): boolean => {
      const hidden = this.#hiddenIn(record);
      return values.some((value) => someValue(value ?? null, hidden));
    };
    if (!records.some(isSecretIn)) return change;
    const hide = (value: PropertyChange["after"]): PropertyChange["after"] =>
      value === undefined || isUnknown(value) ? value : CONCEALED;
    return { ...change, path: this.redactor.path(change.path), before: hide(change.before), after: hide(change.after) };
  }
}

/** Some credentials are stored unmarked, as in a stack without a key. They are not shown either way. */
function withCredentialsMarked(facts: StepFacts): StepFacts {
  if ((facts.record ?? facts.prior)?.kind !== "provider") return facts;
  const mark = (record: ResourceRecord | undefined): ResourceRecord | undefined =>
    record && {
      ...record,
      inputs: markCredentials(record.inputs, "marked"),
      outputs: markCredentials(record.outputs, "marked"),
    };
  return { ...facts, record: mark(facts.record), prior: mark(facts.prior) } as StepFacts;
}
