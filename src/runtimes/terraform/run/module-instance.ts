import type { ObjectChange } from "../../../model/monitor.ts";
import type { Urn } from "../../../model/urn.ts";
import type { Unknown } from "../../../model/value.ts";
import { formatModuleAddress, type InstanceKey, type ModuleAddress } from "../../../protocols/terraform/address.ts";
import type { Expression } from "../syntax/tree.ts";
import type { TfValue } from "../values/index.ts";
import { allEnded } from "./all-ended.ts";
import { Dependencies } from "./dependencies.ts";
import type { ModuleGraph, Node, ValueNode } from "./graph/node.ts";
import { type Each, ONLY_INSTANCE } from "./repetition.ts";
import type { TerraformRun } from "./run.ts";
import type { Place } from "./scope.ts";

/** The result of evaluating a node in one instance of its module. */
export interface Outcome {
  readonly value: TfValue;
  readonly dependencies: Dependencies;
  /** For a managed resource: whether the run changes the block itself, and each of its instances. */
  readonly managed?: { readonly changing: boolean; readonly instances: ReadonlyMap<InstanceKey | undefined, Managed> };
}

export interface Managed {
  readonly value: TfValue;
  readonly urn?: Urn;
  readonly change?: ObjectChange;
}

/** The outcomes of everything that a node uses. */
export interface Inputs {
  readonly place: Place;
  readonly used: ReadonlyMap<string, Outcome>;
  /** Those of `depends_on` too. */
  readonly dependencies: readonly Dependencies[];
  /** The run changes something that `depends_on` names, on the node or on a module call above it. */
  readonly waitsForChanges: boolean;
}

/** What a module call gives to one of its instances. */
export interface Caller {
  readonly module: ModuleInstance;
  readonly each: Each;
  /** What everything in the module depends on. */
  readonly dependencies: Dependencies;
  readonly waitsForChanges: boolean;
  /** The value of each key in the call's `providers`. */
  readonly providerKeys: ReadonlyMap<Expression, string | Unknown>;
}

export type NodeEvaluator = (module: ModuleInstance, node: ValueNode) => Promise<Outcome>;

/** One instance of a module. Each of its nodes is evaluated once, when something first asks for it. */
export class ModuleInstance {
  readonly run: TerraformRun;
  readonly graph: ModuleGraph;
  readonly caller: Caller | undefined;
  readonly address: ModuleAddress;
  readonly #prefix: string;
  readonly #evaluate: NodeEvaluator;
  readonly #results = new Map<unknown, Promise<unknown>>();

  constructor(run: TerraformRun, graph: ModuleGraph, evaluate: NodeEvaluator, caller?: Caller) {
    this.run = run;
    this.graph = graph;
    this.caller = caller;
    const { key } = caller?.each ?? ONLY_INSTANCE;
    this.address = caller && graph.call ? [...caller.module.address, { name: graph.call.call.name, key }] : [];
    this.#prefix = caller ? `${formatModuleAddress(this.address)}.` : "";
    this.#evaluate = evaluate;
  }

  child(graph: ModuleGraph, caller: Omit<Caller, "module">): ModuleInstance {
    return new ModuleInstance(this.run, graph, this.#evaluate, { ...caller, module: this });
  }

  /** This instance, or the one above it, that belongs to `graph`. */
  enclosing(graph: Pick<ModuleGraph, "config">): ModuleInstance {
    return this.graph.config === graph.config || !this.caller ? this : this.caller.module.enclosing(graph);
  }

  /** The whole address of something in the module. */
  qualify(local: string): string {
    return this.#prefix + local;
  }

  /** Does the work for a key once. It starts in a later turn, so that a long chain of nodes cannot overflow the stack. */
  once<T>(key: Node | string, work: () => Promise<T>): Promise<T> {
    const result = (this.#results.get(key) as Promise<T> | undefined) ?? Promise.resolve().then(work);
    this.#results.set(key, result);
    return result;
  }

  outcomeOf(node: ValueNode): Promise<Outcome> {
    return this.once(node, () => this.#evaluate(this, node));
  }

  async inputsOf({ uses, dependsOn }: Pick<Node, "uses" | "dependsOn">): Promise<Inputs> {
    const outcomes = await allEnded([...uses, ...dependsOn].map((node) => this.outcomeOf(node)));
    const used = new Map(uses.map(({ address }, index) => [address, outcomes[index] as Outcome]));
    const waitedFor = outcomes.slice(uses.length);
    return {
      place: { module: this.graph.config, values: { get: (address) => used.get(address)?.value } },
      used,
      dependencies: [this.caller?.dependencies ?? Dependencies.NONE, ...outcomes.map((each) => each.dependencies)],
      waitsForChanges:
        this.caller?.waitsForChanges === true ||
        waitedFor.some(({ managed, dependencies }) => (managed ?? dependencies).changing),
    };
  }
}
