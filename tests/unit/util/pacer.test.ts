import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Pacer } from "../../../src/util/pacer.ts";

test("tasks past the limit wait for later turns, and keep their order", async () => {
  const pacer = new Pacer(2);
  const done = [];
  for (const name of "abcde") pacer.run(() => done.push(name));
  expect(done.join("")).toBe("ab");
  await nextTurn();
  expect(done.join("")).toBe("abcd");
  pacer.run(() => done.push("f"));
  expect(done.join("")).toBe("abcd");
  await nextTurn();
  expect(done.join("")).toBe("abcdef");
});

test("after a quiet turn a task runs at once", async () => {
  const pacer = new Pacer(1);
  const done = [];
  pacer.run(() => done.push("a"));
  await nextTurn();
  pacer.run(() => done.push("b"));
  expect(done).toEqual(["a", "b"]);
});
