import type { Scanner } from "./scanner.ts";
import type { Expression, JsonString, ObjectItem } from "./tree.ts";

// JSON.parse would round numbers, drop repeated keys (which are repeated blocks) and give no positions.
const SPACE = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const KEYWORD = /true|false|null/y;
const STRING_RUN = /[^"\\\n]*/y;

export function parseJson(scanner: Scanner): Expression {
  const root = value(scanner);
  if (next(scanner) !== undefined) scanner.unexpected("the end of the file");
  return root;
}

function next(scanner: Scanner): string | undefined {
  scanner.match(SPACE);
  return scanner.text[scanner.position];
}

function accept(scanner: Scanner, char: string): boolean {
  if (next(scanner) !== char) return false;
  scanner.position++;
  return true;
}

function value(scanner: Scanner): Expression {
  const char = next(scanner);
  const start = scanner.position;
  if (char === '"') return string(scanner);
  if (char === "[") return { kind: "tuple", items: items(scanner, "]", value), range: scanner.range(start) };
  if (char === "{")
    return { kind: "object", json: true, items: items(scanner, "}", item), range: scanner.range(start) };
  const text = scanner.match(NUMBER);
  if (text !== undefined) return { kind: "number", text, range: scanner.range(start) };
  const keyword = scanner.match(KEYWORD) ?? scanner.unexpected("a JSON value");
  return { kind: "literal", value: keyword === "null" ? null : keyword === "true", range: scanner.range(start) };
}

function items<T>(scanner: Scanner, close: string, read: (scanner: Scanner) => T): T[] {
  const outer = scanner.enter();
  const found: T[] = [];
  scanner.position++;
  while (!accept(scanner, close)) {
    if (found.length > 0 && !accept(scanner, ",")) scanner.unexpected(`"," or "${close}"`);
    found.push(read(scanner));
  }
  scanner.leave(outer);
  return found;
}

function item(scanner: Scanner): ObjectItem {
  if (next(scanner) !== '"') scanner.unexpected("a key in quotes", "JSON allows no comments, and no comma at the end.");
  const key = string(scanner);
  if (!accept(scanner, ":")) scanner.unexpected('":"');
  return { key, value: value(scanner) };
}

function string(scanner: Scanner): JsonString {
  const start = scanner.position++;
  for (scanner.match(STRING_RUN); scanner.text[scanner.position] === "\\"; scanner.match(STRING_RUN)) {
    scanner.position += 2;
  }
  if (scanner.text[scanner.position] !== '"') scanner.fail(scanner.range(start), "this string has no closing quote");
  const range = scanner.range(start, ++scanner.position);
  try {
    const text: string = JSON.parse(scanner.text.slice(start, scanner.position));
    // Half of a surrogate pair is no character, and UTF-8 cannot hold it.
    return { kind: "jsonString", text: text.replace(/\p{Surrogate}/gu, "\uFFFD"), range };
  } catch {
    return scanner.fail(range, "this string has an invalid escape sequence or a control character");
  }
}
