import type { GoalOptions } from "../../../model/goal.ts";
import { packageOf, parseUrn, type Urn } from "../../../model/urn.ts";

interface Entry {
  readonly providers: ReadonlyMap<string, Urn>;
  readonly options: Pick<GoalOptions, "protect" | "retainOnDelete" | "deletedWith">;
  /** A component of this process, which `dependsOn` has to be expanded through. */
  readonly local: boolean;
  readonly children: Urn[];
}

/** The part of inheritance that Pulumi's engine leaves to its SDKs, and that Plinth's SDK leaves to its engine. */
export class Inheritance {
  readonly #entries = new Map<Urn | undefined, Entry>();

  /** The options with what they inherit, and with `providers` as the whole provider map. */
  resolve(parent: Urn | undefined, own: GoalOptions): GoalOptions {
    const above = this.#entries.get(parent);
    const providers = [
      ...(above?.providers.values() ?? []),
      ...(own.providers ?? []),
      ...(own.provider ? [own.provider] : []),
    ];
    return {
      ...own,
      providers: [...byPackage(providers).values()],
      protect: own.protect ?? above?.options.protect,
      retainOnDelete: own.retainOnDelete ?? above?.options.retainOnDelete,
      deletedWith: own.deletedWith ?? above?.options.deletedWith,
    };
  }

  /** The provider for a token, given resolved options. `undefined` leaves it to the default provider. */
  providerFor(token: string, { providers = [] }: GoalOptions): Urn | undefined {
    return byPackage(providers).get(packageOf(token));
  }

  record(urn: Urn, parent: Urn | undefined, resolved: GoalOptions, local: boolean): void {
    // A component that this plugin also constructed is registered twice: by its own code, and then as a remote one.
    if (this.#entries.has(urn)) return;
    this.#entries.set(urn, { providers: byPackage(resolved.providers ?? []), options: resolved, local, children: [] });
    this.#entries.get(parent)?.children.push(urn);
  }

  /** Pulumi's engine takes a dependency on a component to mean the component alone. */
  expand(dependencies: readonly Urn[]): Urn[] {
    const descendants = new Set(dependencies.filter((urn) => this.#entries.get(urn)?.local));
    for (const urn of descendants) for (const child of this.#entries.get(urn)?.children ?? []) descendants.add(child);
    return [...new Set([...dependencies, ...descendants])];
  }
}

function byPackage(providers: readonly Urn[]): Map<string, Urn> {
  return new Map(providers.map((urn) => [packageOf(parseUrn(urn).type), urn]));
}
