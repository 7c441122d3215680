import { randomBytes } from "node:crypto";
import { DecryptCommand, EncryptCommand, KMSClient } from "@aws-sdk/client-kms";
import { awsClientOptions, quietly } from "../../host/aws.ts";
import type { Environment } from "../../host/installation.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { Cipher, KEY_BYTES } from "./cipher.ts";
import type { Key } from "./keyring.ts";

// As in Pulumi: the stack has a random key of its own, which is stored encrypted by a KMS key. The URL names that one
// by ID, alias or ARN: awskms://alias/NAME?region=REGION, or awskms:///ARN.

export async function createKmsKey(url: string, environment: Environment): Promise<Key> {
  const key = randomBytes(KEY_BYTES);
  const encrypted = await withKms(url, environment, async (client, KeyId) => {
    return (await client.send(new EncryptCommand({ KeyId, Plaintext: key }))).CiphertextBlob;
  });
  return {
    settings: { type: "awskms", url, encryptedKey: Buffer.from(encrypted).toString("base64") },
    cipher: new Cipher(key),
  };
}

export async function openKmsKey(url: string, encryptedKey: string, environment: Environment): Promise<Cipher> {
  // The ciphertext names its own KMS key, which still works after an alias has been pointed at another.
  const command = new DecryptCommand({ CiphertextBlob: Buffer.from(encryptedKey, "base64") });
  return new Cipher(await withKms(url, environment, async (client) => (await client.send(command)).Plaintext));
}

async function withKms(
  url: string,
  environment: Environment,
  use: (client: KMSClient, keyId: string) => Promise<Uint8Array | undefined>,
): Promise<Uint8Array> {
  const [, keyId = "", query] = /^awskms:\/\/\/?([^?]*)(?:\?(.*))?$/s.exec(url) ?? [];
  const options = awsClientOptions("KMS", new URLSearchParams(query), environment);
  const client = quietly(
    () => new KMSClient({ ...options, region: /^arn:[^:]+:kms:([^:]+):/.exec(keyId)?.[1] ?? options.region }),
  );
  try {
    const bytes = await use(client, keyId);
    if (!bytes) throw new Error("the answer is empty");
    return bytes;
  } catch (error) {
    throw new PlinthError(`the KMS key ${JSON.stringify(keyId)} cannot be used: ${messageOf(error)}`, {
      hint: "Check the key, its region, and that your AWS credentials may encrypt and decrypt with it.",
    });
  } finally {
    client.destroy();
  }
}
