// A state at its real size limit. The outputs are large, so no preview can tell.
import { definePackage, t } from "plinth";
import { Stack } from "plinth/api";
import { expect, test } from "vitest";
import { sandbox } from "../../integration/api/world.ts";

test("134 resources that each turn out to take 4 MB stop at the limit, and all that was written opens", async () => {
  const box = sandbox();
  const objects = new Set<string>();
  const blob = "x".repeat(4_000_000);
  const cloud = definePackage({
    name: "cloud",
    resources: {
      Blob: {
        outputs: { blob: t.string() },
        create(_, { name }) {
          objects.add(name);
          return { id: name, outputs: { blob } };
        },
        delete: ({ id }) => void objects.delete(id),
      },
    },
  });
  let count = 134;
  const stack = await Stack.inline({
    ...{ name: "large", directory: box.directory, packages: [cloud], ...box.host() },
    program: () => void Array.from({ length: count }, (_, index) => new cloud.Blob(`b${index}`, {})),
  });

  await expect(stack.up({ parallel: 8 })).rejects.toThrow("the limit is 200 MiB");
  const stored = (await stack.resources()).filter(({ kind }) => kind === "custom");
  expect([stored.map(({ id }) => id).sort(), objects.size > 50]).toEqual([[...objects].sort(), true]);

  const history = await stack.history();
  expect(history.map(({ kind }) => kind)).toEqual(["update", "checkpoint"]);
  await stack.project.importStack("dev", await stack.export({ version: history[0]!.version }));
  count = 0;
  await stack.preview({ savePlan: box.path("plan.json") });
  await stack.up({ plan: box.path("plan.json"), skipPreview: true });
  expect(objects.size).toBe(0);
});
