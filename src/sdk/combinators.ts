import { PlinthError } from "../model/diagnostic.ts";
import { formatPath } from "../model/property-path.ts";
import { isAssetOrArchive } from "./asset.ts";
import { Gathering, isRecordLike, pathOf, TOP, type Trail } from "./gather.ts";
import { derive, flatten, mapOutput, outputFrom } from "./output.ts";
import type { Input, Output, OutputInstance, Unwrap } from "./output-types.ts";
import { FAILED, isPlainObject, joinDependencies, known, open, type Resolved } from "./resolved.ts";
import { isResource } from "./resource-state.ts";
import { awaitForeign } from "./scope.ts";

/** Leaves everything but promises and outputs as the program made it. */
class Unwrapping extends Gathering {
  protected object(value: object, trail: Trail): unknown {
    if (isResource(value) || isAssetOrArchive(value) || !isRecordLike(value)) return value;
    const copy = this.entries(value, trail);
    return isPlainObject(value) || copy instanceof Promise ? copy : value;
  }
  protected scalar(value: unknown): unknown {
    return value;
  }
  protected refuse(reason: string, trail: Trail): undefined {
    const place = formatPath(pathOf(trail).slice(0, 10));
    this.problem ??= { error: new PlinthError(`a value cannot become an output: its part \`${place}\` ${reason}`) };
  }
  protected list(items: unknown[]): unknown {
    return items;
  }
  protected map(entries: [string, unknown][]): unknown {
    return Object.fromEntries(entries);
  }
}

/** What a value is once every promise and output in it has resolved. */
export function resolveDeeply(value: unknown): Promise<Resolved> {
  const walk = new Unwrapping();
  const copy = walk.visit(value, TOP);
  if (walk.problem) throw walk.problem.error;
  return Promise.resolve(copy).then((awaited) => {
    if (walk.problem) throw walk.problem.error;
    if (walk.failed) return FAILED;
    return { value: awaited, marked: walk.marked, secret: false, dependencies: joinDependencies(walk.dependencies) };
  });
}

/** One output of a value that may hold promises and outputs at any depth. */
export function output<T>(value: Input<T>): Output<Unwrap<T>>;
export function output<T>(value: Input<T> | undefined): Output<Unwrap<T> | undefined>;
export function output(value: unknown): OutputInstance<unknown> {
  return outputFrom(resolveDeeply(value));
}

/** One output of a list or an object of inputs. */
export function all<T extends readonly unknown[] | []>(values: T): Output<{ -readonly [K in keyof T]: Unwrap<T[K]> }>;
export function all<T extends object>(values: T): Output<Unwrap<T>>;
export function all(values: object): OutputInstance<unknown> {
  return outputFrom(resolveDeeply(values));
}

/** An output that is encrypted in the state and hidden on the screen, as is everything made from it. */
export function secret<T>(value: Input<T>): Output<Unwrap<T>>;
export function secret<T>(value: Input<T> | undefined): Output<Unwrap<T> | undefined>;
export function secret(value: unknown): OutputInstance<unknown> {
  return derive(resolveDeeply(value), (resolved) => ({ ...resolved, secret: true }));
}

/** The same output, with no part of it secret. */
export function unsecret<T>(value: OutputInstance<T>): Output<T> {
  return derive(resolveDeeply(value), (resolved) => ({ ...resolved, value: open(resolved).value, secret: false }));
}

/** Whether any part of an output is secret. */
export async function isSecret(value: OutputInstance<unknown>): Promise<boolean> {
  return open(await resolveDeeply(value)).secrets.length > 0;
}

/** Joins inputs into one string. */
export function concat(...parts: unknown[]): Output<string> {
  return mapOutput(output(parts), (values) => values.join(""));
}

/** A template literal whose placeholders may be outputs: interpolate`https://${host}/`. */
export function interpolate(literals: TemplateStringsArray, ...placeholders: unknown[]): Output<string> {
  return mapOutput(output(placeholders), (values) =>
    literals.reduce((text, literal, index) => `${text}${values[index - 1]}${literal}`),
  );
}

/** An output to use now, and a function that says later which output it stands for. */
export function deferredOutput<T>(): [Output<T>, (source: OutputInstance<T>) => void] {
  let supply: ((source: OutputInstance<T>) => void) | undefined;
  const source = new Promise<OutputInstance<T>>((resolve) => {
    supply = resolve;
  });
  const resolve = (given: OutputInstance<T>): void => {
    if (!supply) throw new PlinthError("this deferred output has been resolved already");
    supply(given);
    supply = undefined;
  };
  return [outputFrom(awaitForeign(source).then((given) => flatten(known(given)))), resolve];
}
