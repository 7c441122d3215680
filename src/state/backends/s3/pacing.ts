import { setTimeout as sleep } from "node:timers/promises";

const INTERVAL_MS = 1000;

/**
 * Some stores, such as R2, take one write a second to a key, and answer 429 to more. Once that has happened, writes to
 * a key wait their turn, which is much sooner than the SDK's back-off would try again.
 */
export class Pacing {
  readonly #writtenAt = new Map<string, number>();
  #limited = false;

  async write<T>(key: string, send: () => Promise<T>, isLimit: (error: unknown) => boolean): Promise<T> {
    const waitMs = (this.#writtenAt.get(key) ?? -Infinity) + INTERVAL_MS - performance.now();
    if (this.#limited && waitMs > 0) await sleep(waitMs);
    try {
      return await send();
    } catch (error) {
      this.#limited ||= isLimit(error);
      throw error;
    } finally {
      this.#writtenAt.set(key, performance.now());
    }
  }
}
