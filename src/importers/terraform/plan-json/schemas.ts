import type { PackageSource } from "../../../model/provider.ts";
import { parseTerraformToken, terraformSource } from "../../../model/terraform.ts";
import type { Urn } from "../../../model/urn.ts";
import { TerraformProvider } from "../../../providers/terraform/provider.ts";
import type { Catalog, Member } from "../../../providers/terraform/schema/catalog.ts";
import type { ResourceRecord } from "../../../state/record.ts";

/** The schemas of the Terraform providers that a preview has used. They come from the cache that it has filled. */
export class PlanSchemas {
  readonly #packages: PackageSource;
  readonly #providers: ReadonlyMap<Urn, ResourceRecord>;
  readonly #sourceOf: (packageName: string) => string | undefined;
  readonly #catalogs = new Map<string, Promise<Catalog | undefined>>();

  /** Of several `records` with one URN, the last counts. `sourceOf` says how the configuration spells an address. */
  constructor(
    packages: PackageSource,
    records: readonly ResourceRecord[],
    sourceOf: (packageName: string) => string | undefined,
  ) {
    this.#packages = packages;
    this.#providers = new Map(records.filter(({ kind }) => kind === "provider").map((each) => [each.urn, each]));
    this.#sourceOf = sourceOf;
  }

  /** `undefined` if no Terraform provider serves it. */
  async ofResource(token: string, provider: Urn | undefined): Promise<{ member: Member; source: string } | undefined> {
    const identity = provider && this.#providers.get(provider)?.package;
    const native = parseTerraformToken(token);
    if (!identity || (identity.implementation !== "terraform" && !native)) return undefined;
    const catalog = await this.#catalog(JSON.stringify(identity), () => this.#packages.restore(identity));
    const member = native ? catalog?.native.find("managed", native.type) : catalog?.resources.find(token);
    return (
      member && { member, source: this.#sourceOf(identity.name) ?? identity.source ?? terraformSource(identity.name) }
    );
  }

  ofPackage(name: string, version: string | undefined): Promise<Catalog | undefined> {
    return this.#catalog(name, () => this.#packages.resolve(name, { version }));
  }

  #catalog(key: string, find: () => ReturnType<PackageSource["resolve"]>): Promise<Catalog | undefined> {
    const load = async (): Promise<Catalog | undefined> => {
      const provider = (await find()).instantiate(() => {});
      try {
        return provider instanceof TerraformProvider ? await provider.catalog() : undefined;
      } finally {
        await provider.close();
      }
    };
    const catalog = this.#catalogs.get(key) ?? load();
    this.#catalogs.set(key, catalog);
    return catalog;
  }
}
