// What every backend has to do.
import { describe, expect, it } from "vitest";
import { type Backend, HISTORY_LIMIT } from "../../src/state/backends/backend.ts";
import { acquireLock } from "../../src/state/locking.ts";

const run = (version: number) =>
  ({ version, kind: "update", result: "succeeded", startTime: "", endTime: "", resources: 0 }) as const;

/** `open` gives a backend with no stacks. */
export function backendContract(title: string, open: () => Promise<Backend>) {
  async function created() {
    const backend = await open();
    const store = backend.stack("demo", "dev");
    await store.create("first");
    return {
      backend,
      store,
      lock: (timeoutMs = 0) => acquireLock(backend.stack("demo", "dev"), { operation: "update", timeoutMs }),
    };
  }

  describe(title, () => {
    it("creates a stack once, and lists it under its project only", async () => {
      const { backend, store } = await created();
      expect([await store.create("second"), await store.read()]).toEqual([false, { snapshot: "first", journal: "" }]);
      expect([await backend.listStacks("demo"), await backend.listStacks("other")]).toEqual([["dev"], []]);
      expect([await backend.stack("demo", "none").exists(), await backend.stack("demo", "none").read()]).toEqual([
        false,
        undefined,
      ]);
    });

    it("takes any name as a name", async () => {
      const backend = await open();
      const names = ["..", "a/b", "it's é"];
      for (const name of names) await backend.stack("..", name).create(name);
      expect(await backend.listStacks("..")).toEqual(names);
    });

    it("shows readers the journal while it is locked, and empties it at a commit", async () => {
      const { store, lock } = await created();
      const lease = await lock();
      await lease.append("one\n");
      await lease.append("twö\n");
      expect(await store.read()).toEqual({ snapshot: "first", journal: "one\ntwö\n" });
      await lease.commit("second", run(1));
      await lease.append("three\n");
      await lease.release();
      expect(await store.read()).toEqual({ snapshot: "second", journal: "three\n" });
    });

    it("keeps a bounded history, newest first", async () => {
      const { store, lock } = await created();
      const lease = await lock();
      for (let version = 1; version < HISTORY_LIMIT; version++) await lease.remember(`state ${version}`, run(version));
      for (const version of [HISTORY_LIMIT, HISTORY_LIMIT + 1]) await lease.commit(`state ${version}`, run(version));
      await lease.release();
      const history = await store.history();
      expect([history.length, history[0]]).toEqual([HISTORY_LIMIT, run(HISTORY_LIMIT + 1)]);
      expect([await store.readVersion(1), await store.readVersion(2)]).toEqual([undefined, "state 2"]);
    });

    it("keeps only the note of a run that changed nothing, and the state that it names for as long as the note", async () => {
      const { store, lock } = await created();
      const lease = await lock();
      await lease.commit("state 1", run(1));
      await lease.commit("state 2", run(2));
      for (let version = 3; version <= HISTORY_LIMIT + 1; version++)
        await lease.remember("unused", { ...run(version), sameAs: version === 3 ? 2 : undefined });
      await lease.commit("again", { ...run(HISTORY_LIMIT + 2), sameAs: HISTORY_LIMIT + 1 });
      expect([(await store.read())?.snapshot, await store.readVersion(HISTORY_LIMIT + 2)]).toEqual(["again", "unused"]);
      expect([await store.readVersion(1), await store.readVersion(3)]).toEqual([undefined, "state 2"]);
      await lease.commit("changed", run(HISTORY_LIMIT + 3));
      await lease.release();
      expect([await store.readVersion(2), await store.readVersion(3)]).toEqual([undefined, undefined]);
    });

    it("gives the lock to one of many, and tells the rest who has it", async () => {
      const { store, lock } = await created();
      const attempts = await Promise.allSettled(Array.from({ length: 8 }, () => lock()));
      const leases = attempts.flatMap((attempt) => (attempt.status === "fulfilled" ? [attempt.value] : []));
      expect(leases).toHaveLength(1);
      await expect(lock()).rejects.toThrow(`(update, process ${process.pid}) since`);
      const waiting = lock(60_000);
      await leases[0]!.release();
      await (await waiting).release();
      expect(await store.lockHolder()).toBeUndefined();
    });

    it("lets a holder whose lock was broken write nothing, nor free the next holder's", async () => {
      const { store, lock } = await created();
      const ousted = await lock();
      await store.breakLock();
      const next = await lock();
      await expect(ousted.append("late\n")).rejects.toThrow("no longer holds");
      await expect(ousted.commit("late", run(1))).rejects.toThrow("no longer holds");
      await ousted.release();
      await next.append("mine\n");
      await next.release();
      expect(await store.read()).toEqual({ snapshot: "first", journal: "mine\n" });
    });

    it("remembers an earlier state without touching the current one", async () => {
      const { store, lock } = await created();
      const lease = await lock();
      for (const version of [2, 1]) await lease.remember(`state ${version}`, run(version));
      await lease.release();
      expect([await store.history(), await store.readVersion(1), (await store.read())?.snapshot]).toEqual([
        [run(2), run(1)],
        "state 1",
        "first",
      ]);
    });

    it("removes a stack with its journal and history", async () => {
      const { backend, store, lock } = await created();
      const lease = await lock();
      await lease.commit("second", run(1));
      await lease.append("one\n");
      await lease.removeStack();
      await lease.release();
      expect(await backend.listStacks("demo")).toEqual([]);
      await store.create("again");
      expect([await store.read(), await store.history()]).toEqual([{ snapshot: "again", journal: "" }, []]);
    });
  });
}
