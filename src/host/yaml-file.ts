import { readFile, stat } from "node:fs/promises";
import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from "yaml";
import { type Diagnostic, messageOf, PlinthError, type SourcePosition } from "../model/diagnostic.ts";
import { exactInteger, type Value } from "../model/value.ts";
import { unlessMissing } from "./files.ts";
import {
  findExcess,
  MAX_ALIASED_TEXT_MIB,
  MAX_ALIASED_VALUES,
  MAX_YAML_BYTES,
  MAX_YAML_DEPTH,
  TOO_DEEP,
} from "./yaml-limits.ts";

/** YAML 1.2 with aliases and `<<` merges resolved. Every node knows where it was written. */
export type YamlNode = YamlScalar | YamlList | YamlMap;

export interface YamlScalar {
  readonly kind: "scalar";
  readonly value: null | boolean | number | bigint | string;
  /** As typed, less any quotes: `1.10` and `007` keep their zeros. */
  readonly text: string;
  readonly source: SourcePosition;
}

export interface YamlList {
  readonly kind: "list";
  readonly items: readonly YamlNode[];
  readonly source: SourcePosition;
}

export interface YamlMap {
  readonly kind: "map";
  /** By the key's text, in the file's order. */
  readonly entries: ReadonlyMap<string, YamlEntry>;
  readonly source: SourcePosition;
}

export interface YamlEntry {
  readonly key: YamlScalar;
  readonly value: YamlNode;
}

export interface YamlFile {
  readonly path: string;
  readonly text: string;
  /** A file without content is a null scalar. */
  readonly root: YamlNode;
}

/** `undefined` if there is no such file. `path` is absolute. */
export async function readYamlFile(path: string): Promise<YamlFile | undefined> {
  const refuse = (problem: string, hint?: string): PlinthError =>
    new PlinthError(problem, { source: { file: path }, hint });
  const unreadable = (error: unknown): never => {
    throw refuse(`the file cannot be read: ${messageOf(error)}`);
  };
  const status = await unlessMissing(stat(path)).catch(unreadable);
  if (!status) return undefined;
  if (!status.isFile()) throw refuse("this is not a file");
  if (status.size > MAX_YAML_BYTES) throw refuse(`the file is larger than ${MAX_YAML_BYTES / 1024 / 1024} MiB`);
  const bytes = await readFile(path).catch(unreadable);
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw refuse("the file is not UTF-8 text", "Save it as UTF-8.");
  }
  if (text.includes("\0")) throw refuse("the file is not UTF-8 text", "Save it as UTF-8.");
  return parseYaml(text, path);
}

/** Messages never quote the text, which may hold a secret. */
export function parseYaml(text: string, path: string): YamlFile {
  const normalized = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const excess = findExcess(normalized);
  if (excess) {
    const line = normalized.slice(0, excess.offset).split("\n").length;
    throw new PlinthError(excess.problem, { source: { file: path, line } });
  }
  const lines = new LineCounter();
  const at = (offset: number): SourcePosition => {
    const { line, col } = lines.linePos(offset);
    return { file: path, line, column: col };
  };
  // The library's own check for duplicate keys takes quadratic time.
  const options = { lineCounter: lines, prettyErrors: false, uniqueKeys: false, intAsBigInt: true, schema: "core" };
  const document = parseDocument(normalized, options);
  const [syntaxError] = [...document.errors, ...document.warnings];
  if (syntaxError) {
    const source = at(syntaxError.pos[0]);
    throw new PlinthError([
      { ...describeSyntaxError(syntaxError, text.split(/\r\n?|\n/)[(source.line ?? 1) - 1] ?? ""), source },
    ]);
  }
  return { path, text, root: new Converter(at).convert(document.contents, 0, 0).node };
}

export function yamlValue(node: YamlNode): Value {
  if (node.kind === "scalar") return node.value;
  if (node.kind === "list") return node.items.map(yamlValue);
  return Object.fromEntries([...node.entries].map(([name, { value }]) => [name, yamlValue(value)]));
}

export const isYamlNull = (node: YamlNode): boolean => node.kind === "scalar" && node.value === null;

function describeSyntaxError({ code, message }: Document["errors"][number], line: string): Diagnostic {
  const error = (text: string, hint?: string): Diagnostic => ({ severity: "error", message: text, hint });
  if (code === "TAB_AS_INDENT") return error("a tab is used for indentation", "YAML is indented with spaces.");
  if (code === "MULTIPLE_DOCS") return error("the file holds more than one YAML document", "Remove the `---` line.");
  if (code === "RESOURCE_EXHAUSTION") return error(TOO_DEEP);
  if (code === "TAG_RESOLVE_FAILED") return error("YAML tags are not supported", "Quote text that starts with `!`.");
  // Text that was copied from a web page often has these.
  if (line.includes("\u00A0")) return error("the line has a non-breaking space", "Replace it with an ordinary one.");
  if (line.startsWith("```")) return error("the line is a Markdown code fence", "Remove it.");
  const summary = message.replace(/: .*/s, "").replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase());
  return error(`the file is not valid YAML: ${summary}`);
}

