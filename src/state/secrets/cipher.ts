import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { PlinthError } from "../../model/diagnostic.ts";

const ALGORITHM = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
export const KEY_BYTES = 32;

/** AES-256-GCM in Pulumi's text form: `v1:NONCE:CIPHERTEXT`, both base64, with the tag after the ciphertext. */
export class Cipher {
  readonly #key: Uint8Array;

  constructor(key: Uint8Array) {
    this.#key = key;
  }

  encrypt(plaintext: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(ALGORITHM, this.#key, nonce);
    const sealed = Buffer.concat([cipher.update(plaintext, "utf8"), cipher.final(), cipher.getAuthTag()]);
    return `v1:${nonce.toString("base64")}:${sealed.toString("base64")}`;
  }

  /** `undefined` if the text is damaged or was made with another key. */
  tryDecrypt(ciphertext: string): string | undefined {
    const [version, nonce, body, ...rest] = ciphertext.split(":");
    if (version !== "v1" || nonce === undefined || body === undefined || rest.length > 0) return undefined;
    const sealed = Buffer.from(body, "base64");
    try {
      const decipher = createDecipheriv(ALGORITHM, this.#key, Buffer.from(nonce, "base64"), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(sealed.subarray(0, -TAG_BYTES)), decipher.final()]).toString("utf8");
    } catch {
      return undefined;
    }
  }

  decrypt(ciphertext: string): string {
    const plaintext = this.tryDecrypt(ciphertext);
    if (plaintext !== undefined) return plaintext;
    throw new PlinthError("a secret cannot be decrypted: it is damaged, or was encrypted with another stack's key");
  }
}
