import { hash } from "node:crypto";

/** Instances that are alike are declared close together, so older answers are of little use. */
const MAX_KEPT = 1000;

/**
 * While their inputs are unknown, many instances of a block put the very same question to their provider. A preview
 * asks it once. No change is ever made from such an answer, since the update asks again with the known values.
 */
export class RepeatedCalls {
  readonly #answers = new Map<string, Promise<unknown>>();

  /** `question` has to name the call and hold all that its answer can depend on. */
  ask<Response>(question: readonly (string | Uint8Array)[], call: () => Promise<Response>): Promise<Response> {
    const key = question.map((part) => (typeof part === "string" ? part : hash("sha256", part, "base64"))).join(" ");
    const earlier = this.#answers.get(key) as Promise<Response> | undefined;
    // The first call may have failed for a reason of its own, such as its resource's timeout.
    if (earlier) return earlier.catch(call);
    if (this.#answers.size >= MAX_KEPT) this.#answers.clear();
    const answer = call();
    this.#answers.set(key, answer);
    return answer;
  }
}
