interface Waiter {
  readonly wake: () => void;
  next?: Waiter;
}

/** Runs at most `size` tasks at once, in the order they came. */
export class Limiter {
  #free: number;
  // A linked list, because shifting a long array is not constant time.
  #first: Waiter | undefined;
  #last: Waiter | undefined;

  constructor(size: number) {
    this.#free = Math.max(1, size);
  }

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((wake) => this.#enqueue({ wake }));
    try {
      return await task();
    } finally {
      const waiter = this.#first;
      this.#first = waiter?.next;
      if (waiter) waiter.wake();
      else this.#free++;
    }
  }

  #enqueue(waiter: Waiter): void {
    if (this.#first && this.#last) this.#last.next = waiter;
    else this.#first = waiter;
    this.#last = waiter;
  }
}
