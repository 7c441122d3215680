// Runs a list of nodes as a program.
import { PlinthError } from "../../../../src/model/diagnostic.ts";
import type { Transform } from "../../../../src/model/goal.ts";
import type { Program, Registration } from "../../../../src/model/monitor.ts";
import { isUnknown, secretOf, type ValueMap } from "../../../../src/model/value.ts";
import { asProgram, type Declarer, from, type Options, THING } from "../../../support/engine.ts";
import type { ModelCloud } from "../../../support/model-cloud.ts";
import { PASSWORD } from "./checks/secrets.ts";
import type { Node, Trouble } from "./history.ts";
import type { Placed } from "./names.ts";

type Refs = Record<string, Registration | undefined>;

export class NodeProgram {
  /** The nodes that its last run could not declare, because something was unknown. */
  readonly deferred = new Set<string>();
  threw = false;

  constructor(
    readonly nodes: Placed[],
    private readonly cloud: ModelCloud,
    private readonly trouble?: Trouble,
  ) {}

  /** Declares each node as soon as those that it refers to are registered, as an SDK does. */
  readonly run: Program = asProgram(async (p) => {
    this.deferred.clear();
    const results = new Map<string, Promise<Registration | undefined>>();
    const conditional = new Set<string>();
    for (const node of this.nodes) {
      const { refs, existing, secret } = node;
      if (refs.apply || existing || secret === "function" || Object.values(refs).some((id) => conditional.has(id)))
        conditional.add(node.id);
      const descendants = this.nodes.filter(({ lineage }) => lineage.some(({ id }) => id === refs.dependsOn));
      const earlier = descendants.map(({ id }) => results.get(id));
      const declare = async () => {
        const needed: Refs = {};
        for (const [role, id] of Object.entries(refs)) needed[role] = await results.get(id);
        await Promise.all(earlier);
        const known =
          Object.values(needed).every(Boolean) && (!needed.apply || typeof needed.apply.outputs.ref === "string");
        const result = known ? await this.#declare(p, node, needed, conditional.has(node.id)) : undefined;
        if (!result) p.monitor.markUndecided({ kind: "apply", reason: "a callback was skipped" });
        if (!result) this.deferred.add(node.id);
        if (node.id[0] === "m" && !result?.outputs.hasChild) this.deferred.add(`${node.id}-child`);
        return result;
      };
      results.set(node.id, declare());
    }
    // Like a process that exits, it declares nothing after it has ended.
    const failure = (await Promise.allSettled(results.values())).find((each) => each.status === "rejected");
    if (failure) throw failure.reason;
  });

  async #declare(p: Declarer, node: Placed, refs: Refs, insideApply: boolean) {
    const throws = this.trouble?.kind === "throw" && this.trouble.node === node.id ? this.trouble : undefined;
    if (throws && !throws.inTransform) this.#throw();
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
      additionalSecretOutputs: node.secret === "option" && node.id[0] === "t" ? ["password"] : undefined,
      transforms: throws ? [{ run: async () => this.#throw() }] : node.transform && [transformFor(node)],
    };
    const invoke = (token: string, args: ValueMap) =>
      p.monitor.invoke({
        token,
        args,
        parent: options.parent,
        version: options.version,
        provider: options.provider ?? options.providers?.[0],
      });

    const inputs: Parameters<Declarer["thing"]>[1] = { ...node.inputs, ...secretInputs(node) };
    for (const role of ["link", "fixedLink", "region"]) if (refs[role]) inputs[role] = from(refs[role]);
    if (refs.copy) inputs.copy = from(refs.copy, "password");
    if (node.secret === "function") {
      const result = await invoke("cloud:index:reverse", { text: secretOf(PASSWORD) });
      if (isUnknown(result)) return undefined;
      inputs.password = result.text!;
    }
    if (node.existing) {
      const where = await invoke("cloud:index:where", {});
      if (isUnknown(where)) return undefined;
      options[node.existing] = this.#madeByOthers(node, String(where.region));
    }
    const kind = node.id[0] === "g" ? "component" : node.id[0] === "m" ? "remote" : "custom";
    return p.register(kind, node.type, node.name, inputs, options);
  }

  #madeByOthers({ id, existing, inputs = {} }: Placed, region: string) {
    const text = JSON.stringify(inputs);
    const maker = `${existing}:${id}`;
    const found = [...this.cloud.objects.values()].find(
      (each) => each.maker === maker && each.region === region && JSON.stringify(each.inputs) === text,
    );
    return (found ?? this.cloud.add(region, THING, maker, inputs)).id;
  }

  #throw(): never {
    this.threw = true;
    throw new PlinthError(`the program gave up on ${PASSWORD}`);
  }
}

function secretInputs({ id, secret, inputs }: Node): ValueMap {
  // Its own text, which the run cannot have learnt from the config.
  const text = `${PASSWORD.slice(0, -1)}${id}`;
  if (secret === "nested") return { tags: { ...(inputs?.tags as ValueMap), key: secretOf(text) } };
  if (secret === "list") return { users: [{ name: "root", password: secretOf(text) }] };
  if (secret === "option" && id[0] === "t") return { password: text };
  return secret ? { password: secretOf(text) } : {};
}

function transformFor({ id, transform }: Node): Transform {
  return {
    run: async ({ type, inputs, options }) => {
      if (type !== THING || options.id || options.import) return undefined;
      return transform === "deleteFirst"
        ? { inputs, options: { ...options, deleteBeforeReplace: true } }
        : { inputs: { ...inputs, [`${transform}-${id}`]: true }, options };
    },
  };
}

/** A remote component has one child, which takes its inputs. While they are unknown it has none. */
export const constructGroup: ModelCloud["construct"] = async ({ goal, monitor }) => {
  const { urn } = await monitor.register({ ...goal, kind: "component" });
  if (Object.values(goal.inputs).some(isUnknown)) return { urn, outputs: {} };
  const { inputs, inputDependencies } = goal;
  const name = `${goal.name}-child`;
  await monitor.register({ kind: "custom", type: THING, name, parent: urn, inputs, inputDependencies, options: {} });
  return { urn, outputs: { hasChild: true } };
};
