import { type Attribute, type Block, Body, bodySchema } from "../syntax/body.ts";
import { childrenOf } from "../syntax/children.ts";
import { JSON_COMMENT, JsonBody, propertiesOf } from "../syntax/json-body.ts";
import { templateIn } from "../syntax/parse.ts";
import { Problems } from "../syntax/problems.ts";
import { asKeyword } from "../syntax/static.ts";
import type { Expression, Traversal } from "../syntax/tree.ts";
import { type Reference, referenceOf } from "./reference.ts";

/** Everything that an expression refers to, in branches that are not taken too. */
export function referencesOf(expression: Expression, problems: Problems): Reference[] {
  return traversalsOf(expression, problems).flatMap((traversal) => referenceOf(traversal, problems) ?? []);
}

/** The same for a body with all its nested blocks. It needs no schema. */
export function referencesOfBody(body: Body, problems: Problems): Reference[] {
  return traversalsOf(body, problems).flatMap((traversal) => referenceOf(traversal, problems) ?? []);
}

/** The traversals whose first name no `for` expression or `dynamic` block defines. */
export function traversalsOf(source: Expression | Body, problems: Problems): Traversal[] {
  return new Search(source, problems).traversals;
}

const DYNAMIC_ONLY = bodySchema({ blocks: { dynamic: ["type"] } });

type Bound = readonly (string | undefined)[];

class Search {
  readonly traversals: Traversal[] = [];
  readonly #problems: Problems;

  constructor(source: Expression | Body, problems: Problems) {
    this.#problems = problems;
    if (source instanceof Body) this.#body(source, []);
    else this.#expression(source, []);
  }

  #expression(node: Expression, bound: Bound): void {
    if (node.kind === "traversal") {
      if (!bound.includes(node.root)) this.traversals.push(node);
    } else if (node.kind === "jsonString") {
      const template = templateIn(node, this.#problems);
      if (template) this.#expression(template, bound);
    } else if (node.kind === "object") {
      for (const { key, value } of node.items) {
        if (key.kind !== "traversal" || key.steps.length > 0) this.#expression(key, bound);
        this.#expression(value, bound);
      }
    } else if (node.kind === "for") {
      const inner = [...bound, node.keyName, node.valueName];
      for (const child of childrenOf(node)) this.#expression(child, child === node.collection ? bound : inner);
    } else {
      for (const child of childrenOf(node)) this.#expression(child, bound);
    }
  }

  #body(body: Body, bound: Bound): void {
    body.visit({
      attribute: (attribute) => this.#attribute(attribute, bound),
      block: (block) => (block.type === "dynamic" ? this.#dynamic(block, bound) : this.#body(block.body, bound)),
    });
  }

  #dynamic({ labels, body }: Block, bound: Bound): void {
    let iterator: string | undefined = labels[0];
    body.visit({
      attribute: ({ name, expression }) => {
        if (name === "iterator") iterator = asKeyword(expression);
      },
      block: () => {},
    });
    const inner = [...bound, iterator];
    body.visit({
      attribute: (each) => each.name === "iterator" || this.#attribute(each, each.name === "for_each" ? bound : inner),
      block: (block) => this.#body(block.body, inner),
    });
  }

  /** In JSON an attribute may be a block, with comments and `dynamic` blocks inside. */
  #attribute(attribute: Attribute, bound: Bound): void {
    const { name, expression, range } = attribute;
    if (expression.kind === "tuple") {
      for (const item of expression.items) this.#attribute({ name, range, expression: item }, bound);
    } else if (expression.kind !== "object" || !expression.json) this.#expression(expression, bound);
    else if (name !== "dynamic" || !this.#jsonDynamic(attribute, bound)) {
      for (const { key } of expression.items) this.#expression(key, bound);
      for (const property of propertiesOf(expression, this.#problems)) {
        if (property.name !== JSON_COMMENT) this.#attribute(property, bound);
      }
    }
  }

  /** False if it has not the shape of `dynamic` blocks, and so is just a key in a map. */
  #jsonDynamic(attribute: Attribute, bound: Bound): boolean {
    const problems = new Problems();
    const { blocks } = new JsonBody(attribute.range, [attribute]).extract(DYNAMIC_ONLY, problems);
    const loops = ({ body }: Block): boolean => body.members().some(({ name }) => name === "for_each");
    if (problems.count > 0 || !blocks.every(loops)) return false;
    for (const block of blocks) this.#dynamic(block, bound);
    return true;
  }
}
