import { PlinthError } from "../../model/diagnostic.ts";
import { type Json, type JsonEncoding, type SecretOpener, SIGNATURES } from "../../model/value-json.ts";
import type { Cipher } from "./cipher.ts";

class NeedsKey extends Error {}

/**
 * Runs `encode` with an encoding that encrypts every secret. `unlock` is called only if there is one, and then `encode`
 * runs again. This is the only way in which values reach stored state.
 */
export async function sealed<T>(unlock: () => Promise<Cipher>, encode: (encoding: JsonEncoding) => T): Promise<T> {
  try {
    return encode({
      sealSecret: () => {
        throw new NeedsKey();
      },
    });
  } catch (error) {
    if (!(error instanceof NeedsKey)) throw error;
  }
  const cipher = await unlock();
  return encode({ sealSecret: (content) => ({ ciphertext: cipher.encrypt(JSON.stringify(content)) }) });
}

/** Whether some JSON text may hold a sealed secret. */
export const mentionsSecret = (text: string): boolean =>
  text.includes(SIGNATURES.secret) && text.includes('"ciphertext"');

/** Leaves every secret marked and empty. */
export const keepSealed: SecretOpener = () => null;

export function openWith(cipher: Cipher | undefined): SecretOpener {
  return ({ ciphertext, plaintext }) => {
    const text = typeof ciphertext === "string" ? cipher?.decrypt(ciphertext) : plaintext;
    if (typeof text !== "string") throw new PlinthError("a secret is encrypted, and nothing says with which key");
    try {
      return JSON.parse(text) as Json;
    } catch {
      // The parser's own message would quote the secret.
      throw new PlinthError("a secret does not hold JSON");
    }
  };
}
