import { realpath, stat } from "node:fs/promises";
import { Document, isAlias, isCollection, isMap, isNode, isScalar, parseDocument, Scalar, visit } from "yaml";
import { unlessMissing, writeAtomically } from "../host/files.ts";
import { parseYaml, type YamlFile, yamlValue } from "../host/yaml-file.ts";
import { isPlinthError, messageOf, PlinthError } from "../model/diagnostic.ts";
import { formatPath, type PropertyPath } from "../model/property-path.ts";
import type { Value } from "../model/value.ts";
import { identical } from "../model/value-walk.ts";

export interface YamlEdit {
  readonly path: PropertyPath;
  /** Plain data. Without it, the entry is removed. Maps and lists on the way to it are made as needed. */
  readonly value?: Value;
  /** Write a map or list on one line. */
  readonly flow?: boolean;
}

/** The file with some entries changed. Comments, order, indentation and line endings stay as they were. */
export function editYaml(file: YamlFile, edits: readonly YamlEdit[]): YamlFile {
  return edits.reduce(applyEdit, file);
}

/** Replaces the file atomically. A link is followed, and permissions are kept. */
export async function saveYaml({ path, text }: YamlFile): Promise<void> {
  try {
    const target = (await unlessMissing(realpath(path))) ?? path;
    await writeAtomically(target, text, { mode: (await unlessMissing(stat(target)))?.mode });
  } catch (error) {
    throw new PlinthError(`the file cannot be written: ${messageOf(error)}`, { source: { file: path } });
  }
}

function applyEdit(file: YamlFile, edit: YamlEdit): YamlFile {
  const original = file.text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  // With this schema every scalar is text, so none is respelled when it is written back.
  const document: Document = parseDocument(original, { schema: "failsafe", uniqueKeys: false });
  const style = {
    lineWidth: 0,
    indent: /^( +)[^\s#-]/m.exec(original)?.[1]?.length ?? 2,
    indentSeq: !/^( *)[^\s#-].*:\n\1- /m.test(original),
  };
  const before = document.contents ? document.toString(style) : "";
  change(document, edit, file.path);

  const finish = (text: string): YamlFile => {
    const ending = /\r\n?|\n/.exec(file.text)?.[0] ?? "\n";
    return parseYaml((file.text.startsWith("\uFEFF") ? "\uFEFF" : "") + text.replaceAll("\n", ending), file.path);
  };
  const after = document.toString(style);
  const reformatted = finish(after);
  try {
    const spliced = finish(keepUntouchedLines(original, before, after));
    return identical(yamlValue(spliced.root), yamlValue(reformatted.root)) ? spliced : reformatted;
  } catch (error) {
    if (!isPlinthError(error)) throw error;
    return reformatted;
  }
}

function change(document: Document, { path, value, flow }: YamlEdit, file: string): void {
  const refuse = (depth: number, problem: string): PlinthError =>
    new PlinthError(`\`${formatPath(path.slice(0, depth))}\` ${problem}`, { source: { file } });
  const isEmpty = (node: unknown): boolean =>
    !node || (isScalar(node) && node.type === Scalar.PLAIN && /^(|~|null)$/.test(String(node.value)));

  for (const [depth, segment] of path.entries()) {
    const above = path.slice(0, depth);
    let holder = document.getIn(above, true);
    if (isEmpty(holder)) {
      const made = document.createNode(typeof segment === "number" ? [] : {});
      if (isNode(holder)) made.commentBefore = [holder.commentBefore, holder.comment].filter(Boolean).join("\n");
      if (depth === 0) document.contents = made;
      else document.setIn(above, made);
      holder = made;
    }
    if (isAlias(holder) || (depth > 0 && isNode(holder) && holder.anchor))
      throw refuse(depth, "is shared through a YAML anchor, so it has to be edited by hand");
    if (!isCollection(holder) || isMap(holder) !== (typeof segment === "string"))
      throw refuse(depth, `is not a ${typeof segment === "string" ? "map" : "list"}`);
    if (typeof segment === "number" && segment > holder.items.length)
      throw refuse(depth, `has ${holder.items.length} items, so the next index is ${holder.items.length}`);
    if (holder.items.length === 0) holder.flow = false;
  }

  const old = document.getIn(path, true);
  if (isNode(old) && old.anchor)
    throw refuse(path.length, "is shared through a YAML anchor, so it has to be edited by hand");
  if (value === undefined) return void document.deleteIn(path);
  const node = nodeFor(value, flow);
  if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
  document.setIn(path, node);
}

/** Spelled by the ordinary schema, and quoted wherever a YAML 1.1 reader would see something other than text. */
function nodeFor(value: Value, flow: boolean | undefined): object {
  const spelling = new Document(value, { compat: "yaml-1.1", aliasDuplicateObjects: false, flow });
  const { contents } = parseDocument(spelling.toString({ lineWidth: 0 }), { schema: "failsafe" });
  visit(contents, (_, node) => void (isNode(node) && Object.assign(node, { range: undefined })));
  return contents ?? new Scalar("null");
}

/** Writing a document back normalizes its spacing. So only the lines that the edit changed are taken from that. */
function keepUntouchedLines(original: string, before: string, after: string): string {
  const [typed = [], old = [], now = []] = [original, before, after].map((text) => text.replace(/\n$/, "").split("\n"));
  const filled = (lines: readonly string[]): number[] => lines.flatMap((line, index) => (line.trim() ? [index] : []));
  const [typedAt, oldAt] = [filled(typed), filled(old)];
  if (typedAt.length !== oldAt.length || typedAt.length === 0) return after;

  const shortest = Math.min(old.length, now.length);
  let head = 0;
  while (head < shortest && old[head] === now[head]) head++;
  let tail = 0;
  while (tail < shortest - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  // Runs of blank lines are normalized too, so positions carry over by counting the other lines.
  const inTyped = (line: number): number => {
    const count = oldAt.filter((index) => index < line).length;
    return oldAt[count] === line ? (typedAt[count] ?? typed.length) : (typedAt[count - 1] ?? -1) + 1;
  };
  const changed = now.slice(head, now.length - tail);
  return [...typed.slice(0, inTyped(head)), ...changed, ...typed.slice(inTyped(old.length - tail)), ""].join("\n");
}
