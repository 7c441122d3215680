import { isList, isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { snakeCase } from "../schema/names.ts";
import { isCollection, type ObjectType, type Type } from "../schema/type.ts";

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
  const entries = type.fields.flatMap(({ key, name, single, type }): [string, PropertyLayout][] => {
    const values = objects.map((object) => own(object, key) ?? null).filter((value) => value !== null);
    if (values.length === 0) return [];
    const entry = {
      ...(snakeCase(name) !== key && { key }),
      ...(single && { single }),
      ...contentLayout(type, values),
    };
    return Object.keys(entry).length > 0 ? [[name, entry]] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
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
  const names = new Set([...Object.keys(outputs), ...Object.keys(layout)]);
  const entries = [...names].flatMap((name): [string, Value][] => {
    const { key = snakeCase(name), single, maps = 0, within } = own(layout, name) ?? {};
    const value = restoreContent(own(outputs, name) ?? null, maps, within);
    if (single) return [[key, value === null ? [] : [value]]];
    return value === null ? [] : [[key, value]];
  });
  return Object.fromEntries(entries);
}

function restoreContent(value: Value, maps: number, within: Layout | undefined): Value {
  if (isList(value)) return value.map((item) => restoreContent(item, maps, within));
  if (!isMap(value)) return value;
  return maps > 0 ? mapValues(value, (item) => restoreContent(item, maps - 1, within)) : restore(value, within);
}
