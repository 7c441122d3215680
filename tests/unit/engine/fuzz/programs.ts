// Random programs, and random edits of them.
import type { Registration } from "../../../../src/model/monitor.ts";
import { makeUrn, type Urn } from "../../../../src/model/urn.ts";
import { isUnknown, type ValueMap } from "../../../../src/model/value.ts";
import { type Declarer, from, GROUP, type Options, type TestProgram, THING } from "../../../support/engine.ts";
import type { ModelCloud } from "../../../support/model-cloud.ts";
import type { Random } from "./random.ts";

const IDS = ["t0", "t1", "t2", "t3", "t4", "t5", "g0", "g1", "m0", "p0", "p1"];
const TYPES: Record<string, string> = { t: THING, g: GROUP, m: GROUP, p: "pulumi:providers:cloud" };

/** `t` is a thing, `g` a component, `m` a remote component and `p` a provider. References go to earlier nodes. */
export interface Node {
  id: string;
  suffix?: string;
  namedAfterParent?: boolean;
  /** Whether it lists the URNs that it has had. */
  aliased?: boolean;
  inputs: ValueMap;
  options: Options;
  existing?: "id" | "import";
  refs: Partial<
    Record<
      | "parent"
      | "provider"
      | "providers"
      | "link"
      | "fixedLink"
      | "region"
      | "dependsOn"
      | "deletedWith"
      | "replaceWith"
      | "apply",
      string
    >
  >;
}

export interface Placed extends Node {
  name: string;
  urn: Urn;
  aliases: Urn[];
}

function randomNode(random: Random, id: string, earlier: Node[]): Node {
  const ids = (...kinds: string[]) => earlier.map((node) => node.id).filter((other) => kinds.includes(other[0]!));
  const some = <T>(probability: number, value: T) => (random.chance(probability) ? value : undefined);
  const defined = <T extends object>(fields: T) =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
  const [isThing, isProvider] = [id[0] === "t", id[0] === "p"];
  const existing = isThing ? random.maybe(0.12, ["id", "import"] as const) : undefined;
  const linkable = isProvider || existing ? [] : ids("t");
  const inputs = isProvider
    ? {
        region: random.pick(["home", "east", "west"]),
        token: random.maybe(0.3, ["one", "two"]),
        account: random.maybe(0.2, ["1", "2"]),
      }
    : {
        size: random.below(2),
        fixed: random.below(2),
        exclusive: some(0.2, true),
        generate: existing ? undefined : some(0.2, true),
      };
  return {
    id,
    suffix: some(0.2, "x"),
    namedAfterParent: some(0.2, true),
    aliased: some(0.7, true),
    existing,
    inputs: defined(inputs) as ValueMap,
    options: defined({
      protect: random.maybe(0.06, [true, true, false]),
      retainOnDelete: some(0.05, true),
      deleteBeforeReplace: random.maybe(0.3, [true, true, false]),
      ignoreChanges: isThing ? random.maybe(0.1, [["size"], ["fixed"]]) : undefined,
      replaceOnChanges: isThing ? random.maybe(0.15, [["size"], ["link"], ["*"]]) : undefined,
      replacementTrigger: isThing && !existing ? random.maybe(0.08, [1, 2]) : undefined,
      version: random.maybe(0.08, ["1.0.0", "2.0.0"]),
    }),
    refs: defined({
      parent: random.maybe(0.45, ids("g", "g", "m", "t")),
      provider: isProvider ? undefined : random.maybe(0.35, ids("p")),
      providers: random.maybe(0.15, ids("p")),
      link: random.maybe(0.4, linkable),
      fixedLink: random.maybe(0.3, linkable),
      region: isProvider ? random.maybe(0.35, ids("t")) : undefined,
      dependsOn: random.maybe(0.2, ids("t", "g", "m", "p")),
      deletedWith: random.maybe(0.1, ids("t", "t", "g")),
      replaceWith: isThing && !existing ? random.maybe(0.06, ids("t")) : undefined,
      apply: random.maybe(0.08, ids("t")),
    }),
  };
}

/** Mostly a few small edits; the first time, a whole program. */
export function editProgram(random: Random, before: Node[]): Node[] {
  let nodes = before.filter(() => !random.chance(0.1));
  for (const id of IDS.filter(
    (id) => !before.some((node) => node.id === id) && random.chance(before.length > 0 ? 0.25 : 0.65),
  )) {
    const at = random.below(nodes.length + 1);
    nodes.splice(at, 0, randomNode(random, id, nodes.slice(0, at)));
  }
  if (nodes.length > 1 && random.chance(0.3))
    nodes.splice(random.below(nodes.length), 0, ...nodes.splice(random.below(nodes.length), 1));
  nodes = nodes.map((node, index) => {
    if (before.length > 0 && !random.chance(0.4)) return node;
    const fresh = randomNode(random, node.id, nodes.slice(0, index));
    if (before.length === 0 || fresh.existing || node.existing) return fresh;
    const field = random.pick(["inputs", "inputs", "refs", "options", "suffix"] as const);
    return { ...node, [field]: fresh[field] };
  });
  return nodes.map((node, index) => {
    const earlier = nodes.slice(0, index).map(({ id }) => id);
    return { ...node, refs: Object.fromEntries(Object.entries(node.refs).filter(([, id]) => earlier.includes(id))) };
  });
}

