// Where the plans and reads of Terraform's legacy SDK differ from what an object needs.
import { isList, isMap, own, unwrapSecret, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { isCollection, type ObjectType, type Type } from "../../../protocols/terraform/type.ts";
import { isBlank, memberType, same } from "../../../protocols/terraform/values/equality.ts";

/** The legacy SDK returns an unset collection as null from one call and as empty from the next, which is no change. */
export function withoutFalseDrift(type: ObjectType, before: ValueMap, after: ValueMap): ValueMap {
  if (before === after) return after;
  const [was, is] = [emptyAsNull(type, before) as ValueMap, emptyAsNull(type, after) as ValueMap];
  return mapValues(after, (value, key) =>
    same(memberType(type, key), own(was, key) ?? null, own(is, key) ?? null) ? (own(before, key) ?? null) : value,
  );
}

/** A computed attribute is left alone, since the provider plans to fill it in for as long as it is null. */
function emptyAsNull(type: Type | undefined, value: Value): Value {
  if (isList(value)) return value.map((item, index) => emptyAsNull(memberType(type, index), item));
  if (!isMap(value) || type?.kind === "dynamic") return value;
  return mapValues(value, (item, key) => {
    const field = type?.kind === "object" ? type.byKey.get(key) : undefined;
    const isUnset = field && !field.computed && isCollection(field.type) && isBlank(item);
    return isUnset ? null : emptyAsNull(memberType(type, key), item);
  });
}

/** When the last default tag is removed, AWS's provider plans no change for an object until it has read it again. */
export function hasFormerDefaultTags(state: ValueMap, settings: ValueMap): boolean {
  const defaults = unwrapSecret(own(settings, "defaultTags"));
  const hasDefaults = isMap(defaults) && !isBlank(unwrapSecret(own(defaults, "tags")));
  return !hasDefaults && isBlank(own(state, "tags")) && !isBlank(own(state, "tags_all"));
}
