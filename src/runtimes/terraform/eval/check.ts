import type { ObjectType } from "../../../protocols/terraform/type.ts";
import { typeOf } from "../boundary/types.ts";
import type { Problems } from "../syntax/problems.ts";
import type { Expression } from "../syntax/tree.ts";
import { unknownValue } from "../values/index.ts";
import { evaluate } from "./evaluate.ts";
import type { Reference } from "./reference.ts";
import type { Scope } from "./scope.ts";

/**
 * Checks the steps of a reference to a resource, or to `self`, against its schema. These mistakes are errors even
 * inside `try`, or in a branch that is never taken. `repeated` is whether the block has `count` or `for_each`.
 */
export function checkResourceReference(
  reference: Reference,
  schema: ObjectType,
  repeated: boolean,
  problems: Problems,
): void {
  const { address, range } = reference;
  const [first] = reference.steps;
  if (!first) return;
  if (repeated && first.kind === "attribute") {
    const hint = `Choose an instance, as in ${address}[KEY].${first.name}.`;
    problems.add(range, `${address} has count or for_each, so its attributes belong to its instances`, hint);
  } else if (!repeated && first.kind === "index" && reference.kind !== "self") {
    problems.add(range, `${address} has no count or for_each, so it takes no key`, "Remove the part in brackets.");
  } else {
    const steps = reference.steps.slice(repeated ? 1 : 0);
    const path: Expression = { kind: "traversal", root: "self", steps, range };
    const scope: Scope = { host: undefined, valueOf: () => unknownValue(typeOf(schema)) };
    evaluate(path, scope, problems);
  }
}
