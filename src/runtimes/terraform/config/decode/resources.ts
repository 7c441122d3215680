// `resource`, `data`, `ephemeral` and `check` blocks.
import { blockAddress, type ResourceMode } from "../../../../protocols/terraform/address.ts";
import { referencesOf } from "../../eval/references.ts";
import { type Attribute, type Block, bodySchema, type Content } from "../../syntax/body.ts";
import type { Problems } from "../../syntax/problems.ts";
import { asKeyword, asNative } from "../../syntax/static.ts";
import type { Expression, Step } from "../../syntax/tree.ts";
import type { Check, Resource } from "../blocks.ts";
import { blocksOf, checkName, constantBool, listItems, quotableTraversal, refuseReserved } from "./fields.ts";
import { providerReference } from "./providers.ts";
import { decodeProvisioners } from "./provisioners.ts";
import { conditions, lifecycleBody, type MergedBlock, ownArguments, repetition } from "./shared.ts";

const RESOURCE = bodySchema({
  optional: ["count", "for_each", "provider", "depends_on"],
  blocks: { lifecycle: [], locals: [], connection: [], provisioner: ["type"], _: [] },
});
/** A data source may have an argument or a block of its own called `connection`. */
const UNMANAGED = bodySchema({
  optional: [...RESOURCE.attributes],
  blocks: { lifecycle: [], locals: [], provisioner: ["type"], _: [] },
});
const MANAGED_ONLY = ["create_before_destroy", "prevent_destroy", "ignore_changes", "replace_triggered_by"];
const LIFECYCLE = bodySchema({
  optional: [...MANAGED_ONLY, "enabled"],
  blocks: { precondition: [], postcondition: [] },
});
const CHECK = bodySchema({ blocks: { data: ["type", "name"], assert: [] } });

export function decodeResource(block: MergedBlock, mode: ResourceMode, problems: Problems): Resource {
  const [type = "", name = ""] = block.labels;
  checkName(type, block.range, "resource type", problems);
  checkName(name, block.range, "resource name", problems);
  const content = block.body.partialContent(mode === "managed" ? RESOURCE : UNMANAGED, problems);
  refuseReserved(content, ["locals"], problems);
  const lifecycle = lifecycleBody(block, problems)?.content(LIFECYCLE, problems);
  if (mode !== "managed") refuseManagedOnly(content, lifecycle, problems);
  const setting = (key: string): Attribute | undefined => lifecycle?.attributes.get(key);
  const chosen = content.attributes.get("provider");
  const implied = { name: type.split("_")[0] ?? type, range: block.range };
  return {
    ...{ mode, type, name, ...repetition(block, content, lifecycle, problems) },
    provider: (chosen && providerReference(chosen.expression, problems)) ?? implied,
    body: ownArguments(content, problems),
    preconditions: conditions(lifecycle, "precondition", problems),
    postconditions: conditions(lifecycle, "postcondition", problems),
    createBeforeDestroy: constantBool(setting("create_before_destroy"), problems),
    preventDestroy: constantBool(setting("prevent_destroy"), problems) ?? false,
    ignoreChanges: ignoreChanges(setting("ignore_changes"), problems),
    replaceTriggeredBy: listItems(setting("replace_triggered_by"), problems).map((item) => trigger(item, problems)),
    provisioners: mode === "managed" ? decodeProvisioners(content, problems) : [],
  };
}

function refuseManagedOnly(content: Content, lifecycle: Content | undefined, problems: Problems): void {
  for (const { name, range } of MANAGED_ONLY.flatMap((key) => lifecycle?.attributes.get(key) ?? []))
    problems.add(range, `"${name}" is only for managed resources`);
  for (const { range } of blocksOf(content, "provisioner"))
    problems.add(range, "a provisioner is only for managed resources");
}

function ignoreChanges(attribute: Attribute | undefined, problems: Problems): Resource["ignoreChanges"] {
  if (attribute && asKeyword(attribute.expression) === "all") return "all";
  return listItems(attribute, problems).flatMap((item) => {
    const traversal = quotableTraversal(item, problems);
    if (traversal) {
      const path = [traversal.root, ...traversal.steps.map(stepKey)];
      const endsWithKey = traversal.steps.at(-1)?.kind === "index" && typeof path.at(-1) === "string";
      return [{ path, endsWithKey, range: item.range }];
    }
    const hint = 'Write a name with constant keys, such as tags["Name"]. To ignore everything: ignore_changes = all';
    return problems.add(item.range, '"ignore_changes" takes the attributes of this resource', hint) ?? [];
  });
}

function stepKey(step: Step): string | number {
  if (step.kind === "attribute") return step.name;
  return step.key.kind === "number" ? Number(step.key.text) : String(step.key.value);
}

function trigger(written: Expression, problems: Problems): Expression {
  const expression = asNative(written) ?? written;
  const [subject, ...keys] = referencesOf(expression, problems);
  let source = expression;
  while (source.kind === "index" || source.kind === "access") source = source.source;
  if (source.kind !== "traversal" || subject?.kind !== "resource" || subject.mode !== "managed")
    problems.add(written.range, '"replace_triggered_by" takes a managed resource, or an instance or attribute of one');
  for (const { address, range } of keys.filter((key) => key.address !== "count.index" && key.address !== "each.key"))
    problems.add(range, `a key in "replace_triggered_by" may use count.index or each.key, but not ${address}`);
  return expression;
}

export function decodeCheck(block: Block, problems: Problems): { check: Check; data?: Resource } {
  const [name = ""] = block.labels;
  checkName(name, block.range, "check name", problems);
  const content = block.body.content(CHECK, problems);
  if (blocksOf(content, "assert").length === 0) problems.add(block.range, "a check needs at least one assert block");
  const [nested, ...others] = blocksOf(content, "data");
  for (const { range } of others) problems.add(range, "a check can have only one data block");
  const data = nested && { ...decodeResource({ ...nested, layers: [nested.body] }, "data", problems), check: name };
  const repeated = data?.count ?? data?.forEach;
  if (repeated) problems.add(repeated.range, 'the data block of a check cannot have "count" or "for_each"');
  const asserts = conditions(content, "assert", problems);
  return { check: { name, range: block.range, data: data && blockAddress(data), asserts }, data };
}
