import { PlinthError } from "../model/diagnostic.ts";
import { isList, isMap, isSecret, secretOf, type Value } from "../model/value.ts";
import { toPlainJson } from "../model/value-json.ts";
import { containsSecret, mapValues, rewrite } from "../model/value-walk.ts";
import type { KeyEntries, StackFile, StackFileEntry } from "../project/stack-file.ts";
import type { Cipher } from "../state/secrets/cipher.ts";
import { serviceKeySettings } from "../state/secrets/key-services.ts";
import type { Keyring, SecretsSettings } from "../state/secrets/keyring.ts";

const KEY_FILE_SCHEME = "plinth-keyfile://";
const SET_AGAIN = "Read it with `pulumi config get`, and set it again with: plinth config set --secret";

/** The key that a config file names, if it is of a kind that Plinth has. */
export function keySettingsOf(file: StackFile): SecretsSettings | undefined {
  const { secretsprovider, encryptionsalt, encryptedkey } = file.keyEntries;
  const inService = serviceKeySettings(secretsprovider, encryptedkey);
  if (inService) return inService;
  if (secretsprovider?.startsWith(KEY_FILE_SCHEME))
    return { type: "keyfile", keyId: secretsprovider.slice(KEY_FILE_SCHEME.length) };
  return encryptionsalt && !foreignProvider(file) ? { type: "passphrase", salt: encryptionsalt } : undefined;
}

export function keyEntriesFor(settings: SecretsSettings): KeyEntries {
  const none = { secretsprovider: undefined, encryptionsalt: undefined, encryptedkey: undefined };
  if (settings.type === "passphrase") return { ...none, encryptionsalt: settings.salt };
  if ("url" in settings) return { ...none, secretsprovider: settings.url, encryptedkey: settings.encryptedKey };
  return { ...none, secretsprovider: KEY_FILE_SCHEME + settings.keyId };
}

function foreignProvider({ keyEntries: { secretsprovider, encryptedkey } }: StackFile): string | undefined {
  if (serviceKeySettings(secretsprovider, encryptedkey)) return undefined;
  if (!secretsprovider || secretsprovider.startsWith(KEY_FILE_SCHEME)) return undefined;
  return ["passphrase", "default"].includes(secretsprovider) ? undefined : secretsprovider.replace(/:.*/s, "");
}

export function refuseForeignProvider(file: StackFile): void {
  const provider = foreignProvider(file);
  if (provider === undefined) return;
  throw new PlinthError(`the secrets provider "${provider}" is not supported`, {
    source: { file: file.path },
    hint: "Move the stack to a passphrase with: pulumi stack change-secrets-provider passphrase",
  });
}

/** The entry's value with its secrets decrypted, and still marked. The key is looked for only if it has any. */
export async function openEntry(entry: StackFileEntry, file: StackFile, keyring: Keyring): Promise<Value> {
  if (!containsSecret(entry.value)) return entry.value;
  refuseForeignProvider(file);
  const refuse = (problem: string, hint: string): PlinthError =>
    new PlinthError(`the config value "${entry.spelling}" ${problem}`, { source: entry.source, hint });
  const settings = keySettingsOf(file);
  if (!settings) throw refuse("is encrypted, and the file has no `encryptionsalt` to say with which key", SET_AGAIN);
  const { cipher } = await keyring.key(settings);
  return rewrite(entry.value, (part) => {
    if (!isSecret(part)) return undefined;
    const plaintext = cipher.tryDecrypt(String(part.value));
    if (plaintext !== undefined) return secretOf(plaintext);
    const hint = "Set it again with: plinth config set --secret";
    throw refuse("cannot be decrypted: it is damaged, or was encrypted with another stack's key", hint);
  });
}

/** Replaces the content of each secret by its ciphertext. A file can hold only secret text, so each leaf is sealed. */
export function sealConfigValue(value: Value, cipher: Cipher, secret = false): Value {
  if (isSecret(value)) return sealConfigValue(value.value, cipher, true);
  if (isList(value)) return value.map((item) => sealConfigValue(item, cipher, secret));
  if (isMap(value)) return mapValues(value, (item) => sealConfigValue(item, cipher, secret));
  return secret && value !== null ? secretOf(cipher.encrypt(String(toPlainJson(value)))) : value;
}
