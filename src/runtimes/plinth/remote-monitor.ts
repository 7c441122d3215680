import type { Transform } from "../../model/goal.ts";
import type { InvokeTransform, Monitor, RunInfo } from "../../model/monitor.ts";
import type { NamedHook } from "../../model/named-hook.ts";
import { UNKNOWN, type Unknown, type ValueMap } from "../../model/value.ts";
import type { Channel } from "./channel.ts";
import {
  CALL,
  type EngineMethods,
  GOAL,
  HOOK_SUBJECT,
  METHOD_RESULT,
  type ProgramMethods,
  REGISTRATION,
  TRANSFORM_RESULT,
  type TransformHandle,
  VALUE,
} from "./protocol.ts";

/** The program's transforms and hooks, which the engine calls by number. */
export class Callbacks {
  readonly #transforms: Transform[] = [];
  readonly #invokeTransforms: InvokeTransform[] = [];
  readonly #hooks: NamedHook[] = [];

  readonly methods: Omit<ProgramMethods, "start"> = {
    runHook: async (id, wire, failure) => {
      const [hook, subject] = [this.#hooks[id], HOOK_SUBJECT.decode(wire)];
      if (hook?.kind === "resource") await hook.run(subject);
      return hook?.kind === "error" && failure ? hook.run(subject, failure) : false;
    },
    transform: async (id, goal) => {
      const result = await this.#transforms[id]?.run(GOAL.decode(goal));
      return result && TRANSFORM_RESULT.encode(result);
    },
    transformInvoke: async (id, request) => {
      const result = await this.#invokeTransforms[id]?.(CALL.decode(request));
      return result && CALL.encode(result);
    },
  };

  addTransform(transform: Transform): TransformHandle {
    return { id: this.#transforms.push(transform) - 1, source: transform.source };
  }

  get hasHooks(): boolean {
    return this.#hooks.length > 0;
  }

  addHook(hook: NamedHook): number {
    return this.#hooks.push(hook) - 1;
  }

  addInvokeTransform(transform: InvokeTransform): number {
    return this.#invokeTransforms.push(transform) - 1;
  }
}

/** The engine's monitor, as the program's process sees it. */
export function remoteMonitor(
  channel: Channel<ProgramMethods, EngineMethods>,
  callbacks: Callbacks,
  run: RunInfo,
): Monitor {
  return {
    run,
    async register(goal) {
      const handles = goal.transforms?.map((transform) => callbacks.addTransform(transform));
      const bare = handles ? { ...goal, transforms: undefined } : goal;
      return REGISTRATION.decode(await channel.request("register", GOAL.encode(bare), handles ?? []));
    },
    registerOutputs: (urn, outputs) => channel.request("registerOutputs", urn, VALUE.encode(outputs)),
    getResource: async (urn) => REGISTRATION.decode(await channel.request("getResource", urn)),
    invoke: async (request) =>
      VALUE.decode(await channel.request("invoke", CALL.encode(request))) as ValueMap | Unknown,
    async call(request) {
      const result = await channel.request("call", CALL.encode(request));
      return result ? METHOD_RESULT.decode(result) : UNKNOWN;
    },
    schema: (packageName, choice = {}) => channel.request("schema", packageName, choice),
    addTransform: (transform) => channel.notify("addTransform", callbacks.addTransform(transform)),
    addInvokeTransform: (transform) => channel.notify("addInvokeTransform", callbacks.addInvokeTransform(transform)),
    registerHook(hook) {
      const { run: _, ...handle } = hook;
      channel.notify("registerHook", callbacks.addHook(hook), handle);
    },
    markUndecided: (scope) => channel.notify("markUndecided", scope),
    log: (diagnostic) => channel.notify("log", diagnostic),
    status: (urn, message) => channel.notify("status", urn, message),
  };
}
