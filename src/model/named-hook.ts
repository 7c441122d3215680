// Hooks as the SDKs have them. They go by name, so that a record can name those of a resource that is no longer declared.
import type { HookSubject, StepHook } from "./step-hook.ts";

const HOOK_POINTS = [
  "beforeCreate",
  "afterCreate",
  "beforeUpdate",
  "afterUpdate",
  "beforeDelete",
  "afterDelete",
  "onError",
] as const;

export type HookPoint = (typeof HOOK_POINTS)[number];
export type HookNames = { readonly [Point in HookPoint]?: readonly string[] };

export type NamedHook = NamedResourceHook | NamedErrorHook;

export interface NamedResourceHook {
  readonly kind: "resource";
  readonly name: string;
  /** It runs in previews too. */
  readonly onDryRun?: boolean;
  /** Its failure is only a warning. */
  readonly ignoreErrors?: boolean;
  run(subject: HookSubject): Promise<void>;
}

export interface NamedErrorHook {
  readonly kind: "error";
  readonly name: string;
  /** Says whether to try again. */
  run(subject: HookSubject, failure: FailedOperation): Promise<boolean>;
}

export interface FailedOperation {
  readonly operation: StepHook["operation"];
  /** One for each attempt, the latest first. */
  readonly errors: readonly string[];
}

/** Without the points that have no hook, and `undefined` if that is all of them. */
export function hookNames(namesAt: (point: HookPoint) => readonly string[] | undefined): HookNames | undefined {
  const entries = HOOK_POINTS.map((point) => [point, namesAt(point)] as const).filter(([, names]) => names?.length);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
