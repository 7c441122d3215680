import type { CallContext, ResourceState, Subject } from "./provider.ts";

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
}
