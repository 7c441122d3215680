import { didYouMean } from "../../../util/suggest.ts";
import { type Block, type Body, type BodySchema, bodySchema } from "../syntax/body.ts";
import type { Problems } from "../syntax/problems.ts";
import type { Range } from "../syntax/source.ts";
import { asKeyword, asList } from "../syntax/static.ts";
import type { Expression } from "../syntax/tree.ts";
import {
  DYNAMIC,
  entriesOf,
  type Marks,
  objectValue,
  stringType,
  stringValue,
  type TfValue,
  tryConvert,
  withMarks,
} from "../values/index.ts";
import { whyNotIterable } from "./collections.ts";
import { evaluate } from "./evaluate.ts";
import type { Bindings, Scope } from "./scope.ts";

/** A nested block as it is written, or one of those that a `dynamic` block makes. */
export interface BlockInstance {
  readonly type: string;
  /** The label, for a block that has one. */
  readonly key: TfValue | undefined;
  readonly body: Body;
  readonly range: Range;
  readonly bindings: Bindings | undefined;
  /** Those of the collection that it was made from. Each argument that the block sets takes them. */
  readonly marks: Marks;
  /** It stands for any number of blocks, since the collection is unknown. */
  readonly unknown: boolean;
}

export interface DecodeContext {
  readonly scope: Scope;
  readonly problems: Problems;
  readonly bindings: Bindings | undefined;
}

const UNLABELLED = bodySchema({ required: ["for_each"], optional: ["iterator"], blocks: { content: [] } });
const LABELLED = bodySchema({ required: ["for_each", "labels"], optional: ["iterator"], blocks: { content: [] } });

export function expandBlock(block: Block, schema: BodySchema, context: DecodeContext): BlockInstance[] {
  const { type, labels, body, range } = block;
  if (type === "dynamic") return expand(block, schema, context);
  const key = labels[0] === undefined ? undefined : stringValue(labels[0]);
  return [{ type, key, body, range, bindings: context.bindings, marks: 0, unknown: false }];
}

function expand(block: Block, schema: BodySchema, context: DecodeContext): BlockInstance[] {
  const { scope, problems, bindings: outer } = context;
  const loop = readLoop(block, schema, problems);
  if (!loop) return [];
  const { type, body, iterator, forEach, label } = loop;
  const collection = evaluate(forEach, scope, problems, outer);
  const fault = whyNotIterable(collection);
  if (fault) problems.add(forEach.range, `the for_each of a dynamic block ${fault}`);
  const [{ marks }, unknown] = [collection, fault !== undefined || collection.kind === "unknown"];
  return (unknown ? [[DYNAMIC, DYNAMIC] as const] : entriesOf(collection)).map(([key, element]) => {
    const value = objectValue(new Map([["key", key] as const, ["value", element] as const]));
    const bindings = { name: iterator, value: withMarks(value, marks), outer };
    const name = label && labelOf(label, { scope, problems, bindings });
    return { type, key: name, body, range: block.range, bindings, marks, unknown: unknown || name?.kind === "unknown" };
  });
}

interface Loop {
  readonly type: string;
  readonly iterator: string;
  readonly forEach: Expression;
  readonly label: Expression | undefined;
  readonly body: Body;
}

function readLoop({ labels, body, range }: Block, schema: BodySchema, problems: Problems): Loop | undefined {
  const type = labels[0] ?? "";
  const labelNames = type === "dynamic" ? undefined : schema.blocks.get(type);
  if (!labelNames) {
    const hint = schema.attributes.has(type) ? `"${type}" is an argument: use a for expression.` : undefined;
    return problems.add(
      range,
      `unsupported block type ${JSON.stringify(type)}`,
      hint ?? didYouMean(type, schema.blocks.keys()),
    );
  }
  const { attributes, blocks } = body.content(labelNames.length > 0 ? LABELLED : UNLABELLED, problems);
  const [forEach, named, listed] = ["for_each", "iterator", "labels"].map((name) => attributes.get(name)?.expression);
  const iterator = named ? asKeyword(named) : type;
  const given = listed ? asList(listed) : [];
  if (!blocks[0] || blocks.length > 1) return problems.add(range, "a dynamic block needs exactly one content block");
  if (iterator === undefined) return problems.add(named?.range ?? range, "the iterator must be a name, without quotes");
  if (given?.length !== labelNames.length) return listed && problems.add(listed.range, "expected a list of one label");
  return forEach && { type, iterator, forEach, label: given[0], body: blocks[0].body };
}

function labelOf(node: Expression, { scope, problems, bindings }: DecodeContext): TfValue {
  const label = tryConvert(evaluate(node, scope, problems, bindings), stringType);
  if (label && label.kind !== "null") return label;
  return problems.add(node.range, "the label of a block must be a string") ?? DYNAMIC;
}
