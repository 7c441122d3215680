import type { Field, ObjectType } from "../../../protocols/terraform/type.ts";
import { groupBy } from "../../../util/group.ts";
import { typeOf } from "../boundary/types.ts";
import type { Attribute, Body } from "../syntax/body.ts";
import type { Problems } from "../syntax/problems.ts";
import { placeOf } from "../syntax/source.ts";
import {
  convert,
  DYNAMIC,
  hasDynamic,
  listValue,
  type Marks,
  mapValue,
  objectValue,
  setValue,
  type TfType,
  type TfValue,
  tupleValue,
  unknownValue,
  ValueError,
  withMarks,
} from "../values/index.ts";
import { asBlock, blockOf, constraintOf, layoutOf, schemaFor } from "./block-schema.ts";
import { type BlockInstance, type DecodeContext, expandBlock } from "./dynamic-blocks.ts";
import { evaluate } from "./evaluate.ts";
import type { Scope } from "./scope.ts";

/** A body as one object, with every field of the schema. A part that has an error is unknown. */
export function decodeBody(body: Body, schema: ObjectType, scope: Scope, problems: Problems): TfValue {
  return decode(body, schema, { scope, problems, bindings: undefined }, 0);
}

function decode(body: Body, schema: ObjectType, context: DecodeContext, marks: Marks): TfValue {
  const bodySchema = schemaFor(body, schema);
  const { attributes, blocks } = body.content(bodySchema, context.problems);
  const entries = new Map(layoutOf(schema).absent);
  for (const [name, attribute] of attributes) {
    entries.set(name, withMarks(attributeValue(attribute, schema.byKey.get(name) as Field, context), marks));
  }
  const expanded = blocks.flatMap((block) => expandBlock(block, bodySchema, context));
  const byType = groupBy(expanded, ({ type }) => [type]);
  for (const name of bodySchema.blocks.keys()) {
    const [field, instances] = [schema.byKey.get(name), byType.get(name)];
    // An attribute that a `dynamic` block leaves without members stays null: `[]` would remove those that exist.
    if (!field || (!instances && !(field.block && field.minItems))) continue;
    checkCount(field, instances ?? [], body, context.problems);
    entries.set(name, blocksValue(field, instances ?? [], context) ?? (entries.get(name) as TfValue));
  }
  const type = typeOf(schema);
  return objectValue(entries, type.kind === "object" && !hasDynamic(type) ? type : undefined);
}

function attributeValue({ name, expression }: Attribute, field: Field, context: DecodeContext): TfValue {
  const value = evaluate(expression, context.scope, context.problems, context.bindings);
  try {
    return convert(value, constraintOf(field));
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    // The keys of a marked map are as secret as its values.
    const reason = value.deepMarks ? error.reason : error.message;
    context.problems.add(expression.range, `the argument "${name}" is not valid: ${reason}`);
    return unknownValue(typeOf(field.type));
  }
}

function checkCount(field: Field, instances: readonly BlockInstance[], body: Body, problems: Problems): void {
  if (field.block === "map" || instances.some(({ unknown }) => unknown)) return;
  const min = field.block === "group" ? 0 : (field.minItems ?? 0);
  const max = field.block === "single" || field.block === "group" ? 1 : field.maxItems;
  const blocks = (count: number): string => `${count} "${field.key}" block${count === 1 ? " is" : "s are"}`;
  const extra = max ? instances[max] : undefined;
  if (instances.length < min) problems.add(body.range, `at least ${blocks(min)} required`);
  else if (max && extra) problems.add(extra.range, `at most ${blocks(max)} allowed`);
}

/** Undefined if the field is as if it were absent. */
function blocksValue(field: Field, instances: readonly BlockInstance[], context: DecodeContext): TfValue | undefined {
  const schema = field.block ? blockOf(field.type) : asBlock(blockOf(field.type));
  const items = instances.map(({ body, bindings, marks }) => decode(body, schema, { ...context, bindings }, marks));
  const element = typeOf(blockOf(field.type));
  const nesting = field.block ?? field.type.kind;
  if (instances.some(({ unknown }) => unknown)) {
    const untyped = hasDynamic(element) && (nesting === "list" || nesting === "map");
    return untyped ? DYNAMIC : unknownValue(typeOf(field.type));
  }
  if (nesting === "list") return hasDynamic(element) ? tupleValue(items) : listValue(element, items);
  if (nesting === "set") return setValue(element, items);
  return nesting === "map" ? byLabel(instances, items, element, context.problems) : items[0];
}

function byLabel(instances: readonly BlockInstance[], items: TfValue[], element: TfType, problems: Problems): TfValue {
  const [entries, seen] = [new Map<string, TfValue>(), new Map<string, BlockInstance>()];
  let marks = 0;
  for (const [index, instance] of instances.entries()) {
    const label = String(instance.key?.value);
    const earlier = seen.get(label);
    if (earlier) {
      problems.add(
        instance.range,
        `two "${instance.type}" blocks have the same label`,
        `The other is at ${placeOf(earlier.range)}.`,
      );
    }
    marks |= instance.key?.marks ?? 0;
    seen.set(label, instance);
    entries.set(label, items[index] as TfValue);
  }
  return withMarks(hasDynamic(element) ? objectValue(entries) : mapValue(element, entries), marks);
}
