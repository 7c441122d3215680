import { pbkdf2, randomBytes } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { promisify } from "node:util";
import type { Environment } from "../../host/installation.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { Cipher, KEY_BYTES } from "./cipher.ts";
import type { Key } from "./keyring.ts";

// These are Pulumi's, so that its config files and exports open. Its salt text is `v1:SALT:CHECK`, where CHECK is the
// encryption of a fixed word, by which a wrong passphrase is told from damaged data.
const ITERATIONS = 1_000_000;
const SALT_BYTES = 8;
const CHECK_WORD = "pulumi";

const VARIABLES = ["PLINTH_CONFIG_PASSPHRASE", "PULUMI_CONFIG_PASSPHRASE"];

/** Every passphrase that the environment gives to the processes of a run, whether or not the stack uses it. */
export async function passphrasesIn(environment: Environment): Promise<string[]> {
  const files = VARIABLES.flatMap((name) => environment[`${name}_FILE`] || []);
  // A pipe, as from `<(command)`, can be read only once, and that is for the key.
  const read = async (file: string): Promise<string> => ((await stat(file)).isFile() ? readFile(file, "utf8") : "");
  const inFiles = await Promise.all(files.map((file) => read(file).catch(() => "")));
  return [...VARIABLES.flatMap((name) => environment[name] ?? []), ...inFiles];
}

/** An empty passphrase is a passphrase. */
export async function passphraseFrom(environment: Environment): Promise<string | undefined> {
  for (const name of VARIABLES) {
    const [passphrase, file] = [environment[name], environment[`${name}_FILE`]];
    if (passphrase !== undefined) return passphrase;
    if (!file) continue;
    try {
      return (await readFile(file, "utf8")).trim();
    } catch (error) {
      throw new PlinthError(`the file that ${name}_FILE names cannot be read: ${messageOf(error)}`);
    }
  }
  return undefined;
}

async function derive(passphrase: string, salt: Uint8Array): Promise<Cipher> {
  return new Cipher(await promisify(pbkdf2)(passphrase, salt, ITERATIONS, KEY_BYTES, "sha256"));
}

export async function createPassphraseKey(passphrase: string): Promise<Key> {
  const salt = randomBytes(SALT_BYTES);
  const cipher = await derive(passphrase, salt);
  return {
    cipher,
    settings: { type: "passphrase", salt: `v1:${salt.toString("base64")}:${cipher.encrypt(CHECK_WORD)}` },
  };
}

export async function openPassphraseKey(passphrase: string, saltText: string): Promise<Cipher> {
  const [, salt, check] = /^v1:([^:]+):(v1:[^:]+:[^:]+)$/.exec(saltText) ?? [];
  if (salt === undefined || check === undefined) {
    throw new PlinthError("this stack's encryption salt is damaged", {
      hint: "Restore `encryptionsalt` in the stack's config file from version control.",
    });
  }
  const cipher = await derive(passphrase, Buffer.from(salt, "base64"));
  if (cipher.tryDecrypt(check) === CHECK_WORD) return cipher;
  throw new PlinthError("the passphrase is incorrect for this stack", {
    hint: "Set PLINTH_CONFIG_PASSPHRASE to the one that its secrets were encrypted with.",
  });
}
