// Serves a Terraform module and its submodules as the components of a package.

import type { Environment } from "../../../host/installation.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import type { Monitor } from "../../../model/monitor.ts";
import { completeProvider } from "../../../model/partial-provider.ts";
import type { Provider } from "../../../model/provider.ts";
import type { PackageSchema, ResourceSchema } from "../../../model/schema.ts";
import { terraformSource } from "../../../model/terraform.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { ProviderBoundary } from "../boundary/index.ts";
import { timestampNow } from "../functions/timestamps.ts";
import { constructModule } from "./construct.ts";
import { storedInputs } from "./inputs.ts";
import type { LoadedModule } from "./load.ts";
import { outputTypes } from "./output-types.ts";
import type { ListedAs } from "./providers.ts";
import { componentSchema } from "./schema.ts";

/** A package of modules, as the project has it. Nothing is read until it is asked for. */
export interface ModulePackage {
  readonly name: string;
  readonly environment: Environment;
  readonly listedAs: ListedAs;
  tokens(): Promise<readonly string[]>;
  /** For a run: its providers are installed, checked against its constraints, and pinned. */
  prepare(token: string): Promise<LoadedModule>;
  /** By token, without the submodules that cannot be loaded. */
  loadAll(): Promise<ReadonlyMap<string, LoadedModule>>;
  /** Lends providers that give their schemas outside a run. */
  withSchemas<T>(use: (query: Required<Monitor>["query"]) => Promise<T>): Promise<T>;
}

export function moduleProvider(modules: ModulePackage): Provider {
  const timestamp = timestampNow();
  const refuse = async (token: string): Promise<never> => {
    const tokens = await modules.tokens();
    const hint = didYouMean(token, tokens) ?? `It has: ${tokens.join(", ")}.`;
    throw new PlinthError(`the package "${modules.name}" has only components, and cannot serve ${token}`, { hint });
  };
  const prepare = async (token: string): Promise<LoadedModule> =>
    (await modules.tokens()).includes(token) ? modules.prepare(token) : refuse(token);
  let described: Promise<PackageSchema> | undefined;

  return completeProvider(refuse, {
    markSecrets: async (token, inputs) => storedInputs((await prepare(token)).configuration.root.module, inputs),
    construct: async (request) =>
      constructModule(await prepare(request.goal.type), request, {
        environment: modules.environment,
        listedAs: modules.listedAs,
        timestamp,
      }),
    schema() {
      described ??= modules.withSchemas((query) => describe(modules, query));
      return described;
    },
  });
}

async function describe(modules: ModulePackage, query: Required<Monitor>["query"]): Promise<PackageSchema> {
  const components = new Map<string, ResourceSchema>();
  const invoke = (): never => {
    throw new Error("a schema needs no configured provider");
  };
  for (const [token, loaded] of await modules.loadAll()) {
    const { root, providers } = loaded.configuration;
    const choiceOf = (name: string): { version?: string } => ({
      version: providers.get(terraformSource(name))?.version,
    });
    const types = await outputTypes(loaded, new ProviderBoundary({ query, invoke }, choiceOf));
    components.set(token, componentSchema(token, root.module, types, modules.listedAs));
  }
  return {
    name: modules.name,
    version: undefined,
    config: {},
    resourceTokens: () => [...components.keys()],
    functionTokens: () => [],
    resource: (token) => components.get(token),
    function: () => undefined,
    type: () => undefined,
  };
}
