// biome-ignore-all lint/suspicious/noTemplateCurlyInString: patterns are written so.
import { expect, test } from "vitest";
import { readAutonaming } from "../../../src/engine/plan/autonaming.ts";
import { secretOf } from "../../../src/model/value.ts";
import { desiredObject } from "../../../src/providers/kubernetes/resource/desired.ts";
import { withName } from "../../../src/providers/terraform/resource/naming.ts";
import { errorsOf, TestStack } from "../../support/engine.ts";

const read = (setting) =>
  readAutonaming({
    organization: "acme",
    project: "shop",
    stack: "dev",
    config: new Map([
      ["pulumi:autonaming", setting],
      ["shop:site", { region: "eu" }],
      ["shop:key", secretOf("k")],
    ]),
  });

test("a pattern gives the same name for the same seed", () => {
  const name = read({
    pattern: "${organization}.${project}.${stack}.${config.site.region}.${name}.${hex(3)}${num(2)}${string(2)}.${uuid}",
  });
  expect(name("a:b:C", "web", "1")?.name).toMatch(/^acme\.shop\.dev\.eu\.web\.[0-9a-f]{3}\d\d[a-z]{2}\.[0-9a-f-]{36}$/);
  expect(name("a:b:C", "web", "1")).toEqual(name("a:b:C", "web", "1"));
  expect(name("a:b:C", "web", "1")).not.toEqual(name("a:b:C", "web", "2"));
});

test("a type's rule comes before its package's, and that before the stack's", () => {
  const name = read({
    mode: "verbatim",
    providers: { a: { mode: "disabled", resources: { "a:b:C": { mode: "default" } } } },
  });
  expect(["a:b:C", "a:b:D", "z:b:C"].map((type) => name(type, "web", "")?.mode)).toEqual([
    undefined,
    "disable",
    "enforce",
  ]);
});

test.each([
  ["verbatim", /where a map belongs/],
  [{ mode: "exact" }, /no mode "exact"/],
  [{ patern: "x" }, /no key "patern"/],
  [{ mode: "verbatim", pattern: "x" }, /both/],
  [{ pattern: "${nmae}" }, /"nmae"/],
  [{ pattern: "${config.key}" }, /not secret/],
])("%j is refused", (setting, message) => expect(() => read(setting)).toThrow(message));

test("a name with no random part has the old copy deleted first, and a mistake stops the run before any step", async () => {
  const stack = new TestStack();
  const up = (replacementTrigger) =>
    stack.run(
      {
        operation: "update",
        program: async (monitor) =>
          void (await monitor.register({
            kind: "custom",
            type: "cloud:index:Thing",
            name: "a",
            inputs: {},
            options: { replacementTrigger },
          })),
      },
      false,
    );
  stack.config.set("pulumi:autonaming", { mode: "verbatim" });
  await up(1);
  expect((await up(2)).steps.find(({ op }) => op === "replace")?.deleteBeforeReplace).toBe(true);
  stack.config.set("pulumi:autonaming", { mode: "exact" });
  const refused = await up(3);
  expect([errorsOf(refused).length, refused.steps]).toEqual([1, []]);
});

test("a Terraform provider's resource takes the name when it is new, under Plinth's tokens only if asked", () => {
  const naming = { key: "name", generated: true, maxLength: 8, separator: "-", lowerCase: true };
  const type = { byKey: new Map([["name", { name: "name" }]]) };
  const named = (member, autonaming, prior?) =>
    withName({ type, ...member }, { inputs: {}, name: "a", seed: "0", autonaming, prior }).name;
  expect(named({ naming }, { mode: "propose", name: "Web" })).toBe("web");
  expect(named({ namingIfAsked: naming }, { mode: "enforce", name: "Web" })).toBe("Web");
  expect(named({ namingIfAsked: naming }, undefined)).toBeUndefined();
  expect(named({ naming }, { mode: "disable" }, { inputs: { name: "old" }, outputs: {} })).toBe("old");
  expect(() => named({ naming }, { mode: "disable" })).toThrow("`name` is required");
  expect(() => named({ naming }, { mode: "propose", name: "far-too-long" })).toThrow("over 8 characters");
});

test("a Kubernetes object takes the name", () => {
  const surroundings = { kind: { apiVersion: "v1", kind: "ConfigMap" }, namespace: "a", resourceName: "a", seed: "0" };
  expect(desiredObject({}, { ...surroundings, autonaming: { mode: "propose", name: "web-dev" } }).metadata.name).toBe(
    "web-dev",
  );
});
