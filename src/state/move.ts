// Moves records from one state to another.
import { PlinthError } from "../model/diagnostic.ts";
import { describeUrn, makeUrn, parseUrn, STACK_TYPE, stackUrn, type Urn } from "../model/urn.ts";
import { equivalent } from "../model/value-walk.ts";
import { closure } from "../util/graph.ts";
import { groupBy } from "../util/group.ts";
import { select } from "./edits.ts";
import { Ledger } from "./ledger.ts";
import { isCurrent, pendingOperation } from "./lifecycle.ts";
import { edgesOf, moveEdges, type RecordKey, type ResourceRecord } from "./record.ts";
import { renameReferences } from "./rename.ts";

type Records = readonly ResourceRecord[];

export interface MoveRequest {
  readonly selectors: readonly string[];
  readonly includeParents?: boolean;
  readonly stack: string;
  readonly project: string;
  /** An interrupted attempt may have stored the resources in the destination already. */
  readonly resuming: boolean;
}

export interface Move {
  readonly source: Records;
  readonly destination: Records;
  /** By their URNs in the source. */
  readonly moved: ReadonlyMap<Urn, Urn>;
  /** Dependencies that would cross from one stack to the other, and are dropped. */
  readonly broken: readonly (readonly [dependent: Urn, dependency: Urn])[];
}

/** Children go with their parents. Providers are copied, since other resources may need them still. */
export function planMove(source: Records, destination: Records, request: MoveRequest): Move {
  const from = new Ledger(source);
  const going = chooseRecords(from, request);
  const providers = new Set([...going].flatMap((key) => from.get(key).provider ?? []));
  const arrival = new Arrival(from, destination, request);
  for (const record of from.ordered()) if (going.has(record.key) || providers.has(record.key)) arrival.add(record);

  const staying = source.filter(({ key }) => !going.has(key));
  const stranded = staying.find(({ provider }) => provider !== undefined && going.has(provider));
  if (stranded) {
    const hint = "Nothing was changed. Move it too, or give it another provider with: plinth state set-provider";
    throw new PlinthError("its provider would move to the other stack", { urn: stranded.urn, hint });
  }
  const crossing = (record: ResourceRecord): RecordKey[] =>
    [...new Set(edgesOf({ ...record, parent: undefined, provider: undefined }))].filter(
      (key) => going.has(key) !== going.has(record.key) && !(going.has(record.key) && providers.has(key)),
    );
  return {
    source: staying.map((record) => ({ ...record, ...moveEdges(record, (key) => (going.has(key) ? undefined : key)) })),
    destination: arrival.records(),
    moved: new Map(source.filter(({ key }) => going.has(key)).map(({ key, urn }) => [urn, arrival.urnOf(key)])),
    broken: source.flatMap((record) => crossing(record).map((key) => [record.urn, from.get(key).urn] as const)),
  };
}

function chooseRecords(ledger: Ledger, { selectors, includeParents }: MoveRequest): Set<RecordKey> {
  const isMovable = (key: RecordKey): boolean => ledger.get(key).parent !== undefined;
  const named = select(ledger.all(), selectors)
    .map(({ key }) => key)
    .filter(isMovable);
  if (named.length === 0) {
    throw new PlinthError("the stack's own resource and its default providers cannot be moved", {
      hint: "To move everything, name '*'. To give the stack another name, run: plinth stack rename",
    });
  }
  const copies = groupBy(ledger.all(), ({ urn }) => [urn]);
  const copiesOf = (key: RecordKey): RecordKey[] => (copies.get(ledger.get(key).urn) ?? []).map((copy) => copy.key);
  const childrenOf = (key: RecordKey): RecordKey[] =>
    [...ledger.dependentsOf(key)].filter((other) => ledger.get(other).parent === key);
  const parents = includeParents
    ? closure(named, (key) => [ledger.get(key).parent ?? []].flat().filter(isMovable))
    : [];
  // A parent that moves takes all its children along, or they would be left under a name that is gone.
  const going = closure([...named, ...parents], (key) => [...copiesOf(key), ...childrenOf(key)]);
  const interrupted = [...going].map((key) => ledger.get(key)).find(pendingOperation);
  if (!interrupted) return going;
  throw new PlinthError("an operation on it was interrupted", {
    urn: interrupted.urn,
    hint: "Nothing was changed. See: plinth state pending",
  });
}

/** The destination, as records are added to it in the order of their dependencies. */
class Arrival {
  readonly #from: Ledger;
  readonly #to: Ledger;
  readonly #request: MoveRequest;
  readonly #before: ReadonlyMap<Urn, Records>;
  readonly #root: RecordKey;
  /** By their keys in the source. */
  readonly #keys = new Map<RecordKey, RecordKey>();
  readonly #added: RecordKey[] = [];

  constructor(from: Ledger, destination: Records, request: MoveRequest) {
    this.#from = from;
    this.#to = new Ledger(destination);
    this.#request = request;
    this.#before = groupBy(destination, ({ urn }) => [urn]);
    const urn = stackUrn(request.stack, request.project);
    const root = this.#to.current(urn);
    this.#root = root?.key ?? this.#to.newKey();
    if (!root)
      this.#to.put({
        key: this.#root,
        urn,
        type: STACK_TYPE,
        kind: "component",
        status: "live",
        inputs: {},
        outputs: {},
      });
  }

  add(record: ResourceRecord): void {
    const edges = moveEdges(record, (key, edge) => this.#keys.get(key) ?? (edge === "parent" ? this.#root : undefined));
    const { stack, project } = this.#request;
    const parent = this.#to.tryGet(edges.parent)?.urn;
    const urn = makeUrn({ stack, project, type: record.type, name: parseUrn(record.urn).name, parent });
    const twin = this.#before.get(urn)?.find((other) => this.#standsFor(other, record));
    const key = twin?.key ?? this.#to.newKey();
    this.#keys.set(record.key, key);
    if (twin) return;
    if (isCurrent(record) && this.#to.current(urn)) {
      const how = record.kind === "provider" ? ", with other settings" : "";
      throw new PlinthError(`the stack ${stack} already has ${describeUrn(urn)}${how}`, {
        hint: "Nothing was changed. Give one of the two another name, in its program and with: plinth state rename",
      });
    }
    this.#to.put({ ...record, ...edges, key, urn });
    this.#added.push(key);
  }

  urnOf(sourceKey: RecordKey): Urn {
    return this.#to.get(this.#keys.get(sourceKey)).urn;
  }

  records(): Records {
    const urns = new Map([...this.#keys.keys()].map((key) => [this.#from.get(key).urn, this.urnOf(key)]));
    for (const key of this.#added) this.#to.put(renameReferences(this.#to.get(key), (urn) => urns.get(urn)));
    return this.#to.ordered();
  }

  #standsFor(other: ResourceRecord, record: ResourceRecord): boolean {
    if (this.#request.resuming && other.id === record.id) return true;
    return (
      record.kind === "provider" &&
      other.package?.implementation === record.package?.implementation &&
      equivalent(other.inputs, record.inputs)
    );
  }
}
