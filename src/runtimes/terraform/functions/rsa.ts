import { constants, createPrivateKey, type KeyObject, privateDecrypt } from "node:crypto";
import { fromBase64 } from "./encodings.ts";
import { FunctionError } from "./function.ts";

/** PKCS #1 v1.5, which AWS uses for Windows passwords. Node no longer removes that padding itself. */
export function rsaDecrypt(ciphertext: string, pem: string): string {
  const [bytes, key] = [fromBase64(ciphertext), readKey(pem)];
  try {
    const padded = privateDecrypt({ key, padding: constants.RSA_NO_PADDING }, bytes);
    const end = padded.indexOf(0, 2);
    if (padded.readUInt16BE(0) === 2 && end >= 10) return padded.toString("utf8", end + 1);
  } catch {
    // Reported below, in the same words as wrong padding.
  }
  throw new FunctionError("the ciphertext cannot be decrypted with this key", 0);
}

function readKey(pem: string): KeyObject {
  try {
    const openSsh = /-----BEGIN OPENSSH PRIVATE KEY-----([^-]*)/.exec(pem)?.[1];
    // The empty passphrase keeps OpenSSL from asking for one on the terminal.
    const key = openSsh ? readOpenSsh(Buffer.from(openSsh, "base64")) : createPrivateKey({ key: pem, passphrase: "" });
    if (key.asymmetricKeyType === "rsa") return key;
  } catch {
    // Reported below. The library's message could quote the key.
  }
  throw new FunctionError("an RSA private key without a passphrase is required, in PEM or OpenSSH form", 1);
}

/** Reads `count` strings of the SSH wire format, each after its 32-bit length, and then gives what follows them. */
function sshStrings(bytes: Buffer, count: number): Buffer[] {
  if (count === 0) return [bytes];
  const end = 4 + bytes.readUInt32BE(0);
  return [bytes.subarray(4, end), ...sshStrings(bytes.subarray(end), count - 1)];
}

/** The layout is in OpenSSH's PROTOCOL.key. */
function readOpenSsh(file: Buffer): KeyObject {
  const keys = sshStrings(file.subarray("openssh-key-v1\0".length), 3)[3] as Buffer;
  const secret = sshStrings(keys.subarray(4), 2)[1] as Buffer;
  const fields = sshStrings(secret.subarray(8), 7).map((field) => BigInt(`0x0${field.toString("hex")}`));
  const [, n = 0n, e = 0n, d = 0n, qi = 0n, p = 0n, q = 0n] = fields;
  const numbers = Object.entries({ n, e, d, p, q, qi, dp: d % (p - 1n), dq: d % (q - 1n) }).map(([name, number]) => {
    const hex = number.toString(16);
    return [name, Buffer.from(hex.length % 2 ? `0${hex}` : hex, "hex").toString("base64url")];
  });
  return createPrivateKey({ format: "jwk", key: { kty: "RSA", ...Object.fromEntries(numbers) } });
}
