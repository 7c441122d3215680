import { diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { AppliedTransform } from "../../model/explanation.ts";
import type { Goal } from "../../model/goal.ts";
import { packageOf } from "../../model/urn.ts";
import { kindOf } from "./declaration.ts";
import type { Inherited, TransformChain } from "./inheritance.ts";

export interface Transformed {
  readonly goal: Goal;
  readonly applied: readonly AppliedTransform[];
}

/** Runs a chain of transforms in order, each on the result of the one before. */
export async function runTransforms(original: Goal, ...chains: (TransformChain | undefined)[]): Promise<Transformed> {
  let goal = original;
  const applied = (original.transformedAt ?? []).map(
    (source): AppliedTransform => ({ kind: "transformation", source, changed: true }),
  );
  for (const chain of chains) {
    for (let link = chain; link; link = link.above) {
      for (const transform of link.transforms) {
        const { source } = transform;
        const result = await transform.run(goal).catch((error: unknown) => {
          throw new PlinthError(
            diagnosticsOf(error, { source }).map((each) => ({
              ...each,
              message: `a transform failed: ${each.message}`,
            })),
          );
        });
        applied.push({ kind: "transform", owner: link.owner, source, changed: result !== undefined });
        if (!result) continue;
        const {
          inputs,
          options,
          inputDependencies = goal.inputDependencies,
          inputOutputs = goal.inputOutputs,
        } = result;
        // No SDK has these options, so none hands them back.
        const { createBeforeDestroy, replaceBecause, changeAfterImport } = goal.options;
        const kept = { createBeforeDestroy, replaceBecause, changeAfterImport, ...options };
        goal = { ...goal, inputs, options: kept, inputDependencies, inputOutputs };
      }
    }
  }
  return { goal, applied };
}

/** Lets transforms see what a goal inherits. What they leave as it was stays inherited, and so keeps its origin. */
export async function withInheritedShown(
  goal: Goal,
  above: Inherited,
  transform: (goal: Goal) => Promise<Transformed>,
): Promise<Transformed> {
  const served = goal.kind === "custom" && kindOf(goal) !== "provider" && !goal.options.providers?.length;
  const inherited = {
    protect: above.protect?.value,
    retainOnDelete: above.retainOnDelete,
    deletedWith: above.deletedWith,
    provider: served ? above.providers.get(packageOf(goal.type))?.provider : undefined,
  };
  const unset = (["protect", "retainOnDelete", "deletedWith", "provider"] as const).filter(
    (name) => goal.options[name] === undefined,
  );
  const shown = Object.fromEntries(unset.map((name) => [name, inherited[name]]));
  const result = await transform({ ...goal, options: { ...goal.options, ...shown } });
  const { options } = result.goal;
  const untouched = Object.fromEntries(
    unset.filter((name) => options[name] === inherited[name]).map((name) => [name, undefined]),
  );
  return { ...result, goal: { ...result.goal, options: { ...options, ...untouched } } };
}
