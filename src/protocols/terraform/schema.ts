import { createHash } from "node:crypto";
import { own, type Value } from "../../model/value.ts";
import * as wire from "./gen/schema.ts";
import type { Protocol } from "./launch.ts";
import { objectType, type PropertyExceptions, type UnnamedField } from "./names.ts";
import { looksLegacy, type ObjectType, type Type, unreadableSchema } from "./type.ts";

/** The schema of a resource, a data source or the provider's settings. */
export interface BlockSchema {
  readonly version: number;
  readonly type: ObjectType;
  readonly description?: string;
  readonly deprecated?: boolean;
}

export interface FunctionSignature {
  /** In order. A variadic parameter comes last, as a list. */
  readonly parameters: ObjectType;
  readonly variadic: boolean;
  /** One field, `result`. */
  readonly returns: ObjectType;
  readonly description?: string;
  readonly deprecation?: string;
}

export interface Conventions {
  readonly exceptions: PropertyExceptions;
  /** A list of blocks with no stated limit holds one, unless the type is built on the legacy SDK, which states limits. */
  readonly singleBlocks?: boolean;
}

interface Position extends Conventions {
  /** The end of the path of Terraform's names down to here, as far as an exception depends on it. */
  readonly path: string;
}

/** What stays the same all through one schema. */
interface Reading {
  readonly protocol: Protocol;
  /** By their bytes. Some types repeat the same blocks thousands of times. */
  readonly blocks: Map<string, ParsedBlock>;
}

type ParsedBlock = Omit<BlockSchema, "version">;

const TOP: Position = { exceptions: {}, path: "" };

/** Longest first: `.a.b`, `a.b`, `b`. */
const endsOf = (path: string): string[] => path.split(".").map((_, index, keys) => keys.slice(index).join("."));

function inside(at: Position, key: string): Position {
  const patterns = Object.keys(at.exceptions);
  const ends = endsOf(`${at.path}${key}.`);
  return { ...at, path: ends.find((end) => patterns.some((pattern) => pattern.startsWith(end))) ?? "" };
}

function objectAt({ exceptions, singleBlocks, path }: Position, fields: readonly UnnamedField[]): ObjectType {
  const ends = endsOf(path);
  return objectType(fields, (key, { neverNull, type, maxItems }) => {
    const exception = ends.map((end) => own(exceptions, end + key)).find(Boolean);
    const isSingle = singleBlocks && neverNull && type.kind === "list" && !maxItems;
    return isSingle ? { ...exception, single: exception?.single ?? true } : exception;
  });
}

export function parseBlockSchema(
  bytes: Uint8Array,
  protocol: Protocol,
  conventions: Conventions = { exceptions: {} },
): BlockSchema {
  const { version, block = wire.Block.decode(new Uint8Array()) } = wire.Schema.decode(bytes);
  const singleBlocks = conventions.singleBlocks && !isLegacy(block, protocol);
  return {
    version,
    ...parseBlock(block, { protocol, blocks: new Map() }, { ...conventions, singleBlocks, path: "." }),
  };
}

function isLegacy({ attributes }: wire.Block, protocol: Protocol): boolean {
  return looksLegacy(objectType(attributes.map((bytes) => parseAttribute(bytes, protocol, TOP))));
}

function parseBlock(block: wire.Block, reading: Reading, at: Position): ParsedBlock {
  const attributes = block.attributes.map((bytes) => parseAttribute(bytes, reading.protocol, at));
  const blocks = block.blocks.map(({ name, block, nesting, minItems, maxItems }): UnnamedField => {
    const { type, description, deprecated } = parseNestedBlock(block, reading, inside(at, name));
    return {
      key: name,
      type: nest(nesting, type),
      neverNull: nesting !== wire.Nesting.SINGLE,
      required: minItems > 0,
      minItems,
      maxItems: maxItems || undefined,
      description,
      deprecated,
    };
  });
  const type = objectAt(at, [...attributes, ...blocks]);
  return { type, description: block.description || undefined, deprecated: block.deprecated };
}

function parseNestedBlock(bytes: Uint8Array, reading: Reading, at: Position): ParsedBlock {
  const key = at.path + createHash("sha256").update(bytes).digest("base64");
  const parsed = reading.blocks.get(key) ?? parseBlock(wire.Block.decode(bytes), reading, at);
  reading.blocks.set(key, parsed);
  return parsed;
}

function parseAttribute(bytes: Uint8Array, protocol: Protocol, at: Position): UnnamedField {
  const attribute = wire.Attribute.decode(bytes);
  const { name, nested, required, computed, sensitive, deprecated } = attribute;
  const within = inside(at, name);
  const members = nested?.attributes.map((member) => parseAttribute(member, protocol, within)) ?? [];
  return {
    key: name,
    type: nested ? nest(nested.nesting, objectAt(within, members)) : parseType(jsonOf(attribute.type), within),
    nested: nested !== undefined,
    required,
    computed,
    readOnly: !required && !attribute.optional,
    sensitive,
    writeOnly: (protocol === 5 ? wire.AttributeInProtocol5.decode(bytes) : attribute).writeOnly,
    description: attribute.description || undefined,
    deprecated,
  };
}

function nest(nesting: wire.Nesting, element: ObjectType): Type {
  switch (nesting) {
    case wire.Nesting.SINGLE:
    case wire.Nesting.GROUP:
      return element;
    case wire.Nesting.LIST:
      return { kind: "list", element };
    case wire.Nesting.SET:
      return { kind: "set", element };
    case wire.Nesting.MAP:
      return { kind: "map", element };
    default:
      throw unreadableSchema(`the nesting mode ${nesting}`);
  }
}

export const jsonOf = (bytes: Uint8Array): Value => JSON.parse(Buffer.from(bytes).toString());

/** Reads Terraform's JSON notation for types: `"string"`, `["list", "number"]`, `["object", { ... }]`. */
export function parseType(notation: Value, at: Position = TOP): Type {
  const [kind, argument] = Array.isArray(notation) ? notation : [notation];
  switch (kind) {
    case "string":
    case "number":
    case "bool":
    case "dynamic":
      return { kind };
    case "list":
    case "set":
    case "map":
      return { kind, element: parseType(argument, at) };
    case "tuple":
      return { kind, elements: (argument as Value[]).map((element) => parseType(element, at)) };
    case "object": {
      const members = Object.entries<Value>(argument);
      return objectAt(
        at,
        members.map(([key, member]) => ({ key, type: parseType(member, inside(at, key)) })),
      );
    }
    default:
      throw unreadableSchema(`the type ${JSON.stringify(notation)}`);
  }
}

export function parseSignature(bytes: Uint8Array): FunctionSignature {
  const { parameters, variadic, result, summary, description, deprecation } = wire.Signature.decode(bytes);
  const fieldOf = (parameter: wire.Parameter, index: number): UnnamedField => ({
    key: parameter.name || `arg${index + 1}`,
    type: parseType(jsonOf(parameter.type)),
    required: !parameter.nullable,
    description: parameter.description || undefined,
  });
  const fields = parameters.map(fieldOf);
  if (variadic) {
    const rest = fieldOf(variadic, fields.length);
    fields.push({ ...rest, type: { kind: "list", element: rest.type }, required: false, neverNull: true });
  }
  const type = parseType(result ? jsonOf(result.type) : "dynamic");
  return {
    parameters: objectType(fields),
    variadic: variadic !== undefined,
    returns: objectType([{ key: "result", type, required: true }], () => ({ name: "result" })),
    description: description || summary || undefined,
    deprecation: deprecation || undefined,
  };
}
