// A plugin's answer to Diff, as property changes.
import { diffProperties, type PropertyChange } from "../../model/diff.ts";
import { formatPath, overlaps, type PropertyPath, valueAt } from "../../model/property-path.ts";
import type { ResourceState } from "../../model/provider.ts";
import { isSecret, UNKNOWN, type ValueMap } from "../../model/value.ts";
import type { DiffResponse } from "../../protocols/pulumi/gen/provider.ts";
import { pathOf } from "../../protocols/pulumi/plugin/failures.ts";

type Prior = Pick<ResourceState, "inputs" | "outputs">;

export interface Verdict {
  readonly action: "none" | "update" | "replace";
  readonly changes: readonly PropertyChange[];
}

export function interpretDiff(diff: DiffResponse, prior: Prior, inputs: ValueMap): Verdict {
  const compared = diffProperties(prior.inputs, inputs);
  // A plugin that has no opinion leaves it to a comparison of the inputs.
  const differs = diff.changes === "DIFF_UNKNOWN" ? compared.length > 0 : diff.changes !== "DIFF_NONE";
  if (!differs) return { action: "none", changes: [] };

  const detailed = diff.hasDetailedDiff && diff.changes !== "DIFF_UNKNOWN";
  const changes = detailed ? detailedChanges(diff, prior, inputs) : listedChanges(diff, compared, prior, inputs);
  const causes = diff.replaces.map(pathOf);
  const explained = changes.some((change) => change.replaces);
  return {
    action: explained || causes.length > 0 ? "replace" : "update",
    // `replaces` names whole properties, so it is used only where the details do not say which part is to blame.
    changes: explained
      ? changes
      : changes.map((change) => ({ ...change, replaces: causes.some((cause) => overlaps(cause, change.path)) })),
  };
}

function detailedChanges(diff: DiffResponse, prior: Prior, inputs: ValueMap): PropertyChange[] {
  const changes = new Map<string, PropertyChange>();
  for (const [property, { kind, inputDiff }] of diff.detailedDiff) {
    const named = pathOf(property);
    const path = outsideSecrets(named, [prior.inputs, prior.outputs, inputs]);
    const how = path.length < named.length ? "UPDATE" : kind;
    const before = (inputDiff ? undefined : valueAt(prior.outputs, path)) ?? valueAt(prior.inputs, path);
    const key = formatPath(path);
    changes.set(key, {
      path,
      before: how.startsWith("ADD") ? undefined : (before ?? null),
      after: how.startsWith("DELETE") ? undefined : (valueAt(inputs, path) ?? UNKNOWN),
      replaces: kind.endsWith("_REPLACE") || changes.get(key)?.replaces === true,
    });
  }
  return [...changes.keys()].sort().flatMap((key) => changes.get(key) ?? []);
}

/** A secret's keys are secret too, so a path stops where one begins. */
function outsideSecrets(path: PropertyPath, roots: readonly ValueMap[]): PropertyPath {
  const depth = path.findIndex((_, index) => roots.some((root) => isSecret(valueAt(root, path.slice(0, index + 1)))));
  return depth < 0 ? path : path.slice(0, depth + 1);
}

function listedChanges(
  diff: DiffResponse,
  compared: readonly PropertyChange[],
  prior: Prior,
  inputs: ValueMap,
): PropertyChange[] {
  const named = [...new Set([...diff.diffs, ...diff.replaces])].map((property) =>
    outsideSecrets(pathOf(property), [prior.inputs, prior.outputs, inputs]),
  );
  const relevant = compared.filter(({ path }) => diff.diffs.length === 0 || named.some((name) => overlaps(name, path)));
  // The plugin may also have compared with the outputs, where a refresh records drift.
  const drifted = named
    .filter((path) => !compared.some((change) => overlaps(path, change.path)))
    .map((path) => ({ path, before: valueAt(prior.outputs, path), after: valueAt(inputs, path) }))
    .filter(({ before, after }) => before !== undefined || after !== undefined);
  return [...relevant, ...drifted];
}
