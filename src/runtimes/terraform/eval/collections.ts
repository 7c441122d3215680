import { asKeyword } from "../syntax/static.ts";
import type { Expression, For, ObjectConstructor } from "../syntax/tree.ts";
import {
  aType,
  boolType,
  DYNAMIC,
  entriesOf,
  isPrimitiveType,
  type Marks,
  objectValue,
  stringType,
  stringValue,
  type TfType,
  type TfValue,
  tupleValue,
  typeKind,
  withMarks,
} from "../values/index.ts";
import type { Evaluation } from "./evaluation.ts";
import type { Bindings } from "./scope.ts";

export function object(node: ObjectConstructor, evaluation: Evaluation): TfValue {
  const entries = new Map<string, TfValue>();
  let [marks, known] = [0, true];
  for (const item of node.items) {
    const key = evaluation.required(keyOf(item.key, evaluation), stringType, item.key.range, "a key");
    const value = evaluation.value(item.value);
    marks |= key?.marks ?? 0;
    if (key?.kind !== "string") known = false;
    else if (node.json && entries.has(key.value)) evaluation.fail(item.key.range, duplicate(key));
    else entries.set(key.value, value);
  }
  return known ? withMarks(objectValue(entries), marks) : DYNAMIC;
}

function keyOf(key: Expression, evaluation: Evaluation): TfValue {
  const keyword = key.kind === "jsonString" ? undefined : asKeyword(key);
  if (keyword !== undefined) return stringValue(keyword);
  if (key.kind !== "traversal") return evaluation.value(key);
  const hint = "If it is a reference, put it in parentheses. If it is a name with dots in it, put it in quotes.";
  return evaluation.fail(key.range, "this key is ambiguous", hint);
}

const duplicate = (key: TfValue): string => `duplicate key${key.marks ? "" : ` ${JSON.stringify(key.value)}`}`;

/** Why `for` or `for_each` cannot go through a value, if it cannot. An unknown value may turn out to be fine. */
export function whyNotIterable(value: TfValue): string | undefined {
  if (value.kind === "null") return "must not be null";
  const isPrimitive = value.kind !== "object" && value.kind !== "tuple" && isPrimitiveType(value.type);
  return isPrimitive ? `must be a list, set, tuple, map or object, but is ${aType(value.type)}` : undefined;
}

export function loop(node: For, evaluation: Evaluation): TfValue {
  const collection = evaluation.value(node.collection);
  const fault = whyNotIterable(collection);
  if (fault) return evaluation.fail(node.collection.range, `the collection of a for expression ${fault}`);
  if (typeKind(collection) === "dynamic") return collection;
  const [outer, before] = [evaluation.bindings, evaluation.errors.length];
  const results = new LoopResults(node, evaluation);
  const entries = collection.kind === "unknown" ? [] : entriesOf(collection);
  let { marks } = collection;
  if (node.condition && entries.length === 0) {
    // A condition that can never be a bool is an error even with nothing to try it on.
    evaluation.bindings = bind(node, DYNAMIC, DYNAMIC, outer);
    const condition = evaluation.value(node.condition);
    evaluation.required(condition, boolType, node.condition.range, "the condition");
    if (collection.kind === "unknown") marks |= condition.marks;
  }
  for (const [key, value] of entries) {
    evaluation.bindings = bind(node, key, value, outer);
    results.step();
  }
  evaluation.bindings = outer;
  evaluation.withholdSince(before, collection.marks);
  const undecided = collection.kind === "unknown" || (entries.length === 0 && evaluation.errors.length > before);
  return withMarks(undecided ? DYNAMIC : results.finish(), marks);
}

function bind({ keyName, valueName }: For, key: TfValue, value: TfValue, outer: Bindings | undefined): Bindings {
  return { name: valueName, value, outer: keyName === undefined ? outer : { name: keyName, value: key, outer } };
}

class LoopResults {
  readonly #node: For;
  readonly #evaluation: Evaluation;
  readonly #items: TfValue[] = [];
  readonly #groups = new Map<string, TfValue[]>();
  #marks: Marks = 0;
  #known = true;

  constructor(node: For, evaluation: Evaluation) {
    this.#node = node;
    this.#evaluation = evaluation;
  }

  step(): void {
    const { condition, key: keyNode, value: valueNode, groups } = this.#node;
    if (condition && !this.#decisive(condition, boolType, "the condition")?.value) return;
    if (!keyNode) {
      this.#items.push(this.#evaluation.value(valueNode));
      return;
    }
    const key = this.#decisive(keyNode, stringType, "a key");
    if (key?.kind !== "string") return;
    const [value, group] = [this.#evaluation.value(valueNode), this.#groups.get(key.value)];
    if (!group) this.#groups.set(key.value, [value]);
    else if (groups) group.push(value);
    else
      this.#evaluation.fail(
        keyNode.range,
        duplicate(key),
        "To group the values of each key, write ... after the value.",
      );
  }

  /** A value that the shape of the result depends on. The result takes its marks, and is unknown if it is. */
  #decisive(node: Expression, type: TfType, what: string): TfValue | undefined {
    const given = this.#evaluation.value(node);
    const undecidedKey = given.kind === "unknown" && node === this.#node.key;
    const value = undecidedKey ? given : this.#evaluation.required(given, type, node.range, what);
    this.#marks |= value?.marks ?? 0;
    if (value && value.kind !== "unknown") return value;
    this.#known = false;
    return undefined;
  }

  finish(): TfValue {
    if (!this.#known) return withMarks(DYNAMIC, this.#marks);
    if (!this.#node.key) return withMarks(tupleValue(this.#items), this.#marks);
    const entries = new Map<string, TfValue>();
    for (const [key, group] of this.#groups)
      entries.set(key, this.#node.groups ? tupleValue(group) : (group[0] as TfValue));
    return withMarks(objectValue(entries), this.#marks);
  }
}
