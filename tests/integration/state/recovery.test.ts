// A run is paused, its lock is broken, another run deploys, and then the first one wakes.

import { definePackage, t } from "plinth";
import type { RunError } from "plinth/api";
import { Stack } from "plinth/api";
import { describe, expect, test } from "vitest";
import { failureOf, sandbox } from "../api/world.ts";

function pausableCloud() {
  const box = sandbox();
  const objects = new Map<string, string>();
  let serial = 0;
  let pause: { name: string; reached: () => void; resumed: Promise<void> } | undefined;
  const maybePause = async (name: string) => {
    const wanted = pause;
    if (wanted?.name !== name) return;
    pause = undefined;
    wanted.reached();
    await wanted.resumed;
  };
  const cloud = definePackage({
    name: "cloud",
    resources: {
      Thing: {
        inputs: { size: t.integer() },
        async create(_, { name }) {
          const id = `${name}-${++serial}`;
          objects.set(id, name);
          await maybePause(name);
          return { id };
        },
        update: (_, __, { name }) => maybePause(name).then(() => ({})),
        read: ({ id, inputs }) => (objects.has(id) ? { inputs } : undefined),
        delete: ({ id }, { name }) => maybePause(name).then(() => void objects.delete(id)),
      },
    },
  });
  /** Each machine has a home of its own, and so its own recovery files. */
  const stack = (machine: string, sizes: Record<string, number>) =>
    Stack.inline({
      name: "shop",
      directory: box.directory,
      packages: [cloud],
      program: () => void Object.entries(sizes).map(([name, size]) => new cloud.Thing(name, { size })),
      ...box.host({ PLINTH_HOME: box.path(machine) }),
    });

  /** Run A stops in the handler for `name`, run B does all its work, and A's recovery file is applied. */
  async function race(name: string, a: Record<string, number>, b: Record<string, number>) {
    const [first, second] = [await stack("a", a), await stack("b", b)];
    let resume = () => {};
    const resumed = new Promise<void>((resolve) => (resume = resolve));
    let paused!: Promise<RunError>;
    await new Promise<void>((reached) => {
      pause = { name, reached, resumed };
      paused = failureOf(first.up({ parallel: 1 }));
    });
    await second.cancel();
    await second.up({ retryPending: true });
    resume();
    expect((await paused).message).toContain("plinth state recover");
    await expect(first.state.recover()).rejects.toThrow("--force");
    box.notices.length = 0;
    await first.state.recover({ force: true });
    const things = (await first.resources()).filter(({ kind }) => kind === "custom");
    const conflicts = box.notices.map(({ urn, message }) => `${urn?.split("::").at(-1)}: ${message}`);
    return { second, things, ids: things.map(({ id }) => id).sort(), conflicts };
  }
  return { objects, stack, race };
}

describe("recovery merges by record, and forgets no object", () => {
  test("a forced recovery keeps the objects of both runs, and the next update deletes the duplicate", async () => {
    const { objects, race } = pausableCloud();
    const program = { one: 1, two: 1, three: 1 };
    const { second, ids, conflicts } = await race("two", program, { ...program, four: 1 });
    expect([ids, objects.size]).toEqual([[...objects.keys()].sort(), 5]);
    expect(conflicts).toEqual([expect.stringMatching(/^two: both runs created it/)]);
    await second.up();
    expect([...objects.values()].sort()).toEqual(["four", "one", "three", "two"]);
  });

  test("a forced recovery forgets what either run deleted, and nothing else", async () => {
    const { objects, stack, race } = pausableCloud();
    await (await stack("a", { kept: 1, goneInA: 1, goneInB: 1 })).up();
    const { ids, conflicts } = await race("goneInA", { kept: 1, goneInB: 1 }, { kept: 1, goneInA: 1, added: 1 });
    expect([ids, objects.size, conflicts]).toEqual([[...objects.keys()].sort(), 2, []]);
  });

  test("a record that both runs changed keeps the later run's version, and is listed", async () => {
    const { stack, race } = pausableCloud();
    await (await stack("a", { disk: 1 })).up();
    const { things, conflicts } = await race("disk", { disk: 2 }, { disk: 3 });
    expect(things.map(({ inputs }) => inputs)).toEqual([{ size: 3 }]);
    expect(conflicts).toEqual([expect.stringMatching(/^disk: both runs changed it/)]);
  });
});
