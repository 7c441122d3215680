import { PlinthError } from "../../../model/diagnostic.ts";
import { terraformToken } from "../../../model/terraform.ts";
import type { SchemaResponse } from "../../../protocols/terraform/gen/schema.ts";
import type { Protocol } from "../../../protocols/terraform/launch.ts";
import { type BlockSchema, parseBlockSchema } from "../../../protocols/terraform/schema.ts";
import { didYouMean } from "../../../util/suggest.ts";
import type { CatalogOptions, Member } from "../schema/catalog.ts";

const KINDS = {
  managed: { entries: "resources", noun: "resource type" },
  data: { entries: "dataSources", noun: "data source" },
  ephemeral: { entries: "ephemeralResources", noun: "ephemeral resource" },
  function: { entries: "functions", noun: "function" },
} as const;

type Mode = keyof typeof KINDS;

/** A provider's schemas as it states them. Each is decoded when it is first asked for. */
export class NativeSchemas {
  readonly protocol: Protocol;
  readonly #response: SchemaResponse;
  readonly #options: CatalogOptions;
  readonly #parsed = new Map<string, Member>();
  #settings: BlockSchema | undefined;
  #meta: BlockSchema | undefined;

  constructor(response: SchemaResponse, protocol: Protocol, options: CatalogOptions) {
    this.#response = response;
    this.protocol = protocol;
    this.#options = options;
  }

  get settings(): BlockSchema {
    this.#settings ??= parseBlockSchema(this.#response.provider, this.protocol);
    return this.#settings;
  }

  get meta(): BlockSchema {
    this.#meta ??= parseBlockSchema(this.#response.providerMeta, this.protocol);
    return this.#meta;
  }

  has(mode: Mode, name: string): boolean {
    return this.#response[KINDS[mode].entries].some((entry) => entry.name === name);
  }

  find(mode: Exclude<Mode, "function">, name: string): Member {
    const token = terraformToken(this.#options.name, mode, name);
    let member = this.#parsed.get(token);
    if (!member) {
      const schema = parseBlockSchema(this.encoded(mode, name), this.protocol);
      member = { name, token, bridged: false, native: true, ...schema };
      this.#parsed.set(token, member);
    }
    return member;
  }

  encoded(mode: Mode | "provider" | "meta", name: string): Uint8Array {
    if (mode === "provider") return this.#response.provider;
    if (mode === "meta") return this.#response.providerMeta;
    const entries = this.#response[KINDS[mode].entries];
    const found = entries.find((entry) => entry.name === name);
    if (found) return found.schema;
    const other = Object.values(KINDS).find((kind) => this.#response[kind.entries].some((each) => each.name === name));
    const names = entries.map((entry) => entry.name);
    throw new PlinthError(`the provider ${this.#options.name} has no ${KINDS[mode].noun} "${name}"`, {
      hint: other ? `Did you mean the ${other.noun} of that name?` : didYouMean(name, names),
    });
  }
}
