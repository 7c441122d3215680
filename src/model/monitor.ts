import type { Diagnostic, SourcePosition } from "./diagnostic.ts";
import type { Goal, PackageChoice, Transform } from "./goal.ts";
import type { NamedHook } from "./named-hook.ts";
import type { PackageSchema } from "./schema.ts";
import type { ProgramSelector } from "./selector.ts";
import type { StepHook } from "./step-hook.ts";
import type { Urn } from "./urn.ts";
import type { Unknown, Value, ValueMap } from "./value.ts";

/** The engine, as every program and component sees it. */
export interface Monitor {
  readonly run: RunInfo;

  /**
   * Resolves when the resource's step is over. It does not reject: the engine reports a failure itself, and says so in
   * `outcome`. Everything that the goal names must have been registered. The stack resource always exists, and
   * registering its type gives it back.
   */
  register(goal: Goal): Promise<Registration>;
  /** Sets a component's outputs; with `run.stackUrn`, the stack's, whose `notes` are stored and never shown. */
  registerOutputs(urn: Urn, outputs: ValueMap, notes?: ValueMap): Promise<void>;
  /** The current outputs of a resource registered in this run, for following a `ResourceRef`. */
  getResource(urn: Urn): Promise<Registration>;

  /**
   * Calls a package's function. The result is unknown, and the provider is not called, if an argument or the provider's
   * config is unknown or a dependency is still to be made. It rejects with a `PlinthError`, which the program may catch.
   */
  invoke(request: Invocation): Promise<ValueMap | Unknown>;
  /** Calls a method of the resource that `args.__self__` refers to. */
  call(request: MethodCall): Promise<MethodResult | Unknown>;
  /** `undefined` if the package has no schema. */
  schema(packageName: string, choice?: PackageChoice): Promise<PackageSchema | undefined>;
  /** Asks the package of `token` something that needs no configured provider: see `Provider.query`. */
  query?(token: string, args: ValueMap, choice?: PackageChoice): Promise<ValueMap>;

  /** Adds a transform for every resource registered from now on. It runs after all others. */
  addTransform(transform: Transform): void;
  addInvokeTransform(transform: InvokeTransform): void;
  /** Makes a hook known by its name, until the program has ended. To serve deletes, it must be a `LiveProgram`. */
  registerHook?(hook: NamedHook): void;
  /** For a program that may say it has finished while the hooks of resources that it has dropped are still on their way. */
  awaitDeleteHooks?(): Promise<void>;
  /** Says that some resources could not be declared, so that their absence is not taken for a removal. */
  markUndecided(scope: DeferredScope): void;
  /** The records of the state. Ask before registering anything. Only a program in the engine's process has this and the next two. */
  priorResources?(): readonly PriorResource[];
  /** The record that a registered component took over, and then all that were below it when the run began. */
  priorFamily?(component: Urn): readonly PriorResource[];
  /** Is asked about every delete from now on, also that of a replacement. The latest rule that gives terms decides. */
  setDeletionRule?(rule: DeletionRule): void;
  /** An `error` fails the run. A program's own output is logged as `info`. */
  log(diagnostic: Diagnostic): void;
  /** Shows what a resource is doing now, until the next status. */
  status(urn: Urn, message: string): void;
}

export interface RunInfo {
  readonly organization: string;
  readonly project: string;
  readonly stack: string;
  readonly stackUrn: Urn;
  readonly preview: boolean;
  /** The program's working directory, absolute: the project's folder, or for Pulumi's runtimes that of `main`. */
  readonly directory: string;
  readonly parallel: number;
  /** By `NAMESPACE:KEY`. A scalar is the text as typed; lists and maps are structured. Secrets are marked. */
  readonly config: ReadonlyMap<string, Value>;
  /** The user asked for inputs to stand in for outputs that a preview cannot know. */
  readonly legacyPreview: boolean;
  /** The program is run only for its providers and its deletion rule, and may leave out whatever they do not need. */
  readonly providersOnly?: boolean;
  /** With `providersOnly`: although this is a preview, those providers and that rule are about to delete objects. */
  readonly servesDeletes?: boolean;
  /** With `providersOnly`, for a program that plans ahead: its outputs are wanted too, worked out from the state. */
  readonly wantsOutputs?: boolean;
  /** Selectors. The run changes nothing outside `target` or inside `exclude`, so the program need not evaluate that. */
  readonly target?: readonly string[];
  readonly exclude?: readonly string[];
}

/** A record of the state. */
export interface PriorResource {
  readonly urn: Urn;
  readonly type: string;
  readonly name: string;
  readonly provider?: Urn;
  /** The old copy of a resource that has been replaced. */
  readonly deposed: boolean;
  readonly tainted: boolean;
}

