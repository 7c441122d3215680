import { PlinthError } from "../model/diagnostic.ts";
import { type HookNames, type HookPoint, hookNames, type NamedHook } from "../model/named-hook.ts";
import type { HookSubject } from "../model/step-hook.ts";
import type { ValueMap } from "../model/value.ts";
import { describeFailure } from "./failure.ts";
import { deserializeInputs } from "./from-value.ts";
import type { ID, URN } from "./options.ts";
import type { Inputs } from "./output-types.ts";
import type { ProgramRun } from "./program-run.ts";
import { currentRun, currentScope, inScope } from "./scope.ts";

/** Values are plain, but for secrets and for what a preview does not know: those are outputs. */
export interface ResourceHookArgs {
  urn: URN;
  /** Empty before a create, and for a component. */
  id: ID;
  name: string;
  type: string;
  newInputs?: Inputs;
  oldInputs?: Inputs;
  newOutputs?: Inputs;
  oldOutputs?: Inputs;
}

export interface ErrorHookArgs extends Omit<ResourceHookArgs, "newOutputs"> {
  failedOperation: "create" | "update" | "delete";
  /** One for each attempt, the latest first. */
  errors: string[];
}

export type ResourceHookFunction = (args: ResourceHookArgs) => void | Promise<void>;
/** Says whether to try again. */
export type ErrorHookFunction = (args: ErrorHookArgs) => boolean | Promise<boolean>;

export interface ResourceHookOptions {
  /** Run in previews too. */
  onDryRun?: boolean;
  /** A failure is only a warning. */
  ignoreErrors?: boolean;
}

/** Those that a delete calls need a name, by which a later run finds them. */
export interface ResourceHookBinding {
  beforeCreate?: (ResourceHook | ResourceHookFunction)[];
  afterCreate?: (ResourceHook | ResourceHookFunction)[];
  beforeUpdate?: (ResourceHook | ResourceHookFunction)[];
  afterUpdate?: (ResourceHook | ResourceHookFunction)[];
  beforeDelete?: ResourceHook[];
  afterDelete?: ResourceHook[];
  onError?: ErrorHook[];
}

/** Code that runs before or after a resource is created, updated or deleted. Its name is unique in the stack. */
export class ResourceHook {
  readonly kind = "resource";
  readonly name: string;

  constructor(name: string, callback: ResourceHookFunction, options: ResourceHookOptions = {}) {
    this.name = name;
    const call = inProgram(name, callback);
    const { onDryRun, ignoreErrors } = options;
    register({
      kind: "resource",
      name,
      onDryRun,
      ignoreErrors,
      run: async (subject) => void (await call(() => argsOf(subject))),
    });
  }
}

/** Code that runs when a provider fails to create, update or delete a resource, and may have it try again. */
export class ErrorHook {
  readonly kind = "error";
  readonly name: string;

  constructor(name: string, callback: ErrorHookFunction) {
    this.name = name;
    const call = inProgram(name, callback);
    register({
      kind: "error",
      name,
      run: async (subject, { operation, errors }) =>
        (await call(() => ({ ...argsOf(subject), failedOperation: operation, errors: [...errors] }))) === true,
    });
  }
}

function register(hook: NamedHook): void {
  const { monitor } = currentRun("a hook");
  if (!monitor.registerHook) throw new PlinthError("hooks are not supported in a package that is served as a plugin");
  monitor.registerHook(hook);
}

/** The engine calls from outside the program, where neither outputs nor `log` would work. */
function inProgram<Args, Result>(
  name: string,
  callback: (args: Args) => Result,
): (args: () => Args) => Promise<Awaited<Result>> {
  if (typeof name !== "string" || name === "" || typeof callback !== "function")
    throw new PlinthError("a hook needs a name and a function");
  const scope = currentScope("a hook");
  return async (args): Promise<Awaited<Result>> => {
    try {
      return await inScope(scope, () => callback(args()));
    } catch (error) {
      throw new PlinthError(describeFailure(error));
    }
  };
}

function argsOf({ urn, name, type, old, new: now }: HookSubject): ResourceHookArgs {
  const given = (inputs: ValueMap | undefined): Inputs | undefined => inputs && deserializeInputs({ inputs });
  const values = {
    newInputs: given(now?.inputs),
    oldInputs: given(old?.inputs),
    newOutputs: given(now?.outputs),
    oldOutputs: given(old?.outputs),
  };
  return { urn, name, type, id: now?.id ?? old?.id ?? "", ...values };
}

const unnamed = new WeakMap<ProgramRun, Map<string, number>>();

/** Plain functions become hooks, which are named after the resource. */
export function toHookNames(binding: ResourceHookBinding, subject: string): HookNames | undefined {
  const nameFor = (point: HookPoint): string => {
    const programRun = currentRun("a hook");
    const counts = unnamed.get(programRun) ?? new Map<string, number>();
    const stem = `${point} of ${subject}`;
    const count = (counts.get(stem) ?? 0) + 1;
    unnamed.set(programRun, counts.set(stem, count));
    return count === 1 ? stem : `${stem} (${count})`;
  };
  return hookNames((point) =>
    binding[point]?.map((hook) => (typeof hook === "function" ? new ResourceHook(nameFor(point), hook) : hook).name),
  );
}

/** Hooks that are registered already, as a transform sees them. */
export function fromHookNames(names: HookNames): ResourceHookBinding {
  return Object.fromEntries(
    Object.entries(names).map(([point, each]) => [
      point,
      each.map((name) => ({ kind: point === "onError" ? "error" : "resource", name })),
    ]),
  );
}
