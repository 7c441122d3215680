import type { Goal, GoalOptions } from "../../model/goal.ts";
import type { Monitor, Registration } from "../../model/monitor.ts";
import { hookNames } from "../../model/named-hook.ts";
import { describeUrn, packageOf, type Urn } from "../../model/urn.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import type { ResourceRecord } from "../../state/record.ts";
import { closure } from "../../util/graph.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import { hashAssets } from "../resolve/assets.ts";
import { checkGoal } from "../resolve/check-goal.ts";
import { anyFailed, type Declaration, outcomeOf } from "../resolve/declaration.ts";
import { type Inherited, inherit } from "../resolve/inheritance.ts";
import { allNeeds, findNeeds } from "../resolve/needs.ts";
import type { Transformed } from "../resolve/transforms.ts";
import type { Deployment } from "./deployment.ts";
import type { RunContext } from "./resource-steps.ts";

/** Has a component's provider make it. The provider registers the component and its children through `monitor`. */
export async function constructRemote(
  run: RunContext,
  deployment: Deployment,
  monitor: Monitor,
  transformed: Transformed,
  parent: Declaration,
): Promise<Registration> {
  const { registry } = deployment;
  const { goal } = transformed;
  const urn = registry.urnFor(goal, parent.urn);
  registry.checkUnique(urn);
  checkGoal(goal);
  const inherited = inherit(parent.inherited, urn, goal);
  registry.reserve(urn, transformed);
  try {
    const instance = await constructorOf(run, deployment, { urn, goal, parent, inherited });
    if (instance && !run.status.halted) {
      if (instance.known) await instance.ready();
      const inputs = await hashAssets(goal.inputs, run.info.directory);
      run.report.redactor.learn(inputs);
      registry.reserve(urn, { ...transformed, goal: { ...goal, inputs: await instance.markSecrets(urn, goal) } });
      const request = {
        goal: { ...goal, parent: parent.urn, inputs, options: handedDown(goal, inherited) },
        monitor,
        config: instance.config,
      };
      const result = await instance.ask({ urn, source: goal.source }, (provider, context) =>
        provider.construct(request, context),
      );
      run.report.redactor.learn(result.outputs);
      const made = registry.tryFind(result.urn);
      if (made) {
        const outcome = outcomeOf(await made.finished);
        const descendantsChange = run.info.preview && hasChangesInside(run, deployment, made);
        return {
          ...result,
          outcome,
          complete: outcome === "ok" && instance.known,
          ...(descendantsChange && { descendantsChange }),
        };
      }
    }
  } finally {
    registry.release(urn);
  }

  // It was not constructed, so it is declared as an empty component, and nothing is concluded about its children.
  deployment.deferred.add({
    kind: "children",
    parent: urn,
    reason: `${describeUrn(urn)} cannot be constructed yet`,
    source: goal.source,
  });
  const outcome = outcomeOf(await registry.declare(transformed, parent).finished);
  return { urn, outcome, outputs: {}, complete: false };
}

/** The instance that constructs it, once all that it needs has had its step; `undefined` if one of those failed. */
async function constructorOf(
  run: RunContext,
  deployment: Deployment,
  facts: Pick<Declaration, "urn" | "goal" | "parent" | "inherited">,
): Promise<ProviderInstance | undefined> {
  const { registry } = deployment;
  const { urn, goal, inherited } = facts;
  const packageName = packageOf(goal.type);
  deployment.usage.note(inherited.providers, packageName);
  if ((await anyFailed(allNeeds(findNeeds(registry, facts)))) || run.status.halted) return undefined;
  const { key } = await registry.requireProvider(inherited.providers, packageName, goal.options).finished;

  for (const { provider } of inherited.providers.values()) {
    const result = await registry.find(provider).finished;
    if (result.key !== undefined && !containsUnknown(run.ledger.get(result.key).inputs)) continue;
    // Its functions cannot be called, so the component may leave out what it would make of their results.
    deployment.deferred.add({
      kind: "children",
      parent: urn,
      reason: `the config of ${describeUrn(provider)} is unknown`,
      source: goal.source,
    });
  }
  return key === undefined ? undefined : run.providers.of(key);
}

function handedDown({ options }: Goal, inherited: Inherited): GoalOptions {
  return {
    ...options,
    provider: undefined,
    providers: [...inherited.providers.values()].map(({ provider }) => provider),
    protect: inherited.protect?.value,
    retainOnDelete: inherited.retainOnDelete,
    deletedWith: inherited.deletedWith,
  };
}

/**
 * The goal under which a remote component is declared: the caller's, with what its author added. An author's SDK
 * repeats some of the caller's options and drops others, so it can add to them and take none away.
 */
export function joinGoals(caller: Goal, author: Goal, inherited: Inherited): Goal {
  const [outer, inner] = [caller.options, author.options];
  const join = <T>(a: readonly T[] = [], b: readonly T[] = []): T[] => [...new Set([...a, ...b])];
  const handed = new Set<Urn | undefined>([...inherited.providers.values()].map(({ provider }) => provider));
  const added = [...(inner.providers ?? []), inner.provider].filter(
    (provider): provider is Urn => provider !== undefined && !handed.has(provider),
  );
  return {
    ...caller,
    transforms: join(author.transforms, caller.transforms),
    options: {
      ...outer,
      providers: join(outer.providers, added),
      aliases: join(outer.aliases, inner.aliases),
      dependsOn: join(outer.dependsOn, inner.dependsOn),
      hooks: hookNames((point) => join(outer.hooks?.[point], inner.hooks?.[point])),
      protect: outer.protect ?? (inner.protect && !inherited.protect?.value ? true : undefined),
      retainOnDelete: outer.retainOnDelete ?? (inner.retainOnDelete || undefined),
      deletedWith: outer.deletedWith ?? inner.deletedWith,
    },
  };
}

/** A child in the state that no declaration has claimed is about to be deleted. */
function hasChangesInside({ ledger }: RunContext, { claims }: Deployment, component: Declaration): boolean {
  const losesChild = ({ key }: ResourceRecord): boolean =>
    [...ledger.dependentsOf(key)].some((each) => ledger.get(each).parent === key && !claims.claimantOf(each));
  const family = closure([component], ({ children }) => children);
  return [...family].some(({ result, prior }) => result?.change || (prior && losesChild(prior)));
}
