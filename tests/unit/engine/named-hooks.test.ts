import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { NamedHooks } from "../../../src/engine/apply/named-hooks.ts";
import type { NamedHook } from "../../../src/model/named-hook.ts";
import type { ResourceRecord } from "../../../src/state/record.ts";

test.each([
  ["beforeDelete", "resource"],
  ["afterDelete", "resource"],
  ["onError", "error"],
])("a program is kept until the %s hook of a resource that it has dropped is registered", async (point, kind) => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const hooks = new NamedHooks("all");
  const released = vi.fn();
  const waiting = hooks.awaitDeleteHooks([{ hooks: { [point]: ["late"] } } as ResourceRecord]).then(released);
  hooks.add({ kind, name: "other" } as NamedHook);
  await nextTurn();
  expect(released).not.toHaveBeenCalled();
  hooks.add({ kind, name: "late" } as NamedHook);
  await waiting;
  expect(released).toHaveBeenCalled();
});
