import type { Urn } from "../../model/urn.ts";

/** The rendered files that one run writes or keeps. A resource has one: the last that was planned for it. */
export class PlannedFiles {
  readonly #holders = new Map<string, Urn>();
  readonly #paths = new Map<Urn, string>();

  holderOf(path: string): Urn | undefined {
    return this.#holders.get(path);
  }

  reserve(path: string, urn: Urn): void {
    this.#holders.delete(this.#paths.get(urn) ?? "");
    this.#holders.set(path, urn);
    this.#paths.set(urn, path);
  }
}
