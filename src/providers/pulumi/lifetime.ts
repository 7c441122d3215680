/** Holds the process, servers and connections of one plugin, so that they end together. */
export class Lifetime {
  readonly #ending = new AbortController();
  readonly #releases: (() => unknown)[] = [];

  /** Fires when nothing more may be started. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  own(release: () => unknown): void {
    this.#releases.push(release);
  }

  end(reason: Error): void {
    this.#ending.abort(reason);
  }

  /** Releases what is held so far, newest first. */
  async release(): Promise<void> {
    for (const release of this.#releases.splice(0).reverse()) await release();
  }
}
