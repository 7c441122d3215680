import type { Environment } from "../../host/installation.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import type { Cipher } from "./cipher.ts";
import { machineKey, openKeyFile } from "./key-file.ts";
import { createPassphraseKey, openPassphraseKey, passphraseFrom } from "./passphrase.ts";

/** Says which key some secrets were encrypted with. It is stored beside them and is not secret itself. */
export type SecretsSettings =
  /** `salt` is the `encryptionsalt` of a Pulumi stack config file. */
  { readonly type: "passphrase"; readonly salt: string } | { readonly type: "keyfile"; readonly keyId: string };

export interface Key {
  readonly settings: SecretsSettings;
  readonly cipher: Cipher;
}

export interface KeyringOptions {
  readonly environment: Environment;
  /** Asked when a passphrase is needed and the environment has none. */
  readonly askPassphrase?: () => Promise<string>;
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

  async hasPassphrase(): Promise<boolean> {
    return (await passphraseFrom(this.#options.environment)) !== undefined;
  }

  async #create(): Promise<Key> {
    const { environment, notify } = this.#options;
    const passphrase = await passphraseFrom(environment);
    const key = await (passphrase === undefined ? machineKey(environment, notify) : createPassphraseKey(passphrase));
    this.#opened.set(nameOf(key.settings), Promise.resolve(key));
    return key;
  }

  async #open(settings: SecretsSettings): Promise<Key> {
    const { environment, askPassphrase } = this.#options;
    if (settings.type === "keyfile") return { settings, cipher: await openKeyFile(settings.keyId, environment) };
    const passphrase = (await passphraseFrom(environment)) ?? (await askPassphrase?.());
    if (passphrase === undefined) {
      throw new PlinthError("this stack's secrets are encrypted with a passphrase, and none is set", {
        hint: "Set PLINTH_CONFIG_PASSPHRASE, or PLINTH_CONFIG_PASSPHRASE_FILE to a file that holds it.",
      });
    }
    return { settings, cipher: await openPassphraseKey(passphrase, settings.salt) };
  }
}

const nameOf = (settings: SecretsSettings): string => (settings.type === "keyfile" ? settings.keyId : settings.salt);
