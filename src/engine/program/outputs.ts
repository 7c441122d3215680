import type { Urn } from "../../model/urn.ts";
import { own, UNKNOWN, type ValueMap } from "../../model/value.ts";
import { containsUnknown, mapValues } from "../../model/value-walk.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { StepContext } from "../apply/run-step.ts";
import type { DeferredScopes } from "../plan/undecided.ts";
import { hashAssets } from "../resolve/assets.ts";
import type { Registry } from "../resolve/registry.ts";

type Context = Pick<StepContext, "info" | "ledger" | "journal" | "report">;

/** The outputs of components and of the stack. Storing them is no step: it changes no object and needs no approval. */
export class ComponentOutputs {
  readonly #context: Context;
  readonly #registry: Registry;
  readonly #deferred: DeferredScopes;
  readonly #set = new Set<Urn>();
  #ofStack: ValueMap | undefined;
  #stackNotes: ValueMap | undefined;

  constructor(context: Context, registry: Registry, deferred: DeferredScopes) {
    this.#context = context;
    this.#registry = registry;
    this.#deferred = deferred;
  }

  /** The stack's outputs wait for `storeForStack`: Pulumi's SDKs send what they have even when the program throws. */
  async set(urn: Urn, outputs: ValueMap, notes?: ValueMap): Promise<void> {
    if (urn !== this.#context.info.stackUrn) return this.#store(urn, outputs);
    this.#context.report.redactor.learn(outputs);
    this.#ofStack = outputs;
    this.#stackNotes = notes;
  }

  /** Gives another run the stack's outputs that this one's program has set, if it came that far. */
  async copyStackTo({ info, ledger, journal, report }: Context): Promise<void> {
    const [record, outputs] = [ledger.current(info.stackUrn), this.#ofStack];
    if (!record || !outputs) return;
    report.redactor.learn(outputs);
    await journal.prepareForValues(outputs);
    ledger.putIfChanged(withKnownOutputs(record, outputs, this.#stackNotes));
  }

  /** Call it once the program has succeeded. */
  storeForStack(): Promise<void> {
    const { info, ledger } = this.#context;
    // A program that was cut short by an unknown has not dropped its outputs: it did not get to them.
    const cutShort = this.#deferred.under(info.stackUrn).some(({ matches }) => !matches);
    const unset = cutShort ? mapValues(ledger.current(info.stackUrn)?.outputs ?? {}, () => UNKNOWN) : {};
    return this.#store(info.stackUrn, this.#ofStack ?? unset, this.#stackNotes);
  }

  /** Drops the old outputs of the components for which the program has certainly set none. */
  clearUnset(): void {
    const { ledger } = this.#context;
    for (const { urn, goal, result } of this.#registry.all()) {
      if (goal.kind === "custom" || result?.status !== "done" || this.#set.has(urn)) continue;
      if (this.#deferred.under(urn).length === 0) ledger.putIfChanged({ ...ledger.get(result.key), outputs: {} });
    }
  }

  async #store(urn: Urn, given: ValueMap, notes?: ValueMap): Promise<void> {
    const { info, ledger, journal } = this.#context;
    const declaration = this.#registry.find(urn);
    // Pulumi's SDKs may do this for a custom resource too, whose outputs are its provider's to give.
    if (declaration.goal.kind === "custom") return;
    const isFirst = !this.#set.has(urn);
    this.#set.add(urn);
    const outputs = await hashAssets(given, info.directory);
    const result = await declaration.finished;
    declaration.result = { ...result, outputs, complete: true };
    if (result.status !== "done") return;
    await journal.prepareForValues(outputs);

    const record = ledger.get(result.key);
    ledger.putIfChanged(
      info.preview ? { ...record, outputs, private: notes } : withKnownOutputs(record, outputs, notes),
    );
    if (!result.afterOutputs || !isFirst) return;
    await journal.flush();
    await result.afterOutputs();
  }
}

/** After a failure, or outside the targets, an output can be unknown in a real run. Its last known value is kept. */
function withKnownOutputs(record: ResourceRecord, outputs: ValueMap, notes: ValueMap | undefined): ResourceRecord {
  const stored = Object.entries(outputs).flatMap(([name, value]) => {
    const kept = containsUnknown(value) ? own(record.outputs, name) : value;
    return kept === undefined ? [] : [[name, kept] as const];
  });
  const kept = notes && containsUnknown(notes) ? record.private : notes;
  return { ...record, outputs: Object.fromEntries(stored), private: kept };
}
