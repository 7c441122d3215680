// What the engine asks of a policy pack.
import type { Diagnostic, PolicyNote } from "./diagnostic.ts";
import type { Timeouts } from "./goal.ts";
import type { RunInfo } from "./monitor.ts";
import type { PackageIdentity } from "./provider.ts";
import type { Urn } from "./urn.ts";
import type { ValueMap } from "./value.ts";

export interface PolicySubject {
  readonly urn: Urn;
  readonly type: string;
  /** Its inputs, or for a stack policy its outputs. */
  readonly properties: ValueMap;
}

export interface PolicyResource extends PolicySubject {
  readonly provider?: PolicySubject;
  readonly parent?: Urn;
  readonly dependencies: readonly Urn[];
  readonly propertyDependencies: ReadonlyMap<string, readonly Urn[]>;
  readonly protect?: boolean;
  readonly ignoreChanges?: readonly string[];
  readonly deleteBeforeReplace?: boolean;
  readonly additionalSecretOutputs?: readonly string[];
  readonly aliases: readonly Urn[];
  /** In milliseconds. */
  readonly timeouts?: Timeouts<number>;
}

export interface PolicyViolation {
  readonly policy: PolicyNote;
  readonly message: string;
  /** The resource that the policy names, if any. */
  readonly urn?: Urn;
}

/** The inputs as one policy left them, or why it could not run. */
export type PolicyRemediation = { readonly policy: PolicyNote; readonly inputs: ValueMap } | PolicyViolation;

/** A running pack. A call rejects if the pack crashes or one of its policies throws. */
export interface PolicyPack {
  remediate(resource: PolicyResource): Promise<PolicyRemediation[]>;
  analyze(resource: PolicyResource): Promise<PolicyViolation[]>;
  analyzeStack(resources: readonly PolicyResource[]): Promise<PolicyViolation[]>;
  /** Whether packs of its kind are usually written for this type token, when that package serves it. */
  expectsToken(type: string, servedBy: PackageIdentity | undefined): boolean;
}

/** A pack's process, for one run. */
export interface PolicyPackProcess {
  readonly ready: Promise<PolicyPack>;
  /** It may be called at any time, and again. */
  stop(): Promise<void>;
}

export type PolicyPackLauncher = (info: RunInfo, log: (diagnostic: Diagnostic) => void) => PolicyPackProcess;
