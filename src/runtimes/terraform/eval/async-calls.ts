import type { Problems } from "../syntax/problems.ts";
import { DYNAMIC, type TfValue } from "../values/index.ts";

type Outcome = { readonly value: TfValue } | { readonly error: unknown };

/**
 * Lets the synchronous evaluator call the pure functions of providers. A call whose result is not there yet is started,
 * and stands as unknown. The evaluation is repeated once all such calls have ended.
 */
export class AsyncCalls {
  readonly #calls = new Map<string, Outcome | Promise<void>>();
  #awaited: Promise<void>[] | undefined;

  /**
   * For the body of a function. `key` names the function and all its arguments. What `start` rejects with is thrown
   * here: a `FunctionError` becomes a problem at the call, which `try` can catch.
   */
  resultOf(key: string, start: () => Promise<TfValue>): TfValue {
    if (!this.#awaited) throw new Error("an asynchronous function was called outside AsyncCalls.complete");
    const call = this.#calls.get(key) ?? this.#start(key, start);
    if (call instanceof Promise) this.#awaited.push(call);
    else if ("error" in call) throw call.error;
    else return call.value;
    return DYNAMIC;
  }

  #start(key: string, start: () => Promise<TfValue>): Promise<void> {
    const call = start().then(
      (value) => void this.#calls.set(key, { value }),
      (error: unknown) => void this.#calls.set(key, { error }),
    );
    this.#calls.set(key, call);
    return call;
  }

  /** Runs `evaluate` until it waits for no call. Only the errors of its last run stay in `problems`. */
  async complete<T>(problems: Problems, evaluate: () => T): Promise<T> {
    for (;;) {
      const [before, awaited]: [number, Promise<void>[]] = [problems.count, []];
      this.#awaited = awaited;
      try {
        const result = evaluate();
        if (awaited.length === 0) return result;
      } finally {
        this.#awaited = undefined;
      }
      problems.takeSince(before);
      await Promise.all(awaited);
    }
  }
}
