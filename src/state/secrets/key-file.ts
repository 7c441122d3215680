import { createHmac, randomBytes } from "node:crypto";
import { mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { createExclusively, readTextIfPresent, unlessMissing } from "../../host/files.ts";
import { type Environment, plinthHome } from "../../host/installation.ts";
import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import { Cipher, KEY_BYTES } from "./cipher.ts";
import type { Key } from "./keyring.ts";

const keyFolder = (environment: Environment): string => join(plinthHome(environment), "keys");
const idOf = (key: Uint8Array): string => createHmac("sha256", key).update("key id").digest("hex").slice(0, 16);
const readKey = async (path: string): Promise<Buffer> => Buffer.from((await readFile(path, "utf8")).trim(), "base64");

/** This machine's key, made on first use. */
export async function machineKey(environment: Environment, notify?: (notice: Diagnostic) => void): Promise<Key> {
  const path = join(keyFolder(environment), "default.key");
  if ((await readTextIfPresent(path)) === undefined) {
    await mkdir(keyFolder(environment), { recursive: true, mode: 0o700 });
    if (await createExclusively(path, `${randomBytes(KEY_BYTES).toString("base64")}\n`, { mode: 0o600 })) {
      notify?.({
        severity: "info",
        message: `made a key for secrets: ${path}`,
        hint: "Back it up: secrets cannot be read without it. For a shared stack, set PLINTH_CONFIG_PASSPHRASE before its first secret.",
      });
    }
  }
  const key = await readKey(path);
  if (key.length !== KEY_BYTES) {
    throw new PlinthError("the key file is damaged", { source: { file: path }, hint: "Restore it from a backup." });
  }
  return { settings: { type: "keyfile", keyId: idOf(key) }, cipher: new Cipher(key) };
}

/** Looks at every file in the folder, so that a key from another machine can be dropped in under any name. */
export async function openKeyFile(keyId: string, environment: Environment): Promise<Cipher> {
  const folder = keyFolder(environment);
  for (const name of (await unlessMissing(readdir(folder))) ?? []) {
    const key = name.endsWith(".key") ? await readKey(join(folder, name)) : undefined;
    if (key && idOf(key) === keyId) return new Cipher(key);
  }
  throw new PlinthError(`this stack's secrets are encrypted with the key ${keyId}, which is not in ${folder}`, {
    hint: "Copy keys/default.key from the PLINTH_HOME where the stack was made into that folder, under any name that ends in .key.",
  });
}
