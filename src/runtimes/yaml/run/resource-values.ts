// Reads the values of options that name resources.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { Urn } from "../../../model/urn.ts";
import {
  isList,
  isMap,
  isResourceRef,
  isUnknown,
  type Unknown,
  unwrapSecret,
  type Value,
} from "../../../model/value.ts";
import { describeValue } from "../conform.ts";

/** Null is refused: a provider or parent that `when` left out must not quietly become the default one. */
export function oneResource(marked: Value, option: string): Urn | Unknown {
  const value = unwrapSecret(marked);
  if (isUnknown(value)) return value;
  if (isResourceRef(value)) return value.urn;
  const hint =
    value === null
      ? "A resource that `when` leaves out is null, and so is an instance that does not exist."
      : isMap(value)
        ? 'Choose one instance of a resource that has `forEach`, like ${NAME["KEY"]} or ${NAME[each.key]}.'
        : "Name it like this: ${NAME}";
  throw new PlinthError(`\`${option}\` must be a resource, not ${describeValue(value)}`, { hint });
}

export interface ResourceList {
  readonly urns: readonly Urn[];
  /** If not, there may be more. */
  readonly known: boolean;
}

/** A map stands for its values, so what has `forEach` stands for all its instances. */
export function resourceList(root: Value, option: string, nulls: "skip" | "refuse" = "skip"): ResourceList {
  const found: (Urn | Unknown)[] = [];
  const collect = (marked: Value): void => {
    const value = unwrapSecret(marked);
    if (isList(value) || isMap(value)) for (const item of Object.values(value)) collect(item);
    else if (value !== null || nulls === "refuse") found.push(oneResource(value, option));
  };
  collect(root);
  return { urns: found.filter((each) => typeof each === "string"), known: !found.some(isUnknown) };
}
