import { isList, isMap, own, setOwn, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { isCollection, type ObjectType, type Type } from "../../../protocols/terraform/type.ts";
import { snakeCase } from "../schema/names.ts";

/**
 * How to get from outputs back to Terraform's shape without the schema, which is gone once the provider is upgraded.
 * It has an entry for each property that needs more than its name in snake case.
 */
export type Layout = { readonly [name: string]: PropertyLayout };

type PropertyLayout = {
  readonly key?: string;
  /** The item of a list, which is empty if the property is absent. */
  readonly single?: true;
  /** How many levels of maps, whose keys are data, lie above any object. */
  readonly maps?: number;
  readonly within?: Layout;
};

/** One layout for all the given objects, which are in Terraform's shape. */
export function layoutOf(type: ObjectType, objects: readonly ValueMap[]): Layout | undefined {
  let layout: Record<string, PropertyLayout> | undefined;
  for (const { key, name, single, type: fieldType } of type.fields) {
    const values = objects.map((object) => own(object, key) ?? null).filter((value) => value !== null);
    if (values.length === 0) continue;
    const content = contentLayout(fieldType, values);
    const renamed = snakeCase(name) !== key;
    if (!renamed && !single && !content.maps && !content.within) continue;
    layout ??= {};
    setOwn(layout, name, { ...(renamed && { key }), ...(single && { single }), ...content });
  }
  return layout;
}

function contentLayout(type: Type, values: readonly Value[]): PropertyLayout {
  if (type.kind === "object") {
    const within = layoutOf(type, values.filter(isMap));
    return within ? { within } : {};
  }
  if (!isCollection(type)) return {};
  const items = values.flatMap((value) => (isList(value) || isMap(value) ? Object.values(value) : []));
  if (items.length === 0) return {};
  const content = contentLayout(type.element, items);
  return type.kind === "map" ? { ...content, maps: (content.maps ?? 0) + 1 } : content;
}

/** The attributes behind outputs that have no secret marks. Null ones are left out. */
export function restore(outputs: ValueMap, layout: Layout = {}): ValueMap {
  const state: Record<string, Value> = {};
  const absent = Object.keys(layout).filter((name) => !Object.hasOwn(outputs, name));
  for (const name of Object.keys(outputs).concat(absent)) {
    const { key = snakeCase(name), single, maps = 0, within } = own(layout, name) ?? {};
    const value = restoreContent(own(outputs, name) ?? null, maps, within);
    if (single) setOwn(state, key, value === null ? [] : [value]);
    else if (value !== null) setOwn(state, key, value);
  }
  return state;
}

function restoreContent(value: Value, maps: number, within: Layout | undefined): Value {
  if (isList(value)) return value.map((item) => restoreContent(item, maps, within));
  if (!isMap(value)) return value;
  return maps > 0 ? mapValues(value, (item) => restoreContent(item, maps - 1, within)) : restore(value, within);
}
