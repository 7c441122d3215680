import type { GoalOptions } from "./goal.ts";
import type { CallContext, ResourceState, Subject } from "./provider.ts";
import type { Urn } from "./urn.ts";

/** A program's own work around a provider's call. It does not run in a preview. A failure fails the step. */
export interface StepHook {
  readonly when: "before" | "after";
  readonly operation: "create" | "update" | "delete";
  /** After a create: until the hook has succeeded the resource is tainted, so a failure or a kill has it made again. */
  readonly taints?: boolean;
  run(subject: HookSubject, context: CallContext): Promise<void>;
}

export interface HookSubject extends Subject {
  /** Absent for a create. */
  readonly old?: ResourceState;
  /** Absent for a delete. Before the call it has no ID and no outputs. */
  readonly new?: Pick<ResourceState, "inputs"> & Partial<ResourceState>;
  readonly oldOptions?: StoredOptions;
  readonly newOptions?: StoredOptions;
}

type StoredOption =
  | "dependsOn"
  | "protect"
  | "retainOnDelete"
  | "deletedWith"
  | "replaceWith"
  | "ignoreChanges"
  | "replaceOnChanges"
  | "additionalSecretOutputs"
  | "customTimeouts"
  | "import"
  | "hideDiffs"
  | "hooks";

/** The resource options that a record keeps. */
export interface StoredOptions extends Pick<GoalOptions, StoredOption> {
  readonly parent?: Urn;
  readonly provider?: { readonly urn: Urn; readonly id?: string };
}
