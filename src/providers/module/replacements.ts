import type { PropertyChange } from "../../model/diff.ts";
import { isList, isMap, isUnknown, own, unwrapSecret, type Value } from "../../model/value.ts";
import { equivalent } from "../../model/value-walk.ts";
import { type AnyType, propertyOf, type Shape } from "../../sdk/package/type.ts";

/** Flags the changes that touch something declared `replaceOnChange`, at any depth. */
export function markReplacements(changes: readonly PropertyChange[], shape: Shape): readonly PropertyChange[] {
  return changes.map((change) => {
    let types: readonly AnyType[] = [{ spec: { form: { kind: "object", properties: shape } } }];
    for (const step of change.path) {
      types = types.flatMap((type) => partsAt(type, step));
      if (types.some(({ spec }) => spec.replaceOnChange)) return { ...change, replaces: true };
    }
    return types.some((type) => replacesInside(type, change.before, change.after))
      ? { ...change, replaces: true }
      : change;
  });
}

function partsAt({ spec: { form } }: AnyType, step: string | number): readonly AnyType[] {
  if (form.kind === "union") return form.options.flatMap((option) => partsAt(option, step));
  if (form.kind === "list") return typeof step === "number" ? [form.items] : [];
  const part = form.kind === "object" && typeof step === "string" ? propertyOf(form.properties, step) : undefined;
  return part ? [part] : [];
}

/** For a value that changes as a whole: one that is added, removed, secret or unknown. */
function replacesInside(type: AnyType, marked: Value | undefined, markedAfter: Value | undefined): boolean {
  const [before, after] = [unwrapSecret(marked), unwrapSecret(markedAfter)];
  if (equivalent(before, after)) return false;
  if (type.spec.replaceOnChange) return true;
  if (isUnknown(after)) return mayReplace(type);
  const steps = new Set([...stepsOf(before), ...stepsOf(after)]);
  return [...steps].some((step) =>
    partsAt(type, step).some((part) => replacesInside(part, at(before, step), at(after, step))),
  );
}

export function mayReplace({ spec: { form, replaceOnChange } }: AnyType): boolean {
  if (replaceOnChange) return true;
  if (form.kind === "list") return mayReplace(form.items);
  if (form.kind === "union") return form.options.some(mayReplace);
  return form.kind === "object" && Object.values(form.properties).some(mayReplace);
}

function stepsOf(value: Value | undefined): readonly (string | number)[] {
  return isList(value) ? [...value.keys()] : isMap(value) ? Object.keys(value) : [];
}

function at(value: Value | undefined, step: string | number): Value | undefined {
  if (typeof step === "number") return isList(value) ? value[step] : undefined;
  return isMap(value) ? own(value, step) : undefined;
}
