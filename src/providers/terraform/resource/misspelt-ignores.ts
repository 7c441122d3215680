import { PlinthError } from "../../../model/diagnostic.ts";
import { formatPath, type PathPattern, parsePathPattern, WILDCARD } from "../../../model/property-path.ts";
import type { Plan } from "../../../model/provider.ts";
import { type Field, isCollection, type ObjectType, shownType, type Type } from "../../../protocols/terraform/type.ts";
import { closest } from "../../../util/suggest.ts";
import { camelCase } from "../schema/names.ts";
import type { ResourceExchange } from "./snapshot.ts";

/**
 * A path in `ignoreChanges` that is misspelt, or spelt as in Terraform, ignores nothing. That stops a plan which would
 * change the property that was meant. A path that resembles no property passes: a transform may give it to every resource.
 */
export function checkIgnored({ subject, context }: ResourceExchange, patterns: readonly string[], plan: Plan): void {
  for (const text of patterns) {
    const given = parsePathPattern(text);
    const meant = respell(subject.type, given);
    if (!meant || formatPath(meant) === formatPath(given)) continue;
    const message = `\`ignoreChanges\` has ${JSON.stringify(text)}, which is not the path of a property`;
    const hint = `Did you mean ${JSON.stringify(formatPath(meant))}?`;
    const isAtStake = plan.changes?.some(({ path }) => path[0] === meant[0]);
    if (isAtStake) throw new PlinthError(message, { hint });
    context.log({ severity: "warning", message, hint });
  }
}

/** The path as the schema spells it, or `undefined` if it resembles none. */
function respell(type: Type, path: PathPattern): PathPattern | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return path;
  const through = (name: PathPattern[number], inner: Type): PathPattern | undefined => {
    const below = respell(inner, rest);
    return below && [name, ...below];
  };
  if (isCollection(type)) return through(step, type.element);
  if (type.kind !== "object" || step === WILDCARD) return path;
  // Terraform indexes a block of at most one, which is an object here.
  if (typeof step === "number") return respell(type, rest);
  const field = fieldLike(type, step);
  return field && through(field.name, shownType(field));
}

function fieldLike(type: ObjectType, name: string): Field | undefined {
  const inputs = type.fields.filter(({ readOnly }) => !readOnly).map((field) => field.name);
  return type.byName.get(name) ?? type.byKey.get(name) ?? type.byName.get(closest(camelCase(name), inputs) ?? "");
}
