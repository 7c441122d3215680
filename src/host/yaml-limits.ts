import { CST, Lexer } from "yaml";

export const MAX_YAML_BYTES = 8 * 1024 * 1024;
export const MAX_YAML_DEPTH = 100;
const MAX_YAML_LINES = 500_000;
/** Keys count as values. */
const MAX_YAML_VALUES = 500_000;
/** What the aliases of one file may expand to. */
export const MAX_ALIASED_VALUES = 200_000;
export const MAX_ALIASED_TEXT_MIB = 64;

export const TOO_DEEP = `the YAML is nested more than ${MAX_YAML_DEPTH} levels deep`;

/** A smaller file is parsed quickly whatever it holds. */
const SMALL_FILE = 16 * 1024;
const VALUES: ReadonlySet<unknown> = new Set([
  "scalar",
  "single-quoted-scalar",
  "double-quoted-scalar",
  "alias",
  "flow-seq-start",
  "flow-map-start",
]);
/** Each opens one more level on its line, as in `- - - x`. */
const BLOCK_INDICATORS: ReadonlySet<unknown> = new Set(["seq-item-ind", "explicit-key-ind", "map-value-ind"]);

export interface Excess {
  readonly problem: string;
  readonly offset: number;
}

/**
 * Finds where a text is too deep or has too many values. The parser takes about a kilobyte for each token and reports
 * nothing until it is done, so this runs the lexer alone, and stops at the first excess.
 */
export function findExcess(text: string): Excess | undefined {
  if (text.length < SMALL_FILE) return undefined;
  return findExcessLine(text) ?? findExcessToken(text);
}

function findExcessLine(text: string): Excess | undefined {
  let offset = 0;
  for (let line = 0; line < MAX_YAML_LINES; line++) {
    offset = text.indexOf("\n", offset) + 1;
    if (offset === 0 || offset === text.length) return undefined;
  }
  return { problem: `the file has more than ${MAX_YAML_LINES} lines`, offset };
}

function findExcessToken(text: string): Excess | undefined {
  const counts = new Map<string | null, number>();
  let [offset, flowDepth, lineDepth, isScalarText] = [0, 0, 0, false];
  for (const token of new Lexer().lex(text)) {
    // A plain or block scalar is two tokens: a marker, then text that could be mistaken for any other token.
    const type: CST.TokenType | null = isScalarText ? "space" : CST.tokenType(token);
    isScalarText = type === "scalar";
    if (type === "flow-seq-start" || type === "flow-map-start") flowDepth++;
    else if (type === "flow-seq-end" || type === "flow-map-end") flowDepth = Math.max(0, flowDepth - 1);
    else if (type === "newline") lineDepth = 0;
    else if (flowDepth === 0 && BLOCK_INDICATORS.has(type)) lineDepth++;
    if (Math.max(flowDepth, lineDepth) > MAX_YAML_DEPTH + 1) return { problem: TOO_DEEP, offset };

    if (type !== "space" && type !== "newline") {
      // Other tokens are counted by type, so that a flood of commas or closing brackets is stopped too.
      const kind = VALUES.has(type) ? "value" : type;
      const count = (counts.get(kind) ?? 0) + 1;
      if (count > MAX_YAML_VALUES)
        return {
          problem: `the file has more than ${MAX_YAML_VALUES} values`,
          offset,
        };
      counts.set(kind, count);
    }
    if (token !== CST.SCALAR && token !== CST.DOCUMENT && token !== CST.FLOW_END) offset += token.length;
  }
  return undefined;
}
