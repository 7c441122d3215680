import { SECRET_TEXT } from "./value.ts";

/** Hiding shorter texts would garble every message, and show where they occur. */
export const MIN_SECRET_LENGTH = 4;
/** Node's `inspect` cuts a string off here. */
const INSPECTED_LENGTH = 10_000;
/** As for a value in JSON, in a log line that is JSON, in a quoted error. */
const MAX_QUOTING_DEPTH = 3;

type Span = readonly [start: number, end: number];

/** Finds secrets in free text, also where they are quoted or encoded. */
export class SecretTexts {
  readonly #secrets = new Set<string>();
  readonly #forms = new Set<string>();
  /** For the first characters of forms, their lengths, longest first. A search then costs the same however many there are. */
  readonly #lengths = new Map<string, number[]>();

  constructor(secrets: Iterable<string> = []) {
    for (const secret of secrets) this.add(secret);
  }

  get isEmpty(): boolean {
    return this.#forms.size === 0;
  }

  add(secret: string): void {
    if (secret.length < MIN_SECRET_LENGTH || this.#secrets.has(secret)) return;
    this.#secrets.add(secret);
    for (const form of formsOf(secret)) {
      const start = form.slice(0, MIN_SECRET_LENGTH);
      const lengths = this.#lengths.get(start) ?? [];
      if (!lengths.includes(form.length))
        this.#lengths.set(
          start,
          [...lengths, form.length].sort((a, b) => b - a),
        );
      this.#forms.add(form);
    }
  }

  /** `isPublic` can excuse a match. */
  occurIn(text: string, isPublic?: (match: string) => boolean): boolean {
    return this.#find(text, isPublic).length > 0;
  }

  redact(text: string, isPublic?: (match: string) => boolean): string {
    let [result, copied] = ["", 0];
    for (const [start, end] of this.#find(text, isPublic).sort(([a], [b]) => a - b)) {
      // Secrets that overlap are hidden as one.
      if (start >= copied) result += text.slice(copied, start) + SECRET_TEXT;
      copied = Math.max(copied, end);
    }
    return result + text.slice(copied);
  }

  #find(text: string, isPublic: ((match: string) => boolean) | undefined, depth = 0): Span[] {
    if (this.isEmpty) return [];
    const spans: Span[] = [];
    for (let at = 0; at < text.length; at++) {
      const length = this.#lengths.get(text.slice(at, at + MIN_SECRET_LENGTH))?.find((each) => {
        const match = text.slice(at, at + each);
        return match.length === each && this.#forms.has(match) && !isPublic?.(match);
      });
      if (length !== undefined) spans.push([at, at + length]);
    }
    if (depth === MAX_QUOTING_DEPTH || !text.includes("\\")) return spans;
    const { plain, origins } = withoutEscapes(text);
    const quoted = this.#find(plain, isPublic, depth + 1);
    return spans.concat(quoted.map(([start, end]) => [origins[start] ?? 0, origins[end] ?? text.length]));
  }
}

function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // Output arrives a line at a time. Short lines are mere punctuation or keys.
  const lines = secret.split(/\r?\n/).map((line) => line.trim());
  return [
    secret,
    secret.trim(),
    secret.slice(0, INSPECTED_LENGTH),
    ...lines.filter((line) => line.length >= 2 * MIN_SECRET_LENGTH),
    // Python prints bytes one escape at a time.
    bytes.toString("latin1"),
    bytes.toString("base64").replace(/=+$/, ""),
    encodeURIComponent(bytes.toString()),
  ].filter((form) => form.length >= MIN_SECRET_LENGTH);
}

/** The escapes of JSON, Node's `inspect`, Python's `repr` and Go's `%q`. */
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|([^\n]))/g;
const CONTROLS: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** `origins` has, for each character of `plain`, its offset in `text`. */
function withoutEscapes(text: string): { plain: string; origins: number[] } {
  const origins: number[] = [];
  let copied = 0;
  const copyUpTo = (end: number): void => {
    while (copied < end) origins.push(copied++);
  };
  const plain = text.replace(ESCAPE, (whole: string, byte, unit, point, letter: string, at: number) => {
    const hex: string | undefined = byte ?? unit ?? point;
    const meant = hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : (CONTROLS[letter] ?? letter);
    copyUpTo(at);
    for (let index = 0; index < meant.length; index++) origins.push(at);
    copied += whole.length;
    return meant;
  });
  copyUpTo(text.length);
  return { plain, origins };
}

/** A short secret would be found by chance, so it counts only where it is the whole text. */
export const holdsSecret = (text: string, secret: string): boolean =>
  secret.length < MIN_SECRET_LENGTH ? text === secret : text.includes(secret);

const BASE64_RUN = /[\w+/-]{6,}/g;
const HEX_RUN = /[\da-f]{8,}/gi;
const PERCENT_ESCAPES = /(?:%[\da-f]{2}){1,1000}/gi;
const GZIP_IN_BASE64 = "H4sI";
const MAX_UNPACKED_BYTES = 16 * 1024 * 1024;

/** The text itself, and what it says once its JSON or URL escapes, base64, gzipped base64 and hex are decoded. */
export function readingsOf(text: string): string[] {
  const plain = text.includes("\\") ? withoutEscapes(text).plain : text;
  const readings = new Set([text, plain]);
  if (/[%+]/.test(plain)) readings.add(plain.replaceAll("+", " ").replace(PERCENT_ESCAPES, fromHex));
  const decoded = [...(plain.match(BASE64_RUN) ?? []).map(fromBase64), ...(plain.match(HEX_RUN) ?? []).map(fromHex)];
  // As one text, so that a long document costs one search for each secret.
  return decoded.length > 0 ? [...readings, decoded.join("\0")] : [...readings];
}

const fromHex = (digits: string): string => Buffer.from(digits.replaceAll("%", ""), "hex").toString();

function fromBase64(text: string): string {
  const bytes = Buffer.from(text, "base64");
  if (!text.startsWith(GZIP_IN_BASE64)) return bytes.toString();
  try {
    const { gunzipSync } = process.getBuiltinModule("node:zlib");
    return gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }).toString();
  } catch {
    return "";
  }
}
