// `module` blocks.
import { type Attribute, bodySchema } from "../../syntax/body.ts";
import type { Problems } from "../../syntax/problems.ts";
import { asMap } from "../../syntax/static.ts";
import type { ModuleCall } from "../blocks.ts";
import { providerKey } from "../providers.ts";
import { checkName, refuseReserved, reportDuplicate } from "./fields.ts";
import { providerReference } from "./providers.ts";
import { lifecycleBody, type MergedBlock, ownArguments, repetition } from "./shared.ts";

const CALL = bodySchema({
  required: ["source"],
  optional: ["version", "count", "for_each", "depends_on", "providers"],
  blocks: { lifecycle: [], locals: [], provider: ["type"], _: [] },
});
const LIFECYCLE = bodySchema({ optional: ["enabled"] });

export function decodeCall(block: MergedBlock, problems: Problems): ModuleCall | undefined {
  const [name = ""] = block.labels;
  checkName(name, block.range, "module name", problems);
  const content = block.body.partialContent(CALL, problems);
  refuseReserved(content, ["locals", "provider"], problems);
  const lifecycle = lifecycleBody(block, problems)?.content(LIFECYCLE, problems);
  const inputs = [...ownArguments(content, problems).attributes(problems)];
  const source = content.attributes.get("source")?.expression;
  const call = {
    ...{ name, ...repetition(block, content, lifecycle, problems) },
    version: content.attributes.get("version")?.expression,
    inputs: new Map(inputs.map(([key, { expression }]) => [key, expression])),
    providers: passedProviders(content.attributes.get("providers"), problems),
  };
  return source && { ...call, source };
}

function passedProviders(attribute: Attribute | undefined, problems: Problems): ModuleCall["providers"] {
  if (!attribute) return [];
  const { expression } = attribute;
  const items = asMap(expression) ?? problems.add(expression.range, '"providers" must be a map in braces') ?? [];
  const passed = new Map<string, ModuleCall["providers"][number]>();
  for (const { key, value } of items) {
    const [child, parent] = [providerReference(key, problems), providerReference(value, problems)];
    if (!child || !parent) continue;
    const first = passed.get(providerKey(child));
    if (first) reportDuplicate(`provider ${providerKey(child)}`, child.range, first.child.range, problems);
    else if (child.key) problems.add(child.range, "the called module's name for a provider takes no instance key");
    else passed.set(providerKey(child), { child, parent });
  }
  return [...passed.values()];
}
