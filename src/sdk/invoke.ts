import { diagnosticsOf, PlinthError, type SourcePosition } from "../model/diagnostic.ts";
import type { MethodCall } from "../model/monitor.ts";
import { isUnknown } from "../model/value.ts";
import { about, checkInvokeOptions, describeValue } from "./check-options.ts";
import { awaitDescendants } from "./descendants.ts";
import { Abandoned, NotKnownYet } from "./failure.ts";
import { resolvedFrom } from "./from-value.ts";
import { toGoalOptions } from "./goal-options.ts";
import type { InvokeOptions, InvokeOutputOptions } from "./options.ts";
import { derive, outputFrom, resolveOutput } from "./output.ts";
import type { Output } from "./output-types.ts";
import type { ProgramRun } from "./program-run.ts";
import { isPlainObject, open, pick, type Resolved, unknown } from "./resolved.ts";
import type { Resource } from "./resource.ts";
import { urnOf } from "./resource-state.ts";
import { currentRun } from "./scope.ts";
import { type Boundary, callerOf } from "./source.ts";
import { startSerializing } from "./to-value.ts";

interface Request {
  readonly programRun: ProgramRun;
  readonly token: string;
  readonly source: SourcePosition | undefined;
  readonly ready: Promise<MethodCall>;
}

/** Checks a call where it is made, and starts to gather what it needs. */
function prepare(boundary: Boundary, token: string, args: object | undefined, options: InvokeOutputOptions): Request {
  const programRun = currentRun("a function of a package");
  if (typeof token !== "string" || token === "") {
    throw new PlinthError(
      `a function's token must be a string, but is ${token === "" ? "empty" : describeValue(token)}`,
    );
  }
  about(token, () => checkInvokeOptions(token, options));
  const source = callerOf(boundary);
  const pending = startSerializing(args ?? {}, token, {
    looseReferences: boundary === call || boundary === callSingle,
  });
  const gather = async (): Promise<MethodCall> => {
    const [{ dependsOn: explicit = [], ...choice }, parent] = await Promise.all([
      toGoalOptions(options, token),
      options.parent && urnOf(options.parent),
      pending.arrived,
    ]);
    const { inputs, inputDependencies } = pending.take();
    const implicit = [...inputDependencies.values()].flat();
    await awaitDescendants(programRun, undefined, { explicit, implicit });
    if (programRun.failed) throw new Abandoned();
    const dependsOn = [...new Set([...explicit, ...implicit])];
    return { ...choice, token, args: inputs, parent, dependsOn, argDependencies: inputDependencies, source };
  };
  return { programRun, token, source, ready: gather() };
}

/** Keeps the run open for a call. Whether its failure fails the run is up to the caller. */
function tracked(request: Request, send: (call: MethodCall) => Promise<Resolved>): Promise<Resolved> {
  const { programRun, token, source, ready } = request;
  const result = ready.then((prepared) =>
    send(prepared).catch((error: unknown) => {
      throw new PlinthError(diagnosticsOf(error, { source }));
    }),
  );
  void programRun.track({ label: `the call of ${token}`, source }, Promise.allSettled([result]));
  return result;
}

function sendInvoke(request: Request): Promise<Resolved> {
  return tracked(request, async ({ argDependencies: _, ...invocation }) => {
    const result = await request.programRun.call((monitor) => monitor.invoke(invocation));
    return resolvedFrom(result, invocation.dependsOn ?? []);
  });
}

/** A promise cannot be unknown. Whatever waits for it is cut short, and might have declared anything. */
async function plainResult<T>({ programRun, token, source }: Request, result: Promise<Resolved>): Promise<T> {
  const { value, whollyKnown, secrets } = open(await result);
  if (!whollyKnown) {
    const reason = `the program awaits ${token}, whose result is not known yet`;
    programRun.monitor.markUndecided({ kind: "children", parent: programRun.monitor.run.stackUrn, reason, source });
    throw new NotKnownYet(`the result of ${token} is not known yet`);
  }
  if (secrets.length > 0) {
    const message = `the result of ${token} holds a secret, which is no longer marked as one when it comes in a promise`;
    programRun.monitor.log({ severity: "warning", message, hint: "Use the form that returns an Output.", source });
  }
  return value as T;
}

/** The only entry of a result. */
function single(resolved: Resolved): Resolved {
  const { value } = open(resolved);
  return isPlainObject(value) ? pick(resolved, Object.keys(value)[0] ?? "") : resolved;
}

/** Calls a package's function. Prefer {@link invokeOutput}, which keeps secrets secret and can be unknown. */
export function invoke<T = Record<string, unknown>>(token: string, args?: object, opts?: InvokeOptions): Promise<T> {
  const request = prepare(invoke, token, args, opts ?? {});
  return plainResult(request, sendInvoke(request));
}

/** Calls a package's function once its arguments are known and the resources behind them exist. */
export function invokeOutput<T = Record<string, unknown>>(
  token: string,
  args?: object,
  opts?: InvokeOutputOptions,
): Output<T> {
  const request = prepare(invokeOutput, token, args, opts ?? {});
  return outputFrom(sendInvoke(request), request.source);
}

/** {@link invoke} for a function that returns one value. */
export function invokeSingle<T = unknown>(token: string, args?: object, opts?: InvokeOptions): Promise<T> {
  const request = prepare(invokeSingle, token, args, opts ?? {});
  return plainResult(request, sendInvoke(request).then(single));
}

/** {@link invokeOutput} for a function that returns one value. */
export function invokeSingleOutput<T = unknown>(token: string, args?: object, opts?: InvokeOutputOptions): Output<T> {
  const request = prepare(invokeSingleOutput, token, args, opts ?? {});
  return outputFrom(sendInvoke(request).then(single), request.source);
}

function callMethod<T>(boundary: Boundary, token: string, args: object | undefined, self?: Resource): Output<T> {
  const request = prepare(boundary, token, { ...(self && { __self__: self }), ...args }, { parent: self });
  const work = tracked(request, async (prepared) => {
    const result = await request.programRun.call((monitor) => monitor.call(prepared));
    const dependencies = [...(prepared.dependsOn ?? []), ...(prepared.parent ? [prepared.parent] : [])];
    if (isUnknown(result)) return unknown(dependencies);
    return resolvedFrom(result.outputs, [dependencies, ...(result.outputDependencies?.values() ?? [])]);
  });
  return outputFrom(work, request.source);
}

/** Calls a method of `resource`. */
export function call<T = Record<string, unknown>>(token: string, args?: object, resource?: Resource): Output<T> {
  return callMethod(call, token, args, resource);
}

/** {@link call} for a method that returns one value. */
export function callSingle<T = unknown>(token: string, args?: object, resource?: Resource): Output<T> {
  return derive(resolveOutput(callMethod(callSingle, token, args, resource)), single);
}
