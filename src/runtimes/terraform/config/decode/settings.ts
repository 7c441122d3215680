// The `terraform` blocks of a module.

import { parseModuleConstraint } from "../../../../protocols/terraform/constraint.ts";
import { evaluateConstant } from "../../eval/evaluate.ts";
import { type Attribute, type Block, type Body, bodySchema, type Content } from "../../syntax/body.ts";
import type { Problems } from "../../syntax/problems.ts";
import type { Backend, Module, RequiredProvider } from "../blocks.ts";
import { blocksOf, reportDuplicate, singleBlock, versionConstraint } from "./fields.ts";
import { checkLocalName, decodeRequirement } from "./providers.ts";

/** The release of OpenTofu whose language this is. `required_version` is compared with it. */
export const LANGUAGE_VERSION = "1.11.5";

const SETTINGS = bodySchema({
  optional: ["required_version", "experiments", "language"],
  blocks: { backend: ["type"], cloud: [], required_providers: [], provider_meta: ["provider"], encryption: [] },
});
const VERSION_ONLY = bodySchema({ optional: ["required_version"] });

/** The blocks of the ordinary files, and those of each override file. */
export type SettingsBlocks = readonly (readonly Block[])[];

/** `false` if the module is for another version, in which case its other errors would only mislead. */
export function checkRequiredVersion(layers: SettingsBlocks, problems: Problems): boolean {
  const required = (block: Block): Attribute[] => [...block.body.extract(VERSION_ONLY, problems).attributes.values()];
  const before = problems.count;
  for (const attribute of layers.map((blocks) => blocks.flatMap(required)).findLast((found) => found.length > 0) ??
    []) {
    const constraint = versionConstraint(attribute, problems);
    if (constraint === undefined || parseModuleConstraint(constraint)(LANGUAGE_VERSION)) continue;
    problems.add(
      attribute.expression.range,
      `this module needs the language version "${constraint}", and Plinth implements that of OpenTofu ${LANGUAGE_VERSION}`,
      'If the module works with that version, widen "required_version".',
    );
  }
  return problems.count === before;
}

export function decodeSettings(
  layers: SettingsBlocks,
  problems: Problems,
): Pick<Module, "requiredProviders" | "backend" | "providerMeta"> {
  const requiredProviders = new Map<string, RequiredProvider>();
  const providerMeta = new Map<string, Body>();
  let backend: Backend | undefined;
  for (const blocks of layers) {
    const contents = blocks.map(({ body }) => body.content(SETTINGS, problems));
    for (const content of contents) refuseUnsupported(content, problems);
    const all: Content = { attributes: new Map(), blocks: contents.flatMap((content) => content.blocks) };
    for (const [name, entry] of singleBlock(all, "required_providers", problems)?.body.attributes(problems) ?? [])
      requiredProviders.set(name, decodeRequirement(entry, problems));
    for (const [name, { body }] of metaBlocks(all, problems)) providerMeta.set(name, body);
    backend = backendOf(all, problems) ?? backend;
  }
  return { requiredProviders, backend, providerMeta };
}

function refuseUnsupported(content: Content, problems: Problems): void {
  const experiments = content.attributes.get("experiments");
  if (experiments) problems.add(experiments.range, "language experiments are not supported", "Remove the argument.");
  for (const { range } of blocksOf(content, "encryption")) {
    const hint =
      "Plinth encrypts the sensitive values in its own state. Decrypt OpenTofu's state, and remove this block.";
    problems.add(range, "OpenTofu's state encryption is not supported", hint);
  }
}

function metaBlocks(content: Content, problems: Problems): Map<string, Block> {
  const found = new Map<string, Block>();
  for (const block of blocksOf(content, "provider_meta")) {
    const [name = ""] = block.labels;
    checkLocalName(name, block.range, problems);
    for (const { expression } of block.body.attributes(problems).values()) evaluateConstant(expression, problems);
    const first = found.get(name);
    if (first) reportDuplicate(`provider_meta block for "${name}"`, block.range, first.range, problems);
    else found.set(name, block);
  }
  return found;
}

function backendOf({ blocks }: Content, problems: Problems): Backend | undefined {
  const [first, ...others] = blocks.filter(({ type }) => type === "backend" || type === "cloud");
  if (!first) return undefined;
  for (const { range } of others) reportDuplicate("backend or cloud block", range, first.range, problems);
  return { type: first.labels[0] ?? "cloud", body: first.body, range: first.range };
}
