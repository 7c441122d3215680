import { PlinthError, type SourcePosition } from "../model/diagnostic.ts";
import { SECRET_TEXT } from "../model/value.ts";
import { describeFailure, isAbandoned, isNotKnownYet } from "./failure.ts";
import type { Output, OutputInstance } from "./output-types.ts";
import { FAILED, isPlainObject, joinDependencies, known, open, pick, type Resolved, unknown } from "./resolved.ts";
import { awaitForeign, inScope, tryCurrentRun } from "./scope.ts";
import { callerOf } from "./source.ts";

const RESOLVE: unique symbol = Symbol.for("plinth.output");
const LIFT: unique symbol = Symbol("lift");
const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

type Resolver = () => Promise<Resolved>;
type Lift = (key: string) => OutputInstance<unknown>;

/** What stands behind an output's proxy. It has no names of its own but those below, so that all others can be lifted. */
class Cell {
  readonly [RESOLVE]: Resolver;
  readonly [LIFT]: Lift | undefined;

  constructor(resolve: Resolver, lift: Lift | undefined) {
    this[RESOLVE] = resolve;
    this[LIFT] = lift;
  }

  apply(callback: (value: unknown) => unknown): OutputInstance<unknown> {
    if (typeof callback !== "function") throw new PlinthError("`apply` takes a function");
    return applyForUser(this[RESOLVE](), callback, callerOf(Cell.prototype.apply));
  }
  toString(): never {
    throw usedAsString();
  }
  [Symbol.toPrimitive](): never {
    throw usedAsString();
  }
  toJSON(): never {
    throw new PlinthError("an Output was turned into JSON, but its value is not there yet", {
      hint: "Use plinth.jsonStringify(value) in place of JSON.stringify(value).",
    });
  }
  [INSPECT](): string {
    return "Output (to see its value, use .apply(console.log))";
  }
}

function usedAsString(): PlinthError {
  return new PlinthError("an Output was used as a string or a number, but its value is not there yet", {
    hint: "Write plinth.interpolate`text ${output}`, or output.apply((value) => ...).",
  });
}

const LIFTING: ProxyHandler<Cell> = {
  get(cell, key) {
    if (typeof key === "symbol" || key in cell) return Reflect.get(cell, key);
    // Promises and module loaders probe for these.
    if (key === "then" || key.startsWith("__")) return undefined;
    return cell[LIFT]?.(key) ?? derive(cell[RESOLVE](), (resolved) => flatten(pick(resolved, key)));
  },
  ownKeys() {
    throw new PlinthError("an Output was spread or had its keys listed, but its value is not there yet", {
      hint: "Write output.apply((value) => ({ ...value })).",
    });
  },
};

/** An output that calls `resolve` whenever its value is wanted. `lift` stands in for reading a property of the value. */
export function lazyOutput<T>(resolve: Resolver, lift?: Lift): Output<T> {
  return new Proxy(new Cell(resolve, lift), LIFTING) as unknown as Output<T>;
}

/** An output of some work's result. If the work fails, so does the run. */
export function outputFrom<T>(work: Promise<Resolved>, source?: SourcePosition): Output<T> {
  const resolved = work.catch((error: unknown) => failure(error, source));
  return lazyOutput(() => resolved);
}

function failure(error: unknown, source: SourcePosition | undefined): Resolved {
  if (isNotKnownYet(error)) return unknown();
  const programRun = tryCurrentRun();
  if (programRun && !programRun.finished) programRun.fail(error, source);
  // No run is there to fail, so it is left to the process, like any other error that nobody handles.
  else if (!isAbandoned(error)) void Promise.reject(error);
  return FAILED;
}

export function isOutput(value: unknown): value is OutputInstance<unknown> {
  return typeof value === "object" && value !== null && RESOLVE in value;
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === "object" && value !== null && typeof (value as { then?: unknown }).then === "function";
}

export function resolveOutput(output: OutputInstance<unknown>): Promise<Resolved> {
  return (output as unknown as Cell)[RESOLVE]();
}

export function derive<T>(from: Promise<Resolved>, step: (from: Resolved) => Resolved | Promise<Resolved>): Output<T> {
  return outputFrom(from.then((resolved) => (resolved.failed ? resolved : step(resolved))));
}

/** Goes through the promises and outputs at the top of a value, taking on their dependencies and secrecy. */
export function flatten(outer: Resolved): Resolved | Promise<Resolved> {
  const { value } = outer;
  if (isThenable(value)) return awaitForeign(value).then((inner) => flatten({ ...outer, value: inner, marked: false }));
  if (!isOutput(value)) return outer;
  return resolveOutput(value).then((inner) => ({
    ...inner,
    secret: outer.secret || inner.secret,
    dependencies: joinDependencies([outer.dependencies, inner.dependencies]),
  }));
}

/** What `callback` makes of a value that is wholly known; otherwise unknown. */
async function compute(
  from: Resolved,
  callback: (value: unknown) => unknown,
  onUnknown?: () => void,
): Promise<Resolved> {
  if (from.failed) return from;
  const { value, whollyKnown, secrets } = open(from);
  const secret = secrets.length > 0;
  if (!whollyKnown) {
    onUnknown?.();
    return unknown(from.dependencies, secret);
  }
  try {
    return await flatten({ ...known(callback(value), from.dependencies), secret });
  } catch (error) {
    if (isNotKnownYet(error)) return unknown(from.dependencies, secret);
    throw secret && !isAbandoned(error) ? withoutSecrets(error, secrets) : error;
  }
}

/** `apply` for the SDK's own callbacks, which declare nothing, so that skipping one leaves nothing undecided. */
export function mapOutput<T, U>(output: OutputInstance<T>, callback: (value: T) => U | OutputInstance<U>): Output<U> {
  return outputFrom(resolveOutput(output).then((from) => compute(from, callback as (value: unknown) => unknown)));
}

function applyForUser(
  from: Promise<Resolved>,
  callback: (value: unknown) => unknown,
  source: SourcePosition | undefined,
): OutputInstance<unknown> {
  const programRun = tryCurrentRun();
  const run = (value: unknown): unknown =>
    inScope(programRun && { session: programRun, insideApply: true }, () => callback(value));
  const work = from.then((resolved) => compute(resolved, run, () => programRun?.skipApply(source)));
  const output = outputFrom(work, source);
  void programRun?.track({ label: "an `apply` callback", source }, resolveOutput(output));
  return output;
}

const MIN_SECRET_LENGTH = 3;

/** Errors often quote the value that they are about. */
function withoutSecrets(error: unknown, secrets: readonly unknown[]): PlinthError {
  const parts = new Set(secrets);
  for (const part of parts) {
    if (Array.isArray(part) || isPlainObject(part)) for (const item of Object.values(part)) parts.add(item);
  }
  const texts = [...parts]
    .filter((part) => ["string", "number", "bigint"].includes(typeof part))
    .map(String)
    .filter((text) => text.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
  const hide = (text: string): string => texts.reduce((rest, secret) => rest.replaceAll(secret, SECRET_TEXT), text);
  // JSON.parse quotes a few characters around the error, which no search for the whole secret would find.
  const quotesJson = error instanceof SyntaxError && error.message.endsWith("is not valid JSON");
  return new PlinthError(
    describeFailure(error).map((diagnostic) => ({
      ...diagnostic,
      message: quotesJson ? `SyntaxError: ${SECRET_TEXT} is not valid JSON` : hide(diagnostic.message),
      ...(diagnostic.detail !== undefined && { detail: hide(diagnostic.detail) }),
    })),
  );
}
