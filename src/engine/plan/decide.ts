import { diffProperties, type PropertyChange } from "../../model/diff.ts";
import type { GoalOptions } from "../../model/goal.ts";
import { formatPath, overlaps, type PathPattern, parsePathPattern, WILDCARD } from "../../model/property-path.ts";
import type { Plan } from "../../model/provider.ts";
import { isList, isMap, isUnknown, unwrapSecret, type Value } from "../../model/value.ts";
import { equivalent } from "../../model/value-walk.ts";
import type { ResourceRecord } from "../../state/record.ts";

/** Everything that decides whether a resource that exists is kept, updated or replaced. */
export interface Situation {
  readonly prior: ResourceRecord;
  readonly options: Pick<GoalOptions, "replaceOnChanges" | "replacementTrigger" | "deleteBeforeReplace">;
  /** The provider's plan against the prior state, or why the provider does not reach the resource at all. */
  readonly plan: Plan | { readonly action: "move"; readonly reason: string; readonly deleteBeforeReplace?: boolean };
  /** A reason to replace it that does not lie in its own properties. */
  readonly forced?: string;
}

export type Decision =
  | { readonly op: "same"; readonly plan: Plan }
  | {
      readonly op: "update";
      readonly plan: Plan;
      readonly changes: readonly PropertyChange[];
      readonly reason?: string;
    }
  | {
      readonly op: "replace";
      readonly changes: readonly PropertyChange[];
      readonly reason: string;
      readonly deleteFirst: boolean;
    };

export function decide({ prior, options, plan, forced }: Situation): Decision {
  const deleteFirst = options.deleteBeforeReplace ?? plan.deleteBeforeReplace ?? false;
  if (plan.action === "move") return { op: "replace", changes: [], reason: plan.reason, deleteFirst };

  const found = plan.action === "none" ? [] : (plan.changes ?? diffProperties(prior.inputs, plan.inputs));
  const changes = markReplacing(found, options.replaceOnChanges ?? []);
  const replace = (reason: string): Decision => ({ op: "replace", changes, reason, deleteFirst });
  const culprits = changes.filter((change) => change.replaces);
  const tainted = prior.tainted && `its last ${prior.tainted.operation} did not finish`;

  if (culprits.length > 0) return replace(describeCulprits(culprits));
  if (plan.action === "replace") return replace(tainted ?? "its provider cannot change it in place");
  if (forced !== undefined) return replace(forced);
  if (triggered(prior.replacementTrigger, options.replacementTrigger))
    return replace("its `replacementTrigger` changes");
  if (plan.action !== "none" || tainted) return { op: "update", plan, changes, reason: tainted };
  return { op: "same", plan };
}

/** Adding or removing the option replaces nothing. */
function triggered(before: Value = null, after: Value = null): boolean {
  return before !== null && after !== null && !equivalent(before, after);
}

function describeCulprits(culprits: readonly PropertyChange[]): string {
  const names = [...new Set(culprits.map(({ path }) => `\`${formatPath(path)}\``))];
  const listed = names.length > 3 ? `${names.slice(0, 3).join(", ")} and more` : names.join(", ");
  if (culprits.every(({ after }) => isUnknown(unwrapSecret(after)))) return `${listed} may change`;
  return `${listed} ${names.length > 1 ? "change" : "changes"}`;
}

function markReplacing(changes: readonly PropertyChange[], paths: readonly string[]): readonly PropertyChange[] {
  if (paths.length === 0) return changes;
  const patterns = paths.map(parsePathPattern);
  const touches = ({ path, before, after }: PropertyChange, pattern: PathPattern): boolean =>
    overlaps(pattern, path) && (pattern.length <= path.length || differsAt(before, after, pattern.slice(path.length)));
  return changes.map((change) =>
    patterns.some((pattern) => touches(change, pattern)) ? { ...change, replaces: true } : change,
  );
}

/** For a change that is reported above the pattern, as that of a secret is. */
function differsAt(before: Value | undefined, after: Value | undefined, [segment, ...rest]: PathPattern): boolean {
  const [was, is] = [unwrapSecret(before), unwrapSecret(after)];
  if (segment === undefined || isUnknown(is)) return !equivalent(was, is);
  const partsOf = (value: Value | undefined): Map<string | number, Value> =>
    new Map<string | number, Value>(isList(value) ? value.entries() : isMap(value) ? Object.entries(value) : []);
  const [wasParts, isParts] = [partsOf(was), partsOf(is)];
  const keys = segment === WILDCARD ? [...wasParts.keys(), ...isParts.keys()] : [segment];
  return keys.some((key) => differsAt(wasParts.get(key), isParts.get(key), rest));
}
