// The places in an object's state where a program could have written something.
import { isList, isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import {
  absentValue,
  type Field,
  isCollection,
  mapFields,
  type ObjectType,
  type Type,
} from "../../../protocols/terraform/type.ts";
import { memberType } from "../../../protocols/terraform/values/equality.ts";
import type { AttributePath } from "../../../protocols/terraform/values/paths.ts";

/** An attribute or block at one place, such as `spec.0.replicas`. The members of a set share theirs: `ingress.*.self`. */
export interface Slot {
  readonly place: string;
  readonly field: Field;
  readonly parent: Slot | undefined;
  /** The objects that have it: one, or the members of a set. */
  readonly owners: ValueMap[];
}

export const valuesIn = ({ owners, field }: Slot): Value[] => owners.map((owner) => own(owner, field.key) ?? null);

const placeIn = (place: string, type: Type, step: string | number): string =>
  `${place}${place && "."}${type.kind === "set" ? "*" : step}`;

/** By place, each after its parent. */
export function slotsOf(root: ObjectType, state: ValueMap): Map<string, Slot> {
  const slots = new Map<string, Slot>();
  const visit = (type: Type, value: Value, at: string, parent: Slot | undefined): void => {
    if (isCollection(type) && (isList(value) || isMap(value))) {
      for (const [key, item] of Object.entries(value)) visit(type.element, item, placeIn(at, type, key), parent);
    }
    if (type.kind !== "object" || !isMap(value)) return;
    for (const field of type.fields.filter(({ readOnly }) => !readOnly)) {
      const place = placeIn(at, type, field.key);
      const slot: Slot = slots.get(place) ?? { place, field, parent, owners: [] };
      slots.set(place, slot);
      slot.owners.push(value);
      visit(field.type, own(value, field.key) ?? null, place, slot);
    }
  };
  visit(root, state, "", undefined);
  return slots;
}

/** The place that a provider's path leads to. */
export function placeOf(root: ObjectType, path: AttributePath): string {
  let [place, type]: [string, Type | undefined] = ["", root];
  for (const step of path) {
    if (!type) break;
    [place, type] = [placeIn(place, type, step), memberType(type, step)];
  }
  return place;
}

/** A state with only what passes a test. The rest is unset. */
export function pick(root: ObjectType, state: ValueMap, keeps: (place: string, value: Value) => boolean): ValueMap {
  const visit = (type: Type, value: Value, at: string): Value => {
    if (isCollection(type)) {
      const inside = (item: Value, key: string | number): Value => visit(type.element, item, placeIn(at, type, key));
      return isList(value) ? value.map(inside) : isMap(value) ? mapValues(value, inside) : value;
    }
    if (type.kind !== "object" || !isMap(value)) return value;
    return mapFields(type, (field) => {
      const [place, item] = [placeIn(at, type, field.key), own(value, field.key) ?? null];
      return keeps(place, item) ? visit(field.type, item, place) : absentValue(field);
    });
  };
  return visit(root, state, "") as ValueMap;
}
