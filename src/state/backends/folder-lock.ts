import { existsSync } from "node:fs";
import { mkdir, readdir, rm, truncate } from "node:fs/promises";
import { join } from "node:path";
import { createExclusively, readTextIfPresent, unlessMissing } from "../../host/files.ts";
import { isDiskFull } from "../../model/diagnostic.ts";
import { tryParseJson } from "../../model/json-text.ts";
import { checkedHolder, type LockHolder } from "./backend.ts";
import { claimFor, hasEnded } from "./liveness.ts";

/**
 * A lock that frees itself when its holder dies. Node has no `flock`, and deleting a dead holder's file would race with
 * others doing the same. So the files are numbered, the highest decides, and the only move is to create the next, which
 * one contender alone can do. An empty file means that the lock is free.
 */
export class FolderLock {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async tryAcquire(holder: LockHolder): Promise<{ readonly turn: number } | { readonly heldBy: LockHolder }> {
    await mkdir(this.#folder, { recursive: true });
    const claim = claimFor(holder);
    for (;;) {
      const latest = await this.#latest();
      if (latest.holder) return { heldBy: latest.holder };
      const turn = latest.turn + 1;
      if (!(await this.#create(turn, JSON.stringify(claim)))) continue;
      // A slow contender can create a number that has been used and cleared away since it looked.
      const turns = await this.#turns();
      if (Math.max(...turns) !== turn) continue;
      // In rising order, so that `holds` never finds an old holder's file without the one after it.
      for (const old of turns.filter((other) => other < turn).sort((a, b) => a - b)) {
        await rm(this.#path(old), { force: true });
      }
      return { turn };
    }
  }

  holds(turn: number): boolean {
    return !existsSync(this.#path(turn + 1)) && existsSync(this.#path(turn));
  }

  async holder(): Promise<LockHolder | undefined> {
    return (await this.#latest()).holder;
  }

  async release(turn: number): Promise<void> {
    // Emptying the file needs no space. Only the holder may free the lock that way, since `holds` does not notice it.
    await this.#end(turn).catch((error: unknown) =>
      isDiskFull(error) ? truncate(this.#path(turn)) : Promise.reject(error),
    );
  }

  async break(): Promise<void> {
    await this.#end((await this.#latest()).turn);
  }

  async #end(turn: number): Promise<void> {
    if (this.holds(turn)) await this.#create(turn + 1, "");
  }

  async #latest(): Promise<{ turn: number; holder?: LockHolder }> {
    const turn = Math.max(0, ...(await this.#turns()));
    // A claim is written whole, so one that is not JSON was cut by a power failure, which its holder did not survive.
    const stored = tryParseJson((await readTextIfPresent(this.#path(turn))) ?? "");
    const claim = stored === undefined ? undefined : checkedHolder(stored, this.#path(turn));
    return { turn, holder: claim && !hasEnded(claim, true) ? claim : undefined };
  }

  async #turns(): Promise<number[]> {
    const names = (await unlessMissing(readdir(this.#folder))) ?? [];
    return names.filter((name) => /^\d+$/.test(name)).map(Number);
  }

  #create(turn: number, content: string): Promise<boolean> {
    return createExclusively(this.#path(turn), content, { durable: false });
  }

  #path(turn: number): string {
    return join(this.#folder, String(turn));
  }
}
