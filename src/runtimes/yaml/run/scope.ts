import { diagnosticsOf, PlinthError, type SourcePosition } from "../../../model/diagnostic.ts";
import type { Monitor, Registration } from "../../../model/monitor.ts";
import { STACK_REFERENCE_TYPE, type Urn } from "../../../model/urn.ts";
import type { Value } from "../../../model/value.ts";
import type { Analysis } from "../check/analysis.ts";
import type { Graph } from "../check/graph.ts";
import { MAX_INSTANCES, TOO_MANY_INSTANCES } from "../limits.ts";
import type { Snippets } from "../problems.ts";
import type { Body } from "../syntax/tree.ts";

/** A value, and the resources whose outputs went into it. A resource that it merely holds is not among them. */
export interface Tracked {
  readonly value: Value;
  readonly uses: ReadonlySet<Urn>;
}

export const untracked = (value: Value): Tracked => ({ value, uses: new Set() });

/** One instance of a body. */
export interface Scope {
  readonly run: YamlRun;
  readonly body: Body;
  readonly graph: Graph;
  /** The stack, or the module's component. */
  readonly parent: Urn;
  /** Starts the name of each of its resources. */
  readonly prefix: string;
  readonly slots: ReadonlyMap<string, Urn>;
  /** What the calls above it depend on. Its functions are not called before these exist. */
  readonly waitsFor: readonly Urn[];
  /** What has been evaluated so far. */
  readonly values: Map<string, Tracked>;
}

export interface YamlRunOptions {
  readonly monitor: Monitor;
  readonly analysis: Analysis;
  readonly snippets: Snippets;
  readonly signal: AbortSignal;
  /** The folder of the project file. */
  readonly rootDirectory: string;
}

/** What all the scopes of one run share. */
export class YamlRun {
  readonly monitor: Monitor;
  readonly analysis: Analysis;
  readonly signal: AbortSignal;
  readonly rootDirectory: string;
  readonly #snippets: Snippets;
  readonly #registrations = new Map<Urn, Registration>();
  readonly #stacks = new Map<string, Promise<Registration>>();
  readonly #reported = new Set<string>();
  #instances = 0;

  constructor({ monitor, analysis, snippets, signal, rootDirectory }: YamlRunOptions) {
    this.rootDirectory = rootDirectory;
    this.monitor = monitor;
    this.analysis = analysis;
    this.signal = signal;
    this.#snippets = snippets;
  }

  remember(registration: Registration): void {
    this.#registrations.set(registration.urn, registration);
  }

  async resource(urn: Urn): Promise<Registration> {
    return this.#registrations.get(urn) ?? this.monitor.getResource(urn);
  }

  /** For `fn::stackReference`, which reads each stack once. */
  stack(name: string, source: SourcePosition): Promise<Registration> {
    const goal = { kind: "custom", type: STACK_REFERENCE_TYPE, name, source } as const;
    const read = this.#stacks.get(name) ?? this.monitor.register({ ...goal, inputs: { name }, options: { id: name } });
    this.#stacks.set(name, read);
    return read;
  }

  countInstances(more: number): void {
    this.#instances += more;
    if (this.#instances > MAX_INSTANCES) throw new PlinthError(TOO_MANY_INSTANCES);
  }

  /** Warns once for a place, however many instances it has. */
  warn(message: string, source: SourcePosition): void {
    const key = JSON.stringify(source);
    if (!this.#reported.has(key)) this.monitor.log({ severity: "warning", message, source });
    this.#reported.add(key);
  }

  /** Reports a failure, once however many instances meet it. */
  report(error: unknown, source: SourcePosition): void {
    for (const diagnostic of diagnosticsOf(error, { source })) {
      const key = JSON.stringify([diagnostic.source, diagnostic.message]);
      if (!this.#reported.has(key)) this.monitor.log(this.#snippets.attach(diagnostic));
      this.#reported.add(key);
    }
  }
}

/** Like `Promise.all`, but nothing is still running when it rejects. */
export async function allDone<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
