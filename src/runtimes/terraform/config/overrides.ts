// Gathers the top-level blocks of a module's files, and applies its override files to them.
import { type Attribute, type Block, type Body, bodySchema } from "../syntax/body.ts";
import { overrideBody } from "../syntax/override.ts";
import { Problems } from "../syntax/problems.ts";
import { blocksOf, reportDuplicate } from "./decode/fields.ts";
import { aliasOf } from "./decode/providers.ts";
import type { MergedBlock } from "./decode/shared.ts";
import { providerKey } from "./providers.ts";

const NAME = ["name"];
const TYPE_AND_NAME = ["type", "name"];
export const FILE = bodySchema({
  blocks: {
    ...{ terraform: [], required_providers: [], locals: [], moved: [], removed: [], import: [] },
    ...{ provider: NAME, variable: NAME, output: NAME, module: NAME, check: NAME },
    ...{ resource: TYPE_AND_NAME, data: TYPE_AND_NAME, ephemeral: TYPE_AND_NAME },
  },
});
const NOT_OVERRIDABLE = ["moved", "removed", "import", "check"];
const FIXED_PARTS = bodySchema({
  optional: ["depends_on"],
  blocks: { validation: [], precondition: [], postcondition: [], lifecycle: [] },
});

export interface Declarations {
  /** In the order of the files, and with no two of one name. */
  readonly blocks: readonly MergedBlock[];
  readonly locals: ReadonlyMap<string, Attribute>;
}

export function mergeBlocks(primary: readonly Block[], overrides: readonly Block[], problems: Problems): Declarations {
  const merged = new Map<string | Block, MergedBlock>();
  for (const block of primary) {
    const key = block.labels.length > 0 ? describe(block) : block;
    const first = merged.get(key);
    if (first) reportDuplicate(describe(block), block.range, first.range, problems);
    else merged.set(key, { ...block, layers: [block.body] });
  }
  for (const block of overrides.filter(({ type }) => type !== "terraform" && type !== "locals")) {
    const key = describe(block);
    const base = merged.get(key);
    if (NOT_OVERRIDABLE.includes(block.type)) {
      problems.add(block.range, `an override file cannot have ${block.type} blocks`);
    } else if (base) {
      refuseFixedParts(block.body, problems);
      merged.set(key, { ...base, body: overrideBody(base.body, block.body), layers: [...base.layers, block.body] });
    } else if (block.type === "provider" && aliasOf(block.body) === undefined) {
      // A provider's default configuration is implied, so there always is one to override.
      merged.set(key, { ...block, layers: [block.body] });
    } else problems.add(block.range, `there is nothing to override: no other file declares the ${key}`);
  }
  return { blocks: [...merged.values()], locals: mergeLocals(primary, overrides, problems) };
}

function describe({ type, labels, body }: Block): string {
  const name = type === "provider" ? providerKey({ name: labels.join(), alias: aliasOf(body) }) : labels.join(".");
  return `${type} ${JSON.stringify(name)}`;
}

function refuseFixedParts(body: Body, problems: Problems): void {
  const content = body.extract(FIXED_PARTS, new Problems());
  for (const { name, range } of content.attributes.values()) problems.add(range, `an override cannot set "${name}"`);
  for (const { type, range } of content.blocks.filter((block) => block.type !== "lifecycle"))
    problems.add(range, `an override cannot have ${type} blocks`);
  for (const lifecycle of blocksOf(content, "lifecycle")) refuseFixedParts(lifecycle.body, problems);
}

function mergeLocals(
  primary: readonly Block[],
  overrides: readonly Block[],
  problems: Problems,
): Map<string, Attribute> {
  const valuesIn = (blocks: readonly Block[]): Attribute[] =>
    blocks.filter(({ type }) => type === "locals").flatMap(({ body }) => [...body.attributes(problems).values()]);
  const locals = new Map<string, Attribute>();
  for (const local of valuesIn(primary)) {
    const first = locals.get(local.name);
    if (first) reportDuplicate(`local value "${local.name}"`, local.range, first.range, problems);
    else locals.set(local.name, local);
  }
  for (const local of valuesIn(overrides)) {
    if (locals.has(local.name)) locals.set(local.name, local);
    else problems.add(local.range, `there is nothing to override: no other file declares local.${local.name}`);
  }
  return locals;
}
