import { checkDefinition } from "./check-definition.ts";
import type {
  ComponentHandlers,
  FunctionDefinition,
  FunctionHandlers,
  MethodHandlers,
  Needs,
  PackageHandlers,
  ResourceDefinition,
  ResourceHandlers,
  Signature,
} from "./definition.ts";
import { DEFINITION, type ErasedDefinition, type Package } from "./erased.ts";
import type { At, Values } from "./infer.ts";
import {
  type ComponentClass,
  membersOf,
  type PackageFunction,
  type ProviderClass,
  type ResourceClass,
} from "./members.ts";

// TypeScript infers one type for each key of a mapped type. A member has two or more (its inputs, its outputs), so each
// gets a mapped type of its own, and they are joined by key.
type OutputsBy<O> = { readonly [K in keyof O]: { readonly outputs?: O[K] } };

type AllNeed<Client> = { readonly [key: string]: Needs<Client> | { readonly [key: string]: unknown } };

// Handlers are stated twice. As they are, they get the client that `configure` returns; under `NoInfer`, literals in
// their results keep their types.
type Resources<I, O, Client> = OutputsBy<O> & {
  readonly [K in keyof I]: { readonly inputs?: I[K] } & ResourceHandlers<At<I, K>, At<O, K>, Client> &
    NoInfer<ResourceHandlers<At<I, K>, At<O, K>, never>>;
};

type Functions<I, O, Client> = OutputsBy<O> & {
  readonly [K in keyof I]: { readonly inputs?: I[K] } & FunctionHandlers<At<I, K>, At<O, K>, Client> &
    NoInfer<FunctionHandlers<At<I, K>, At<O, K>, never>>;
};

type Methods<I, O, Client, Config, Self> = {
  readonly [M in keyof I]: { readonly inputs?: I[M] } & MethodHandlers<At<I, M>, At<O, M>, Client, Config, Self> &
    NoInfer<MethodHandlers<At<I, M>, At<O, M>, never, Config, Self>>;
};

type Components<I, O, MI, MO, Client, Config> = OutputsBy<O> & {
  readonly [K in keyof I]: { readonly inputs?: I[K] } & ComponentHandlers<At<I, K>, At<O, K>, Client, Config> &
    NoInfer<ComponentHandlers<At<I, K>, At<O, K>, never, Config>>;
} & { readonly [K in keyof MO]: { readonly methods?: OutputsBy<MO[K]> } } & {
  readonly [K in keyof MI]: { readonly methods?: Methods<MI[K], At<MO, K>, Client, Config, At<O, K>> };
};

export type ComponentDefinition<I, O, MI, MO, Client, Config> = Signature<I, O> &
  Needs<Client> &
  ComponentHandlers<I, O, Client, Config> & { readonly methods?: OutputsBy<MO> & Methods<MI, MO, Client, Config, O> };

/** A package as a program uses it: a class for each resource and component, its functions, and its `Provider`. */
export type DefinedPackage<Config, RI, RO, FI, FO, CI, CO, MI, MO> = Package & {
  readonly Provider: ProviderClass<Config>;
} & { readonly [K in keyof RI]: ResourceClass<At<RI, K>, At<RO, K>> } & {
  readonly [K in keyof FI]: PackageFunction<At<FI, K>, At<FO, K>>;
} & { readonly [K in keyof CI]: ComponentClass<At<CI, K>, At<CO, K>, At<MI, K>, At<MO, K>> };

type None = Record<never, never>;

/**
 * Makes a provider. Export the result as a module's default and list the module under `packages:` in the project file.
 * A program imports the same module for its classes and functions.
 */
export function definePackage<
  Config = None,
  Client = Values<Config>,
  RI = None,
  RO = None,
  FI = None,
  FO = None,
  CI = None,
  CO = None,
  MI = None,
  MO = None,
>(
  definition: PackageHandlers<Config, Client> & {
    readonly resources?: Resources<RI, RO, Client> & AllNeed<Client>;
    readonly functions?: Functions<FI, FO, Client> & AllNeed<Client>;
    readonly components?: Components<CI, CO, MI, MO, Client, Config> & AllNeed<Client>;
  },
): DefinedPackage<Config, RI, RO, FI, FO, CI, CO, MI, MO> {
  const erased = definition as unknown as ErasedDefinition;
  checkDefinition(erased);
  const defined: Package = { ...membersOf(erased), name: erased.name, version: erased.version, [DEFINITION]: erased };
  return defined as DefinedPackage<Config, RI, RO, FI, FO, CI, CO, MI, MO>;
}

/** Each returns the definition that it is given, with its types inferred. */
export interface MemberDefiners<Client, Config> {
  resource<I = None, O = None>(definition: ResourceDefinition<I, O, Client>): ResourceDefinition<I, O, Client>;
  function<I = None, O = None>(definition: FunctionDefinition<I, O, Client>): FunctionDefinition<I, O, Client>;
  component<I = None, O = None, MI = None, MO = None>(
    definition: ComponentDefinition<I, O, MI, MO, Client, Config>,
  ): ComponentDefinition<I, O, MI, MO, Client, Config>;
}

/** For members that are written apart from their package: `const define = defineMembers<Client, typeof config>()`. */
export function defineMembers<Client = unknown, Config = None>(): MemberDefiners<Client, Config> {
  const same = <T>(definition: T): T => definition;
  return { resource: same, function: same, component: same };
}
