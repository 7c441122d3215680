import { PlinthError } from "../../model/diagnostic.ts";
import type { Goal } from "../../model/goal.ts";
import type { Program } from "../../model/monitor.ts";
import { Selector } from "../../model/selector.ts";
import type { Urn } from "../../model/urn.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import { closure } from "../../util/graph.ts";
import { selectOnly } from "../approval/selection.ts";
import { type Deployment, newDeployment } from "../program/deployment.ts";
import { runProgram } from "../program/lifetime.ts";
import { type Declaration, kindOf } from "../resolve/declaration.ts";
import { observe } from "./observe.ts";
import type { ImportSpec } from "./options.ts";
import type { Run } from "./run.ts";

/**
 * Adopts objects as they are. The program is observed first, so that each lands under its parent and is read through
 * the provider that it would inherit. Parents and providers that are not in the state yet are added to it.
 */
export async function importResources(run: Run, program: Program, specs: readonly ImportSpec[]): Promise<void> {
  const observed = await observe(run, program);
  if (!run.status.ok) return;
  const goals = new Map<Urn, Goal>();
  const earlier = new Map<string, Urn>();
  for (const spec of specs) {
    const goal = goalFor(observed, spec, earlier);
    const urn = observed.registry.urnFor(goal, goal.parent);
    if (goals.has(urn)) throw new PlinthError("it is listed twice in this import", { urn });
    goals.set(urn, goal);
    earlier.set(spec.name, urn);
  }

  const referenced = ({ parent, options }: Goal): Declaration[] =>
    [parent, options.provider, ...(options.providers ?? [])].flatMap((urn) =>
      urn && !goals.has(urn) ? [observed.registry.find(urn)] : [],
    );
  const needed = closure([...goals.values()].flatMap(referenced), ({ goal }) => referenced(goal));
  const replay: Program = async (monitor) => {
    const registered = new Map<Urn | undefined, Promise<unknown>>();
    for (const declaration of observed.registry.all()) {
      const { urn, goal } = declaration;
      const isParent = goals.get(urn)?.kind === "component";
      if (needed.has(declaration) || isParent)
        registered.set(urn, Promise.resolve(await monitor.register(alone(goal))));
    }
    const register = async (goal: Goal): Promise<unknown> => {
      await registered.get(goal.parent);
      return monitor.register(goal);
    };
    for (const [urn, goal] of goals) if (!registered.has(urn)) registered.set(urn, register(goal));
    await Promise.all(registered.values());
  };

  // An import of several resources may have been interrupted, and is then run again as it was.
  const isDone = (urn: Urn, { options }: Goal): boolean => {
    const record = run.ledger.current(urn);
    return goals.size > 1 && record?.adopted === true && [record.id, record.importId].includes(options.import);
  };
  const adopted = new Set(
    [...goals].flatMap(([urn, goal]) => (goal.kind === "component" || isDone(urn, goal) ? [] : [urn])),
  );
  const selection = selectOnly(
    ({ urn, goal, prior }) => adopted.has(urn) || (!prior && kindOf(goal) !== "custom"),
    adopted,
  );
  await runProgram(run, newDeployment(run, selection), replay);
}

function goalFor(
  { registry }: Deployment,
  { type, name, id, protect, ...spec }: ImportSpec,
  earlier: ReadonlyMap<string, Urn>,
): Goal {
  if (spec.component ? id !== undefined : !id)
    throw new PlinthError(
      `${JSON.stringify(name)} ${id ? "is a component, and so has no ID" : "has no ID to import it by"}`,
    );
  const all = [...registry.all()];
  const find = (text: string | undefined, among: readonly Declaration[]): Urn | undefined =>
    text === undefined ? undefined : new Selector(text).findOne(among.map(({ urn }) => urn));
  const parent = earlier.get(spec.parent ?? "") ?? find(spec.parent, all);
  const provider = find(
    spec.provider,
    all.filter(({ goal }) => kindOf(goal) === "provider"),
  );
  const declared = all.filter(
    ({ goal }) => goal.type === type && goal.name === name && (!parent || goal.parent === parent),
  );
  if (declared.length > 1) throw new Selector(name).ambiguous(declared.map(({ urn }) => urn));

  const base: Goal = declared[0]
    ? alone(declared[0].goal)
    : { kind: spec.component ? "component" : "custom", type, name, parent, inputs: {}, options: {} };
  if (spec.component) return base;
  // The inputs only say which values are secret, and must be known.
  const inputs = Object.fromEntries(Object.entries(base.inputs).filter(([, value]) => !containsUnknown(value)));
  const options = {
    ...base.options,
    id: undefined,
    import: id,
    provider: provider ?? base.options.provider,
    version: spec.version ?? base.options.version,
    pluginDownloadURL: spec.pluginDownloadURL ?? base.options.pluginDownloadURL,
    protect: protect ?? base.options.protect,
  };
  return { ...base, inputs, options };
}

/** A goal without its ties to resources that are not replayed. The next update adds those. */
function alone(goal: Goal): Goal {
  const options = { ...goal.options, dependsOn: undefined, deletedWith: undefined, replaceWith: undefined };
  return {
    ...goal,
    kind: goal.kind === "remote" ? "component" : goal.kind,
    inputDependencies: undefined,
    transforms: undefined,
    options,
  };
}
