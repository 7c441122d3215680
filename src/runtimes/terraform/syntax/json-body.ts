import {
  type Attribute,
  type Block,
  Body,
  type BodySchema,
  type BodyVisitor,
  type Member,
  type PartialContent,
} from "./body.ts";
import type { Problems } from "./problems.ts";
import { placeOf, type Range } from "./source.ts";
import type { Expression } from "./tree.ts";

/** The key that holds a comment, in an object that stands for a body. */
export const JSON_COMMENT = "//";

/** The properties of an object, or of each object in an array. Null has none. */
export function propertiesOf(node: Expression, problems: Problems): Attribute[] {
  if (node.kind === "literal" && node.value === null) return [];
  return (node.kind === "tuple" ? node.items : [node]).flatMap((object) => {
    if (object.kind !== "object")
      return problems.add(object.range, "expected a JSON object, or an array of them") ?? [];
    return object.items.flatMap(({ key, value }) =>
      key.kind === "jsonString" ? { name: key.text, range: key.range, expression: value } : [],
    );
  });
}

export class JsonBody extends Body {
  readonly range: Range;
  readonly #properties: readonly Attribute[];

  constructor(range: Range, properties: readonly Attribute[]) {
    super();
    this.range = range;
    this.#properties = properties.filter(({ name }) => name !== JSON_COMMENT);
  }

  extract(schema: BodySchema, problems: Problems): PartialContent {
    const attributes = new Map<string, Attribute>();
    const [blocks, rest]: [Block[], Attribute[]] = [[], []];
    for (const property of this.#properties) {
      const { name, range, expression } = property;
      const labels = schema.blocks.get(name);
      if (schema.attributes.has(name)) addOnce(attributes, property, problems);
      else if (!labels) rest.push(property);
      else unpack({ type: name, labels: [], labelRanges: [], range }, expression, labels, blocks, problems);
    }
    return { attributes, blocks, rest: new JsonBody(this.range, rest) };
  }

  members(): readonly Member[] {
    return this.#properties.map(({ name, range }) => ({ name, kind: "either", range }));
  }

  attributes(problems: Problems): ReadonlyMap<string, Attribute> {
    const attributes = new Map<string, Attribute>();
    for (const property of this.#properties) addOnce(attributes, property, problems);
    return attributes;
  }

  visit(visitor: BodyVisitor): void {
    for (const property of this.#properties) visitor.attribute(property);
  }
}

function addOnce(attributes: Map<string, Attribute>, attribute: Attribute, problems: Problems): void {
  const { name, range } = attribute;
  const earlier = attributes.get(name);
  if (!earlier) attributes.set(name, attribute);
  else
    problems.add(range, `duplicate argument ${JSON.stringify(name)}`, `It is also set at ${placeOf(earlier.range)}.`);
}

/** Each label is one level of keys. Below the last, an object is one block, and an array is several. */
function unpack(
  header: Omit<Block, "body">,
  node: Expression,
  labelNames: readonly string[],
  blocks: Block[],
  problems: Problems,
): void {
  const label = labelNames[header.labels.length];
  if (label === undefined) {
    if (node.kind === "literal" && node.value === null) return;
    for (const each of node.kind === "tuple" ? node.items : [node]) {
      blocks.push({ ...header, body: new JsonBody(header.range, propertiesOf(each, problems)) });
    }
    return;
  }
  const before = problems.count;
  const properties = propertiesOf(node, problems);
  if (properties.length === 0 && problems.count === before) {
    problems.add(node.range, `expected an object with a key for the ${label} of each "${header.type}" block`);
  }
  for (const { name, range, expression } of properties) {
    const [labels, labelRanges] = [
      [...header.labels, name],
      [...header.labelRanges, range],
    ];
    unpack({ type: header.type, labels, labelRanges, range }, expression, labelNames, blocks, problems);
  }
}
