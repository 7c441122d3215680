/** `npx` and `npm run` pass on the terminal's Ctrl-C, so that one key press arrives twice. */
const ECHO_MS = 500;

/** Counts requests to stop: the first lets running steps finish, and the second stops at once. */
export class Interrupts {
  readonly #graceful = new AbortController();
  readonly #forced = new AbortController();
  #firstAt = 0;

  readonly signal: AbortSignal = this.#graceful.signal;
  readonly forceSignal: AbortSignal = this.#forced.signal;

  request(now: number = performance.now()): void {
    if (!this.signal.aborted) {
      this.#firstAt = now;
      this.#graceful.abort();
    } else if (now - this.#firstAt > ECHO_MS) {
      this.#forced.abort();
    }
  }
}
