import type { Environment } from "../../host/installation.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import type { Cipher } from "./cipher.ts";
import { machineKey, openKeyFile } from "./key-file.ts";
import { createServiceKey, openServiceKey, type ServiceKeySettings } from "./key-services.ts";
import { createPassphraseKey, openPassphraseKey, passphraseFrom } from "./passphrase.ts";

/** Says which key some secrets were encrypted with. It is stored beside them and is not secret itself. */
export type SecretsSettings =
  /** `salt` is the `encryptionsalt` of a Pulumi stack config file. */
  | { readonly type: "passphrase"; readonly salt: string }
  | { readonly type: "keyfile"; readonly keyId: string }
  | ServiceKeySettings;

export interface Key {
  readonly settings: SecretsSettings;
  readonly cipher: Cipher;
}

export interface KeyringOptions {
  readonly environment: Environment;
  /** Asked when a passphrase is needed and the environment has none. */
  readonly askPassphrase?: () => Promise<string>;
  /** Tried second. An interrupted change of passphrase leaves the state under the new one and the config under the old. */
  readonly newPassphrase?: string;
  /** Told when a key file is made. */
  readonly notify?: (notice: Diagnostic) => void;
}

/** Finds and makes keys. A passphrase takes a noticeable time to turn into a key, so each is derived once, on demand. */
export class Keyring {
  readonly #options: KeyringOptions;
  readonly #opened = new Map<string, Promise<Key>>();
  #created: Promise<Key> | undefined;

  constructor(options: KeyringOptions) {
    this.#options = options;
  }

  /** The key that `settings` name. Without settings, a new one, which is the same for every such call. */
  key(settings: SecretsSettings | undefined): Promise<Key> {
    if (!settings) {
      this.#created ??= this.#create();
      return this.#created;
    }
    const opened = this.#opened.get(nameOf(settings)) ?? this.#open(settings);
    this.#opened.set(nameOf(settings), opened);
    return opened;
  }

  /** A new key under a passphrase or a key service's URL, for a stack that is to be re-encrypted. */
  async newKey(provider: { readonly passphrase: string } | { readonly kmsUrl: string }): Promise<Key> {
    if ("passphrase" in provider) return this.#remember(await createPassphraseKey(provider.passphrase));
    return this.#remember(await createServiceKey(provider.kmsUrl, this.#options.environment));
  }

  #remember(key: Key): Key {
    this.#opened.set(nameOf(key.settings), Promise.resolve(key));
    return key;
  }

  async hasPassphrase(): Promise<boolean> {
    return (await passphraseFrom(this.#options.environment)) !== undefined;
  }

  async #create(): Promise<Key> {
    const { environment, notify } = this.#options;
    const passphrase = await passphraseFrom(environment);
    return this.#remember(
      await (passphrase === undefined ? machineKey(environment, notify) : createPassphraseKey(passphrase)),
    );
  }

  async #open(settings: SecretsSettings): Promise<Key> {
    const { environment, askPassphrase, newPassphrase } = this.#options;
    if (settings.type === "keyfile") return { settings, cipher: await openKeyFile(settings.keyId, environment) };
    if (settings.type !== "passphrase") return { settings, cipher: await openServiceKey(settings, environment) };
    const passphrase = (await passphraseFrom(environment)) ?? (await askPassphrase?.());
    if (passphrase === undefined) {
      throw new PlinthError("this stack's secrets are encrypted with a passphrase, and none is set", {
        hint: "Set PLINTH_CONFIG_PASSPHRASE, or PLINTH_CONFIG_PASSPHRASE_FILE to a file that holds it.",
      });
    }
    const cipher = await openPassphraseKey(passphrase, settings.salt).catch((error: unknown) => {
      if (newPassphrase === undefined) throw error;
      return openPassphraseKey(newPassphrase, settings.salt);
    });
    return { settings, cipher };
  }
}

const nameOf = (settings: SecretsSettings): string => Object.values(settings).sort().join();
