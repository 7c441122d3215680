const BEYOND_LATIN = /[\u0300-\uffff]/;

/** The language keeps every string in Unicode's composed form (NFC). */
export function normalize(text: string): string {
  return BEYOND_LATIN.test(text) ? text.normalize("NFC") : text;
}

/** The order of the strings' UTF-8 bytes. JavaScript's own order puts emoji before U+E000 to U+FFFF. */
export function compareStrings(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    const left = a.charCodeAt(index);
    const right = b.charCodeAt(index);
    if (left !== right) return rank(left) - rank(right);
  }
  return a.length - b.length;
}

const rank = (unit: number): number => (unit >= 0xd800 && unit <= 0xdfff ? unit + 0x10000 : unit);

/** A map that iterates in UTF-8 order of its keys. The last of two equal keys wins. A sorted map is not copied. */
export function sortedMap<T>(entries: Iterable<readonly [string, T]>): ReadonlyMap<string, T> {
  const map: ReadonlyMap<string, T> = entries instanceof Map ? entries : new Map(entries);
  let previous: string | undefined;
  for (const key of map.keys()) {
    if (previous !== undefined && compareStrings(previous, key) > 0) return sortedCopy(map);
    previous = key;
  }
  return map;
}

function sortedCopy<T>(map: ReadonlyMap<string, T>): ReadonlyMap<string, T> {
  const sorted = new Map<string, T>();
  for (const key of [...map.keys()].sort(compareStrings)) sorted.set(key, map.get(key) as T);
  return sorted;
}

const SHORT_ESCAPES = new Map([...'\x07\b\f\n\r\t\v\\"'].map((char, index) => [char, `\\${'abfnrtv\\"'[index]}`]));
const NEEDS_ESCAPE = /["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;

/** A string in double quotes, with whatever does not print escaped as Go escapes it. */
export function quote(text: string): string {
  return `"${text.replace(NEEDS_ESCAPE, (char) => SHORT_ESCAPES.get(char) ?? escapeByCode(char))}"`;
}

function escapeByCode(char: string): string {
  const code = char.codePointAt(0) ?? 0;
  const hex = (width: number): string => code.toString(16).padStart(width, "0");
  if (code < 0x80) return `\\x${hex(2)}`;
  return code > 0xffff ? `\\U${hex(8)}` : `\\u${hex(4)}`;
}

let segmenter: Intl.Segmenter | undefined;

/** The characters as a reader counts them (grapheme clusters). A plain string stands for the list of its own. */
export function characters(text: string): string | string[] {
  if (!BEYOND_LATIN.test(text) && !text.includes("\r\n")) return text;
  segmenter ??= new Intl.Segmenter("en");
  // Node 20 copies the whole input for each segment, so a long text goes in slices. The last segments of a slice may be
  // cut short, and start the next one.
  const all: string[] = [];
  for (let start = 0, size = 256; start < text.length; ) {
    const found = Array.from(segmenter.segment(text.slice(start, start + size)), ({ segment }) => segment);
    const whole = start + size < text.length ? found.slice(0, -2) : found;
    if (whole.length === 0) size *= 2;
    for (const segment of whole) {
      all.push(segment);
      start += segment.length;
    }
  }
  return all;
}
