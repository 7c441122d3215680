// A package under the real engine and SDK, where a resource or its provider is replaced.
import { definePackage, t } from "plinth";
import { mockStack } from "plinth/testing";
import { expect, test } from "vitest";

function cloud() {
  const calls: string[] = [];
  const replacing: (string | undefined)[] = [];
  const acme = definePackage({
    name: "acme",
    config: { account: t.string().default("a") },
    diffConfig: () => "unsure",
    resources: {
      Thing: {
        inputs: { zone: t.string().optional().replaceOnChange() },
        plan: (proposal) => void replacing.push(proposal.replacing),
        create(_, { name }) {
          return { id: `${name}-${calls.push(`create ${name}`)}` };
        },
        delete: ({ id }) => void calls.push(`delete ${id}`),
        reaches: (_, { client }) => client.account.startsWith("a"),
      },
    },
  });
  const settings = { zone: "one", trigger: 1 };
  const program = () => {
    const first = new acme.Thing("first", { zone: settings.zone });
    new acme.Thing("follower", {}, { replaceWith: [first] });
    new acme.Thing("triggered", {}, { replacementTrigger: settings.trigger, dependsOn: first });
  };
  return { calls, replacing, settings, stack: mockStack({ program, packages: [acme] }) };
}

const replaced = (run: { resources: readonly { op: string; name: string }[] }) =>
  run.resources.flatMap(({ op, name }) => (op === "replace" ? [name] : [])).sort();

test("`replaceWith` follows a replacement, whose plan is told the old ID", async () => {
  const { stack, settings, replacing } = cloud();
  await stack.up();
  expect(replacing.filter(Boolean)).toEqual([]);
  settings.zone = "two";
  expect(replaced(await stack.up())).toEqual(["first", "follower"]);
  expect(replacing).toContain("first-1");
});

test("`replacementTrigger` replaces only when its value changes", async () => {
  const { stack, settings } = cloud();
  await stack.up();
  expect((await stack.up()).changed).toBe(false);
  settings.trigger = 2;
  expect(replaced(await stack.up())).toEqual(["triggered"]);
});

test("in doubt about new settings, `reaches` keeps the resources or stops the run", async () => {
  const { stack, calls } = cloud();
  await stack.up();
  calls.length = 0;
  await stack.up({ config: { "acme:account": "a2" } });
  await expect(stack.up({ config: { "acme:account": "b" } })).rejects.toThrow(/does not show the same object/);
  expect(calls).toEqual([]);
});
