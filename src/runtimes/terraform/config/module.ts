import { blockAddress } from "../../../protocols/terraform/address.ts";
import type { Block, Body } from "../syntax/body.ts";
import type { Problems } from "../syntax/problems.ts";
import type { Module, Resource } from "./blocks.ts";
import { decodeCall } from "./decode/calls.ts";
import { checkName, reportDuplicate } from "./decode/fields.ts";
import { decodeOutput, decodeVariable } from "./decode/named-values.ts";
import { decodeProvider } from "./decode/providers.ts";
import { decodeImport, decodeMoved, decodeRemoved } from "./decode/refactoring.ts";
import { decodeCheck, decodeResource } from "./decode/resources.ts";
import { checkRequiredVersion, decodeSettings } from "./decode/settings.ts";
import type { MergedBlock } from "./decode/shared.ts";
import { parseModuleFiles } from "./files.ts";
import { type Declarations, FILE, mergeBlocks } from "./overrides.ts";
import { providerKey } from "./providers.ts";

/** Reads the files of one folder, but not the modules that they call. `undefined` if too little of it can be read. */
export function loadModule(directory: string, problems: Problems): Module | undefined {
  const before = problems.count;
  const files = parseModuleFiles(directory, problems);
  // After a syntax error, the blocks that were not parsed would be reported as missing.
  if (problems.count > before) return undefined;

  const blocksIn = (file: Body): readonly Block[] => file.content(FILE, problems).blocks;
  const [primary, overrides] = [files.primary.flatMap(blocksIn), files.overrides.map(blocksIn)];
  const unknownBlocks = problems.takeSince(before);
  const settings = [primary, ...overrides].map((blocks) => blocks.filter(({ type }) => type === "terraform"));
  if (!checkRequiredVersion(settings, problems)) return undefined;
  problems.addAll(unknownBlocks);
  const declarations = mergeBlocks(primary, overrides.flat(), problems);
  return { directory, ...decodeSettings(settings, problems), ...decodeBlocks(declarations, problems) };
}

function decodeBlocks(
  { blocks, locals }: Declarations,
  problems: Problems,
): Omit<Module, "directory" | "requiredProviders" | "backend" | "providerMeta"> {
  const each = <T>(type: string, decode: (block: MergedBlock, problems: Problems) => T | undefined): T[] =>
    blocks.filter((block) => block.type === type).flatMap((block) => decode(block, problems) ?? []);
  each("required_providers", ({ range }) => problems.add(range, "required_providers belongs inside a terraform block"));
  for (const { name, range } of locals.values()) checkName(name, range, "name for a local value", problems);
  const checks = each("check", decodeCheck);
  const resources = [
    ...each("resource", (block) => decodeResource(block, "managed", problems)),
    ...each("data", (block) => decodeResource(block, "data", problems)),
    ...each("ephemeral", (block) => decodeResource(block, "ephemeral", problems)),
    ...checks.flatMap(({ data }) => data ?? []),
  ];
  return {
    providers: new Map(each("provider", decodeProvider).map((block) => [providerKey(block), block])),
    variables: byName(each("variable", decodeVariable)),
    locals: byName([...locals.values()].map(({ name, expression, range }) => ({ name, value: expression, range }))),
    outputs: byName(each("output", decodeOutput)),
    calls: byName(each("module", decodeCall)),
    resources: byAddress(resources, problems),
    checks: byName(checks.map(({ check }) => check)),
    moved: each("moved", decodeMoved),
    removed: each("removed", decodeRemoved),
    imports: each("import", decodeImport),
  };
}

const byName = <T extends { readonly name: string }>(items: readonly T[]): Map<string, T> =>
  new Map(items.map((item) => [item.name, item]));

/** The data source of a check shares its namespace with the module's own. */
function byAddress(resources: readonly Resource[], problems: Problems): Map<string, Resource> {
  const found = new Map<string, Resource>();
  for (const resource of resources) {
    const first = found.get(blockAddress(resource));
    if (first) reportDuplicate(`data "${resource.type}.${resource.name}"`, resource.range, first.range, problems);
    else found.set(blockAddress(resource), resource);
  }
  return found;
}
