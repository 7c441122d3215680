// Spares a program the work that Pulumi's SDK does only to help debug the SDK itself, which is most of its time.
// Each function is replaced only if the SDK has it in the expected form.
import { dirname, join } from "node:path";

type AnyFunction = (...args: never[]) => unknown;

export function tuneSdk(require: NodeJS.Require): void {
  // Whoever sets this is debugging the SDK.
  if (process.env.PULUMI_DEBUG_PROMISE_LEAKS) return;
  const main = require.resolve("@pulumi/pulumi");
  const folder = join(dirname(main), "/");
  const loaded = (file: string): Record<string, unknown> | undefined => require.cache[folder + file]?.exports;
  replace(loaded("runtime/debuggable.js"), "debuggablePromise", 2, withoutStackTrace);
  replace(loaded("log/index.js"), "debug", 4, (debug) => unlessCalledFrom(`${folder}runtime/`, debug));
  replace(loaded("resource.js")?.Resource, "stackTrace", 1, oncePerCallPath);
  // Newer SDKs have it here.
  replace(loaded("runtime/stackTrace.js"), "getStackTrace", 1, oncePerCallPath);
}

function replace<F extends AnyFunction>(owner: unknown, name: string, arity: number, wrap: (original: F) => F): void {
  const { value: original, writable } = Object.getOwnPropertyDescriptor(owner ?? {}, name) ?? {};
  if (!writable || typeof original !== "function" || original.length !== arity) return;
  const wrapper = Object.defineProperties(wrap(original), {
    name: { value: original.name },
    length: { value: arity },
    // A serialized closure, such as a dynamic provider, gets the original.
    captureReplacement: { value: () => original },
  });
  Reflect.set(owner as object, name, wrapper);
}

/** The SDK formats a trace for each of its promises, several for each resource, and reads it only to debug a leak. */
function withoutStackTrace(track: (promise: unknown, context: unknown) => unknown): typeof track {
  return (promise, context) => {
    const limit = Error.stackTraceLimit;
    // Unless the limit is a number, V8 makes no trace. `Reflect` does not throw if the program has frozen `Error`.
    Reflect.set(Error, "stackTraceLimit", undefined);
    try {
      return track(promise, context);
    } finally {
      Reflect.set(Error, "stackTraceLimit", limit);
    }
  };
}

/**
 * The SDK logs four lines for each resource, and one for each module of a provider's package. Each is a call to the
 * engine that waits for the one before. The program's own debug messages still go through.
 */
function unlessCalledFrom(folder: string, debug: AnyFunction): AnyFunction {
  return function filtered(...args) {
    const caller = callersOf(filtered, 1)?.[0]?.getFileName();
    return caller?.startsWith(folder) ? Promise.resolve() : debug(...args);
  };
}

/** The positions of a declaration's callers, through source maps. They are the same each time round a loop. */
function oncePerCallPath(stackTrace: (skip: number) => unknown): typeof stackTrace {
  const traces = new Map<string, unknown>();
  return function cached(this: unknown, skip) {
    const sites = callersOf(cached, Number.POSITIVE_INFINITY);
    const key = sites && `${skip}\n${sites.map(positionOf).join("\n")}`;
    // This function is one more frame to skip.
    const trace = (key && traces.get(key)) || stackTrace.call(this, skip + 1);
    if (key) traces.set(key, trace);
    return trace;
  };
}

const positionOf = (site: NodeJS.CallSite): string =>
  `${site.getScriptNameOrSourceURL()}:${site.getLineNumber()}:${site.getColumnNumber()}`;

const unformatted = (_: Error, sites: NodeJS.CallSite[]): NodeJS.CallSite[] => sites;

/** The frames above `callee`. `undefined` if the program has made that impossible, as by freezing `Error`. */
function callersOf(callee: AnyFunction, limit: number): NodeJS.CallSite[] | undefined {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: unknown } = {};
  Reflect.set(Error, "prepareStackTrace", unformatted);
  Reflect.set(Error, "stackTraceLimit", limit);
  try {
    Error.captureStackTrace(holder, callee);
    return Array.isArray(holder.stack) ? holder.stack : undefined;
  } finally {
    Reflect.set(Error, "prepareStackTrace", prepareStackTrace);
    Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  }
}
