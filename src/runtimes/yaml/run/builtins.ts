import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { isAbsolute, relative, resolve } from "node:path";
import { codeOf, PlinthError } from "../../../model/diagnostic.ts";
import { reveal } from "../../../model/secrecy.ts";
import { parseUrn, type UrnParts } from "../../../model/urn.ts";
import {
  type ArchiveMembers,
  ArchiveValue,
  AssetValue,
  isArchive,
  isAsset,
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isUnknown,
  secretOf,
  UNKNOWN,
  unwrapSecret,
  type Value,
  type ValueList,
} from "../../../model/value.ts";
import { containsSecret, containsUnknown, equivalent } from "../../../model/value-walk.ts";
import { plural, unicodeEscape } from "../../../util/text.ts";
import { describeValue, toBoolean, toNumber } from "../conform.ts";
import { MAX_TEXT, MAX_TEXT_MIB } from "../limits.ts";

export interface Folders {
  /** Relative paths start here. */
  readonly body: string;
  /** Where the engine looks for assets. */
  readonly run: string;
}

export interface Builtin {
  readonly name: string;
  /** Set if its argument is a list of exactly these. */
  readonly parameters?: readonly string[];
  /** Its messages follow its name, and never quote a value. */
  readonly run: (argument: Value, folders: Folders) => Value | Promise<Value>;
}

type Run = Builtin["run"];

/** For a function of the whole value: any unknown part makes the result unknown, and any secret part secret. */
const whole =
  (run: Run): Run =>
  async (argument, folders) => {
    const result = containsUnknown(argument) ? UNKNOWN : await run(reveal(argument), folders);
    return containsSecret(argument) ? secretOf(result) : result;
  };

/** For a function of the outermost layer only. */
export function outermost(marked: Value, run: (value: Value) => Value): Value {
  const value = unwrapSecret(marked);
  const result = isUnknown(value) ? UNKNOWN : run(value);
  return isSecret(marked) ? secretOf(result) : result;
}

function refuse(expected: string, value: Value): never {
  throw new PlinthError(`expected ${expected}, not ${describeValue(value)}`);
}

/** A number or a boolean counts as its spelling, and a resource as its ID. */
export function textOf(value: Value): string {
  if (isResourceRef(value)) return typeof value.id === "string" ? value.id : value.urn;
  return typeof value === "object" ? refuse("text", value) : String(value);
}

export const flagOf = (value: Value): boolean => toBoolean(value) ?? refuse("true or false", value);
const listOf = (value: Value): ValueList => (isList(value) ? value : refuse("a list", value));
const pairOf = (value: Value): readonly [Value, Value] => listOf(value) as readonly [Value, Value];
const urnOf = (value: Value): UrnParts => (isResourceRef(value) ? parseUrn(value.urn) : refuse("a resource", value));

function join(argument: Value): Value {
  const [separator, items] = pairOf(argument);
  return listOf(items)
    .map(textOf)
    .join(textOf(separator ?? ""));
}

function split(argument: Value): Value {
  const [separator = "", text = ""] = pairOf(argument).map(textOf);
  return separator === "" ? [...text] : text.split(separator);
}

export function itemAt(list: ValueList, position: Value): Value {
  const index = toNumber(position);
  if (typeof index !== "number" || !Number.isInteger(index)) refuse("a whole number as the index of a list", position);
  const item = list[index];
  if (item === undefined)
    throw new PlinthError(`the index is outside the list, which has ${plural(list.length, "item")}`);
  return item;
}

function select(argument: Value): Value {
  const [index, items] = pairOf(argument);
  return outermost(index, (position) => outermost(items, (list) => itemAt(listOf(list), position)));
}

function length(value: Value): Value {
  if (typeof value !== "string")
    return isList(value) || isMap(value) ? Object.keys(value).length : refuse("a list, a map or text", value);
  if (/^[ -~\n\t]*$/.test(value)) return value.length;
  let count = 0;
  for (const _ of new Intl.Segmenter().segment(value)) count++;
  return count;
}

function singleOrNone(value: Value): Value {
  const list = listOf(value);
  if (list.length > 1) throw new PlinthError(`expected at most one item, not ${list.length}`);
  return list[0] ?? null;
}

