// What decoding needs to know of a provider's schema, worked out once for each.
import { type Field, isCollection, type ObjectType, type Type } from "../../../protocols/terraform/type.ts";
import { typeOf } from "../boundary/types.ts";
import { type Body, type BodySchema, bodySchema } from "../syntax/body.ts";
import { Problems } from "../syntax/problems.ts";
import {
  compareStrings,
  hasDynamic,
  listValue,
  mapValue,
  nullValue,
  objectType,
  objectValue,
  setValue,
  type TfType,
  type TfValue,
  tupleValue,
} from "../values/index.ts";

export interface Layout {
  readonly body: BodySchema;
  /** The value of each field when it is not set, in the order of an object's attributes. */
  readonly absent: ReadonlyMap<string, TfValue>;
  /** The attributes that may also be written as blocks. */
  readonly ambiguous: BodySchema | undefined;
}

const layouts = new WeakMap<ObjectType, Layout>();

export function layoutOf(schema: ObjectType): Layout {
  let layout = layouts.get(schema);
  if (!layout) {
    const fields = [...schema.fields].sort((a, b) => compareStrings(a.key, b.key));
    const either = fields.filter(mayBeBlocks);
    layout = {
      body: bodySchemaOf(fields, new Set()),
      absent: new Map(fields.map((field) => [field.key, absentValue(field)])),
      ambiguous: either.length > 0 ? bodySchemaOf(either, new Set(either.map(({ key }) => key))) : undefined,
    };
    layouts.set(schema, layout);
  }
  return layout;
}

/** A list or set of objects, unless its members have flags of their own, as those of newer providers do. */
const mayBeBlocks = ({ block, nested, type }: Field): boolean =>
  !block && !nested && (type.kind === "list" || type.kind === "set") && type.element.kind === "object";

/** The schema of the inside of a nested block. */
export const blockOf = (type: Type): ObjectType => (isCollection(type) ? type.element : type) as ObjectType;

function bodySchemaOf(fields: readonly Field[], asBlocks: ReadonlySet<string>): BodySchema {
  const attributes = fields.filter(({ block, key }) => !block && !asBlocks.has(key));
  const blocks = fields.filter(({ block, key }) => block || asBlocks.has(key));
  return bodySchema({
    optional: attributes.map(({ key }) => key),
    required: attributes.filter(({ required }) => required).map(({ key }) => key),
    blocks: Object.fromEntries([
      ...blocks.map(({ key, block }) => [key, block === "map" ? ["key"] : []]),
      ["dynamic", ["type"]],
    ]),
  });
}

/** The schema to read one body with: an attribute that this body writes as blocks counts as a block. */
export function schemaFor(body: Body, schema: ObjectType): BodySchema {
  const { body: usual, ambiguous } = layoutOf(schema);
  if (!ambiguous) return usual;
  const { blocks } = body.extract(ambiguous, new Problems());
  const names = blocks.map(({ type, labels }) => (type === "dynamic" ? (labels[0] ?? "") : type));
  const asBlocks = new Set(names.filter((name) => ambiguous.blocks.has(name)));
  return asBlocks.size === 0 ? usual : bodySchemaOf(schema.fields, asBlocks);
}

const blockSchemas = new WeakMap<ObjectType, ObjectType>();

/** The members of an object type that is written as a block: each may be left out. */
export function asBlock(type: ObjectType): ObjectType {
  let block = blockSchemas.get(type);
  if (!block) {
    const fields = type.fields.map(({ key, type }): Field => ({ key, name: key, type }));
    const byKey = new Map(fields.map((field) => [field.key, field]));
    block = { kind: "object", fields, byKey, byName: byKey };
    blockSchemas.set(type, block);
  }
  return block;
}

function absentValue({ block, type }: Field): TfValue {
  if (!block || block === "single") return nullValue(typeOf(type));
  const element = typeOf(blockOf(type));
  if (block === "group") return objectValue(layoutOf(blockOf(type)).absent);
  if (block === "set") return setValue(element, []);
  if (block === "list") return hasDynamic(element) ? tupleValue([]) : listValue(element, []);
  return hasDynamic(element) ? objectValue([]) : mapValue(element, []);
}

const constraints = new WeakMap<Field, TfType>();

/** What an attribute's value is converted to. In a nested attribute, the members that are not required may be left out. */
export function constraintOf(field: Field): TfType {
  if (!field.nested) return typeOf(field.type);
  let constraint = constraints.get(field);
  if (!constraint) {
    const { fields } = blockOf(field.type);
    const optional = new Map(fields.filter(({ required }) => !required).map(({ key }) => [key, undefined]));
    const element = objectType(
      fields.map((member) => [member.key, constraintOf(member)]),
      optional,
    );
    constraint = isCollection(field.type) ? { kind: field.type.kind, element } : element;
    constraints.set(field, constraint);
  }
  return constraint;
}
