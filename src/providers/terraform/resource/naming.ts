import { proposedName } from "../../../model/autonaming.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import type { Autonaming, PlanRequest } from "../../../model/provider.ts";
import { isUnknown, own, UNKNOWN, unwrapSecret, type Value, type ValueMap } from "../../../model/value.ts";
import type { Member } from "../schema/catalog.ts";
import type { Naming } from "../schema/quirks.ts";

const SUFFIX_LENGTH = 7;

const attribute = ({ type }: Member, inputs: ValueMap, key: string): Value =>
  unwrapSecret(own(inputs, type.byKey.get(key)?.name ?? key)) ?? null;

const isSet = (member: Member, inputs: ValueMap, key: string): boolean => attribute(member, inputs, key) !== null;

/** Under Pulumi's tokens a resource gets a name if the program gives it none, and keeps it until it is replaced. */
export function withName(member: Member, { inputs, prior, name, seed, autonaming }: PlanRequest): ValueMap {
  const { type, naming = autonaming && autonaming.mode !== "disable" ? member.namingIfAsked : undefined } = member;
  const field = naming?.generated ? type.byKey.get(naming.key) : undefined;
  if (!naming || !field || isSet(member, inputs, naming.key) || isSet(member, inputs, `${naming.key}_prefix`)) {
    return inputs;
  }
  const kept = prior && (own(prior.inputs, field.name) ?? own(prior.outputs, field.name) ?? null);
  const flag = naming.ending && attribute(member, inputs, naming.ending.when);
  if (isUnknown(flag)) return { ...inputs, [field.name]: kept ?? UNKNOWN };
  const hasEnding = String(flag) === "true";
  const outgrown = naming.ending && typeof kept === "string" && kept.endsWith(naming.ending.text) !== hasEnding;
  const ending = (hasEnding && naming.ending?.text) || "";
  if (kept !== undefined && !outgrown) return { ...inputs, [field.name]: kept };
  const made =
    autonaming && !naming.exact ? fitted(naming, autonaming, field.name, ending) : generate(naming, name, seed, ending);
  return { ...inputs, [field.name]: made };
}

function fitted(naming: Naming, autonaming: Autonaming, property: string, ending: string): string {
  const proposed = proposedName(autonaming, property);
  if (autonaming.mode === "enforce") return proposed;
  const whole = proposed.endsWith(ending) ? proposed : proposed + ending;
  if (whole.length <= naming.maxLength) return naming.lowerCase ? whole.toLowerCase() : whole;
  throw new PlinthError(
    `\`pulumi:autonaming\` gives the name "${whole}", which is over ${naming.maxLength} characters`,
    {
      hint: `Set \`${property}\`, or give this type a shorter pattern.`,
    },
  );
}

function generate(naming: Naming, name: string, seed: string, ending: string): string {
  if (naming.exact) return name;
  const hex = seed.slice(0, SUFFIX_LENGTH);
  const random = naming.lettersOnly ? hex.replace(/\d/g, (digit) => "ghijklmnop".charAt(Number(digit))) : hex;
  const suffix = naming.separator + random + ending;
  const generated = name.slice(0, naming.maxLength - suffix.length) + suffix;
  return naming.lowerCase ? generated.toLowerCase() : generated;
}

/** Terraform deletes before it creates. Pulumi creates first, unless the two objects would be in each other's way. */
export function deletesFirst(member: Member, inputs: ValueMap): boolean {
  const { bridged, naming, deletedFirst } = member;
  if (!bridged || deletedFirst) return true;
  return naming !== undefined && (naming.exact === true || isSet(member, inputs, naming.key));
}
