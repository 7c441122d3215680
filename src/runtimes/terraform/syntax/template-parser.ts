import type { Scanner } from "./scanner.ts";
import type { Range } from "./source.ts";
import { assemble, removeIndent, type TemplateToken, trimEnd, trimStart } from "./template-tokens.ts";
import type { Expression } from "./tree.ts";

/** Expressions and templates hold each other, so the one parser is handed the other. */
type ExpressionParser = (scanner: Scanner) => Expression;

const PLAIN_STRING = /"[^"\\$%\r\n]*"/y;
const QUOTED_RUN = /[^"\\$%\r\n]+/y;
const LINE_RUN = /[^$%\r\n]+/y;
const UNICODE_ESCAPE = /\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}/y;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\" };
/** Where a line ends with `$` or `%` and one more character, OpenTofu's `~` strips only the line ending. */
const KEPT_SPACE = /^(.*[$%][^\n])\r?\n$/s;
const HEREDOC_START = /<<-?[\p{ID_Start}_][\p{ID_Continue}-]{0,1000}(?=\r?\n)/uy;

export function parseQuoted(scanner: Scanner, expression: ExpressionParser): Expression {
  const start = scanner.position;
  const plain = scanner.match(PLAIN_STRING);
  if (plain !== undefined) return { kind: "literal", value: plain.slice(1, -1), range: scanner.range(start) };
  const reader = new TemplateReader(scanner, expression);
  scanner.position++;
  for (let char = scanner.text[scanner.position]; char !== '"'; char = scanner.text[scanner.position]) {
    if (char === undefined || char === "\n" || char === "\r") {
      const hint = "A quoted string ends on the line where it starts. For more lines, use \\n or a heredoc.";
      scanner.fail(scanner.range(start), "this string has no closing quote", hint);
    }
    reader.read(true);
  }
  scanner.position++;
  return assemble(reader.tokens, scanner.range(start));
}

export function parseHeredoc(scanner: Scanner, expression: ExpressionParser): Expression {
  const start = scanner.position;
  const opener =
    scanner.match(HEREDOC_START) ??
    scanner.fail(scanner.range(start, start + 2), "a heredoc starts with <<NAME or <<-NAME, at the end of a line");
  const reader = new TemplateReader(scanner, expression);
  const header = scanner.range(start);
  scanner.position = scanner.text.indexOf("\n", scanner.position) + 1;
  while (!endsHeredoc(scanner, opener.replace(/^<<-?/, ""), header)) reader.read(false);
  const stray = scanner.text.slice(start, scanner.position + 1).search(/\r(?!\n)/);
  if (stray >= 0) scanner.fail(scanner.range(start + stray), "a carriage return must be followed by a line feed");
  return assemble(opener[2] === "-" ? removeIndent(reader.tokens) : reader.tokens, scanner.range(start));
}

/** Takes a line that holds only the marker, up to its line ending. */
function endsHeredoc(scanner: Scanner, marker: string, header: Range): boolean {
  const { text, position } = scanner;
  if (text[position - 1] !== "\n" && position < text.length) return false;
  const end = text.indexOf("\n", position);
  if (end < 0) {
    const hint = `End it with a line that holds only ${marker}, followed by a line ending.`;
    scanner.fail(header, "this heredoc has no end", hint);
  }
  if (trimStart(trimEnd(text.slice(position, end))) !== marker) return false;
  scanner.position = end;
  return true;
}

/** A template that is the whole text: a template file, or a JSON string. */
export function parseBareTemplate(scanner: Scanner, expression: ExpressionParser): Expression {
  const reader = new TemplateReader(scanner, expression);
  while (scanner.position < scanner.text.length) reader.read(false);
  return assemble(reader.tokens, scanner.range(0));
}

/** Outside quotes each line is a token of its own, which is why `~` strips no further than one line ending. */
class TemplateReader {
  readonly tokens: TemplateToken[] = [];
  readonly #scanner: Scanner;
  readonly #expression: ExpressionParser;
  #stripsNext = false;