/** With sorted keys and escaped markup, as Pulumi writes it, so that a stack from there shows no change. */
function toJson(value: Value): string {
  if (isList(value)) return `[${value.map(toJson).join(",")}]`;
  if (isMap(value)) {
    const keys = Object.keys(value).sort();
    return `{${keys.map((key) => `${toJson(key)}:${toJson(value[key] ?? null)}`).join(",")}}`;
  }
  if (typeof value === "number" && !Number.isFinite(value)) throw new PlinthError("JSON has no form for this number");
  if (value === null || (typeof value !== "string" && typeof value !== "object")) return String(value);
  return JSON.stringify(textOf(value)).replace(/[<>&\u2028\u2029]/g, unicodeEscape);
}

function utf8(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new PlinthError("the content is not UTF-8 text");
  }
}

function fromBase64(value: Value): Value {
  const text = textOf(value).replace(/[\r\n]/g, "");
  if (text.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(text)) throw new PlinthError("the text is not base64");
  return utf8(Buffer.from(text, "base64"));
}

const ofFile = (use: (bytes: Buffer) => Value): Run =>
  whole(async (value, folders) => {
    const path = resolve(folders.body, textOf(value));
    const unreadable = (error: unknown): never => {
      const problem =
        codeOf(error) === "ENOENT" ? "there is no such file" : `the file cannot be read (${codeOf(error)})`;
      throw new PlinthError(problem, { hint: `A relative path starts at ${folders.body}.` });
    };
    const status = await stat(path).catch(unreadable);
    if (!status.isFile()) throw new PlinthError("the path is not that of a file");
    if (status.size > MAX_TEXT) throw new PlinthError(`the file is larger than ${MAX_TEXT_MIB} MiB`);
    return use(await readFile(path).catch(unreadable));
  });

/** A relative path keeps the state portable. */
function assetPath(value: Value, { body, run }: Folders): { path: string } {
  const path = textOf(value);
  return { path: isAbsolute(path) || body === run ? path : relative(run, resolve(body, path)) || "." };
}

function assetArchive(value: Value): Value {
  if (!isMap(value)) refuse("a map of assets and archives", value);
  for (const member of Object.values(value))
    if (!isAsset(member) && !isArchive(member)) refuse("an asset or an archive", member);
  return new ArchiveValue({ assets: value as ArchiveMembers });
}

export const BUILTINS: readonly Builtin[] = [
  { name: "fn::join", parameters: ["separator", "list"], run: whole(join) },
  { name: "fn::split", parameters: ["separator", "text"], run: whole(split) },
  { name: "fn::select", parameters: ["index", "list"], run: select },
  { name: "fn::length", run: (value) => outermost(value, length) },
  { name: "fn::singleOrNone", run: (value) => outermost(value, singleOrNone) },
  { name: "fn::toJSON", run: whole(toJson) },
  { name: "fn::toBase64", run: whole((value) => Buffer.from(textOf(value)).toString("base64")) },
  { name: "fn::fromBase64", run: whole(fromBase64) },
  { name: "fn::sha1", run: whole((value) => createHash("sha1").update(textOf(value)).digest("hex")) },
  { name: "fn::secret", run: secretOf },
  { name: "fn::unsecret", run: (value) => reveal(value) },
  { name: "fn::readFile", run: ofFile(utf8) },
  { name: "fn::filebase64", run: ofFile((bytes) => bytes.toString("base64")) },
  { name: "fn::filebase64sha256", run: ofFile((bytes) => createHash("sha256").update(bytes).digest("base64")) },
  { name: "fn::stringAsset", run: whole((value) => new AssetValue({ text: textOf(value) })) },
  { name: "fn::fileAsset", run: whole((value, folders) => new AssetValue(assetPath(value, folders))) },
  { name: "fn::remoteAsset", run: whole((value) => new AssetValue({ uri: textOf(value) })) },
  { name: "fn::fileArchive", run: whole((value, folders) => new ArchiveValue(assetPath(value, folders))) },
  { name: "fn::remoteArchive", run: whole((value) => new ArchiveValue({ uri: textOf(value) })) },
  { name: "fn::assetArchive", run: whole(assetArchive) },
  { name: "fn::pulumiResourceName", run: (value) => outermost(value, (resource) => urnOf(resource).name) },
  { name: "fn::pulumiResourceType", run: (value) => outermost(value, (resource) => urnOf(resource).type) },
  { name: "fn::equals", parameters: ["a", "b"], run: whole((value) => equivalent(...pairOf(value))) },
  { name: "fn::not", run: whole((value) => !flagOf(value)) },
  { name: "fn::and", run: whole((value) => listOf(value).map(flagOf).every(Boolean)) },
  { name: "fn::or", run: whole((value) => listOf(value).map(flagOf).some(Boolean)) },
];
