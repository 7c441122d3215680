// The arguments and nested blocks that several kinds of block have.
import { referenceOf } from "../../eval/reference.ts";
import { referencesOf } from "../../eval/references.ts";
import {
  type Attribute,
  type Block,
  type Body,
  bodySchema,
  type Content,
  type PartialContent,
} from "../../syntax/body.ts";
import { overrideBody } from "../../syntax/override.ts";
import { Problems } from "../../syntax/problems.ts";
import type { Expression } from "../../syntax/tree.ts";
import type { Condition, Repeatable } from "../blocks.ts";
import { blocksOf, listItems, quotableTraversal, singleBlock } from "./fields.ts";

/** A block with its overrides applied. */
export interface MergedBlock extends Block {
  /** Its own body, and then those of its overrides. */
  readonly layers: readonly Body[];
}

const CONDITION = bodySchema({ required: ["condition", "error_message"] });
const LIFECYCLE_BLOCK = bodySchema({ blocks: { lifecycle: [] } });

export function conditions(content: Content | undefined, type: string, problems: Problems): Condition[] {
  return (content ? blocksOf(content, type) : []).flatMap(({ body, range }) => {
    const { attributes } = body.content(CONDITION, problems);
    const [condition, errorMessage] = ["condition", "error_message"].map((name) => attributes.get(name)?.expression);
    if (!condition || !errorMessage) return [];
    const before = problems.count;
    if (referencesOf(condition, problems).length === 0 && problems.count === before)
      problems.add(condition.range, `the condition of this ${type} refers to nothing, so it checks nothing`);
    return [{ condition, errorMessage, range }];
  });
}

export function dependsOn(content: Content, problems: Problems): Expression[] {
  return listItems(content.attributes.get("depends_on"), problems).flatMap((item) => {
    const traversal = quotableTraversal(item, problems);
    if (!traversal) return problems.add(item.range, '"depends_on" takes references, such as aws_vpc.main') ?? [];
    const reference = referenceOf(traversal, problems);
    if (reference?.kind === "resource" && reference.steps.some((step, index) => index > 0 || step.kind !== "index"))
      problems.add(
        item.range,
        '"depends_on" cannot name an attribute',
        `Name the whole resource: ${reference.address}`,
      );
    return reference ? [traversal] : [];
  });
}

/** An override's `lifecycle` replaces single arguments, where any other nested block replaces all of its type. */
export function lifecycleBody({ layers }: MergedBlock, problems: Problems): Body | undefined {
  const bodies = layers.flatMap(
    (layer) => singleBlock(layer.extract(LIFECYCLE_BLOCK, new Problems()), "lifecycle", problems)?.body ?? [],
  );
  return bodies.length === 0 ? undefined : bodies.reduce((base, override) => overrideBody(base, override));
}

export function repetition(
  block: Block,
  content: Content,
  lifecycle: Content | undefined,
  problems: Problems,
): Repeatable {
  const given = [
    content.attributes.get("count"),
    content.attributes.get("for_each"),
    lifecycle?.attributes.get("enabled"),
  ];
  const [first, second] = given.filter((each): each is Attribute => each !== undefined);
  if (first && second)
    problems.add(second.range, `"${first.name}" and "${second.name}" cannot be used together`, "Keep one of the two.");
  const [count, forEach, enabled] = given.map((each) => each?.expression);
  return { range: block.range, count, forEach, enabled, dependsOn: dependsOn(content, problems) };
}

/** What is not a meta-argument, with the content of the `_` block, in which a meta-argument's name has no meaning. */
export function ownArguments(content: PartialContent, problems: Problems): Body {
  const escaped = singleBlock(content, "_", problems);
  return escaped ? overrideBody(content.rest, escaped.body) : content.rest;
}