/** A node with its size and height once aliases are expanded. Aliases share nodes, so nothing is copied to tell. */
interface Measured {
  readonly node: YamlNode;
  readonly size: number;
  readonly textLength: number;
  readonly height: number;
}

class Converter {
  readonly #at: (offset: number) => SourcePosition;
  readonly #anchors = new Map<string, Measured>();
  #aliased = 0;
  #aliasedText = 0;

  constructor(at: (offset: number) => SourcePosition) {
    this.#at = at;
  }

  /** `near` stands in for the position of a value that was left out. */
  convert(raw: unknown, depth: number, near: number): Measured {
    const node = raw as Node | null;
    const offset = node?.range?.[0] ?? near;
    const source = this.#at(offset);
    if (depth > MAX_YAML_DEPTH) throw new PlinthError(TOO_DEEP, { source });
    if (isAlias(node)) return this.#follow(node.source, depth, source);

    const parts: Measured[] = [];
    const child = (item: unknown): YamlNode => {
      const part = this.convert(item, depth + 1, offset);
      parts.push(part);
      return part.node;
    };
    let converted: YamlNode;
    if (isSeq(node)) converted = { kind: "list", items: node.items.map(child), source };
    else if (isMap(node)) {
      const pairs = node.items.map(({ key, value }) => [child(key), child(value)] as const);
      converted = { kind: "map", entries: entriesOf(pairs), source };
    } else converted = scalarOf(node, source);

    const measured = {
      node: converted,
      size: parts.reduce((sum, { size }) => sum + size, 1),
      textLength: parts.reduce(
        (sum, { textLength }) => sum + textLength,
        converted.kind === "scalar" ? converted.text.length : 0,
      ),
      height: parts.reduce((most, { height }) => Math.max(most, height + 1), 0),
    };
    if (node?.anchor) this.#anchors.set(node.anchor, measured);
    return measured;
  }

  #follow(name: string, depth: number, source: SourcePosition): Measured {
    const target = this.#anchors.get(name);
    if (!target) {
      const hint = "An anchor must be complete before it is used. Quote text that starts with `*`.";
      throw new PlinthError("this alias names no anchor", { source, hint });
    }
    this.#aliased += target.size;
    if (this.#aliased > MAX_ALIASED_VALUES)
      throw new PlinthError(`the file's aliases stand for more than ${MAX_ALIASED_VALUES} values`, { source });
    this.#aliasedText += target.textLength;
    if (this.#aliasedText > MAX_ALIASED_TEXT_MIB * 1024 * 1024)
      throw new PlinthError(`the file's aliases stand for more than ${MAX_ALIASED_TEXT_MIB} MiB of text`, { source });
    if (depth + target.height > MAX_YAML_DEPTH) throw new PlinthError(TOO_DEEP, { source });
    return target;
  }
}

function scalarOf(node: Node | null, source: SourcePosition): YamlScalar {
  if (!isScalar(node)) return { kind: "scalar", value: null, text: "", source };
  if (typeof node.value === "object" && node.value !== null)
    throw new PlinthError("YAML tags are not supported", { source });
  const value = typeof node.value === "bigint" ? exactInteger(node.value) : (node.value as YamlScalar["value"]);
  return { kind: "scalar", value, text: typeof value === "string" ? value : (node.source ?? ""), source };
}

function entriesOf(pairs: readonly (readonly [YamlNode, YamlNode])[]): Map<string, YamlEntry> {
  const entries = new Map<string, YamlEntry>();
  const merged: YamlNode[] = [];
  for (const [key, value] of pairs) {
    if (key.kind !== "scalar") throw new PlinthError("a key must be plain text", { source: key.source });
    const first = entries.get(key.text);
    if (first) {
      const hint = `It is also on line ${first.key.source.line}. Keep one of the two.`;
      throw new PlinthError(`duplicate key ${JSON.stringify(key.text)}`, { source: key.source, hint });
    }
    if (key.text === "<<") merged.push(...(value.kind === "list" ? value.items : [value]));
    else entries.set(key.text, { key, value });
  }
  for (const map of merged) {
    if (map.kind !== "map") throw new PlinthError("only maps can be merged with `<<`", { source: map.source });
    for (const [name, entry] of map.entries) if (!entries.has(name)) entries.set(name, entry);
  }
  return entries;
}
