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
import type { Range } from "./source.ts";

export class NativeBody extends Body {
  readonly range: Range;
  readonly #attributes: ReadonlyMap<string, Attribute>;
  readonly #blocks: readonly Block[];

  constructor(range: Range, attributes: ReadonlyMap<string, Attribute> = new Map(), blocks: readonly Block[] = []) {
    super();
    this.range = range;
    this.#attributes = attributes;
    this.#blocks = blocks;
  }

  extract(schema: BodySchema, problems: Problems): PartialContent {
    const [attributes, otherAttributes] = [new Map<string, Attribute>(), new Map<string, Attribute>()];
    for (const [name, attribute] of this.#attributes) {
      (schema.attributes.has(name) ? attributes : otherAttributes).set(name, attribute);
    }
    const [blocks, otherBlocks]: [Block[], Block[]] = [[], []];
    for (const block of this.#blocks) {
      const labels = schema.blocks.get(block.type);
      if (!labels) otherBlocks.push(block);
      else if (labels.length === block.labels.length) blocks.push(block);
      else problems.add(block.labelRanges[labels.length] ?? block.range, wrongLabels(block.type, labels));
    }
    return { attributes, blocks, rest: new NativeBody(this.range, otherAttributes, otherBlocks) };
  }

  members(): readonly Member[] {
    return [
      ...[...this.#attributes.values()].map(({ name, range }): Member => ({ name, kind: "attribute", range })),
      ...this.#blocks.map(({ type, range }): Member => ({ name: type, kind: "block", range })),
    ];
  }

  attributes(problems: Problems): ReadonlyMap<string, Attribute> {
    for (const { type, range } of this.#blocks) {
      problems.add(range, "blocks are not allowed here", `For an object, write an equals sign: ${type} = { ... }`);
    }
    return this.#attributes;
  }

  visit(visitor: BodyVisitor): void {
    for (const attribute of this.#attributes.values()) visitor.attribute(attribute);
    for (const block of this.#blocks) visitor.block(block);
  }
}

function wrongLabels(type: string, labels: readonly string[]): string {
  if (labels.length === 0) return `a "${type}" block takes no labels`;
  return `a "${type}" block takes ${labels.length === 1 ? "one label" : `${labels.length} labels`}: ${labels.join(", ")}`;
}
