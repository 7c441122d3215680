/** `npx` and `npm run` pass on the terminal's Ctrl-C, so that one key press arrives twice. */
const ECHO_MS = 500;

/** Counts requests to stop: the first is polite, the second is not. */
export class Interrupts {
  readonly #polite = new AbortController();
  readonly #forced = new AbortController();
  #firstAt = 0;

  readonly signal: AbortSignal = this.#polite.signal;
  readonly forceSignal: AbortSignal = this.#forced.signal;

  request(now: number = performance.now()): void {
    if (!this.signal.aborted) {
      this.#firstAt = now;
      this.#polite.abort();
    } else if (now - this.#firstAt > ECHO_MS) {
      this.#forced.abort();
    }
  }
}
