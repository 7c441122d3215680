// `JSON.parse` rounds numbers to doubles, and before Node 21 a reviver cannot see their text.
import { ValueError } from "./errors.ts";
import { parseNumber } from "./numbers.ts";
import type { NumberValue } from "./value.ts";

/** Objects are maps, and numbers are exact. */
export type JsonNode = null | boolean | string | NumberValue | JsonNode[] | Map<string, JsonNode>;

const MAX_DEPTH = 500;
const SPACE = /[ \t\r\n]*/y;
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const WORDS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

export function parseJson(text: string): JsonNode {
  const parser = new JsonParser(text);
  const node = parser.value(0);
  if (parser.peek() !== undefined) parser.fail("the end of the text");
  return node;
}

class JsonParser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  value(depth: number): JsonNode {
    if (depth > MAX_DEPTH) throw new ValueError(`the JSON is nested more than ${MAX_DEPTH} levels deep`);
    if (this.peek() === '"') return this.#string();
    if (this.#take("[")) {
      const items: JsonNode[] = [];
      this.#separated("]", () => items.push(this.value(depth + 1)));
      return items;
    }
    if (!this.#take("{")) return this.#scalar();
    const entries = new Map<string, JsonNode>();
    this.#separated("}", () => {
      const key = this.peek() === '"' ? this.#string() : this.fail("a key in double quotes");
      entries.set(key, this.#take(":") ? this.value(depth + 1) : this.fail('":"'));
    });
    return entries;
  }

  peek(): string | undefined {
    if (this.#text.charCodeAt(this.#at) <= 32) {
      SPACE.lastIndex = this.#at;
      SPACE.test(this.#text);
      this.#at = SPACE.lastIndex;
    }
    return this.#text[this.#at];
  }

  fail(expected: string): never {
    const lines = this.#text.slice(0, this.#at).split("\n");
    const column = (lines.at(-1)?.length ?? 0) + 1;
    throw new ValueError(`invalid JSON at line ${lines.length}, column ${column}: expected ${expected}`);
  }

  #take(char: string): boolean {
    if (this.peek() !== char) return false;
    this.#at++;
    return true;
  }

  #separated(closer: string, readItem: () => void): void {
    if (this.#take(closer)) return;
    do readItem();
    while (this.#take(","));
    if (!this.#take(closer)) this.fail(`"," or "${closer}"`);
  }

  #scalar(): JsonNode {
    SCALAR.lastIndex = this.#at;
    const token = SCALAR.exec(this.#text)?.[0] ?? this.fail("a value");
    const node = WORDS.has(token) ? WORDS.get(token) : parseNumber(token);
    if (node === undefined) this.fail("a number of a usable size");
    this.#at += token.length;
    return node;
  }

  #string(): string {
    let end = this.#at + 1;
    while (end < this.#text.length && this.#text[end] !== '"') end += this.#text[end] === "\\" ? 2 : 1;
    try {
      const text: string = JSON.parse(this.#text.slice(this.#at, end + 1));
      this.#at = end + 1;
      return text.replace(/\p{Surrogate}/gu, "\ufffd");
    } catch {
      return this.fail("a well-formed string");
    }
  }
}
