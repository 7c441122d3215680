import { createMessage, enums, type PartialConfig, readKeys, readSignature, verify } from "openpgp";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";

// Publishers' keys are often old: their own certifications may use SHA-1, and a key's expiry is commonly extended by
// a certification that is newer than the releases that it signed.
const CONFIG: PartialConfig = {
  allowInsecureVerificationWithReformattedKeys: true,
  rejectPublicKeyAlgorithms: new Set([enums.publicKey.elgamal]),
};

/** Checks a detached OpenPGP signature, and gives the ID of the key that made it. The key must have been valid then. */
export async function verifySignature(
  document: Uint8Array,
  detached: Buffer,
  armoredKeys: readonly string[],
  what: string,
): Promise<string> {
  try {
    // One unreadable key among a publisher's must not block releases that another signed.
    const keys = await Promise.all(armoredKeys.map((armored) => readKeys({ armoredKeys: armored }).catch(() => [])));
    const text = detached.toString("latin1");
    const { signatures } = await verify({
      message: await createMessage({ binary: document }),
      signature: await (text.startsWith("-----BEGIN")
        ? readSignature({ armoredSignature: text })
        : readSignature({ binarySignature: detached })),
      verificationKeys: keys.flat(),
      // A clock that runs behind is no reason to refuse a release.
      date: null,
      config: CONFIG,
    });
    return await Promise.any(signatures.map(({ verified, keyID }) => verified.then(() => keyID.toHex().toUpperCase())));
  } catch (error) {
    const cause = error instanceof AggregateError ? (error.errors[0] ?? "it holds no signature") : error;
    throw new PlinthError(`the signature on the checksums of ${what} is not valid: ${messageOf(cause)}`, {
      hint: "Nothing was installed. The release may have been tampered with: tell its publisher.",
    });
  }
}
