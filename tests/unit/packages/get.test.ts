import { definePackage, t } from "plinth";
import { mockStack } from "plinth/testing";
import { expect, test } from "vitest";

const acme = definePackage({
  name: "acme",
  resources: {
    Disk: {
      inputs: { size: t.integer().alsoOutput() },
      create: () => expect.unreachable(),
      delete: () => expect.unreachable(),
      import: ({ id }) => ({ inputs: { size: id.length }, outputs: {} }),
    },
  },
});

test("`get` reads an existing object without its required inputs, and never deletes it", async () => {
  const stack = mockStack({ packages: [acme], program: () => ({ size: acme.Disk.get("data", "disk-1").size }) });
  expect((await stack.up()).outputs).toEqual({ size: 6 });
  await stack.destroy();
});

test("`get` with no ID is refused", async () => {
  const stack = mockStack({ packages: [acme], program: () => void acme.Disk.get("data", undefined as never) });
  await expect(stack.up()).rejects.toThrow("`get` needs the ID");
});
