import type { Diagnostic } from "../../../src/model/diagnostic.ts";
import type { Goal } from "../../../src/model/goal.ts";
import type { DeferredScope, Invocation, Monitor, Registration } from "../../../src/model/monitor.ts";
import { makeUrn, stackUrn, type Urn } from "../../../src/model/urn.ts";
import type { Value, ValueMap } from "../../../src/model/value.ts";
import { inlineProgram } from "../../../src/sdk/program.ts";

export interface Script {
  readonly preview?: boolean;
  readonly config?: Record<string, Value>;
  /** By default a resource's outputs are its inputs. */
  readonly answer?: (goal: Goal) => Partial<Registration> | undefined | Promise<Partial<Registration> | undefined>;
  /** Registered by someone else. */
  readonly existing?: readonly Registration[];
  readonly invoke?: Monitor["invoke"];
  readonly call?: Monitor["call"];
}

export const STACK = stackUrn("dev", "shop");
export const urn = (type: string, name: string, parent?: Urn) =>
  makeUrn({ stack: "dev", project: "shop", type, name, parent });

/** Notes exactly what a program sends, and answers as the test says. */
export function recordingMonitor(script: Script = {}) {
  const goals = new Map<string, Goal>();
  const registered = new Map(script.existing?.map((each) => [each.urn, each]));
  const outputs = new Map<Urn, ValueMap>();
  const [logs, deferred, invocations]: [Diagnostic[], DeferredScope[], Invocation[]] = [[], [], []];
  const monitor: Monitor = {
    run: {
      organization: "acme",
      project: "shop",
      stack: "dev",
      stackUrn: STACK,
      preview: script.preview ?? false,
      directory: process.cwd(),
      parallel: 8,
      config: new Map(Object.entries(script.config ?? {})),
      legacyPreview: false,
    },
    async register(goal) {
      goals.set(goal.name, goal);
      const registration: Registration = {
        urn: urn(goal.type, goal.name, goal.parent),
        outcome: "ok",
        id: goal.kind === "custom" ? `${goal.name}-id` : undefined,
        outputs: goal.inputs,
        complete: true,
        ...(await script.answer?.(goal)),
      };
      registered.set(registration.urn, registration);
      return registration;
    },
    registerOutputs: async (owner, values) => void outputs.set(owner, values),
    getResource: async (owner) => registered.get(owner)!,
    invoke: (invocation) => {
      invocations.push(invocation);
      return script.invoke!(invocation);
    },
    call: (request) => script.call!(request),
    schema: async () => undefined,
    addTransform: () => {},
    addInvokeTransform: () => {},
    markUndecided: (scope) => void deferred.push(scope),
    log: (diagnostic) => void logs.push(diagnostic),
    status: (owner, message) => void logs.push({ severity: "info", message: `status: ${message}`, urn: owner }),
  };
  return { monitor, goals, registered, outputs, logs, deferred, invocations, goal: (name: string) => goals.get(name)! };
}

export async function run(body: () => unknown, script: Script = {}) {
  const record = recordingMonitor(script);
  await inlineProgram(body)(record.monitor, new AbortController().signal);
  return { ...record, exported: record.outputs.get(STACK)! };
}

/** The diagnostics of a program that must fail. */
export function failure(body: () => unknown, script: Script = {}): Promise<readonly Diagnostic[]> {
  return run(body, script).then(
    () => Promise.reject(new Error("the program succeeded")),
    (error) => error.diagnostics,
  );
}
