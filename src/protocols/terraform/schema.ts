import { createHash } from "node:crypto";
import type { Value } from "../../model/value.ts";
import * as wire from "./gen/schema.ts";
import type { Protocol } from "./launch.ts";
import { type Field, type ObjectType, objectOf, type Type, unreadableSchema } from "./type.ts";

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
  /** For each parameter, whether it takes null. For a variadic one, whether each of its arguments may be null. */
  readonly nullable: readonly boolean[];
  /** One field, `result`. */
  readonly returns: ObjectType;
  readonly description?: string;
  readonly deprecation?: string;
}

/** What stays the same all through one schema. */
interface Reading {
  readonly protocol: Protocol;
  /** By their bytes. Some types repeat the same blocks thousands of times. */
  readonly blocks: Map<string, ParsedBlock>;
}

type ParsedBlock = Omit<BlockSchema, "version">;

const BLOCK_NESTINGS: Readonly<Record<number, Field["block"]>> = {
  [wire.Nesting.SINGLE]: "single",
  [wire.Nesting.GROUP]: "group",
  [wire.Nesting.LIST]: "list",
  [wire.Nesting.SET]: "set",
  [wire.Nesting.MAP]: "map",
};

export function parseBlockSchema(bytes: Uint8Array, protocol: Protocol): BlockSchema {
  const { version, block = wire.Block.decode(new Uint8Array()) } = wire.Schema.decode(bytes);
  return { version, ...parseBlock(block, { protocol, blocks: new Map() }) };
}

function parseBlock(block: wire.Block, reading: Reading): ParsedBlock {
  const attributes = block.attributes.map((bytes) => parseAttribute(bytes, reading.protocol));
  const blocks = block.blocks.map(({ name, block, nesting, minItems, maxItems }): Field => {
    const { type, description, deprecated } = parseNestedBlock(block, reading);
    return {
      key: name,
      name,
      type: nest(nesting, type),
      block: BLOCK_NESTINGS[nesting],
      neverNull: nesting !== wire.Nesting.SINGLE,
      required: minItems > 0,
      minItems,
      maxItems: maxItems || undefined,
      description,
      deprecated,
    };
  });
  const type = objectOf([...attributes, ...blocks]);
  return { type, description: block.description || undefined, deprecated: block.deprecated };
}

function parseNestedBlock(bytes: Uint8Array, reading: Reading): ParsedBlock {
  const key = createHash("sha256").update(bytes).digest("base64");
  const parsed = reading.blocks.get(key) ?? parseBlock(wire.Block.decode(bytes), reading);
  reading.blocks.set(key, parsed);
  return parsed;
}

function parseAttribute(bytes: Uint8Array, protocol: Protocol): Field {
  const attribute = wire.Attribute.decode(bytes);
  const { name, nested, required, computed, sensitive, deprecated } = attribute;
  const members = nested?.attributes.map((member) => parseAttribute(member, protocol)) ?? [];
  return {
    key: name,
    name,
    type: nested ? nest(nested.nesting, objectOf(members)) : parseType(jsonOf(attribute.type)),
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
export function parseType(notation: Value): Type {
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
      return { kind, element: parseType(argument) };
    case "tuple":
      return { kind, elements: (argument as Value[]).map((element) => parseType(element)) };
    case "object": {
      const members = Object.entries<Value>(argument);
      return objectOf(members.map(([key, member]) => ({ key, name: key, type: parseType(member) })));
    }
    default:
      throw unreadableSchema(`the type ${JSON.stringify(notation)}`);
  }
}

export function parseSignature(bytes: Uint8Array): FunctionSignature {
  const { parameters, variadic, result, summary, description, deprecation } = wire.Signature.decode(bytes);
  const fieldOf = (parameter: wire.Parameter, index: number): Field => ({
    key: parameter.name || `arg${index + 1}`,
    name: parameter.name || `arg${index + 1}`,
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
    parameters: objectOf(fields),
    variadic: variadic !== undefined,
    nullable: [...parameters, ...(variadic ? [variadic] : [])].map(({ nullable }) => nullable),
    returns: objectOf([{ key: "result", name: "result", type, required: true }]),
    description: description || summary || undefined,
    deprecation: deprecation || undefined,
  };
}

/** The type of the argument at a position. */
export function parameterType({ parameters: { fields }, variadic }: FunctionSignature, index: number): Type {
  const type = fields[Math.min(index, fields.length - 1)]?.type ?? { kind: "dynamic" };
  return variadic && index >= fields.length - 1 && type.kind === "list" ? type.element : type;
}
