import { expect, test } from "vitest";
import { parse } from "yaml";
import { importCode } from "../../../src/importers/code/typescript.ts";
import { secretOf } from "../../../src/model/value.ts";
import type { StoredResource } from "../../../src/stack/results.ts";

const resource: StoredResource = {
  urn: "urn:pulumi:dev::shop::db:index:User::admin",
  type: "db:index:User",
  name: "admin",
  kind: "custom",
  provider: "urn:pulumi:dev::shop::pulumi:providers:db::main-db",
  dependencies: [],
  inputs: { note: 'say "${hi}"', roles: [true], password: secretOf("canary") },
  outputs: {},
  protect: true,
  superseded: false,
};

test.each([
  ["plinth", 'new Config().requireSecret("adminPassword"),\n}, { provider: mainDb, protect: true });'],
  ["nodejs", 'new pulumi.CustomResource("db:index:User", "admin", {'],
  ["python", "pulumi.ResourceOptions(provider=mainDb, protect=True))"],
  ["go", "&pulumi.CustomResourceState{}, pulumi.Provider(mainDb), pulumi.Protect(true))"],
])("the code for %s names the provider, and reads a secret from config", (runtime, expected) => {
  const code = importCode([resource], runtime);
  expect(code).toContain(expected);
  expect(code).not.toContain("canary");
});

test("in YAML, text that looks like an expression is escaped", () => {
  expect(parse(importCode([resource], "yaml")).resources.admin).toEqual({
    type: "db:index:User",
    properties: { note: 'say "$${hi}"', roles: [true], password: { "fn::secret": "PUT THE SECRET HERE" } },
    options: { provider: "${main-db}", protect: true },
  });
});
