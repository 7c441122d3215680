import { MAX_DEPTH, SyntaxFailure, TOO_DEEP } from "./scanner.ts";
import type { Expression } from "./tree.ts";

/** The expressions directly inside another. A JSON string has none until it is parsed. */
export function childrenOf(node: Expression): readonly Expression[] {
  switch (node.kind) {
    case "literal":
    case "number":
    case "traversal":
    case "splatItem":
    case "jsonString":
      return [];
    case "template":
      return node.parts;
    case "templateFor":
      return [node.loop];
    case "parentheses":
    case "interpolation":
      return [node.inner];
    case "access":
      return [node.source];
    case "index":
      return [node.source, node.key];
    case "splat":
      return [node.source, node.each];
    case "call":
      return node.args;
    case "unary":
      return [node.operand];
    case "binary":
      return [node.left, node.right];
    case "conditional":
      return [node.condition, node.whenTrue, node.whenFalse];
    case "tuple":
      return node.items;
    case "object":
      return node.items.flatMap(({ key, value }) => [key, value]);
    case "for":
      return [node.collection, node.key, node.value, node.condition].filter((child) => child !== undefined);
  }
}

/** A chain such as `a + b + c` is parsed in a loop, and yet makes a tree as deep as the chain is long. */
export function withinDepth(node: Expression, allowed: number = MAX_DEPTH): Expression {
  // Each level takes at least one character.
  if (node.range.end - node.range.start <= allowed) return node;
  if (allowed < 0) throw new SyntaxFailure(node.range, TOO_DEEP);
  for (const child of childrenOf(node)) withinDepth(child, allowed - 1);
  return node;
}
