import type { Environment } from "../../../host/installation.ts";
import {
  Abandoned,
  type Diagnostic,
  type DiagnosticContext,
  diagnosticsOf,
  isPlinthError,
} from "../../../model/diagnostic.ts";
import type { Goal, PackageChoice } from "../../../model/goal.ts";
import type { Monitor, Registration } from "../../../model/monitor.ts";
import { terraformSource } from "../../../model/terraform.ts";
import type { Urn } from "../../../model/urn.ts";
import type { ValueMap } from "../../../model/value.ts";
import { type OpenEphemeral, ProviderBoundary } from "../boundary/index.ts";
import type { Condition } from "../config/blocks.ts";
import type { Configuration } from "../config/tree.ts";
import { AsyncCalls } from "../eval/async-calls.ts";
import type { Scope } from "../eval/scope.ts";
import { timestampNow } from "../functions/timestamps.ts";
import { diagnosticOf, Problems } from "../syntax/problems.ts";
import type { TfValue } from "../values/index.ts";
import type { CheckResults, CheckSubject } from "./check-results.ts";
import { checkConditions, type Failure } from "./conditions.ts";
import type { DataSourceRead } from "./data-source-read.ts";
import type { Dependencies } from "./dependencies.ts";
import type { Node } from "./graph/node.ts";
import { Moves } from "./moves.ts";
import { PriorState } from "./prior-state.ts";
import { providerFunction } from "./provider-functions.ts";
import type { InstanceSite } from "./resources/site.ts";
import { type Place, PlaceScope, type Surroundings } from "./scope.ts";

export interface TerraformOptions {
  /** Gets each instance of a data source, by its address. */
  readonly dataSources?: Map<string, DataSourceRead>;
  /** Gets the results of the conditions. */
  readonly checks?: CheckResults;
  readonly configuration: Configuration;
  /** For provisioners. */
  readonly environment: Environment;
  readonly caller?: ModuleCaller;
  /** The project's packages, whose functions can be called as a provider's. */
  readonly packages?: readonly string[];
}

/** A program in another language, for which the root module is a component. */
export interface ModuleCaller {
  /** The caller's resources behind each variable. */
  readonly variables: ReadonlyMap<string, Dependencies>;
  inputDependencies(site: InstanceSite, inputs: ValueMap): Goal["inputDependencies"];
  registered(registration: Registration): void;
}

/** What a preview hands to the update that follows it, as a Terraform plan does to its apply. */
export interface PlanMemory {
  readonly timestamp: string;
  /** The data sources that were read, by address. */
  readonly reads: Map<string, { readonly config: TfValue; readonly value: TfValue }>;
}

export const newPlanMemory = (timestamp: string = timestampNow()): PlanMemory => ({ timestamp, reads: new Map() });

const MAX_ERRORS_SHOWN = 100;

/** What every part of one run of a configuration shares. */
export class TerraformRun {
  readonly options: TerraformOptions;
  readonly monitor: Monitor;
  readonly boundary: ProviderBoundary;
  readonly memory: PlanMemory;
  readonly moves: Moves;
  readonly prior: PriorState;
  /** Managed resources are not registered. They have the values that the state has. */
  readonly readsState: boolean;
  /** What `--target` and `--exclude` leave out. Such a resource has the state's value, and such a data source is not read. */
  readonly leftOut: ReadonlySet<Node>;
  readonly openEphemerals: OpenEphemeral[] = [];
  /** The sensitive texts in the settings of each provider. */
  readonly providerSecrets = new Map<Urn | undefined, readonly string[]>();
  readonly #surroundings: Surroundings;
  readonly #logged = new Set<string>();
  #errors = 0;

