import type { Problem } from "./problems.ts";
import type { Range, SourceFile } from "./source.ts";

/** How deep blocks and expressions may nest. Each operator in a chain counts as a level. */
export const MAX_DEPTH = 500;
export const TOO_DEEP = `this is nested more than ${MAX_DEPTH} levels deep`;

/** Ends the parse of the current top-level block. It never leaves this folder. */
export class SyntaxFailure {
  readonly problem: Problem;

  constructor(range: Range, message: string, hint?: string) {
    this.problem = { severity: "error", range, message, hint };
  }
}

// These two patterns are bounded, because each of their repeats takes room on the stack.
const MAX_TOKEN = 10_000;
const IDENTIFIER = /[\p{ID_Start}_][\p{ID_Continue}-]{0,10000}/uy;
const NUMBER = /\d(?:\.*(?:\d|[eE][+-]?\d)){0,10000}/y;
const VALID_NUMBER = /^\d+(?:\.\d*)?(?:[eE][+-]?\d+)?$/;

export function isIdentifier(text: string): boolean {
  IDENTIFIER.lastIndex = 0;
  return IDENTIFIER.exec(text)?.[0] === text;
}

const HINTS: ReadonlyMap<string, string> = new Map([
  ["'", "Write a string in double quotes."],
  ["`", "Write a string in double quotes, or as a heredoc."],
  ["“", 'Use straight quotes ("), not typographic ones.'],
  ["”", 'Use straight quotes ("), not typographic ones.'],
  [";", "Put each argument on a line of its own, and separate items with commas."],
  ["&", "The logical operator is &&. There are no bitwise operators."],
  ["|", "The logical operator is ||. There are no bitwise operators."],
  ["$", "${ ... } is only for use inside a string. Elsewhere, write the expression by itself."],
]);

/** A position in a text. There is no list of tokens: what comes next depends on whether the parser is in a template. */
export class Scanner {
  readonly text: string;
  readonly #file: SourceFile;
  readonly #within: Range | undefined;
  position: number;
  /** Inside brackets a line ending is only white space. In a body or an object it ends an item. */
  skipsNewlines = false;
  depth = 0;

  /** `embedded` is text that was decoded from a part of the file, as a JSON string is. */
  constructor(file: SourceFile, embedded?: { readonly text: string; readonly range: Range }) {
    this.#file = file;
    this.#within = embedded?.range;
    this.text = embedded?.text ?? file.text;
    this.position = !embedded && this.text.startsWith("\uFEFF") ? 1 : 0;
  }

  range(start: number, end: number = this.position): Range {
    const shift = this.#within ? this.#within.start + 1 : 0;
    return { file: this.#file, start: start + shift, end: end + shift };
  }

  /** From the start of an earlier range to here. */
  rangeFrom({ file, start }: Range): Range {
    return { file, start, end: this.position + (this.#within ? this.#within.start + 1 : 0) };
  }

  /** Skips white space and comments, and gives the next character: `"\n"` for any line ending, and `""` at the end. */
  peek(): string {
    const { text } = this;
    for (;;) {
      const char = text[this.position] ?? "";
      if (char === " " || char === "\t" || (char === "\n" && this.skipsNewlines)) this.position++;
      else if (char === "\r" && text[this.position + 1] === "\n") this.position++;
      else if (char === "#" || (char === "/" && text[this.position + 1] === "/")) this.#skipLine();
      else if (char === "/" && text[this.position + 1] === "*") this.#skipBlockComment();
      else return char;
    }
  }

  #skipLine(): void {
    const end = this.text.indexOf("\n", this.position);
    this.position = end < 0 ? this.text.length : end;
  }

  #skipBlockComment(): void {
    const end = this.text.indexOf("*/", this.position + 2);
    if (end < 0) this.fail(this.range(this.position, this.position + 2), "this comment has no closing */");
    this.position = end + 2;
  }

  /** Where the next token starts. */
  start(): number {
    this.peek();
    return this.position;
  }

  sees(symbol: string): boolean {
    return this.peek() === symbol[0] && (symbol.length === 1 || this.text.startsWith(symbol, this.position));
  }

  accept(symbol: string): boolean {
    if (!this.sees(symbol)) return false;
    this.position += symbol.length;
    return true;
  }

  expect(symbol: string, expected = `"${symbol}"`): void {
    if (!this.accept(symbol)) this.unexpected(expected);
  }

  /** Takes what a sticky pattern matches right here, skipping nothing. */
  match(pattern: RegExp): string | undefined {
    const start = this.position;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return undefined;
    this.position = pattern.lastIndex;
    return this.text.slice(start, this.position);
  }

  identifier(): string | undefined {
    return this.#token(IDENTIFIER);
  }

  #token(pattern: RegExp): string | undefined {
    const start = this.start();
    const text = this.match(pattern);
    if (!text || text.length <= MAX_TOKEN) return text;
    this.fail(this.range(start), `this name or number is longer than ${MAX_TOKEN} characters`);
  }

  acceptKeyword(keyword: string): boolean {
    if (!this.sees(keyword)) return false;
    const start = this.position;
    if (this.identifier() === keyword) return true;
    this.position = start;
    return false;
  }

  number(): string | undefined {
    const start = this.start();
    const text = this.#token(NUMBER);
    if (text !== undefined && !VALID_NUMBER.test(text)) this.fail(this.range(start), "this is not a valid number");
    return text;
  }

  /** `key, value in` or `value in`, which a for expression and a for directive both start with. */
  loopNames(): { keyName: string | undefined; valueName: string } {
    const hint = 'If "for" is meant as a key, put it in quotes.';
    const first = this.identifier() ?? this.unexpected('a name after "for"', hint);
    const second = this.accept(",") ? (this.identifier() ?? this.unexpected("a name for the value")) : undefined;
    if (!this.acceptKeyword("in")) this.unexpected('"in"');
    return second === undefined ? { keyName: undefined, valueName: first } : { keyName: first, valueName: second };
  }

  /** Opens a level of nesting. Pass the result to {@link leave}. */
  enter(skipsNewlines: boolean = this.skipsNewlines): boolean {
    if (++this.depth > MAX_DEPTH) this.fail(this.range(this.position), TOO_DEEP);
    const outer = this.skipsNewlines;
    this.skipsNewlines = skipsNewlines;
    return outer;
  }

  leave(outer: boolean): void {
    this.depth--;
    this.skipsNewlines = outer;
  }

  fail(range: Range, message: string, hint?: string): never {
    throw new SyntaxFailure(range, message, hint);
  }

  unexpected(expected: string, hint?: string): never {
    const start = this.position;
    const found = this.match(IDENTIFIER) ?? String.fromCodePoint(this.text.codePointAt(start) ?? 0);
    const what = start >= this.text.length ? "the end of the text" : this.#describe(found);
    this.fail(
      this.range(start, start + found.length),
      `expected ${expected}, but found ${what}`,
      HINTS.get(found) ?? hint,
    );
  }

  #describe(found: string): string {
    if (found === "\n") return "the end of the line";
    if (found === "\uFFFD") return "text that is not UTF-8";
    if (this.#file.confidential && found.length > 1) return "a name";
    if (!/^[\p{C}\p{Z}]/u.test(found)) return found === '"' ? "a quote" : `"${found}"`;
    return `the character U+${found.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  }
}
