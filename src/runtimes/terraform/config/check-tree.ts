// The checks that need a module's place in the tree.
import { blockAddress, formatAddress, formatModuleAddress } from "../../../protocols/terraform/address.ts";
import { didYouMean } from "../../../util/suggest.ts";
import type { Problems } from "../syntax/problems.ts";
import { placeOf, type Range } from "../syntax/source.ts";
import type { Import, Module, ModuleCall } from "./blocks.ts";
import { checkProviders } from "./check-providers.ts";
import { reportDuplicate } from "./decode/fields.ts";
import { constantParts } from "./decode/refactoring.ts";
import { providerKey } from "./providers.ts";
import { allNodes, type ModuleNode } from "./tree.ts";

export function checkTree(root: ModuleNode, problems: Problems): void {
  for (const { name, ephemeral, range } of root.module.outputs.values())
    if (ephemeral) problems.add(range, `the output "${name}" cannot be ephemeral, because it is the root module's`);
  checkImports(root, problems);
  for (const node of allNodes(root)) {
    if (node.call) checkCalled(node.module, node.call, problems);
    checkProviders(node, problems);
    checkRemoved(node, problems);
  }
}

function checkCalled({ variables, imports, backend }: Module, call: ModuleCall, problems: Problems): void {
  for (const [name, { range }] of call.inputs) {
    if (variables.has(name)) continue;
    problems.add(range, `the module "${call.name}" has no variable "${name}"`, didYouMean(name, variables.keys()));
  }
  for (const { name, description, default: fallback } of variables.values()) {
    if (!fallback && !call.inputs.has(name))
      problems.add(call.range, `the module "${call.name}" needs the variable "${name}"`, description);
  }
  for (const { range } of imports) problems.add(range, "import blocks are allowed only in the root module");
  if (backend) problems.warn(backend.range, "this backend is ignored, because it is not in the root module");
}

function descend(node: ModuleNode, path: readonly { readonly name: string }[]): ModuleNode | undefined {
  return path.reduce<ModuleNode | undefined>((above, { name }) => above?.children.get(name), node);
}

function checkRemoved(node: ModuleNode, problems: Problems): void {
  for (const { from, range } of node.module.removed) {
    const holder = descend(node, from.module);
    const declared = from.kind === "module" ? holder?.call : holder?.module.resources.get(blockAddress(from));
    if (!declared) continue;
    const hint = `Delete its block at ${placeOf(declared.range)}.`;
    problems.add(range, `${formatAddress(from)} cannot be removed, because it is still declared`, hint);
  }
}

function checkImports(root: ModuleNode, problems: Problems): void {
  const targets = new Map<string, Range>();
  for (const block of root.module.imports) {
    checkImportTarget(root, block, problems);
    const { to, range } = block;
    const parts = constantParts([...to.module, to]);
    if (!parts) continue;
    const key = JSON.stringify([parts, to.type]);
    const first = targets.get(key);
    if (first) reportDuplicate(`import block for ${to.type}.${to.name}`, range, first, problems);
    else targets.set(key, range);
  }
}

function checkImportTarget(root: ModuleNode, { to, provider, range }: Import, problems: Problems): void {
  const resources = descend(root, to.module)?.module.resources;
  const local = `${to.type}.${to.name}`;
  const resource = resources?.get(local);
  if (!resource) {
    const address = [formatModuleAddress(to.module.map(({ name }) => ({ name }))), local].filter(Boolean).join(".");
    const hint = didYouMean(local, resources?.keys() ?? []) ?? "Write its resource block first.";
    problems.add(range, `the configuration does not declare ${address}, which this block imports to`, hint);
  } else if (provider && (to.module.length > 0 || providerKey(provider) !== providerKey(resource.provider))) {
    const hint = "A resource is imported through its own provider. Remove this argument.";
    problems.add(provider.range, `the provider of this import block is not that of ${local}`, hint);
  }
}
