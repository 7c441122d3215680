import { PlinthError } from "../../../model/diagnostic.ts";
import type { Alias, GoalOptions } from "../../../model/goal.ts";
import type { TypeSchema } from "../../../model/schema.ts";
import { reveal } from "../../../model/secrecy.ts";
import { parseUrn, type Urn } from "../../../model/urn.ts";
import { isList, isMap, isResourceRef, isUnknown, UNKNOWN, type Unknown, type Value } from "../../../model/value.ts";
import { containsSecret, someValue } from "../../../model/value-walk.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { OPTION_TYPES } from "../check/option-types.ts";
import { ANY, conform, describeValue } from "../conform.ts";
import type { Options } from "../syntax/tree.ts";
import { flagOf, textOf } from "./builtins.ts";
import type { Evaluation } from "./evaluation.ts";
import { oneResource, resourceList } from "./resource-values.ts";
import type { Scope } from "./scope.ts";

export type Chosen = GoalOptions & { readonly parent?: Urn };

const ALIAS_KEYS = ["urn", "name", "type", "stack", "project", "parent", "noParent"];

/** The options' values, or the name of one that is unknown, without which the resource cannot be declared. */
export async function readOptions(options: Options, evaluation: Evaluation, scope: Scope): Promise<Chosen | string> {
  const chosen: Record<string, unknown> = {};
  for (const [name, expr] of options) {
    const value = await evaluation.read(expr, (given) => readOption(name, given, scope));
    if (isUnknown(value) && name !== "replacementTrigger") return name;
    if (value !== null) chosen[name] = value;
  }
  return chosen as Chosen;
}

function readOption(name: string, value: Value, scope: Scope): Value | readonly Alias[] {
  switch (name) {
    case "replacementTrigger":
      return value;
    case "parent":
    case "provider":
      return oneResource(value, name);
    case "deletedWith":
      return value === null ? null : oneResource(value, name);
    // A preview loses nothing by going on without these. In an update, what made them unknown holds the resource back.
    case "dependsOn":
      return resourceList(value, name).urns;
    case "providers":
    case "replaceWith": {
      const { urns, known } = resourceList(value, name, name === "providers" ? "refuse" : "skip");
      return known ? urns : UNKNOWN;
    }
    default: {
      if (someValue(value, isUnknown)) return UNKNOWN;
      const plain = plainValue(name, value, OPTION_TYPES.get(name) ?? ANY);
      return name === "aliases" && isList(plain) ? plain.map((alias) => readAlias(alias, scope)) : plain;
    }
  }
}

/** For what the state keeps in the clear. */
export function plainValue(name: string, value: Value, type: TypeSchema): Value | Unknown {
  if (containsSecret(value) && type.kind !== "boolean")
    throw new PlinthError(`\`${name}\` is stored in the clear, so it cannot be secret`, { hint: "Use fn::unsecret." });
  return conform(reveal(value), type, {
    onMismatch(problem) {
      throw new PlinthError(`\`${name}\` ${problem}`);
    },
  });
}

function readAlias(alias: Value, { body, prefix }: Scope): Alias {
  const urnOf = (value: Value): Urn => {
    if (isResourceRef(value)) return value.urn;
    parseUrn(textOf(value));
    return value as Urn;
  };
  if (typeof alias === "string") return urnOf(alias);
  if (!isMap(alias)) throw new PlinthError(`an alias must be a URN or a map, not ${describeValue(alias)}`);
  const other = Object.keys(alias).find((key) => !ALIAS_KEYS.includes(key));
  if (other !== undefined)
    throw new PlinthError(`an alias has no key "${other}"`, { hint: didYouMean(other, ALIAS_KEYS) });
  if (alias.urn) return urnOf(alias.urn);
  const [name, type, stack, project] = [alias.name, alias.type, alias.stack, alias.project].map((part) =>
    part === undefined || part === null ? undefined : textOf(part),
  );
  const parent = flagOf(alias.noParent ?? false) ? null : alias.parent ? urnOf(alias.parent) : undefined;
  // A module does not know what its instances are called, so a name that stays inside it is one of its own.
  const staysInside = body.kind === "module" && parent === undefined;
  return { name: name && (staysInside ? prefix + name : name), type, stack, project, parent };
}
