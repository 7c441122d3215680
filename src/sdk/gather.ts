import type { PropertyPath } from "../model/property-path.ts";
import { isSecret, isSpecial, isUnknown, MAX_VALUE_DEPTH, UNKNOWN } from "../model/value.ts";
import { isAbandoned, isNotKnownYet } from "./failure.ts";
import { isOutput, isThenable, resolveOutput } from "./output.ts";
import { type Dependencies, isPlainObject, markSecret, type Resolved } from "./resolved.ts";
import { awaitForeign } from "./scope.ts";

/** The way from the top of a value down to one part. */
export interface Trail {
  readonly above?: Trail;
  readonly key?: string | number;
  /** The list or object that holds the part. */
  readonly holder?: object;
  readonly depth: number;
}

export const TOP: Trail = { depth: 0 };

export function pathOf(trail: Trail): PropertyPath {
  const path: (string | number)[] = [];
  for (let step: Trail | undefined = trail; step?.key !== undefined; step = step.above) path.push(step.key);
  return path.reverse();
}

/**
 * Copies a value with all its promises and outputs replaced by what they turn out to be, and with unknown and secret
 * parts marked in place. What is there already is copied at once, so the caller may change its objects afterwards.
 */
export abstract class Gathering {
  marked = false;
  /** An output in it has failed, which has been reported. */
  failed = false;
  /** What went wrong first. It is kept, not thrown, since other parts may still be on their way. */
  problem: { readonly error: unknown } | undefined;
  readonly dependencies: Dependencies[] = [];

  /** Decides about an object that is no list, promise or output. {@link entries} goes inside it. */
  protected abstract object(value: object, trail: Trail): unknown;
  protected abstract scalar(value: unknown, trail: Trail): unknown;
  /** Gives what stands in for a part that cannot be taken. `reason` completes "it ...". */
  protected abstract refuse(reason: string, trail: Trail): unknown;
  protected abstract list(items: unknown[]): unknown;
  protected abstract map(entries: [string, unknown][]): unknown;

  /** The copy, or a promise of it that never rejects. */
  visit(value: unknown, trail: Trail): unknown {
    if (typeof value !== "object" || value === null) return this.scalar(value, trail);
    if (isOutput(value)) return this.#guard(resolveOutput(value).then((resolved) => this.output(resolved, trail)));
    if (isSpecial(value)) {
      this.marked ||= isUnknown(value);
      return isSecret(value) ? this.#secret(value.value, trail) : value;
    }
    if (isThenable(value)) return this.#guard(awaitForeign(value).then((inner) => this.visit(inner, trail)));
    if (trail.depth >= MAX_VALUE_DEPTH) return this.refuse(`is nested more than ${MAX_VALUE_DEPTH} levels deep`, trail);
    for (let step: Trail | undefined = trail; step; step = step.above) {
      if (step.holder === value) return this.cycle(value, trail);
    }
    if (!Array.isArray(value)) return this.object(value, trail);
    const items = Array.from(value, (item, index) => this.visit(item, below(trail, value, index)));
    return whenAll(items, (awaited) => this.list(awaited));
  }

  protected cycle(_value: object, trail: Trail): unknown {
    return this.refuse("refers back to a value that contains it", trail);
  }

  protected output(resolved: Resolved, trail: Trail): unknown {
    this.failed ||= resolved.failed === true;
    this.dependencies.push(resolved.dependencies);
    return resolved.secret ? this.#secret(resolved.value, trail) : this.visit(resolved.value, trail);
  }

  protected entries(value: object, trail: Trail): unknown {
    const keys = Object.keys(value);
    const items = keys.map((key) => this.visit((value as Record<string, unknown>)[key], below(trail, value, key)));
    return whenAll(items, (awaited) => this.map(keys.map((key, index) => [key, awaited[index]])));
  }

  protected secret(content: unknown): unknown {
    return markSecret(content);
  }

  #secret(content: unknown, trail: Trail): unknown {
    this.marked = true;
    return whenAll([this.visit(content, trail)], ([awaited]) => this.secret(awaited));
  }

  #guard(work: Promise<unknown>): Promise<unknown> {
    return work.catch((error: unknown) => {
      if (isAbandoned(error)) this.failed = true;
      else if (!isNotKnownYet(error)) this.problem ??= { error };
      this.marked = true;
      return UNKNOWN;
    });
  }
}

export function below(above: Trail, holder: object, key: string | number): Trail {
  return { above, holder, key, depth: above.depth + 1 };
}

/** Stays synchronous where it can: most values hold no output at all. */
export function whenAll(items: unknown[], finish: (awaited: unknown[]) => unknown): unknown {
  if (!items.some((item) => item instanceof Promise)) return finish(items);
  const pending = items.flatMap((item, index) =>
    item instanceof Promise ? [item.then((awaited: unknown) => items.fill(awaited, index, index + 1))] : [],
  );
  return Promise.all(pending).then(() => finish(items));
}

/** An instance of a class that keeps its data in ordinary properties, unlike a `Date` or a `Map`. */
export function isRecordLike(value: object): boolean {
  return isPlainObject(value) || Object.prototype.toString.call(value) === "[object Object]";
}