export type DeletionRule = (resource: PriorResource) => DeletionTerms | undefined;

export interface DeletionTerms {
  /** It must be neither deleted nor replaced. */
  readonly refusal?: Diagnostic;
  /** Its record goes and its object stays. The text completes "it is kept because ...". */
  readonly forgetBecause?: string;
  readonly hooks?: readonly StepHook[];
  /** The URN that it has moved to, under which its delete is shown. */
  readonly movedTo?: Urn;
  /** Where the program declares it now. That orders its delete too, unless the stored dependencies say otherwise. */
  readonly block?: DeclaringBlock;
}

/** A part of a program, with the parts that it depends on. */
export interface DeclaringBlock {
  needs(): Iterable<DeclaringBlock>;
}

export interface Registration {
  readonly urn: Urn;
  /** `skipped`: the run is stopping, or something that the resource needs has failed. Its outputs are unknown. */
  readonly outcome: "ok" | "failed" | "skipped";
  /** Absent for a component. */
  readonly id?: string | Unknown;
  readonly outputs: ValueMap;
  /** Whether an output that is missing from `outputs` is unset. If not, it is unknown. */
  readonly complete: boolean;
  /** For a remote component: the resources behind each output. */
  readonly outputDependencies?: ReadonlyMap<string, readonly Urn[]>;
  /** What this run does to its object, if anything. Only a program in the engine's process is told. */
  readonly change?: ObjectChange;
  /** For a remote component in a preview: a resource in it is to be created, updated, replaced or deleted. */
  readonly descendantsChange?: boolean;
}

export type ObjectChange =
  { readonly op: "create" } | { readonly op: "update" | "replace"; readonly priorOutputs: ValueMap };

export interface Invocation extends PackageChoice {
  readonly token: string;
  readonly args: ValueMap;
  /** Its providers are inherited. */
  readonly parent?: Urn;
  readonly provider?: Urn;
  readonly dependsOn?: readonly Urn[];
  readonly source?: SourcePosition;
}

export interface MethodCall extends Invocation {
  readonly argDependencies?: ReadonlyMap<string, readonly Urn[]>;
}

export interface MethodResult {
  readonly outputs: ValueMap;
  readonly outputDependencies?: ReadonlyMap<string, readonly Urn[]>;
}

export type InvokeTransform = (invocation: Invocation) => Promise<Invocation | undefined>;

/** Resources that a program might have declared, had it known more. `reason` completes "undecided, because ...". */
export type DeferredScope =
  /** Some work was skipped for want of a value. It may declare those that earlier runs declared with `insideApply`. */
  | { readonly kind: "apply"; readonly reason: string; readonly source?: SourcePosition }
  /** These resources of the state, their descendants, and the ancestors that they need. */
  | {
      readonly kind: "resources";
      readonly reason: string;
      readonly urns: readonly Urn[];
      /** What the update may declare there, in the notation of `Program.select`. A saved plan leaves room for that. */
      readonly selector?: string;
      readonly source?: SourcePosition;
    }
  /** The children of `parent` that `matches` picks (by default all), with their descendants. */
  | {
      readonly kind: "children";
      readonly reason: string;
      readonly parent: Urn;
      readonly matches?: (child: { readonly type: string; readonly name: string }) => boolean;
      readonly source?: SourcePosition;
    };

/**
 * A program, in whatever language. It resolves once it has declared everything and all its calls are answered, and
 * rejects with a `PlinthError` if it failed. By then it has ended, unless it resolves to a {@link LiveProgram}. When
 * `signal` fires it must stop and leave no process behind. It may be run many times.
 */
export interface Program {
  // biome-ignore lint/suspicious/noConfusingVoidType: most programs resolve to nothing.
  (monitor: Monitor, signal: AbortSignal): Promise<LiveProgram | void>;
  /** Gets ready for so many runs, without running any of the user's code. What is unused at `until` is ended. */
  warmUp?(runs: number, until: AbortSignal): void;
  /**
   * It declares in an update what it declared in the preview, so the engine may act on the preview as Terraform does on
   * a plan. The update always has one, reuses what it read, and starts with the deletes that it showed.
   */
  readonly plansAhead?: boolean;
  /** What a selector in the program's own notation means. `undefined` for any other. */
  select?(selector: string, reach: SelectorReach): ProgramSelector | undefined;
}

/** What a selector takes in beside the resources that it names. */
export type SelectorReach = "named" | "dependencies" | "dependents";

/** A program that stays alive through the deletes. It may still log, and call its providers' functions. */
export interface LiveProgram {
  /** Called once, when the run has no more steps, however it went. Resolves when the program has ended. */
  end(): Promise<void>;
}
