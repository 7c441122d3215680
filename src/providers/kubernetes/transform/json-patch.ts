// RFC 6902, over values that may hold unknowns and exact integers.
import { PlinthError } from "../../../model/diagnostic.ts";
import { isList, isMap, isUnknown, own, type Value, type ValueList } from "../../../model/value.ts";
import { containsUnknown, identical } from "../../../model/value-walk.ts";
import { at, copyOf, textAt, without } from "../object.ts";

export function jsonPatch(original: Value, operations: ValueList): Value {
  return operations.reduce<Value>(applyOperation, original);
}

function applyOperation(root: Value, operation: Value): Value {
  const op = textAt(operation, "op");
  const path = pointer(at(operation, "path"));
  const value = (): Value => {
    const given = isMap(operation) ? own(operation, "value") : undefined;
    if (given === undefined) throw new PlinthError(`the operation "${op}" needs a \`value\``);
    return copyOf(given);
  };
  if (op === "add" || op === "replace") return edit(root, path, op, value());
  if (op === "remove") return edit(root, path, op, null);
  if (op === "test") {
    const found = read(root, path);
    if (containsUnknown([found, value()]) || identical(found, value())) return root;
    throw new PlinthError(`the test of ${at(operation, "path")} failed`);
  }
  if (op !== "move" && op !== "copy") throw new PlinthError("`op` must be add, remove, replace, move, copy or test");
  const from = pointer(at(operation, "from"));
  return edit(op === "move" ? edit(root, from, "remove", null) : root, path, "add", copyOf(read(root, from)));
}

function pointer(text: Value | undefined): string[] {
  if (typeof text !== "string" || !text.startsWith("/")) throw new PlinthError('a path must start with "/"');
  return text
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

const missing = (step: string): PlinthError => new PlinthError(`there is no "${step}" on the way`);
const indexOf = (step: string): number => (/^(0|[1-9]\d*)$/.test(step) ? Number(step) : Number.NaN);

function read(root: Value, path: readonly string[]): Value {
  return path.reduce((holder, step) => {
    const found = isList(holder)
      ? holder[indexOf(step)]
      : isMap(holder)
        ? own(holder, step)
        : isUnknown(holder)
          ? holder
          : undefined;
    if (found === undefined) throw missing(step);
    return found;
  }, root);
}

function edit(
  holder: Value,
  [step = "", ...rest]: readonly string[],
  op: "add" | "replace" | "remove",
  value: Value,
): Value {
  if (isUnknown(holder)) return holder;
  if (rest.length > 0) return edit(holder, [step], "replace", edit(read(holder, [step]), rest, op, value));
  if (op !== "add") read(holder, [step]);
  if (isMap(holder)) return op === "remove" ? without(holder, step) : { ...holder, [step]: value };
  const index = isList(holder) && step === "-" ? holder.length : indexOf(step);
  if (!isList(holder) || !(index <= holder.length)) throw missing(step);
  return [
    ...holder.slice(0, index),
    ...(op === "remove" ? [] : [value]),
    ...holder.slice(op === "add" ? index : index + 1),
  ];
}
