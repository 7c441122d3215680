import type { SourcePosition } from "./diagnostic.ts";
import type { HookNames } from "./named-hook.ts";
import type { PropertyPath } from "./property-path.ts";
import type { StepHook } from "./step-hook.ts";
import type { Urn } from "./urn.ts";
import type { Unknown, Value, ValueMap } from "./value.ts";

/** What a program asks for: one resource, exactly as written. The engine applies all inheritance. */
export interface Goal {
  /**
   * `custom`: a provider manages it (providers themselves are custom, of type `pulumi:providers:PACKAGE`).
   * `component`: the program makes its children. `remote`: a component that its package's provider constructs.
   */
  readonly kind: "custom" | "component" | "remote";
  readonly type: string;
  readonly name: string;
  /** The stack, if absent. */
  readonly parent?: Urn;
  readonly inputs: ValueMap;
  /** The resources whose outputs went into each input. */
  readonly inputDependencies?: ReadonlyMap<string, readonly Urn[]>;
  /** For a remote component: where in its inputs the program had outputs, so that its author gets the same shape. */
  readonly inputOutputs?: readonly OutputPosition[];
  readonly options: GoalOptions;
  /** This resource's own transforms. They also reach its descendants. */
  readonly transforms?: readonly Transform[];
  /** The places of the SDK's `transformations` that ran on it, for `explain`. */
  readonly transformedAt?: readonly SourcePosition[];
  /** It was declared by a callback that runs only once some output is known. */
  readonly insideApply?: boolean;
  /**
   * A provider or a component that the runtime declares for its own purposes. It is not shown, needs no targeting, and
   * goes once nothing needs it. Such a component stands for its `dependsOn`, so that its dependents need only one edge.
   */
  readonly internal?: boolean;
  /** Around its create or update. Those around a delete come from a `DeletionRule`, since it may have no goal by then. */
  readonly hooks?: readonly StepHook[];
  readonly source?: SourcePosition;
}

export interface OutputPosition {
  readonly path: PropertyPath;
  readonly dependencies: readonly Urn[];
}

/** Which build of a package to use where no provider is chosen; on a provider, which build it is. */
export interface PackageChoice {
  readonly version?: string;
  readonly pluginDownloadURL?: string;
  /** The SHA-256 (hex) of the plugin's download, by platform such as `linux-amd64`. */
  readonly pluginChecksums?: { readonly [platform: string]: string };
  readonly parameterization?: Parameterization;
}

/** A package that another plugin serves once it is given `value` (base64). */
export interface Parameterization {
  readonly plugin: string;
  readonly pluginVersion: string;
  readonly value: string;
}

export interface GoalOptions extends PackageChoice {
  /** A component stands for all its descendants that have been registered. */
  readonly dependsOn?: readonly Urn[];
  readonly provider?: Urn;
  /** Providers for this resource and its descendants. Each serves the package that its type names. */
  readonly providers?: readonly Urn[];
  readonly protect?: boolean;
  /** Unset leaves it to the provider. */
  readonly deleteBeforeReplace?: boolean;
  /** Under a program that `plansAhead`: once it is no longer declared, it is still deleted last. */
  readonly createBeforeDestroy?: boolean;
  /** Replace this resource if it exists. The text completes "it is replaced because ...". */
  readonly replaceBecause?: string;
  readonly ignoreChanges?: readonly string[];
  readonly replaceOnChanges?: readonly string[];
  readonly aliases?: readonly Alias[];
  readonly additionalSecretOutputs?: readonly string[];
  readonly customTimeouts?: Timeouts<string>;
  /** Read this existing resource and never change it. */
  readonly id?: string | Unknown;
  /** Adopt this existing resource. */
  readonly import?: string;
  /** The adopted resource is then treated like any other, and so may be replaced, where otherwise it is only updated. */
  readonly changeAfterImport?: boolean;
  readonly retainOnDelete?: boolean;
  readonly deletedWith?: Urn;
  /** Replace this resource whenever one of these is replaced. */
  readonly replaceWith?: readonly Urn[];
  /** Replace this resource whenever this value changes. */
  readonly replacementTrigger?: Value;
  /** Each was given to `Monitor.registerHook`. */
  readonly hooks?: HookNames;
  /** Paths whose changes are shown without their values. */
  readonly hideDiffs?: readonly string[];
}

export interface Timeouts<T> {
  readonly create?: T;
  readonly update?: T;
  readonly delete?: T;
}

/** An earlier identity. What a spec leaves out is as it is now; a `null` parent means none. */
export type Alias = Urn | AliasSpec;

export interface AliasSpec {
  readonly name?: string;
  readonly type?: string;
  readonly parent?: Urn | null;
  readonly stack?: string;
  readonly project?: string;
}

/** Changes a goal before the engine acts on it. Returning `undefined` leaves it alone. */
export interface Transform {
  readonly source?: SourcePosition;
  run(goal: Goal): Promise<TransformResult | undefined>;
}

/** What stands in for the goal's own. Absent `inputDependencies` keep the goal's. */
export type TransformResult = Pick<Goal, "inputs" | "options" | "inputDependencies" | "inputOutputs">;
