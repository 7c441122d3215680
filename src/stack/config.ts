import { PlinthError } from "../model/diagnostic.ts";
import { valueAt } from "../model/property-path.ts";
import { conceal } from "../model/secrecy.ts";
import { isMap, isSecret, secretOf, type Value } from "../model/value.ts";
import { containsSecret, someValue } from "../model/value-walk.ts";
import { type ConfigAddress, parseConfigAddress, shortKey } from "../project/config-key.ts";
import { holdsText } from "../project/config-schema.ts";
import { inferScalar } from "../project/config-value.ts";
import type { StackFile } from "../project/stack-file.ts";
import { didYouMean } from "../util/suggest.ts";
import { checkOptions } from "./check-options.ts";
import { asConfigValue, structuredValue } from "./config-inputs.ts";
import { keyEntriesFor, keySettingsOf, refuseForeignProvider, sealConfigValue } from "./config-secrets.ts";
import type { ConfigInput, ConfigKeyOptions, RevealOptions, SetConfigOptions } from "./options.ts";
import type { StackStorage } from "./storage.ts";

/** A stack's config. Keys are `KEY` for the project's own, or `NAMESPACE:KEY`. */
export class StackConfig {
  readonly #storage: StackStorage;

  /** @internal */
  constructor(storage: StackStorage) {
    this.#storage = storage;
  }

  /** By `NAMESPACE:KEY`, sorted, with the project file's defaults. */
  async list({ showSecrets = false }: RevealOptions = {}): Promise<ReadonlyMap<string, Value>> {
    const entries = [...(await this.#storage.config(() => showSecrets))].sort(([a], [b]) => (a < b ? -1 : 1));
    return new Map(entries.map(([key, value]) => [key, showSecrets ? value : conceal(value)]));
  }

  async get(key: string, { showSecrets, path }: RevealOptions & ConfigKeyOptions = {}): Promise<Value | undefined> {
    const address = parseConfigAddress(key, this.#storage.project.name, path);
    const read = async (open: boolean): Promise<Value | undefined> =>
      valueAt((await this.#storage.config((other) => open && other === address.key)).get(address.key), address.path);
    const sealed = await read(false);
    if (sealed === undefined || !containsSecret(sealed)) return sealed;
    return showSecrets ? read(true) : conceal(sealed);
  }

  async set(key: string, input: ConfigInput, options: SetConfigOptions = {}): Promise<void> {
    checkOptions(options, ["path", "secret", "type"]);
    const address = parseConfigAddress(key, this.#storage.project.name, options.path);
    const declared = this.#storage.project.config.get(address.key);
    let value = structuredValue(input, `the config value "${key}"`);
    if (address.path.length === 0) value = asConfigValue(value);
    else if (typeof value === "string" && !options.type && !holdsText(declared?.type)) value = inferScalar(value);
    if (options.secret || declared?.secret) value = secretOf(value);

    const isReserved = (part: Value): boolean => isMap(part) && Object.keys(part).join() === "secure";
    if (address.path.at(-1) === "secure" || someValue(value, isReserved))
      throw new PlinthError("the key `secure` marks an encrypted value in a config file, so it cannot be set");
    await this.#storage.editFile((file) => writeValue(this.#storage, file, address, value));
  }

  async remove(key: string, { path }: ConfigKeyOptions = {}): Promise<void> {
    const { name } = this.#storage.project;
    const address = parseConfigAddress(key, name, path);
    await this.#storage.editFile(async (file) => {
      if (valueAt(file.entries.get(address.key)?.value, address.path) !== undefined)
        return file.with(address, undefined);
      const keys = [...file.entries.keys()].map((known) => shortKey(known, name));
      throw new PlinthError(`the stack's config file does not set "${key}"`, {
        code: "config-not-set",
        source: { file: file.path },
        hint: didYouMean(key, keys),
      });
    });
  }
}

/** The file with `value` in it, its secrets encrypted. */
export async function writeValue(
  storage: StackStorage,
  file: StackFile,
  address: ConfigAddress,
  value: Value,
): Promise<StackFile> {
  const stored = file.entries.get(address.key)?.value;
  if (address.path.some((_, depth) => isSecret(valueAt(stored, address.path.slice(0, depth)))))
    throw new PlinthError(`"${address.key}" holds a secret at that place, which can only be set as a whole`);
  if (!containsSecret(value)) return file.with(address, value);
  refuseForeignProvider(file);
  const named = keySettingsOf(file);
  const { settings, cipher } = await storage.keyring.key(named ?? (await storage.keySettings()));
  return (named ? file : file.withKeyEntries(keyEntriesFor(settings))).with(address, sealConfigValue(value, cipher));
}
