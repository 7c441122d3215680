import { randomBytes } from "node:crypto";
import type { Substitutes } from "../stack/workspace.ts";
import { memoryBackend } from "../state/backends/memory.ts";
import { Cipher, KEY_BYTES } from "../state/secrets/cipher.ts";
import { type Key, Keyring } from "../state/secrets/keyring.ts";

/** State that leaves nothing on disk, not even a key. */
export function inMemory(): Substitutes {
  return { backend: memoryBackend(), keyring: new MemoryKeyring({ environment: {} }) };
}

class MemoryKeyring extends Keyring {
  readonly #key: Key = { settings: { type: "keyfile", keyId: "memory" }, cipher: new Cipher(randomBytes(KEY_BYTES)) };

  override async key(): Promise<Key> {
    return this.#key;
  }
}
