import { PlinthError } from "../../model/diagnostic.ts";
import type { ValueMap } from "../../model/value.ts";
import type { Client } from "../../protocols/terraform/client.ts";
import type { LaunchOptions } from "../../protocols/terraform/launch.ts";
import { RepeatedCalls } from "./repeated-calls.ts";
import { type CacheOptions, fetchSchema, loadCatalog } from "./schema/cache.ts";
import { Catalog } from "./schema/catalog.ts";

/** What the instances of one package share. */
export interface Installation {
  readonly options: CacheOptions & Pick<LaunchOptions, "directory">;
  start(): Promise<Client>;
  catalog?: Promise<Catalog>;
}

/** One instance's process, which starts on first need. */
export class ProviderConnection {
  /** The config with which it was configured, with its secret marks. */
  settings: ValueMap = {};
  readonly repeated: RepeatedCalls = new RepeatedCalls();
  /** In the Terraform language: the settings with a secret that the provider may copy into an object, as it does default tags. */
  copiedSettings: ValueMap | undefined;
  readonly #installation: Installation;
  #started: Promise<Client> | undefined;
  #ready: Promise<Client> | undefined;
  #askedForSchema = false;
  #closed = false;

  constructor(installation: Installation) {
    this.#installation = installation;
  }

  get options(): Installation["options"] {
    return this.#installation.options;
  }

  catalog(): Promise<Catalog> {
    const installation = this.#installation;
    installation.catalog ??= loadCatalog(this.options, () => this.#startForSchema()).catch((error) => {
      installation.catalog = undefined;
      throw error;
    });
    return installation.catalog;
  }

  /** Not from the cache. In the legacy SDK, whether a setting is required can depend on the environment. */
  async liveCatalog(): Promise<Catalog> {
    return new Catalog(await fetchSchema(await this.#startForSchema()), this.options);
  }

  client(): Promise<Client> {
    this.#ready ??= Promise.all([this.#start(), this.catalog()]).then(async ([client, catalog]) => {
      if (catalog.needsSchemaCall && !this.#askedForSchema) await client.call("schema", {});
      return client;
    });
    return this.#ready;
  }

  /** A provider that is not running has nothing to stop, and one that cannot answer is about to be ended. */
  async stop(): Promise<void> {
    await this.#started?.then((client) => client.call("stop", {})).catch(() => {});
  }

  async close(): Promise<void> {
    this.#closed = true;
    const client = await this.#started?.catch(() => undefined);
    await client?.close();
  }

  #startForSchema(): Promise<Client> {
    this.#askedForSchema = true;
    return this.#start();
  }

  #start(): Promise<Client> {
    if (this.#closed) return Promise.reject(new PlinthError(`the provider ${this.options.address} has been closed`));
    this.#started ??= this.#installation.start();
    return this.#started;
  }
}
