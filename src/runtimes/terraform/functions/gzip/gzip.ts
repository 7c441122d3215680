// `base64gzip` often makes an instance's user data, where other bytes for the same text would replace the instance.
// Node's zlib compresses differently from Go, so this compressor makes the choices that give OpenTofu 1.11's bytes.
import { crc32 } from "node:zlib";
import { BitWriter, writeBlock } from "./blocks.ts";
import { type Token, tokenize } from "./matches.ts";

/** DEFLATE, with no name, time or operating system. */
const HEADER = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255];
const TOKENS_PER_BLOCK = 1 << 14;

export function gzip(data: Buffer): Buffer {
  const writer = new BitWriter();
  let tokens: Token[] = [];
  let [start, end] = [0, 0];
  for (const token of tokenize(data)) {
    end += token.distance === 0 ? 1 : token.length;
    if (tokens.push(token) < TOKENS_PER_BLOCK && end < data.length) continue;
    writeBlock(writer, tokens, data.subarray(start, end));
    [tokens, start] = [[], end];
  }
  // OpenTofu flushes the stream and then closes it, and each writes an empty block.
  for (const isLast of [false, true]) writer.writeStored(new Uint8Array(), isLast);
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(crc32(data), 0);
  trailer.writeUInt32LE(data.length, 4);
  return Buffer.concat([Buffer.from(HEADER), Buffer.from(writer.bytes), trailer]);
}
