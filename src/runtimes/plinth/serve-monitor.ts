import type { Transform } from "../../model/goal.ts";
import type { Monitor } from "../../model/monitor.ts";
import type { HookSubject } from "../../model/step-hook.ts";
import { isUnknown, type ValueMap } from "../../model/value.ts";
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

/** Answers a program's process from `monitor`. */
export function serveMonitor(
  monitor: Monitor,
  program: () => Channel<EngineMethods, ProgramMethods>,
): Omit<EngineMethods, "ended" | "stayAlive"> {
  const toTransform = ({ id, source }: TransformHandle): Transform => ({
    source,
    async run({ transforms: _, ...goal }) {
      const result = await program().request("transform", id, GOAL.encode(goal));
      return result && TRANSFORM_RESULT.decode(result);
    },
  });
  return {
    async register(wire, handles) {
      const goal = GOAL.decode(wire);
      const whole = handles.length > 0 ? { ...goal, transforms: handles.map(toTransform) } : goal;
      return REGISTRATION.encode(await monitor.register(whole));
    },
    registerOutputs: (urn, outputs) => monitor.registerOutputs(urn, VALUE.decode(outputs) as ValueMap),
    getResource: async (urn) => REGISTRATION.encode(await monitor.getResource(urn)),
    invoke: async (request) => VALUE.encode(await monitor.invoke(CALL.decode(request))),
    async call(request) {
      const result = await monitor.call(CALL.decode(request));
      return isUnknown(result) ? undefined : METHOD_RESULT.encode(result);
    },
    schema: (packageName, choice) => monitor.schema(packageName, choice),
    addTransform: (handle) => monitor.addTransform(toTransform(handle)),
    addInvokeTransform: (id) =>
      monitor.addInvokeTransform(async (request) => {
        const result = await program().request("transformInvoke", id, CALL.encode(request));
        return result && CALL.decode(result);
      }),
    registerHook: (id, hook) =>
      monitor.registerHook?.(
        hook.kind === "error"
          ? {
              ...hook,
              run: (subject, failure) => program().request("runHook", id, HOOK_SUBJECT.encode(subject), failure),
            }
          : {
              ...hook,
              run: async (subject: HookSubject) =>
                void (await program().request("runHook", id, HOOK_SUBJECT.encode(subject))),
            },
      ),
    markUndecided: (scope) => monitor.markUndecided(scope),
    log: (diagnostic) => monitor.log(diagnostic),
    status: (urn, message) => monitor.status(urn, message),
  };
}
