import { setMaxListeners } from "node:events";
import { Scope } from "../../codegen/names.ts";
import { defaultProviderConfig } from "../../engine/resolve/default-providers.ts";
import { type Diagnostic, diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { CallContext, PackageIdentity, ProviderPackage } from "../../model/provider.ts";
import { makeUrn, providerType } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import { TerraformProvider } from "../../providers/terraform/provider.ts";
import type { Adopted } from "../../providers/terraform/resource/adopt.ts";
import type { StackStorage } from "../../stack/storage.ts";
import { groupBy } from "../../util/group.ts";
import { Limiter } from "../../util/limiter.ts";
import { referrersAmong, type StoredObject } from "./stored-objects.ts";

export interface ImportedProvider {
  readonly identity: PackageIdentity;
  /** A default provider has none. */
  readonly name: string | undefined;
  /** Where in stack config its settings are. */
  readonly namespace: string;
  /** As they are there. */
  readonly settings: ValueMap;
  readonly config: ValueMap;
}

export interface AdoptedObject extends Adopted {
  readonly object: StoredObject;
  readonly provider: ImportedProvider;
}

const PARALLEL_READS = 10;
const LISTED_ADDRESSES = 20;

/** Has each object's provider bring its state up to date and describe it. Nothing real is changed. */
export async function adoptAll(
  storage: StackStorage,
  packages: ReadonlyMap<string, ProviderPackage>,
  objects: readonly StoredObject[],
  force: boolean,
): Promise<AdoptedObject[]> {
  const { notify } = storage.workspace.context;
  const context: CallContext = { preview: true, signal: new AbortController().signal, log: () => {}, status: () => {} };
  setMaxListeners(0, context.signal);
  // A state may name one provider under both public registries.
  const groups = groupBy(objects, ({ provider }) => [
    JSON.stringify([packages.get(provider.source)?.identity.name, provider.labels]),
  ]);

  const referrersOf = referrersAmong(objects);
  const namespaces = new Scope();
  const adopted = new Map<StoredObject, AdoptedObject>();
  for (const group of groups.values()) {
    const { source = "", labels = [] } = group[0]?.provider ?? {};
    const found = packages.get(source);
    const instance = found?.instantiate(notify);
    if (!found || !(instance instanceof TerraformProvider))
      throw new PlinthError(`no Terraform package serves ${source}`);
    try {
      const provider = await configure(
        storage,
        instance,
        nameProvider(found.identity, labels, namespaces),
        force,
        context,
      );
      const limiter = new Limiter(PARALLEL_READS);
      const adopt = async (object: StoredObject): Promise<void> => {
        const result = await limiter
          .run(() => instance.adopt(object, referrersOf(object), context))
          .catch(withAddress(object.address));
        adopted.set(object, { ...result, object, provider });
      };
      await Promise.all(group.map(adopt));
    } finally {
      await instance.close();
    }
  }
  const all = objects.flatMap((object) => adopted.get(object) ?? []);
  const missing = all.filter(({ found }) => !found).map(({ object }) => object.address);
  if (missing.length > 0) notify(notFound(missing));
  return all;
}

type NamedProvider = Pick<ImportedProvider, "identity" | "name" | "namespace">;

function nameProvider(identity: PackageIdentity, labels: readonly string[], namespaces: Scope): NamedProvider {
  if (labels.length === 0) return { identity, name: undefined, namespace: identity.name };
  const namespace = namespaces.claim([identity.name, ...labels].join("-").replace(/[^\w-]/g, "_"));
  const name = namespace.slice(identity.name.length + 1);
  // Names that start so belong to default providers.
  return { identity, name: name.startsWith("default") ? namespace : name, namespace };
}

async function configure(
  storage: StackStorage,
  instance: TerraformProvider,
  { identity, name, namespace }: NamedProvider,
  force: boolean,
  context: CallContext,
): Promise<ImportedProvider> {
  const settings = defaultProviderConfig(await storage.config((key) => key.startsWith(`${namespace}:`)), namespace);
  const hint = `A state file holds no provider's settings. Give them first: plinth config set ${namespace}:SETTING VALUE`;
  const hasSettings = Object.keys((await instance.schema()).config).length > 0;
  if (name && hasSettings && Object.keys(settings).length === 0 && !force) {
    throw new PlinthError(`the provider ${identity.name}.${name} has no settings`, {
      hint: `${hint}\nIf it had none, use --force.`,
    });
  }
  try {
    const urn = makeUrn({
      stack: storage.name,
      project: storage.project.name,
      type: providerType(identity.name),
      name: namespace,
    });
    const config = await instance.checkConfig({ urn, config: settings });
    await instance.configure(config, context);
    return { identity, name, namespace, settings, config };
  } catch (error) {
    throw new PlinthError(diagnosticsOf(error), { hint });
  }
}

const withAddress =
  (address: string) =>
  (error: unknown): never => {
    throw new PlinthError(diagnosticsOf(error).map((each) => ({ ...each, message: `${address}: ${each.message}` })));
  };

function notFound(addresses: readonly string[]): Diagnostic {
  return {
    severity: "warning",
    message: `${addresses.length} of the imported resources could not be read with the providers' present settings`,
    detail: addresses.slice(0, LISTED_ADDRESSES).join("\n"),
    hint: "Check the settings before you refresh: a refresh forgets what it does not find.",
  };
}