  constructor(
    options: TerraformOptions,
    monitor: Monitor,
    memory: PlanMemory,
    readsState: boolean,
    leftOut: ReadonlySet<Node> = new Set(),
  ) {
    const { directory, workspace, cwd } = options.configuration.context;
    this.options = options;
    this.monitor = monitor;
    this.boundary = new ProviderBoundary(monitor, (packageName) => this.choiceOf(packageName));
    this.memory = memory;
    this.moves = new Moves(options.configuration.root);
    this.prior = new PriorState(monitor, this.moves);
    this.readsState = readsState;
    this.leftOut = leftOut;
    const planning = monitor.run.preview && !monitor.run.servesDeletes;
    const host = { baseDirectory: directory, planning, planTimestamp: memory.timestamp };
    this.#surroundings = { host, workspace, cwd };
  }

  choiceOf(packageName: string): PackageChoice {
    return { version: this.options.configuration.providers.get(terraformSource(packageName))?.version };
  }

  /**
   * Whether the node is evaluated with the state's values. The state also encrypts copies of sensitive values, so there
   * a sensitive mark on a key or an output is not the configuration's mistake.
   */
  isFromState(node: Node): boolean {
    return this.readsState || this.leftOut.has(node);
  }

  /** A scope in which providers' functions give unknown values, unless there are `calls` to make them through. */
  scope(place: Place, calls?: AsyncCalls): Scope {
    return new PlaceScope(this.#surroundings, place, (name) =>
      providerFunction(name, place.module.module, this, calls),
    );
  }

  /** Evaluates expressions at a place. It reports their problems, and throws if one is an error. */
  async evaluate<T>(
    place: Place,
    work: (scope: Scope, problems: Problems) => T,
    context?: DiagnosticContext,
  ): Promise<T> {
    const [problems, calls] = [new Problems(), new AsyncCalls()];
    const scope = this.scope(place, calls);
    const result = await calls.complete(problems, () => work(scope, problems));
    this.report(problems, context);
    return result;
  }

  /** A condition that is unknown is left to the update. One that is not targeted cannot stop the run. */
  async check(subject: CheckSubject, place: Place, conditions: readonly Condition[], failure: Failure): Promise<void> {
    if (conditions.length === 0) return;
    const isLeftOut = this.leftOut.has(subject.node);
    const reportedAs: Failure = isLeftOut ? { ...failure, severity: "warning" } : failure;
    const verdict = await this.evaluate(place, (scope, problems) =>
      checkConditions(conditions, reportedAs, scope, problems),
    );
    if (isLeftOut) return;
    this.options.checks?.add(subject, verdict);
    if (!verdict.allKnown) this.leaveToUpdate("a condition is unknown");
  }

  /** Tells the engine that the update has work to do, even if no resource changes. */
  leaveToUpdate(reason: string): void {
    this.monitor.markUndecided({ kind: "apply", reason });
  }

  report(problems: Problems, context?: DiagnosticContext): void {
    for (const problem of [...problems.warnings, ...problems.errors])
      this.log({ ...diagnosticOf(problem), ...context });
    if (problems.count > 0) throw new Abandoned();
  }

  /** Reports a failure with its place, and abandons whatever waits for the work. */
  async attempt<T>(context: DiagnosticContext, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!isPlinthError(error)) throw error;
      for (const diagnostic of diagnosticsOf(error, context)) this.log(diagnostic);
      throw new Abandoned();
    }
  }

  /** Every instance of a block reports the same errors, so each distinct message is shown once. */
  log(diagnostic: Diagnostic): void {
    const { severity, source, message, hint } = diagnostic;
    const key = JSON.stringify([source, message, hint]);
    if (this.#logged.has(key) || (severity === "error" && ++this.#errors > MAX_ERRORS_SHOWN)) return;
    this.#logged.add(key);
    // A run that only configures providers is followed by a full run, which repeats the warning.
    if (severity !== "warning" || !this.monitor.run.providersOnly) this.monitor.log(diagnostic);
  }

  /** Last opened first, since a later one may have been opened with the value of an earlier. */
  async closeEphemerals(): Promise<void> {
    for (const ephemeral of this.openEphemerals.splice(0).reverse()) {
      await ephemeral.close().catch((error: unknown) => {
        for (const each of diagnosticsOf(error)) this.log({ ...each, severity: "warning" });
      });
    }
  }
}
