// As in Pulumi, a stack can have a random key of its own, which is stored encrypted by a key in a cloud's service.
import { randomBytes } from "node:crypto";
import type { Environment } from "../../host/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { Cipher, KEY_BYTES } from "./cipher.ts";

/** `url` names the service's key. Failures are `PlinthError`s. */
export interface KeyService {
  encrypt(url: string, plaintext: Uint8Array, environment: Environment): Promise<Uint8Array>;
  decrypt(url: string, ciphertext: Uint8Array, environment: Environment): Promise<Uint8Array>;
}

interface Entry {
  readonly example: string;
  load(): Promise<KeyService>;
}

/** By the scheme of the key's URL. Another service is one more line here, and its adapter. */
const KEY_SERVICES: Readonly<Record<KeyScheme, Entry>> = {
  awskms: { example: "awskms://KEY?region=REGION", load: async () => (await import("./aws-kms.ts")).awsKms },
};

type KeyScheme = "awskms";

export interface ServiceKeySettings {
  readonly type: KeyScheme;
  readonly url: string;
  /** In base64. */
  readonly encryptedKey: string;
}

function schemeOf(url: string | undefined): KeyScheme | undefined {
  return (Object.keys(KEY_SERVICES) as KeyScheme[]).find((scheme) => url?.startsWith(`${scheme}://`));
}

/** `undefined` unless the URL is of a service that Plinth has, and there is a key. */
export function serviceKeySettings(
  url: string | undefined,
  encryptedKey: string | undefined,
): ServiceKeySettings | undefined {
  const type = schemeOf(url);
  return type && url && encryptedKey ? { type, url, encryptedKey } : undefined;
}

export function requireKeyService(url: string): KeyScheme {
  const scheme = schemeOf(url);
  if (scheme) return scheme;
  const examples = Object.values(KEY_SERVICES).map(({ example }) => example);
  throw new PlinthError(`the secrets provider "${url.replace(/:.*/s, "")}" is not supported`, {
    hint: `Use passphrase, or ${examples.join(", or ")}.`,
  });
}

export async function createServiceKey(
  url: string,
  environment: Environment,
): Promise<{ settings: ServiceKeySettings; cipher: Cipher }> {
  const [type, key] = [requireKeyService(url), randomBytes(KEY_BYTES)];
  const encrypted = await (await KEY_SERVICES[type].load()).encrypt(url, key, environment);
  return { settings: { type, url, encryptedKey: Buffer.from(encrypted).toString("base64") }, cipher: new Cipher(key) };
}

export async function openServiceKey(
  { url, encryptedKey }: ServiceKeySettings,
  environment: Environment,
): Promise<Cipher> {
  const service = await KEY_SERVICES[requireKeyService(url)].load();
  return new Cipher(await service.decrypt(url, Buffer.from(encryptedKey, "base64"), environment));
}
