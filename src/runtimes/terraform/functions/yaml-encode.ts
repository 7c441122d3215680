// `yamlencode`. Its text is stored in resources, so it must be Terraform's to the byte, which no library's options give.
import { isMapping, isSequence, numberText, partsOf, type TfValue } from "../values/index.ts";

const LINE_WIDTH = 80;
const MAX_INLINE_KEY = 128;
const UNPRINTABLE = /[^\n\x20-\x7e\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const LINE_BREAK = /[\n\r\x85\u2028\u2029]/;
const NEEDS_ESCAPE = new RegExp(`["\\\\]|${LINE_BREAK.source}|${UNPRINTABLE.source}`, "u");
const ESCAPES = new Map(
  [...'\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029'].map((char, index) => [char, '0abtnvfre"\\N_LP'.charAt(index)]),
);

export function encodeYaml(value: TfValue): string {
  const isPlain = value.kind === "number" || value.kind === "bool" || value.kind === "null";
  return block(value, 0, 0) + (isPlain ? "...\n" : "");
}

const hasParts = (value: TfValue): boolean => partsOf(value).length > 0;
const spaces = (count: number): string => " ".repeat(count);

/** The text of a value that starts at `column`, ending with a newline. Its further lines start at `indent`. */
function block(value: TfValue, column: number, indent: number): string {
  if (value.kind === "string") return stringBlock(value.value, column, indent || 2);
  if (isSequence(value))
    return value.value.map((item) => `- ${block(item, indent + 2, indent + 2)}`).join(spaces(indent)) || "[]\n";
  if (isMapping(value))
    return Array.from(value.value, ([key, part]) => entry(key, part, indent)).join(spaces(indent)) || "{}\n";
  return `${value.kind === "number" ? numberText(value) : value.value}\n`;
}

function entry(key: string, value: TfValue, indent: number): string {
  const inner = indent + 2;
  if (LINE_BREAK.test(key) || Buffer.byteLength(key) > MAX_INLINE_KEY)
    return `? ${stringBlock(key, inner, inner)}${spaces(indent)}: ${block(value, inner, inner)}`;
  const label = `${quoted(key, -Infinity, 0)}:`;
  if (!hasParts(value)) return `${label} ${block(value, indent + [...label].length + 1, inner)}`;
  const nested = isSequence(value) ? indent : inner;
  return `${label}\n${spaces(nested)}${block(value, nested, nested)}`;
}

function stringBlock(text: string, column: number, indent: number): string {
  if (!text.includes("\n") || UNPRINTABLE.test(text) || / ($|[\n\u2028\u2029])/.test(text))
    return `${quoted(text, column, indent)}\n`;
  const indentHint = /^[ \n\u2028\u2029]/.test(text) ? "2" : "";
  const ended = LINE_BREAK.test(text.slice(-1));
  const chomping = !ended ? "-" : LINE_BREAK.test(text.slice(-2, -1) || "\n") ? "+" : "";
  const lines = text.replace(/[^\n\u2028\u2029]+/g, (line) => spaces(indent) + line);
  return `|${indentHint}${chomping}\n${lines}${ended ? "" : "\n"}`;
}

/** A long string folds at the first space past the line width. */
function quoted(text: string, start: number, indent: number): string {
  const chars = [...text];
  // After a byte order mark at the start, Terraform escapes every character.
  if (chars[0] === "\ufeff") return `"${chars.map(escaped).join("")}"`;
  let [result, column] = ['"', start + 1];
  for (const [index, char] of chars.entries()) {
    const folds =
      char === " " && column > LINE_WIDTH && index > 0 && index < chars.length - 1 && chars[index - 1] !== " ";
    const piece = folds
      ? spaces(indent) + (chars[index + 1] === " " ? "\\" : "")
      : NEEDS_ESCAPE.test(char)
        ? escaped(char)
        : char;
    result += folds ? `\n${piece}` : piece;
    column = (folds ? 0 : column) + piece.length;
  }
  return `${result}"`;
}

function escaped(char: string): string {
  const short = ESCAPES.get(char);
  if (short) return `\\${short}`;
  const code = char.codePointAt(0) ?? 0;
  const [letter, width] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
  return `\\${letter}${code.toString(16).toUpperCase().padStart(width, "0")}`;
}
