import { PlinthError, type SourcePosition } from "../../../model/diagnostic.ts";
import type { Expr, Reference } from "./tree.ts";

const MARK = /\$[${]/g;
const STEP = /\.?(?:\[(\d+)\]|\["((?:\\"|[^"])*)"\]|([^.[\]}]+))/y;
const MAX_NESTED_INDEXES = 8;

/** Parses text with `${a.b[0]["c"][d.e]}` in it. `$$` stands for one `$`. */
export function parseText(text: string, source: SourcePosition): Expr {
  const parts: (string | Reference)[] = [];
  let [plain, position] = ["", 0];
  for (;;) {
    MARK.lastIndex = position;
    const mark = MARK.exec(text);
    plain += text.slice(position, mark?.index);
    if (!mark) break;
    position = mark.index + 2;
    if (mark[0] === "$$") plain += "$";
    else {
      const [reference, end] = parseReference(text, position, source, 0);
      parts.push(...(plain ? [plain] : []), reference);
      [plain, position] = ["", end];
    }
  }
  if (parts.length === 0) return { kind: "literal", value: plain, source };
  if (plain) parts.push(plain);
  return parts.length === 1 ? (parts[0] as Reference) : { kind: "text", parts, source };
}

/** Gives the reference, and the position after the bracket that closes it. */
function parseReference(text: string, start: number, source: SourcePosition, depth: number): [Reference, number] {
  const malformed = (): PlinthError =>
    new PlinthError("this text has a ${...} that is not well formed", {
      source,
      hint: 'Write ${name}, ${name.key}, ${name[0]} or ${name["key"]}. For the characters themselves, write $${.',
    });
  const steps: Reference["path"][number][] = [];
  let position = start;
  while (text[position] !== (depth === 0 ? "}" : "]")) {
    STEP.lastIndex = position;
    const [matched, index, quoted, bare] = STEP.exec(text) ?? [];
    if (matched !== undefined) {
      steps.push(quoted?.replaceAll('\\"', '"') ?? bare ?? Number(index));
      position = STEP.lastIndex;
    } else if (text[position] === "[" && depth < MAX_NESTED_INDEXES) {
      const [inner, end] = parseReference(text, position + 1, source, depth + 1);
      steps.push(inner);
      position = end;
    } else throw malformed();
  }
  const [root, ...path] = steps;
  if (typeof root !== "string") throw malformed();
  return [{ kind: "reference", root, path, source }, position + 1];
}
