import { DecryptCommand, EncryptCommand, KMSClient } from "@aws-sdk/client-kms";
import { awsClientOptions, awsFailure, quietly } from "../../host/aws.ts";
import type { Environment } from "../../host/installation.ts";
import type { KeyService } from "./key-services.ts";

/** The URL names a key by ID, alias or ARN: awskms://alias/NAME?region=REGION, or awskms:///ARN. */
export const awsKms: KeyService = {
  encrypt: (url, Plaintext, environment) =>
    withKms(
      url,
      environment,
      async (client, KeyId) => (await client.send(new EncryptCommand({ KeyId, Plaintext }))).CiphertextBlob,
    ),
  // The ciphertext names its own KMS key, which still works after an alias has been pointed at another.
  decrypt: (url, CiphertextBlob, environment) =>
    withKms(url, environment, async (client) => (await client.send(new DecryptCommand({ CiphertextBlob }))).Plaintext),
};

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
    const hint = "Check the key, its region, and that your AWS credentials may encrypt and decrypt with it.";
    throw awsFailure(`the KMS key ${JSON.stringify(keyId)}`, error, hint);
  } finally {
    client.destroy();
  }
}
