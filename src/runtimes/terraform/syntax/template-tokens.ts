import { MAX_DEPTH, SyntaxFailure, TOO_DEEP } from "./scanner.ts";
import { between, type Range } from "./source.ts";
import type { Expression, For } from "./tree.ts";

type Text = { readonly kind: "text"; text: string; readonly range: Range };
type Closer = { readonly kind: "else" | "endif" | "endfor"; readonly range: Range };
type If = { readonly kind: "if"; readonly condition: Expression; readonly range: Range };
type Loop = Pick<For, "kind" | "keyName" | "valueName" | "collection" | "range">;

/** A template as a flat list, before its directives are paired. */
export type TemplateToken =
  Text | { readonly kind: "interpolation"; readonly value: Expression; readonly range: Range } | If | Loop | Closer;

// JavaScript's own trim has another idea of white space: it takes U+FEFF, and leaves U+0085.
const SPACE = /\p{White_Space}/u;

export const trimStart = (text: string): string => text.replace(/^\p{White_Space}+/u, "");

export function trimEnd(text: string): string {
  let end = text.length;
  while (end > 0 && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

/** For `<<-`: removes the indent that all lines share. Blank lines do not count, and are left as they are. */
export function removeIndent(tokens: TemplateToken[]): TemplateToken[] {
  const indented: Text[] = [];
  let indent = Number.POSITIVE_INFINITY;
  let startsLine = true;
  for (const token of tokens) {
    const endsLine = token.kind === "text" && token.text.endsWith("\n");
    if (startsLine && token.kind !== "text") return tokens;
    if (startsLine && token.kind === "text") {
      const rest = trimStart(token.text);
      if (rest !== "" || !endsLine) {
        indent = Math.min(indent, token.text.length - rest.length);
        indented.push(token);
      }
    }
    startsLine = endsLine;
  }
  for (const token of indented) token.text = token.text.slice(indent);
  return tokens;
}

export function assemble(tokens: readonly TemplateToken[], range: Range): Expression {
  const [first] = tokens;
  if (tokens.length === 1 && first?.kind === "interpolation")
    return { kind: "interpolation", inner: first.value, range };
  const { parts, closer } = section(tokens[Symbol.iterator](), 0);
  if (closer) throw new SyntaxFailure(closer.range, `this %{ ${closer.kind} } belongs to no directive`);
  if (tokens.some(({ kind }) => kind !== "text")) return { kind: "template", parts, range };
  return { kind: "literal", value: parts[0]?.kind === "literal" ? parts[0].value : "", range };
}

type Tokens = Iterator<TemplateToken, undefined>;

/** The parts up to the next directive that closes something, or to the end. */
function section(tokens: Tokens, depth: number): { parts: Expression[]; closer?: Closer } {
  const parts: Expression[] = [];
  for (let token = tokens.next().value; token; token = tokens.next().value) {
    if (depth > MAX_DEPTH) throw new SyntaxFailure(token.range, TOO_DEEP);
    if (token.kind === "text") appendText(parts, token);
    else if (token.kind === "interpolation") parts.push(inserted(token.value));
    else if (token.kind === "if") parts.push(conditional(token, tokens, depth + 1));
    else if (token.kind === "for") parts.push(loop(token, tokens, depth + 1));
    else return { parts, closer: token };
  }
  return { parts };
}

/** In a template's parts, a bare literal is always its own text. */
const inserted = (inner: Expression): Expression =>
  inner.kind === "literal" ? { kind: "interpolation", inner, range: inner.range } : inner;

function appendText(parts: Expression[], { text, range }: Text): void {
  const last = parts.at(-1);
  if (last?.kind !== "literal") parts.push({ kind: "literal", value: text, range });
  else parts[parts.length - 1] = { kind: "literal", value: last.value + text, range: between(last.range, range) };
}

function closed(opener: If | Loop, closer: Closer | undefined): Range {
  if (closer?.kind === `end${opener.kind}`) return between(opener.range, closer.range);
  if (!closer) throw new SyntaxFailure(opener.range, `this %{ ${opener.kind} } has no %{ end${opener.kind} }`);
  throw new SyntaxFailure(closer.range, `expected %{ end${opener.kind} }, but found %{ ${closer.kind} }`);
}

function conditional(opener: If, tokens: Tokens, depth: number): Expression {
  const first = section(tokens, depth);
  const second = first.closer?.kind === "else" ? section(tokens, depth) : { parts: [], closer: first.closer };
  const range = closed(opener, second.closer);
  return {
    kind: "conditional",
    condition: opener.condition,
    whenTrue: { kind: "template", parts: first.parts, range },
    whenFalse: { kind: "template", parts: second.parts, range },
    range,
  };
}

function loop(opener: Loop, tokens: Tokens, depth: number): Expression {
  const { parts, closer } = section(tokens, depth);
  const range = closed(opener, closer);
  const value: Expression = { kind: "template", parts, range };
  return {
    kind: "templateFor",
    loop: { ...opener, key: undefined, value, condition: undefined, groups: false, range },
    range,
  };
}
