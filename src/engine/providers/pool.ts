import type { Diagnostic } from "../../model/diagnostic.ts";
import type { PackageChoice } from "../../model/goal.ts";
import type { PackageIdentity, PackageSource, Provider, ProviderPackage } from "../../model/provider.ts";
import type { Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import { digestOf } from "../resolve/digest.ts";

/** One instance of a provider, and what has been done to it. */
export interface Slot {
  readonly provider: Provider;
  checked?: Promise<ValueMap>;
  configured?: Promise<void>;
}

/** The provider instances of an operation. Shareable ones with equal config are one, and last until `close`. */
export class ProviderPool {
  /** Where messages that belong to no call go. Each run sets it. */
  log: (diagnostic: Diagnostic) => void = () => {};
  /** What the user answered for each provider's missing settings. */
  readonly answers = new Map<Urn, ValueMap>();
  readonly #source: PackageSource;
  readonly #packages = new Map<string, Promise<ProviderPackage>>();
  readonly #shared = new Map<string, Slot>();
  readonly #sharedProviders = new Set<Provider>();
  readonly #runProviders = new Set<Provider>();

  constructor(source: PackageSource) {
    this.#source = source;
  }

  resolve(name: string, choice: PackageChoice): Promise<ProviderPackage> {
    return this.#once(JSON.stringify([name, choice]), () => this.#source.resolve(name, choice));
  }

  restore(identity: PackageIdentity): Promise<ProviderPackage> {
    return this.#once(JSON.stringify(identity), () => this.#source.restore(identity));
  }

  successor(identity: PackageIdentity): Promise<ProviderPackage> {
    return this.#source.successor?.(identity) ?? this.resolve(identity.name, {});
  }

  slot(from: ProviderPackage, config: ValueMap): Slot {
    const key = from.shareable ? sharingKey(from, config) : undefined;
    const existing = key === undefined ? undefined : this.#shared.get(key);
    if (existing) return existing;
    const slot = { provider: from.instantiate((diagnostic) => this.log(diagnostic)) };
    (key === undefined ? this.#runProviders : this.#sharedProviders).add(slot.provider);
    if (key !== undefined) this.#shared.set(key, slot);
    return slot;
  }

  /** The slot to use once its config is checked: config that was written differently may turn out equal. */
  afterCheck(slot: Slot, from: ProviderPackage, checked: ValueMap): Slot {
    if (!from.shareable) return slot;
    const key = sharingKey(from, checked);
    const shared = this.#shared.get(key) ?? slot;
    this.#shared.set(key, shared);
    return shared;
  }

  cancel(): void {
    for (const provider of [...this.#sharedProviders, ...this.#runProviders]) provider.cancel().catch(() => {});
  }

  /** Closes the instances that serve one run only. */
  endRun(): Promise<void> {
    return closeAll(this.#runProviders);
  }

  async close(): Promise<void> {
    this.#shared.clear();
    await Promise.all([closeAll(this.#runProviders), closeAll(this.#sharedProviders)]);
  }

  #once(key: string, find: () => Promise<ProviderPackage>): Promise<ProviderPackage> {
    const found = this.#packages.get(key) ?? find();
    this.#packages.set(key, found);
    return found;
  }
}

function sharingKey({ identity }: ProviderPackage, config: ValueMap): string {
  return JSON.stringify([identity.name, identity.implementation, identity.source, identity.version, digestOf(config)]);
}

async function closeAll(providers: Set<Provider>): Promise<void> {
  const closing = [...providers].map((provider) => provider.close());
  providers.clear();
  // The work is done and recorded by now, so an error in closing a provider is ignored.
  await Promise.allSettled(closing);
}
