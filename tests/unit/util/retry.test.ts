import { expect, test, vi } from "vitest";
import { type Attempt, attempts, retry } from "../../../src/util/retry.ts";

const quick = { firstMs: 1, longestMs: 1, isTransient: (error: unknown) => error !== "fatal" };
const failing = () => vi.fn(({ number }: Attempt) => Promise.reject(`failure ${number}`));

test("work is repeated until it succeeds", async () => {
  const work = async ({ number }: Attempt) => (number < 3 ? Promise.reject("busy") : number);
  expect(await retry(work, { ...quick, attempts: 5 })).toBe(3);
});

test("the last error is thrown when the attempts are used up, and a permanent one at once", async () => {
  await expect(retry(failing(), { ...quick, attempts: 3 })).rejects.toBe("failure 3");
  const work = vi.fn(() => Promise.reject("fatal"));
  await expect(retry(work, { ...quick, attempts: 3 })).rejects.toBe("fatal");
  expect(work).toHaveBeenCalledOnce();
});

test("no pause outlasts the time limit, whatever a server asks for", async () => {
  const policy = { ...quick, longestMs: 1e9, limitMs: 5, askedPauseMs: () => 1e9 };
  await expect(retry(failing(), policy)).rejects.toMatch(/^failure/);
});

test("a signal ends the pause: a retry throws its reason, and a poll just ends", async () => {
  const slow = () => ({ ...quick, firstMs: 1e9, longestMs: 1e9, attempts: 9, signal: AbortSignal.timeout(5) });
  await expect(retry(failing(), slow())).rejects.toMatchObject({ name: "TimeoutError" });
  const seen = [];
  for await (const { number } of attempts(slow())) seen.push(number);
  expect(seen).toEqual([1]);
});
