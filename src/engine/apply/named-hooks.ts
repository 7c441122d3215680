import { diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { HookPoint, NamedErrorHook, NamedHook, NamedResourceHook } from "../../model/named-hook.ts";
import type { StepHook } from "../../model/step-hook.ts";
import type { ResourceRecord } from "../../state/record.ts";

const POINTS = {
  before: { create: "beforeCreate", update: "beforeUpdate", delete: "beforeDelete" },
  after: { create: "afterCreate", update: "afterUpdate", delete: "afterDelete" },
} as const;

const LATE_REGISTRATION_MS = 2000;

interface Registered {
  readonly resource: Map<string, NamedResourceHook>;
  readonly error: Map<string, NamedErrorHook>;
}

/** The hooks that the running program has registered. */
export class NamedHooks {
  /** `none` is for a program that is run only to learn what it declares. */
  readonly #runs: "all" | "onDryRun" | "none";
  readonly #registered: Registered;
  #hasProgram = false;
  #onAdd: (() => void) | undefined;

  constructor(runs: "all" | "onDryRun" | "none", registered: Registered = { resource: new Map(), error: new Map() }) {
    this.#runs = runs;
    this.#registered = registered;
  }

  /** For a program that is run beside this run's steps: it registers hooks for them, and its own steps call none. */
  collector(): NamedHooks {
    this.#hasProgram = true;
    return new NamedHooks("none", this.#registered);
  }

  programStarted(): void {
    this.#hasProgram = true;
    this.#registered.resource.clear();
    this.#registered.error.clear();
  }

  add(hook: NamedHook): void {
    const byName: Map<string, NamedHook> = this.#registered[hook.kind];
    if (byName.has(hook.name))
      throw new PlinthError(`two hooks are named "${hook.name}"`, { hint: "Make the hook once, or rename one." });
    byName.set(hook.name, hook);
    this.#onAdd?.();
  }

  /** Resolves once the hooks that deleting these records could call are registered, or after a short wait for them. */
  async awaitDeleteHooks(records: readonly ResourceRecord[]): Promise<void> {
    const namesAt = (...points: HookPoint[]): string[] => [
      ...new Set(records.flatMap(({ hooks }) => (hooks ? points.flatMap((point) => hooks[point] ?? []) : []))),
    ];
    const [deleteHooks, errorHooks] = [namesAt("beforeDelete", "afterDelete"), namesAt("onError")];
    const { resource, error } = this.#registered;
    const areRegistered = (): boolean =>
      deleteHooks.every((name) => resource.has(name)) && errorHooks.every((name) => error.has(name));
    if (areRegistered()) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, LATE_REGISTRATION_MS);
      this.#onAdd = () => {
        if (!areRegistered()) return;
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** It throws if the record names one that is not registered. */
  stepHooks({ urn, hooks }: ResourceRecord, when: StepHook["when"], operation: StepHook["operation"]): StepHook[] {
    if (this.#runs === "none") return [];
    const point = POINTS[when][operation];
    return (hooks?.[point] ?? []).flatMap((name) => {
      const hook = this.#registered.resource.get(name);
      if (!hook) throw new PlinthError(`its ${point} hook "${name}" is not registered`, { urn, hint: this.#wayOut() });
      return this.#runs === "all" || hook.onDryRun ? [{ when, operation, run: runnerOf(hook, point) }] : [];
    });
  }

  /** Those that are not registered are left out: all that is lost is a retry. */
  errorHooks({ hooks }: ResourceRecord): NamedErrorHook[] {
    return (hooks?.onError ?? []).flatMap((name) => this.#registered.error.get(name) ?? []);
  }

  #wayOut(): string {
    return this.#hasProgram
      ? "Keep the hook in the program, under that name, until the resource is deleted. To delete it without the hook, first run an update in which the resource has none."
      : "Hooks are part of the program, so add --run-program.";
  }
}

function runnerOf(hook: NamedResourceHook, point: HookPoint): StepHook["run"] {
  return (subject, call) =>
    hook.run(subject).catch((error: unknown) => {
      const failure = hookFailure(point, hook.name, error);
      if (!hook.ignoreErrors) throw failure;
      for (const diagnostic of failure.diagnostics) call.log({ ...diagnostic, severity: "warning" });
    });
}

export function hookFailure(point: HookPoint, name: string, error: unknown): PlinthError {
  return new PlinthError(
    diagnosticsOf(error).map((each) => ({ ...each, message: `the ${point} hook "${name}" failed: ${each.message}` })),
  );
}
