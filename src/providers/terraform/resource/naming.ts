import type { PlanRequest } from "../../../model/provider.ts";
import { own, unwrapSecret, type ValueMap } from "../../../model/value.ts";
import type { Member } from "../schema/catalog.ts";
import type { Naming } from "../schema/quirks.ts";

const SUFFIX_LENGTH = 7;

const isSet = ({ type }: Member, inputs: ValueMap, key: string): boolean =>
  (unwrapSecret(own(inputs, type.byKey.get(key)?.name ?? key)) ?? null) !== null;

/** Under Pulumi's tokens a resource gets a name if the program gives it none, and keeps it until it is replaced. */
export function withName(member: Member, { inputs, prior, name, seed }: PlanRequest): ValueMap {
  const { naming, type } = member;
  const field = naming?.generated ? type.byKey.get(naming.key) : undefined;
  if (!naming || !field || isSet(member, inputs, naming.key) || isSet(member, inputs, `${naming.key}_prefix`)) {
    return inputs;
  }
  const kept = prior && (own(prior.inputs, field.name) ?? own(prior.outputs, field.name) ?? null);
  return { ...inputs, [field.name]: kept === undefined ? generate(naming, name, seed) : kept };
}

function generate({ maxLength, separator, lowerCase, exact }: Naming, name: string, seed: string): string {
  if (exact) return name;
  const suffix = separator + seed.slice(0, SUFFIX_LENGTH);
  const generated = name.slice(0, maxLength - suffix.length) + suffix;
  return lowerCase ? generated.toLowerCase() : generated;
}

/** Terraform deletes before it creates. Pulumi creates first, unless both objects would have the same name. */
export function deletesFirst(member: Member, inputs: ValueMap): boolean {
  const { bridged, naming } = member;
  return !bridged || (naming !== undefined && (naming.exact === true || isSet(member, inputs, naming.key)));
}
