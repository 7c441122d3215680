// Which provider configuration a reference leads to. Modules agree on a provider by its source, never by its local name.
import { BUILTIN_TERRAFORM, terraformSource } from "../../../model/terraform.ts";
import type { Module, ModuleCall, ProviderBlock, ProviderReference } from "./blocks.ts";
import type { ModuleNode, ProviderBinding } from "./tree.ts";

type Named = Pick<ProviderReference, "name" | "alias">;

/** `NAME` or `NAME.ALIAS`. */
export const providerKey = ({ name, alias }: Named): string => (alias === undefined ? name : `${name}.${alias}`);

/** The source of a provider that `required_providers` does not list. */
export const impliedSource = (localName: string): string =>
  localName === "terraform" ? BUILTIN_TERRAFORM : terraformSource(`hashicorp/${localName}`);

/** `HOST/NAMESPACE/TYPE`. */
export function providerSource(module: Module, localName: string): string {
  return module.requiredProviders.get(localName)?.source ?? impliedSource(localName);
}

/** For a reference in a configuration that has loaded, where each leads somewhere. */
export function bindProvider(node: ModuleNode, reference: Named & Pick<ProviderReference, "key">): ProviderBinding {
  const binding = tryBindProvider(node, reference);
  if (!binding) throw new Error(`the provider configuration ${providerKey(reference)} was not checked`);
  return binding;
}

export function tryBindProvider(
  node: ModuleNode,
  { name, alias, key }: Named & Pick<ProviderReference, "key">,
): ProviderBinding | undefined {
  const binding = bind(node, providerSource(node.module, name), alias);
  return binding && key ? { ...binding, key: { expression: key } } : binding;
}

/** What the call passes comes first, then the module's own block. Only a default configuration is inherited. */
function bind(node: ModuleNode, source: string, alias: string | undefined): ProviderBinding | undefined {
  const { parent } = node;
  const passed = passedAs(node, source, alias);
  if (parent && passed) {
    const binding = bind(parent, providerSource(parent.module, passed.name), passed.alias);
    return binding && passed.key ? { ...binding, key: { expression: passed.key, passedTo: node } } : binding;
  }
  const block = ownBlock(node.module, source, alias);
  if (block) return { source, alias, node, block };
  if (alias !== undefined) return undefined;
  return parent ? bind(parent, source, alias) : { source, node };
}

const isFor = (module: Module, named: Named, source: string, alias: string | undefined): boolean =>
  named.alias === alias && providerSource(module, named.name) === source;

export function ownBlock(module: Module, source: string, alias: string | undefined): ProviderBlock | undefined {
  return [...module.providers.values()].find((block) => isFor(module, block, source, alias));
}

/** The caller's reference that the module's `source` and `alias` stand for. */
export function passedAs(
  { module, call }: { readonly module: Module; readonly call?: ModuleCall },
  source: string,
  alias: string | undefined,
): ProviderReference | undefined {
  return call?.providers.find(({ child }) => isFor(module, child, source, alias))?.parent;
}
