import { describe, expect, test } from "vitest";
import { parsePulumiSchema } from "../../../src/protocols/pulumi/schema/read.ts";
import { toPulumiSchema } from "../../../src/protocols/pulumi/schema/write.ts";

const spec = {
  name: "shop",
  version: "v1.2.0",
  provider: {
    inputProperties: {
      region: { type: "string", defaultInfo: { environment: ["SHOP_REGION"] } },
      token: { type: "string", secret: true },
    },
    requiredInputs: ["region", "token"],
  },
  types: {
    "shop:store/Rule:Rule": {
      type: "object",
      properties: { not: { $ref: "#/types/shop:store%2FRule:Rule" }, size: { $ref: "#/types/shop:index:Size" } },
      required: ["size"],
    },
    "shop:index:Size": { type: "string", enum: [{ value: "small" }, { value: "large" }] },
  },
  resources: {
    "shop:store/shelf:Shelf": {
      description: "Holds things.",
      inputProperties: {
        rules: { type: "array", items: { $ref: "#/types/shop:store/Rule:Rule" } },
        tags: { type: "object" },
        kind: { type: "string", const: "Shelf" },
        role: { $ref: "/aws/v6.1.0/schema.json#/resources/aws:iam%2Frole:Role" },
        cluster: { $ref: "/kubernetes/v4.0.0/schema.json#/provider" },
        foreign: { $ref: "/aws/v6.1.0/schema.json#/types/aws:ec2%2FRule:Rule" },
        port: { oneOf: [{ type: "integer" }, { type: "string" }], plain: true },
      },
      requiredInputs: ["rules", "kind"],
      properties: { kind: { type: "string", const: "Shelf" } },
      required: ["kind"],
    },
    "shop:index:Aisle": { isComponent: true, methods: { count: "shop:index:Aisle/count" } },
    "shop:index:InSdkOnly": { isOverlay: true },
  },
  functions: {
    "shop:index:Aisle/count": { outputs: { properties: { total: { type: "integer" } }, required: ["total"] } },
    "shop:index/getRule:getRule": { outputs: { $ref: "#/types/shop:store%2FRule:Rule" } },
  },
};
const schema = parsePulumiSchema("shop", JSON.stringify(spec))!;

describe("reading a Pulumi schema", () => {
  test("types, references and other packages' members are converted", () => {
    const { inputs } = schema.resource("shop:store/shelf:Shelf")!;
    expect(Object.fromEntries(Object.entries(inputs).map(([name, { type }]) => [name, type]))).toEqual({
      rules: { kind: "list", items: { kind: "named", token: "shop:store/Rule:Rule" } },
      tags: { kind: "map", values: { kind: "string" } },
      kind: { kind: "string" },
      role: { kind: "resource", token: "aws:iam/role:Role" },
      cluster: { kind: "resource", token: "pulumi:providers:kubernetes" },
      foreign: { kind: "any" },
      port: { kind: "union", options: [{ kind: "integer" }, { kind: "string" }] },
    });
    expect(schema.type("shop:index:Size")).toEqual({ kind: "enum", values: ["small", "large"] });
    expect(schema.version).toBe("1.2.0");
  });

  test("an input that has a default, a constant or an environment variable is not required", () => {
    const shelf = schema.resource("shop:store/shelf:Shelf")!;
    expect(shelf.inputs).toMatchObject({ rules: { required: true }, kind: { required: false, default: "Shelf" } });
    expect(shelf.outputs).toMatchObject({ kind: { required: true } });
    expect(schema.config).toMatchObject({ region: { required: false }, token: { required: true, secret: true } });
  });

  test("short spellings find a member, and names of Object.prototype do not", () => {
    expect(schema.resource("shop:store:Shelf")?.token).toBe("shop:store/shelf:Shelf");
    expect(schema.resource("shop:Aisle")?.token).toBe("shop:index:Aisle");
    expect(Object.keys(schema.function("shop:getRule")!.outputs)).toEqual(["not", "size"]);
    expect(schema.resource("constructor")).toBeUndefined();
  });

  test("what only an SDK implements is left out", () => {
    expect(schema.resourceTokens()).toEqual(["shop:store/shelf:Shelf", "shop:index:Aisle"]);
    expect(schema.resource("shop:index:InSdkOnly")).toBeUndefined();
  });

  test("an empty schema is no schema, and a broken one names the plugin", () => {
    for (const text of ["", "{}", '{"name":"shop"}']) expect(parsePulumiSchema("shop", text)).toBeUndefined();
    expect(() => parsePulumiSchema("shop", "{")).toThrow("the schema of the plugin shop is not JSON");
  });
});

describe("writing a Pulumi schema", () => {
  test("a type that refers to itself survives the round trip", () => {
    const again = parsePulumiSchema("shop", JSON.stringify(toPulumiSchema(schema)))!;
    for (const token of Object.keys(spec.types)) expect(again.type(token)).toEqual(schema.type(token));
    expect(again.config).toEqual(schema.config);
  });

  test("a method takes its resource as __self__", () => {
    expect(toPulumiSchema(schema).functions?.["shop:index:Aisle/count"]?.inputs).toMatchObject({
      properties: { __self__: { $ref: "#/resources/shop:index:Aisle" } },
      required: ["__self__"],
    });
  });

  test("objects and enums without a name are named for their place, without clashing", () => {
    const object = (properties) => ({ type: { kind: "object", properties } });
    const members = {
      "a:index:Box": { lid: object({ color: { type: { kind: "enum", values: [1, 2] } } }) },
      "a:index:BoxLid": { mixed: { type: { kind: "enum", values: [1, "two"] } } },
    };
    const written = toPulumiSchema({
      name: "a",
      version: undefined,
      config: {},
      resourceTokens: () => Object.keys(members),
      functionTokens: () => [],
      resource: (token) => ({ token, component: false, inputs: members[token], outputs: members[token] }),
      function: () => undefined,
      type: () => undefined,
    });
    expect(Object.keys(written.types!)).toEqual(["a:index:BoxLid2", "a:index:BoxLid2Color"]);
    expect(written.types!["a:index:BoxLid2Color"]).toEqual({ type: "integer", enum: [{ value: 1 }, { value: 2 }] });
    expect(written.resources!["a:index:BoxLid"]?.properties?.mixed?.$ref).toBe("pulumi.json#/Any");
  });
});
