import { didYouMean } from "../../../util/suggest.ts";
import type { Problems } from "./problems.ts";
import type { Range } from "./source.ts";
import type { Expression } from "./tree.ts";

export interface Attribute {
  readonly name: string;
  readonly expression: Expression;
  /** Of the name. */
  readonly range: Range;
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly labelRanges: readonly Range[];
  readonly body: Body;
  /** Of the type and the labels. */
  readonly range: Range;
}

/** What a body may hold. Make one with {@link bodySchema}, and keep it. */
export interface BodySchema {
  readonly attributes: ReadonlySet<string>;
  readonly required: readonly string[];
  /** What each label of each type of block is called. */
  readonly blocks: ReadonlyMap<string, readonly string[]>;
}

export function bodySchema(schema: {
  readonly optional?: readonly string[];
  readonly required?: readonly string[];
  readonly blocks?: Readonly<Record<string, readonly string[]>>;
}): BodySchema {
  const { optional = [], required = [], blocks = {} } = schema;
  return { attributes: new Set([...required, ...optional]), required, blocks: new Map(Object.entries(blocks)) };
}

export interface Content {
  readonly attributes: ReadonlyMap<string, Attribute>;
  /** In the order of the source. Each has as many labels as the schema says. */
  readonly blocks: readonly Block[];
}

export interface PartialContent extends Content {
  /** What the schema does not name. */
  readonly rest: Body;
}

/** A name in a body. JSON does not say which of the two it is. */
export interface Member {
  readonly name: string;
  readonly kind: "attribute" | "block" | "either";
  readonly range: Range;
}

/** A file, or the inside of a block, in either syntax. It is read through a schema, since only that finds JSON's blocks. */
export abstract class Body {
  /** Where a missing argument is reported: the header of the block. */
  abstract readonly range: Range;

  /** Takes what the schema names, without checking for what is required. */
  abstract extract(schema: BodySchema, problems: Problems): PartialContent;

  abstract members(): readonly Member[];

  /** Everything as attributes, for `locals` and `.tfvars`. A block is an error. */
  abstract attributes(problems: Problems): ReadonlyMap<string, Attribute>;

  /** Every expression at any depth, for finding references without a schema. */
  abstract visit(visitor: BodyVisitor): void;

  /** Takes what the schema names, and leaves the rest for another schema. */
  partialContent(schema: BodySchema, problems: Problems): PartialContent {
    const content = this.extract(schema, problems);
    for (const name of schema.required) {
      if (!content.attributes.has(name)) problems.add(this.range, `the argument "${name}" is required`);
    }
    return content;
  }

  /** Whatever the schema does not name is an error. */
  content(schema: BodySchema, problems: Problems): Content {
    const content = this.partialContent(schema, problems);
    for (const member of content.rest.members()) reportUnexpected(member, schema, problems);
    return content;
  }
}

export interface BodyVisitor {
  attribute(attribute: Attribute): void;
  /** Never called for JSON, where a block looks like an attribute whose value is an object. */
  block(block: Block): void;
}

function reportUnexpected({ name, kind, range }: Member, { attributes, blocks }: BodySchema, problems: Problems): void {
  const quoted = JSON.stringify(name);
  if (kind === "attribute" && blocks.has(name)) {
    problems.add(range, `${quoted} is a block, not an argument`, `Write it with no equals sign: ${name} { ... }`);
  } else if (kind === "block" && attributes.has(name)) {
    problems.add(range, `${quoted} is an argument, not a block`, `Write it with an equals sign: ${name} = ...`);
  } else {
    const what = { attribute: "argument", block: "block type", either: "argument or block type" }[kind];
    problems.add(range, `unsupported ${what} ${quoted}`, () => didYouMean(name, [...attributes, ...blocks.keys()]));
  }
}
