import {
  type Config,
  config,
  createMessage,
  enums,
  type Key,
  readKeys,
  readSignature,
  type SignaturePacket,
} from "openpgp";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";

// Publishers' keys are often old. OpenTofu takes SHA-1, DSA and short keys, so they are named as weak and not refused.
const CONFIG: Config = {
  ...config,
  minRSABits: 0,
  rejectMessageHashAlgorithms: new Set(),
  rejectPublicKeyAlgorithms: new Set([enums.publicKey.elgamal]),
};
const BROKEN_DIGESTS = new Map([
  [enums.hash.md5, "MD5"],
  [enums.hash.ripemd, "RIPEMD-160"],
]);
const STRONG_BITS = 2048;
const USABLE_BITS = 1024;

export interface Verified {
  readonly keyId: string;
  /** When the key expired, if every listed copy of it has. */
  readonly expired?: Date;
  /** Completes "made with ...". */
  readonly weakness?: string;
}

/** Checks a detached OpenPGP signature against each key, since a registry may list a key before and after its renewal. */
export async function verifySignature(
  document: Uint8Array,
  detached: Buffer,
  armoredKeys: readonly string[],
  what: string,
): Promise<Verified> {
  try {
    // One unreadable key among a publisher's must not block releases that another signed.
    const keys = await Promise.all(armoredKeys.map((armored) => readKeys({ armoredKeys: armored }).catch(() => [])));
    const text = detached.toString("latin1");
    const { packets } = await (text.startsWith("-----BEGIN")
      ? readSignature({ armoredSignature: text })
      : readSignature({ binarySignature: detached }));
    const attempts = [...packets].flatMap((signature) => {
      const issuers = keys.flat().filter((key) => key.getKeys(signature.issuerKeyID).length > 0);
      return issuers.map((key) => verifyWith(key, signature, document, what));
    });
    const results = await Promise.allSettled(attempts);
    const valid = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
    const best = valid.find(({ expired }) => !expired) ?? valid[0];
    if (best) return best;
    throw results.find((result) => result.status === "rejected")?.reason ?? "no key that the registry lists made it";
  } catch (error) {
    if (error instanceof PlinthError) throw error;
    throw new PlinthError(`the signature on the checksums of ${what} is not valid: ${messageOf(error)}`, {
      hint: "Nothing was installed. The release may have been tampered with: tell its publisher.",
    });
  }
}

async function verifyWith(key: Key, signature: SignaturePacket, document: Uint8Array, what: string): Promise<Verified> {
  const { issuerKeyID, signatureType, hashAlgorithm } = signature;
  if (signatureType !== enums.signature.binary && signatureType !== enums.signature.text)
    throw new Error("it is not the signature of a document");
  // Without a date, the library checks the key's bindings and revocation, and not its expiry or this machine's clock.
  const signer = await key.getSigningKey(issuerKeyID, null, undefined, CONFIG);
  const { bits = STRONG_BITS } = signer.getAlgorithmInfo();
  const weakKey = `a weak key of ${bits} bits`;
  const broken = BROKEN_DIGESTS.get(hashAlgorithm as enums.hash);
  if (broken || bits < USABLE_BITS) {
    throw new PlinthError(
      `the signature on ${what} proves nothing: it is made with ${broken ? `the weak digest ${broken}` : weakKey}`,
      {
        hint: "Nothing was installed. Choose a later version, or ask its publisher to sign it again.",
      },
    );
  }
  const [literal] = (await createMessage({ binary: document })).packets;
  await signature.verify(signer.keyPacket, signatureType, literal as object, null as never, true, CONFIG);

  const ends = [await key.getExpirationTime(undefined, CONFIG), await signer.getExpirationTime(null as never, CONFIG)];
  return {
    keyId: issuerKeyID.toHex().toUpperCase(),
    expired: ends.find((end): end is Date => end instanceof Date && end.getTime() < Date.now()),
    weakness: hashAlgorithm === enums.hash.sha1 ? "the weak digest SHA-1" : bits < STRONG_BITS ? weakKey : undefined,
  };
}
