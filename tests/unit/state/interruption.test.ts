import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { memoryBackend } from "../../../src/state/backends/memory.ts";
import { Keyring } from "../../../src/state/secrets/keyring.ts";
import { StackState } from "../../../src/state/stack-state.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
afterEach(() => void vi.useRealTimers());

const MINUTE = 60_000;
const afterOutage = <T>(call: () => Promise<T>) => new Promise((resume) => setTimeout(resume, MINUTE)).then(call);

async function newStack() {
  const store = memoryBackend().stack("demo", "dev");
  const state = new StackState(store, new Keyring({ environment: {} }));
  await state.create();
  return { store, state };
}

test.each(["exists", "tryLock", "read"] as const)(
  "a request to stop ends the wait for a backend that is away during %s, and leaves no lock",
  async (method) => {
    const { store, state } = await newStack();
    const real = store[method].bind(store) as (...args: unknown[]) => Promise<never>;
    store[method] = (...args: unknown[]) => afterOutage(() => real(...args));
    const work = vi.fn();
    const outcome = state.write({ operation: "update", signal: AbortSignal.abort() }, work).catch(String);
    await vi.advanceTimersByTimeAsync(MINUTE / 2);
    expect(await outcome).toContain("interrupted while waiting for the stack's backend");
    await vi.advanceTimersByTimeAsync(MINUTE);
    expect([work.mock.calls, await store.lockHolder()]).toEqual([[], undefined]);
  },
);

test("a request to stop does not end the wait for a write", async () => {
  const { store, state } = await newStack();
  const tryLock = store.tryLock.bind(store);
  store.tryLock = async (holder) => {
    const { lease } = (await tryLock(holder)) as Extract<Awaited<ReturnType<typeof tryLock>>, { lease: unknown }>;
    return { lease: { ...lease, commit: (...args) => afterOutage(() => lease.commit(...args)) } };
  };
  const written = state.write({ operation: "update", signal: AbortSignal.abort() }, (writer) =>
    writer.commit([], { kind: "update", result: "cancelled" }),
  );
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  await written;
  expect(await store.history()).toMatchObject([{ version: 1, result: "cancelled" }]);
});
