// Random configurations of terraform_data resources in modules, and random edits of them.
import type { Random } from "../../../unit/engine/fuzz/random.ts";

type Repeat = { count: number } | { keys: string[] } | { enabled: boolean } | undefined;

/** It refers only to items before it in its module, so there are no cycles. */
export interface Item {
  /** Stays when it is renamed. */
  id: number;
  name: string;
  kind: "resource" | "local" | "data" | "module";
  text: string;
  trigger: string;
  repeat: Repeat;
  /** IDs of other items. 0 is the module's variable. */
  uses: number[];
  replacedBy: number[];
  dependsOn: number[];
  triggeredBy: number[];
  createFirst?: boolean;
  ignores?: boolean;
  protects?: boolean;
  body?: Body;
}

export interface Body {
  folder: string;
  items: Item[];
  /** `moved` and `removed` blocks, which last for one round. */
  notes: string[];
}

const WORDS = ["a", "b", "c"];

export class Generator {
  readonly root: Body = { folder: ".", items: [], notes: [] };
  readonly #random: Random;
  #lastId = 0;

  constructor(random: Random) {
    this.#random = random;
    for (let count = 4 + random.below(5); count > 0; count--) this.#add(this.root);
  }

  dropNotes() {
    for (const body of bodiesOf(this.root)) body.notes = [];
  }

  edit() {
    this.dropNotes();
    for (let count = 1 + this.#random.below(4); count > 0; count--)
      this.#editOnce(this.#random.pick(bodiesOf(this.root)));
  }

  #editOnce(body: Body) {
    const random = this.#random;
    const item = random.maybe(0.88, body.items);
    if (!item) return this.#add(body);
    const edits = [
      () => Object.assign(item, { text: random.pick(WORDS) }),
      () => Object.assign(item, { trigger: item.trigger + random.pick(WORDS) }),
      () => Object.assign(item, { trigger: item.trigger + random.pick(WORDS) }),
      () => Object.assign(item, { repeat: this.#repeat() }),
      () => Object.assign(item, { repeat: this.#repeat() }),
      () => Object.assign(item, this.#lifecycle()),
      () => Object.assign(item, this.#edges(body, body.items.indexOf(item))),
      () => this.#remove(body, item),
      () => this.#rename(body, item),
      () => this.#moveIntoModule(body, item),
      () => this.#reorder(body, item),
    ];
    random.pick(edits)();
  }

  #add(body: Body) {
    const random = this.#random;
    const depth = body.folder.split("/").length;
    const kind = random.pick([
      "resource",
      "resource",
      "resource",
      "resource",
      "local",
      "data",
      depth < 3 ? "module" : "resource",
    ] as const);
    const id = ++this.#lastId;
    const index = random.below(body.items.length + 1);
    const item: Item = {
      ...{ id, kind, name: `${kind[0]}${id}`, text: random.pick(WORDS), trigger: "t", repeat: this.#repeat() },
      ...this.#edges(body, index),
      ...this.#lifecycle(),
    };
    body.items.splice(index, 0, item);
    if (kind !== "module") return;
    item.body = { folder: `${body.folder}/f${id}`, items: [], notes: [] };
    for (let count = 1 + random.below(3); count > 0; count--) this.#add(item.body);
  }

  #repeat(): Repeat {
    const random = this.#random;
    const counted = { count: random.pick([0, 1, 2, 2, 3, 10]) };
    const keyed = { keys: WORDS.filter(() => random.chance(0.6)) };
    return random.pick([undefined, undefined, undefined, counted, keyed, { enabled: random.chance(0.7) }]);
  }

  #edges(body: Body, index: number) {
    const earlier = body.items.slice(0, index).map(({ id }) => id);
    const some = (chance: number, ids: number[]) => ids.filter(() => this.#random.chance(chance));
    const all = [0, ...earlier];
    return {
      uses: some(0.35, all),
      replacedBy: some(0.25, all),
      dependsOn: some(0.12, earlier),
      triggeredBy: some(0.08, earlier),
    };
  }

  #lifecycle() {
    const random = this.#random;
    return { createFirst: random.chance(0.15), ignores: random.chance(0.1), protects: random.chance(0.02) };
  }

  #remove(body: Body, item: Item) {
    body.items.splice(body.items.indexOf(item), 1);
    if (!hasRecords(item) || body.notes.length > 0 || !this.#random.chance(0.3)) return;
    body.notes.push(`removed {\n from = ${addressOf(item)}\n lifecycle { destroy = ${this.#random.chance(0.3)} }\n}`);
  }

  #rename(body: Body, item: Item) {
    const from = addressOf(item);
    item.name += "x";
    if (hasRecords(item) && this.#random.chance(0.7))
      body.notes.push(`moved {\n from = ${from}\n to = ${addressOf(item)}\n}`);
  }

  #moveIntoModule(body: Body, item: Item) {
    const module = this.#random.maybe(
      1,
      body.items.filter((other) => other.body && other !== item),
    );
    if (!module?.body || item.kind !== "resource") return;
    body.items.splice(body.items.indexOf(item), 1);
    module.body.items.push(item);
    const key =
      module.repeat && "count" in module.repeat ? "[0]" : module.repeat && "keys" in module.repeat ? '["a"]' : "";
    body.notes.push(`moved {\n from = ${addressOf(item)}\n to = ${addressOf(module)}${key}.${addressOf(item)}\n}`);
  }

  /** This can turn a dependency round. */
  #reorder(body: Body, item: Item) {
    body.items.splice(body.items.indexOf(item), 1);
    body.items.push(item);
    Object.assign(item, this.#edges(body, body.items.length - 1));
  }
}

const hasRecords = ({ kind }: Item) => kind === "resource" || kind === "module";

export const bodiesOf = (body: Body): Body[] => [
  body,
  ...body.items.flatMap((item) => (item.body ? bodiesOf(item.body) : [])),
];

export function addressOf({ kind, name }: Item) {
  return `${{ resource: "terraform_data", local: "local", data: "data.terraform_remote_state", module: "module" }[kind]}.${name}`;
}
