// A Terraform state as the records that running its configuration would have left. No provider is configured for this.
import { randomUUID } from "node:crypto";
import { PlinthError } from "../../model/diagnostic.ts";
import type { PackageSource, ProviderPackage } from "../../model/provider.ts";
import { LIFECYCLE_INPUT, terraformPackageName, terraformSource, terraformToken } from "../../model/terraform.ts";
import { STACK_TYPE, stackUrn, type Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import {
  formatResourceAddress,
  type ModuleAddress,
  type ProviderConfigAddress,
} from "../../protocols/terraform/address.ts";
import type { StateFile, StateInstance } from "../../protocols/terraform/state-file.ts";
import type { ObjectType } from "../../protocols/terraform/type.ts";
import { adoptedRecord } from "../../providers/terraform/native/records.ts";
import { TerraformProvider } from "../../providers/terraform/provider.ts";
import type { Configuration } from "../../runtimes/terraform/config/index.ts";
import { ownBlock } from "../../runtimes/terraform/config/providers.ts";
import {
  groupIdentity,
  type Identity,
  MAX_DIRECT_DEPENDENCIES,
  moduleIdentity,
  providerIdentity,
  resourceIdentity,
} from "../../runtimes/terraform/identity.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { StackStorage } from "../storage.ts";
import { type DependencyGroup, withDependencies } from "./dependencies.ts";
import { outputNotes, plainOutputs } from "./outputs.ts";

interface Served {
  readonly found: ProviderPackage;
  /** By resource type. One that the provider no longer has is missing. */
  readonly schemas: ReadonlyMap<string, ObjectType>;
}

const TAINT = { operation: "create", errors: ["Terraform had marked it as tainted"] } as const;

export async function recordsFrom(
  storage: StackStorage,
  state: StateFile,
  configuration: Configuration,
): Promise<ResourceRecord[]> {
  const served = await findProviders(storage.workspace.packages(), state, configuration);
  const builder = new RecordBuilder(storage, state, configuration, served);
  for (const [instance, groups] of withDependencies(state.instances)) builder.addInstance(instance, groups);
  return builder.records;
}

/** Their schemas say what is sensitive, which older states do not. */
async function findProviders(
  packages: PackageSource,
  { instances }: StateFile,
  { providers }: Configuration,
): Promise<Map<string, Served>> {
  const types = new Map<string, Set<string>>();
  for (const { provider, address } of instances) {
    const name = terraformPackageName(provider.source);
    types.set(name, (types.get(name) ?? new Set<string>()).add(address.type));
  }
  const required = new Map(
    [...providers.values()].map(({ source, version }) => [terraformPackageName(source), version]),
  );
  const find = async ([name, used]: [string, Set<string>]): Promise<[string, Served]> => {
    const found = await packages.resolve(name, { version: required.get(name) });
    const provider = found.instantiate(() => {});
    if (!(provider instanceof TerraformProvider)) throw new PlinthError(`${name} is not a Terraform provider`);
    try {
      const { native } = await provider.catalog();
      const known = [...used].filter((type) => native.has("managed", type));
      return [name, { found, schemas: new Map(known.map((type) => [type, native.find("managed", type).type])) }];
    } finally {
      await provider.close();
    }
  };
  return new Map(await Promise.all([...types].map(find)));
}

type Fields = Pick<ResourceRecord, "kind"> & Partial<ResourceRecord>;

class RecordBuilder {
  readonly records: ResourceRecord[] = [];
  readonly #stack: { readonly stack: string; readonly project: string; readonly stackUrn: Urn };
  readonly #configuration: Configuration;
  readonly #served: ReadonlyMap<string, Served>;
  readonly #keys = new Map<Urn, RecordKey>();
  readonly #instances = new Map<StateInstance, RecordKey>();

  constructor(storage: StackStorage, state: StateFile, configuration: Configuration, served: Map<string, Served>) {
    const [stack, project] = [storage.name, storage.project.name];
    const urn = stackUrn(stack, project);
    this.#stack = { stack, project, stackUrn: urn };
    this.#configuration = configuration;
    this.#served = served;
    const outputs = plainOutputs(state);
    this.#add({ urn, type: STACK_TYPE }, { kind: "component", outputs, private: outputNotes(state) });
  }

  addInstance(instance: StateInstance, groups: readonly DependencyGroup[]): void {
    const { address, deposed } = instance;
    const name = terraformPackageName(instance.provider.source);
    const identity = resourceIdentity(this.#stack, address, terraformToken(name, "managed", address.type));
    if (!deposed && this.#keys.has(identity.urn)) {
      throw new PlinthError(`Terraform's state has two objects at ${formatResourceAddress(address)}`);
    }
    const dependencies = groups.flatMap((group) => this.#edgesTo(group));
    const key = this.#add(identity, {
      ...adoptedRecord(instance, this.#served.get(name)?.schemas.get(address.type)),
      kind: "custom",
      status: deposed ? "deposed" : "live",
      parent: this.#module(address.module),
      provider: this.#provider({ ...instance.provider, source: name, module: providerModule(instance) }),
      ...(dependencies.length > 0 && { dependencies }),
      ...(instance.tainted && { tainted: TAINT }),
      ...(instance.createBeforeDestroy && { createBeforeDestroy: true }),
    });
    this.#instances.set(instance, key);
  }

  #edgesTo({ name, members }: DependencyGroup): RecordKey[] {
    const keysOf = (): RecordKey[] => members.flatMap((member) => this.#instances.get(member) ?? []);
    if (members.length <= MAX_DIRECT_DEPENDENCIES) return keysOf();
    const identity = groupIdentity(this.#stack, `adopted ${name}`);
    const parent = this.#module([]);
    return [this.#once(identity, () => ({ kind: "component", internal: true, parent, dependencies: keysOf() }))];
  }

  #module(module: ModuleAddress): RecordKey {
    if (module.length === 0) return 1;
    const identity = moduleIdentity(this.#stack, module);
    return this.#once(identity, () => ({ kind: "component", parent: this.#module(module.slice(0, -1)) }));
  }

  #provider(address: ProviderConfigAddress): RecordKey {
    return this.#once(providerIdentity(this.#stack, address), () => {
      const config = this.#settingsOf(address);
      const common = { kind: "provider", internal: true, id: randomUUID(), inputs: config, outputs: config } as const;
      return {
        ...common,
        parent: this.#module(address.module),
        package: this.#served.get(address.source)?.found.identity,
      };
    });
  }

  /** A state holds no provider's settings. The first run gives them, and nothing may be done with none in their place. */
  #settingsOf({ module, source, alias }: ProviderConfigAddress): ValueMap {
    const root = this.#configuration.root.module;
    const blocks = [terraformSource(source), `registry.terraform.io/${source}`].map((each) =>
      ownBlock(root, each, alias),
    );
    const isEmpty = module.length === 0 && alias === undefined && blocks.every((block) => block?.isEmpty ?? true);
    return isEmpty ? {} : { [LIFECYCLE_INPUT]: { unknown_settings: true } };
  }

  #once(identity: Identity, fields: () => Fields): RecordKey {
    return this.#keys.get(identity.urn) ?? this.#add(identity, fields());
  }

  #add({ urn, type }: Pick<Identity, "urn" | "type">, fields: Fields): RecordKey {
    const key = this.records.length + 1;
    this.records.push({ key, urn, type, status: "live", inputs: {}, outputs: {}, ...fields });
    if (fields.status !== "deposed") this.#keys.set(urn, key);
    return key;
  }
}

/** A state names the module of a provider without keys. Here each instance of that module has its own. */
function providerModule({ address, provider }: StateInstance): ModuleAddress {
  const isAbove = provider.module.every(({ name }, depth) => address.module[depth]?.name === name);
  return isAbove ? address.module.slice(0, provider.module.length) : provider.module;
}
