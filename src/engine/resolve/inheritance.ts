import { PlinthError } from "../../model/diagnostic.ts";
import type { Origin } from "../../model/explanation.ts";
import type { Goal, Transform } from "../../model/goal.ts";
import { describeUrn, isProviderType, packageOf, parseUrn, type Urn } from "../../model/urn.ts";

/** An entry of a provider map, and where it came from. */
export interface ProviderChoice {
  readonly provider: Urn;
  readonly chosenBy: "provider" | "providers";
  readonly origin: Origin;
}

/** The options that pass from a resource to its descendants. */
export interface Inherited {
  /** By package. */
  readonly providers: ReadonlyMap<string, ProviderChoice>;
  readonly protect?: { readonly value: boolean; readonly setBy: Origin };
  readonly retainOnDelete?: boolean;
  readonly deletedWith?: Urn;
  readonly insideApply?: boolean;
  /** Nearest first. */
  readonly transforms?: TransformChain;
}

export interface TransformChain {
  readonly owner: Urn;
  readonly transforms: readonly Transform[];
  readonly above?: TransformChain;
}

export const NOTHING_INHERITED: Inherited = { providers: new Map() };

export function inherit(above: Inherited, urn: Urn, goal: Goal): Inherited {
  const { options } = goal;
  const origin = { urn, source: goal.source };
  // Pulumi's Node SDK says `false` for every child of a remote component, though nobody chose it.
  const protect = above.protect ? options.protect : options.protect || undefined;
  return {
    providers: overlay(above.providers, options, origin),
    protect: protect === undefined ? above.protect : { value: protect, setBy: origin },
    retainOnDelete: options.retainOnDelete ?? above.retainOnDelete,
    deletedWith: options.deletedWith ?? above.deletedWith,
    insideApply: goal.insideApply || above.insideApply,
    transforms: chainTransforms(above, urn, goal),
  };
}

export function chainTransforms(above: Inherited, owner: Urn, { transforms }: Goal): TransformChain | undefined {
  return transforms?.length ? { owner, transforms, above: above.transforms } : above.transforms;
}

/**
 * The provider rule: the parent's map, overlaid with `providers`, overlaid with `provider` under its own package.
 * An entry that repeats what is inherited keeps its origin, because Pulumi's SDKs send down what they have inherited.
 */
export function overlay(
  inherited: Inherited["providers"],
  options: { readonly provider?: Urn; readonly providers?: readonly Urn[] },
  origin: Origin,
): Inherited["providers"] {
  if (options.provider === undefined && !options.providers?.length) return inherited;
  const map = new Map(inherited);
  const choose = (provider: Urn, chosenBy: ProviderChoice["chosenBy"]): void => {
    const { type } = parseUrn(provider);
    if (!isProviderType(type))
      throw new PlinthError(`\`${chosenBy}\` names ${describeUrn(provider)}, which is not a provider`);
    const above = inherited.get(packageOf(type));
    map.set(packageOf(type), above?.provider === provider ? above : { provider, chosenBy, origin });
  };
  for (const provider of options.providers ?? []) choose(provider, "providers");
  if (options.provider !== undefined) choose(options.provider, "provider");
  return map;
}

/** A `provider` that is meant to serve `token` itself has to be of its package. */
export function checkProviderFits(token: string, provider: Urn | undefined): void {
  if (provider === undefined || packageOf(parseUrn(provider).type) === packageOf(token)) return;
  throw new PlinthError(
    `${describeUrn(provider)} cannot serve ${token}, which is of the package "${packageOf(token)}"`,
    {
      hint: "To hand a provider down to children, use `providers`.",
    },
  );
}