  constructor(scanner: Scanner, expression: ExpressionParser) {
    this.#scanner = scanner;
    this.#expression = expression;
  }

  read(quoted: boolean): void {
    const scanner = this.#scanner;
    const start = scanner.position;
    if (!this.#atSequence()) {
      const text = this.#text(quoted);
      this.tokens.push({ kind: "text", text: this.#stripsNext ? trimStart(text) : text, range: scanner.range(start) });
      this.#stripsNext = false;
      return;
    }
    scanner.position += 2;
    if (scanner.text[scanner.position] === "~") {
      scanner.position++;
      const last = this.tokens.at(-1);
      if (last?.kind === "text") last.text = (!quoted && KEPT_SPACE.exec(last.text)?.[1]) || trimEnd(last.text);
    }
    const outer = scanner.enter(true);
    const token = scanner.text[start] === "$" ? this.#interpolation(start) : this.#directive(start);
    this.#stripsNext = scanner.accept("~}");
    if (!this.#stripsNext && !scanner.accept("}")) {
      scanner.unexpected('"}"', "For the characters ${ or %{ themselves, write $${ or %%{.");
    }
    scanner.leave(outer);
    this.tokens.push(token);
  }

  #atSequence(): boolean {
    const { text, position } = this.#scanner;
    return text[position + 1] === "{" && (text[position] === "$" || text[position] === "%");
  }

  #text(quoted: boolean): string {
    const scanner = this.#scanner;
    let text = "";
    for (;;) {
      text += scanner.match(quoted ? QUOTED_RUN : LINE_RUN) ?? "";
      const char = scanner.text[scanner.position];
      if (char === undefined || this.#atSequence()) return text;
      if (char === "\\") text += this.#escape();
      else if (char === "$" || char === "%") {
        const escapes = scanner.text.startsWith(`${char}{`, scanner.position + 1);
        text += escapes ? `${char}{` : char;
        scanner.position += escapes ? 3 : 1;
      } else if (quoted) return text;
      else {
        scanner.position++;
        text += char;
        if (char === "\n") return text;
      }
    }
  }

  #escape(): string {
    const scanner = this.#scanner;
    const start = scanner.position;
    const digits = scanner.match(UNICODE_ESCAPE)?.slice(2);
    if (digits !== undefined) {
      const code = Number.parseInt(digits, 16);
      if (code <= 0x10ffff && (code < 0xd800 || code > 0xdfff)) return String.fromCodePoint(code);
      scanner.fail(scanner.range(start), "this escape sequence is not a Unicode character");
    }
    scanner.position += 2;
    const hint = 'Write \\\\ for a backslash. The others are \\n, \\r, \\t, \\", \\uNNNN and \\UNNNNNNNN.';
    return (
      ESCAPES[scanner.text[start + 1] ?? ""] ?? scanner.fail(scanner.range(start), "invalid escape sequence", hint)
    );
  }

  #interpolation(start: number): TemplateToken {
    return { kind: "interpolation", value: this.#expression(this.#scanner), range: this.#scanner.range(start) };
  }

  #directive(start: number): TemplateToken {
    const scanner = this.#scanner;
    if (scanner.acceptKeyword("if")) {
      return { kind: "if", condition: this.#expression(scanner), range: scanner.range(start) };
    }
    if (scanner.acceptKeyword("for")) {
      return {
        kind: "for",
        ...scanner.loopNames(),
        collection: this.#expression(scanner),
        range: scanner.range(start),
      };
    }
    for (const kind of ["else", "endif", "endfor"] as const) {
      if (scanner.acceptKeyword(kind)) return { kind, range: scanner.range(start) };
    }
    return scanner.unexpected("if, else, endif, for or endfor", "For the characters %{ themselves, write %%{.");
  }
}
