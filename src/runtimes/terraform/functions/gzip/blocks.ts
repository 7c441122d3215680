// The second half of DEFLATE: writes tokens as the smallest of the three kinds of block (RFC 1951, section 3.2).
import { canonicalCodes, codeLengths } from "./huffman.ts";
import type { Token } from "./matches.ts";

export class BitWriter {
  readonly bytes: number[] = [];
  #pending = 0;
  #pendingBits = 0;

  write(value: number, bits: number): void {
    this.#pending |= value << this.#pendingBits;
    for (this.#pendingBits += bits; this.#pendingBits >= 8; this.#pendingBits -= 8) {
      this.bytes.push(this.#pending & 255);
      this.#pending >>= 8;
    }
  }

  writeStored(data: Uint8Array, isLast: boolean): void {
    this.write(Number(isLast), 3);
    this.write(0, (8 - this.#pendingBits) % 8);
    this.write(data.length, 16);
    this.write(data.length ^ 0xffff, 16);
    for (const byte of data) this.bytes.push(byte);
  }
}

/** A symbol of one of the alphabets, and the plain bits that follow its code. */
type Item = readonly [symbol: number, extra: number, extraBits: number];

// Lengths and distances share one alphabet here, with the distances from this symbol on.
const DISTANCES = 288;
const END_OF_BLOCK = 256;
const MAX_STORED = 65535;
const HEADER_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
const FIXED_LENGTHS = Array.from({ length: DISTANCES + 30 }, (_, symbol) =>
  symbol < 144 ? 8 : symbol < 256 ? 9 : symbol < 280 ? 7 : symbol < DISTANCES ? 8 : 5,
);

/** After the first few, each `2^stepBits` symbols cover ranges twice as wide as those before. */
function ranged(first: number, offset: number, stepBits: number): Item {
  const extraBits = Math.max(0, 31 - Math.clz32(offset) - stepBits);
  return [first + (extraBits << stepBits) + (offset >> extraBits), offset & ((1 << extraBits) - 1), extraBits];
}

function itemsOf({ length, distance }: Token): Item[] {
  if (distance === 0) return [[length, 0, 0]];
  return [length === 258 ? [285, 0, 0] : ranged(257, length - 3, 2), ranged(DISTANCES, distance - 1, 1)];
}

function countSymbols(items: readonly Item[], size: number): number[] {
  const counts = new Array<number>(size).fill(0);
  for (const [symbol] of items) counts[symbol] = (counts[symbol] as number) + 1;
  return counts;
}

const sizeOf = (items: readonly Item[], lengths: readonly number[]): number =>
  items.reduce((bits, [symbol, , extraBits]) => bits + (lengths[symbol] as number) + extraBits, 0);

const withoutTrailingZeros = (lengths: readonly number[]): number[] =>
  lengths.slice(0, lengths.findLastIndex((length) => length > 0) + 1);

/** Code lengths, with their runs shortened by the symbols 16, 17 and 18. */
function runLengthItems(lengths: readonly number[]): Item[] {
  const items: Item[] = [];
  for (let at = 0; at < lengths.length; ) {
    const length = lengths[at] as number;
    let run = 1;
    while (lengths[at + run] === length && run < (length === 0 ? 138 : 6)) run++;
    if (run < 3 || (length !== 0 && lengths[at - 1] !== length)) {
      items.push([length, 0, 0]);
      run = 1;
    } else items.push(length !== 0 ? [16, run - 3, 2] : run < 11 ? [17, run - 3, 3] : [18, run - 11, 7]);
    at += run;
  }
  return items;
}

function writeItems(writer: BitWriter, items: readonly Item[], lengths: readonly number[]): void {
  const codes = [...canonicalCodes(lengths.slice(0, DISTANCES)), ...canonicalCodes(lengths.slice(DISTANCES))];
  for (const [symbol, extra, extraBits] of items) {
    writer.write(codes[symbol] as number, lengths[symbol] as number);
    writer.write(extra, extraBits);
  }
}

/** `data` is what the tokens stand for. */
export function writeBlock(writer: BitWriter, tokens: readonly Token[], data: Uint8Array): void {
  const items: Item[] = [...tokens.flatMap(itemsOf), [END_OF_BLOCK, 0, 0]];
  const counts = countSymbols(items, FIXED_LENGTHS.length);
  // A block declares at least one distance code. Go counts it in the sizes as if it were used once.
  const unused: Item[] = tokens.some(({ distance }) => distance > 0) ? [] : [[DISTANCES, 0, 0]];
  if (unused.length > 0) counts[DISTANCES] = 1;
  const [literals, distances] = [codeLengths(counts.slice(0, DISTANCES), 15), codeLengths(counts.slice(DISTANCES), 15)];
  const [usedLiterals, usedDistances] = [withoutTrailingZeros(literals), withoutTrailingZeros(distances)];
  const header = runLengthItems([...usedLiterals, ...usedDistances]);
  const headerLengths = codeLengths(countSymbols(header, HEADER_ORDER.length), 7);
  const declared = withoutTrailingZeros(HEADER_ORDER.map((symbol) => headerLengths[symbol] as number));
  const lengths = [...literals, ...distances];

  const fixedSize = 3 + sizeOf([...items, ...unused], FIXED_LENGTHS);
  const dynamicSize = 17 + 3 * declared.length + sizeOf(header, headerLengths) + sizeOf([...items, ...unused], lengths);
  if (data.length <= MAX_STORED && (data.length + 5) * 8 < Math.min(fixedSize, dynamicSize))
    writer.writeStored(data, false);
  else if (fixedSize <= dynamicSize) {
    writer.write(0b010, 3);
    writeItems(writer, items, FIXED_LENGTHS);
  } else {
    writer.write(0b100, 3);
    writer.write(usedLiterals.length - 257, 5);
    writer.write(usedDistances.length - 1, 5);
    writer.write(declared.length - 4, 4);
    for (const length of declared) writer.write(length, 3);
    writeItems(writer, header, headerLengths);
    writeItems(writer, items, lengths);
  }
}
