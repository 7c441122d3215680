import { withMarks } from "./marks.ts";
import { hasOptional, type TfType, typeAt } from "./types.ts";
import { isMapping, isSequence, objectValue, type TfValue, tupleValue } from "./value.ts";

/**
 * Fills in the defaults of `optional(TYPE, DEFAULT)` attributes that are absent or null, at every depth. The result is
 * made of tuples and objects, so `convert` it to the constraint afterwards.
 */
export function applyDefaults(value: TfValue, constraint: TfType): TfValue {
  if (!hasOptional(constraint)) return value;
  const fill = (part: TfValue, step: string | number): TfValue => {
    const inner = typeAt(constraint, step);
    return inner ? applyDefaults(part, inner) : part;
  };
  if (isSequence(value) && value.value.length > 0) return withMarks(tupleValue(value.value.map(fill)), value.marks);
  if (!isMapping(value)) return value;
  const entries = new Map(value.value);
  if (constraint.kind === "object")
    for (const [name, fallback] of constraint.optional ?? [])
      if (fallback && (entries.get(name)?.kind ?? "null") === "null") entries.set(name, fallback);
  if (entries.size === 0) return value;
  for (const [name, part] of entries) entries.set(name, fill(part, name));
  return withMarks(objectValue(entries), value.marks);
}