/** Names the nodes, and adds their URNs to `history`. */
export function place(nodes: Node[], history: Map<string, Set<Urn>>): Placed[] {
  const placed = new Map<string | undefined, Placed>();
  for (const node of nodes) {
    const parent = placed.get(node.refs.parent);
    const name = `${parent && node.namedAfterParent ? `${parent.name}-` : ""}${node.id}${node.suffix ?? ""}`;
    const urn = makeUrn({ stack: "dev", project: "demo", type: TYPES[node.id[0]!]!, name, parent: parent?.urn });
    const past = history.get(node.id) ?? new Set();
    placed.set(node.id, { ...node, name, urn, aliases: node.aliased ? [...past].reverse() : [] });
    history.set(node.id, past.add(urn));
  }
  return [...placed.values()];
}

/** Declares each node as soon as those it refers to are registered, as an SDK does. */
export function toProgram(nodes: Placed[], cloud: ModelCloud): TestProgram {
  const byId = new Map<string | undefined, Placed>(nodes.map((node) => [node.id, node]));
  const isUnder = (node: Placed | undefined, id: string | undefined): boolean =>
    node !== undefined && id !== undefined && (node.refs.parent === id || isUnder(byId.get(node.refs.parent), id));

  return async (p) => {
    const results = new Map<string, Promise<Registration | undefined>>();
    const conditional = new Set<string>();
    for (const node of nodes) {
      const insideApply =
        node.refs.apply !== undefined ||
        node.existing !== undefined ||
        Object.values(node.refs).some((id) => conditional.has(id));
      if (insideApply) conditional.add(node.id);
      const descendants = [...results]
        .filter(([id]) => isUnder(byId.get(id), node.refs.dependsOn))
        .map(([, result]) => result);
      const declare = async () => {
        const entries = await Promise.all(
          Object.entries(node.refs).map(async ([role, id]) => [role, await results.get(id)] as const),
        );
        await Promise.all(descendants);
        const refs = Object.fromEntries(entries);
        const known =
          entries.every(([, result]) => result) && (!refs.apply || typeof refs.apply.outputs.ref === "string");
        const result = known ? await declareNode(p, cloud, node, refs, insideApply) : undefined;
        if (!result) p.monitor.markUndecided({ kind: "apply", reason: "a callback was skipped" });
        return result;
      };
      results.set(node.id, declare());
    }
    await Promise.all(results.values());
  };
}

async function declareNode(
  p: Declarer,
  cloud: ModelCloud,
  node: Placed,
  refs: Record<string, Registration | undefined>,
  insideApply: boolean,
) {
  const list = (role: string) => refs[role] && [refs[role].urn];
  const options: Options = {
    ...node.options,
    insideApply,
    aliases: node.aliases,
    parent: refs.parent?.urn,
    provider: refs.provider?.urn,
    providers: list("providers"),
    dependsOn: list("dependsOn"),
    deletedWith: refs.deletedWith?.urn,
    replaceWith: list("replaceWith"),
  };
  const links = ["link", "fixedLink", "region"].flatMap((role) =>
    refs[role] ? [[role, from(refs[role])] as const] : [],
  );
  const inputs = { ...node.inputs, ...Object.fromEntries(links) };
  if (node.id[0] === "p") return p.provider(node.name, inputs, options);
  if (node.id[0] === "g") return p.group(node.name, options, inputs);
  if (node.id[0] === "m") return p.remote(node.name, options, inputs);
  if (!node.existing) return p.thing(node.name, inputs, options);

  // Someone else makes the object, wherever the resource's provider points.
  const { parent, version } = options;
  const where = await p.monitor.invoke({
    token: "cloud:index:where",
    args: {},
    parent,
    version,
    provider: options.provider ?? options.providers?.[0],
  });
  if (isUnknown(where)) return undefined;
  const maker = `${node.existing}:${node.id}:${JSON.stringify(node.inputs)}`;
  const found = [...cloud.objects.values()].find(
    (each) =>
      each.maker === maker &&
      each.region === where.region &&
      JSON.stringify(each.inputs) === JSON.stringify(node.inputs),
  );
  const { id } = found ?? cloud.add(String(where.region), THING, maker, node.inputs);
  return p.thing(node.name, inputs, { ...options, [node.existing]: id });
}

/** A remote component has one child, which takes its inputs. While they are unknown it has none. */
export const constructGroup: ModelCloud["construct"] = async ({ goal, monitor }) => {
  const { urn } = await monitor.register({ ...goal, kind: "component" });
  if (Object.values(goal.inputs).some(isUnknown)) return { urn, outputs: {} };
  const { inputs, inputDependencies } = goal;
  const child = await monitor.register({
    kind: "custom",
    type: THING,
    name: `${goal.name}-child`,
    parent: urn,
    inputs,
    inputDependencies,
    options: {},
  });
  return { urn, outputs: child.outcome === "ok" ? child.outputs : {} };
};
