import { expect, test } from "vitest";
import { parse } from "yaml";
import { pythonBindings } from "../../../src/codegen/python/index.ts";
import { readPythonClass } from "../../../src/codegen/python/read-class.ts";
import { importCode } from "../../../src/importers/code/declarations.ts";
import { secretOf } from "../../../src/model/value.ts";
import type { StoredResource } from "../../../src/stack/results.ts";
import { schemaOf } from "../../support/awkward-schema.ts";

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

test("with Python bindings the code uses the class, whose names are in snake case but for the keys of maps", () => {
  const text = { type: { kind: "string" } } as const;
  const grant = { kind: "object", properties: { tableName: text } } as const;
  const schema = schemaOf("db", [
    {
      token: resource.type,
      inputs: { from: text, byRole: { type: { kind: "map", values: { kind: "list", items: grant } } } },
    },
  ]);
  const module = [...pythonBindings(schema)].find(({ path }) => path === "_user.py")!.text;
  const classes = new Map([[resource.type, { ...readPythonClass(module, resource.type)!, module: "plinth_db" }]]);
  const inputs = { from: "here", byRole: { readOnly: [{ tableName: "t" }] } };
  expect(importCode([{ ...resource, inputs }], "python", classes).replace(/\n +/g, " ")).toBe(
    'import pulumi\nfrom plinth_db import User\n\nUser( "admin", from_="here", by_role={ "readOnly": [ { "table_name": "t", }, ], }, ' +
      "opts=pulumi.ResourceOptions(provider=mainDb, protect=True),\n)\n",
  );
});

test.each([
  ["plinth", 'const new_ = new ComponentResource("db:index:Site", "new", {});', "{ parent: new_,"],
  ["python", 'new_ = pulumi.ComponentResource("db:index:Site", "new", {}, ', "(parent=new_,"],
  [
    "go",
    'new_ := &pulumi.ResourceState{}\nif err := ctx.RegisterComponentResource("db:index:Site", "new", new_)',
    "Parent(new_)",
  ],
])("the code for %s declares a parent that is imported too", (runtime, declaration, use) => {
  const urn = "urn:pulumi:dev::shop::db:index:Site::new";
  const site = { ...resource, urn, type: "db:index:Site", name: "new", kind: "component" } as const;
  const parent = { ...site, inputs: {}, provider: undefined, protect: false };
  const code = importCode([parent, { ...resource, parent: urn }], runtime);
  expect(code).toContain(declaration);
  expect(code).toContain(use);
});
