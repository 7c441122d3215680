// Some arguments are read for how they are written, and never evaluated: `depends_on`, `provider`, a variable's `type`.
// Each function here reads either syntax, and gives `undefined` for an expression of another form.
import { expressionIn } from "./parse.ts";
import { Problems } from "./problems.ts";
import type { Expression, ObjectItem, Traversal } from "./tree.ts";

/** The expression itself, or the one that a JSON string spells. */
export function asNative(node: Expression): Expression | undefined {
  return node.kind === "jsonString" ? expressionIn(node, new Problems()) : node;
}

export function asTraversal(node: Expression): Traversal | undefined {
  const native = asNative(node);
  if (native?.kind === "traversal") return native;
  // Where a name is expected, true, false and null are names too: `provider = null`.
  if (native?.kind === "literal" && typeof native.value !== "string") {
    return { kind: "traversal", root: String(native.value), steps: [], range: native.range };
  }
  if (native?.kind !== "access" || native.source.kind !== "literal") return undefined;
  const root = asTraversal(native.source);
  return root && { ...root, steps: native.steps, range: native.range };
}

/** A bare name, such as `all` or `destroy`. */
export function asKeyword(node: Expression): string | undefined {
  const traversal = asTraversal(node);
  return traversal?.steps.length === 0 ? traversal.root : undefined;
}

export function asList(node: Expression): readonly Expression[] | undefined {
  return node.kind === "tuple" ? node.items : undefined;
}

export function asMap(node: Expression): readonly ObjectItem[] | undefined {
  return node.kind === "object" ? node.items : undefined;
}
