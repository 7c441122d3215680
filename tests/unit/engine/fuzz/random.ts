import { createHash } from "node:crypto";

/** A small seeded generator. */
export class Random {
  #state: number;

  constructor(seed: string | number) {
    this.#state = createHash("sha256").update(String(seed)).digest().readUInt32LE();
  }

  next() {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return ((this.#state ^ (this.#state >>> 15)) >>> 0) / 2 ** 32;
  }
  chance = (probability: number) => this.next() < probability;
  below = (limit: number) => Math.floor(this.next() * limit);
  pick = <T>(items: readonly T[]): T => items[this.below(items.length)]!;
  maybe = <T>(probability: number, items: readonly T[]) =>
    items.length > 0 && this.chance(probability) ? this.pick(items) : undefined;
  flag = (probability: number) => this.chance(probability) || undefined;
}
