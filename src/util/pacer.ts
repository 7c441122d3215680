/** Runs at most `perTurn` tasks in one turn of the event loop, in the order they came. A task must not throw. */
export class Pacer {
  readonly #perTurn: number;
  readonly #waiting: (() => void)[] = [];
  #started = 0;

  constructor(perTurn: number) {
    this.#perTurn = perTurn;
  }

  run(task: () => void): void {
    if (this.#started === this.#perTurn) {
      this.#waiting.push(task);
      return;
    }
    if (this.#started++ === 0) setImmediate(() => this.#nextTurn());
    task();
  }

  #nextTurn(): void {
    this.#started = 0;
    for (const task of this.#waiting.splice(0, this.#perTurn)) this.run(task);
  }
}
