import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { reveal } from "../../../src/model/secrecy.ts";
import { AssetValue, secretOf, UNKNOWN, type Value, type ValueMap } from "../../../src/model/value.ts";
import { identical } from "../../../src/model/value-walk.ts";
import type { Type } from "../../../src/protocols/terraform/type.ts";
import { orderSets, same } from "../../../src/protocols/terraform/values/equality.ts";
import { toPropertyPath } from "../../../src/protocols/terraform/values/paths.ts";
import { propose } from "../../../src/protocols/terraform/values/proposed.ts";
import { pack, parseExactJson, unpack } from "../../../src/protocols/terraform/values/wire.ts";
import { type ResourceExchange, toRecord, toSnapshot } from "../../../src/providers/terraform/resource/snapshot.ts";
import { extendPrivate, extendState } from "../../../src/providers/terraform/resource/timeouts.ts";
import { listChanges } from "../../../src/providers/terraform/values/changes.ts";
import { toConfig } from "../../../src/providers/terraform/values/config.ts";
import { toProperties } from "../../../src/providers/terraform/values/properties.ts";
import { markedOutputs, scrubber } from "../../../src/providers/terraform/values/secrets.ts";
import { type Members, objectOf } from "../../support/terraform-schema.ts";

const STRING = { type: "string" };
const COMPUTED = { type: "string", computed: true, optional: true };
const RULE: Members = { port: { type: "number" }, rule_id: COMPUTED };

describe("the proposed state", () => {
  const proposed = (nesting: "LIST" | "SET" | "MAP", prior: Value, config: Value) =>
    propose(objectOf({ rule: { block: RULE, nesting } }), { rule: prior }, { rule: config }).rule;
  const rule = (port: number, id: string | null = null) => ({ port, rule_id: id });

  it("matches lists by index", () => {
    expect(proposed("LIST", [rule(1, "a")], [rule(2), rule(1)])).toEqual([rule(2, "a"), rule(1)]);
  });

  it("matches maps by key", () => {
    expect(proposed("MAP", { x: rule(1, "a") }, { y: rule(1), x: rule(2) })).toEqual({ y: rule(1), x: rule(2, "a") });
  });

  it("matches sets by compatibility, and uses each prior item once", () => {
    const prior = [rule(1, "a"), rule(2, "b")];
    expect(proposed("SET", prior, [rule(3), rule(2), rule(1, "other"), rule(2)])).toEqual([
      rule(3),
      rule(2, "b"),
      rule(1, "other"),
      rule(2),
    ]);
  });

  it("drops a computed nested attribute that the program used to set", () => {
    const type = objectOf({ rule: { attributes: RULE, nesting: "SINGLE", computed: true, optional: true } });
    expect(propose(type, { rule: rule(1, "a") }, { rule: null })).toEqual({ rule: null });
    const computed = { rule: { port: null, rule_id: "a" } };
    expect(propose(type, computed, { rule: null })).toEqual(computed);
  });
});

describe("a set", () => {
  const type = objectOf({ zones: { type: ["set", "string"] } });
  const changes = (prior: string[], returned: string[]) => {
    const [before, after] = [{ zones: prior }, orderSets(type, { zones: returned }, { zones: prior })];
    return listChanges({ type, before, after, inputs: after, replacePaths: [] });
  };

  it("that comes back in another order is the same, and is stored as it was", () => {
    expect(same(type, { zones: ["b", "a"] }, { zones: ["a", "b"] })).toBe(true);
    expect(orderSets(type, { zones: ["a", "c", "b"] }, { zones: ["c", "b", "a"] })).toEqual({ zones: ["c", "b", "a"] });
    expect(changes(["b", "a"], ["a", "b"])).toEqual([]);
  });

  it("with one item added in front shows exactly one addition, and with one removed one removal", () => {
    expect(changes(["b", "c"], ["a", "b", "c"])).toEqual([{ path: ["zones", 2], after: "a" }]);
    expect(changes(["a", "b", "c"], ["b", "c"])).toEqual([{ path: ["zones", 0], before: "a" }]);
  });

  it("shows only the member that goes, though the provider stored empty text in the one that stays", () => {
    const type = objectOf({ rule: { block: { port: { type: "number" }, note: STRING }, nesting: "SET" } });
    const { name } = type.fields[0]!;
    const before = { [name]: [443, 22].map((port) => ({ port, note: "" })) };
    const after = { [name]: [{ port: 443 }] };
    expect(listChanges({ type, before, after, inputs: after, replacePaths: [] })).toEqual([
      { path: [name, 1], before: { port: 22, note: "" } },
    ]);
  });

  it("loses repeated items, unless they are unknown", () => {
    expect(toConfig(type, { zones: ["a", UNKNOWN, "a", UNKNOWN] })).toEqual({ zones: ["a", UNKNOWN, UNKNOWN] });
  });
});

describe("a config", () => {
  it("has null for an unset list attribute, and an empty list for an empty one or an absent block", () => {
    const type = objectOf({
      a: { type: ["list", "string"] },
      b: { type: ["list", "string"] },
      list: { block: RULE, nesting: "LIST" },
      map: { block: RULE, nesting: "MAP" },
      one: { block: RULE, nesting: "SINGLE" },
      group: { block: RULE, nesting: "GROUP" },
    });
    const group = { port: null, rule_id: null };
    expect(toConfig(type, { bs: [] })).toEqual({ a: null, b: [], list: [], map: {}, one: null, group });
  });

  it("refuses assets, null blocks, too many blocks and a key that cannot be sent", () => {
    const type = objectOf({
      code: STRING,
      tags: { type: ["map", "string"] },
      rule: { block: RULE, nesting: "LIST", maxItems: 2 },
    });
    expect(() => toConfig(type, { code: new AssetValue({ text: "x" }) })).toThrow("takes no asset or archive");
    expect(() => toConfig(type, { rules: [null] })).toThrow("expected an object, not null");
    expect(() => toConfig(type, { rules: [{}, {}, {}] })).toThrow("at most 2");
    expect(() => toConfig(type, { tags: JSON.parse('{"__proto__":"x"}') })).toThrow("cannot be __proto__");
  });

  it("takes a policy as an object under Pulumi's tokens only", () => {
    const type = objectOf({ assume_role_policy: STRING });
    const inputs = { assumeRolePolicy: { Version: "1" } };
    expect(toConfig(type, inputs, { bridged: true })).toEqual({ assume_role_policy: '{"Version":"1"}' });
    expect(() => toConfig(type, inputs)).toThrow("expected a string, not an object");
  });

  it("takes any data for the dynamic type, and renames none of it", () => {
    const type = objectOf({ manifest: { type: "dynamic" } });
    const manifest = { api_version: "v1", containerPort: [80, "x", null, { on: true }], later: UNKNOWN };
    const returned = unpack(type, pack(type, toConfig(type, { manifest })))!;
    expect(identical(toProperties(type, returned), { manifest })).toBe(true);
  });
});

describe("a number", () => {
  const NUMBER: Type = { kind: "number" };
  it.each([0, -1, 0.1, 2 ** 32, -(2 ** 53 - 1), 2n ** 63n, 10n ** 30n, 1e300, 1e-7, "0.33333333333333333333333333"])(
    "%s crosses the wire unchanged",
    (value) => expect(unpack(NUMBER, pack(NUMBER, value))).toBe(value),
  );

  it("in JSON keeps all its digits", () => {
    expect(parseExactJson('{"a\\"12345678901234567":[7227701560655103597,1.5]}')).toEqual({
      'a"12345678901234567': ["7227701560655103597", 1.5],
    });
  });
});

describe("a stored state", () => {
  const inner: Members = { cidr_block: { type: ["set", "string"] }, labels: { type: ["map", "string"] } };
  const type = objectOf({
    id: COMPUTED,
    port_8080: { type: "number" },
    token: { ...STRING, sensitive: true },
    by_zone: { type: ["map", ["list", ["map", ["object", { host_name: "string", ip: ["list", "string"] }]]]] },
    pair: { type: ["tuple", ["string", ["map", "bool"]]] },
    free: { type: "dynamic" },
    rule: { block: { match: { block: inner, nesting: "LIST", maxItems: 1 }, ...inner }, nesting: "SET" },
    named: { attributes: inner, nesting: "MAP" },
  });
  const exchange = {
    subject: { name: "acme_thing", version: 2, type },
    connection: { options: { version: "1.0.0" } },
  } as ResourceExchange;
  const nothing = new Uint8Array();
  const store = (state: ValueMap) => toRecord(exchange, { state, private: Buffer.from("p"), identity: nothing }, {});

  const key = fc.constantFrom("camelKey", "snake_key", "a.b", "constructor", "");
  const anyOf = (of: Type): fc.Arbitrary<Value> => {
    const orNull = (item: Type) => fc.option(anyOf(item), { freq: 4 });
    switch (of.kind) {
      case "string":
        return fc.string({ maxLength: 3 });
      case "bool":
        return fc.boolean();
      case "number":
        return fc.constantFrom(0, 1.5, 2n ** 60n, "0.33333333333333333333333333");
      case "dynamic":
        return fc.constant({ type: ["list", ["object", { aB: "string" }]], value: [{ aB: null }] });
      case "tuple":
        return fc.tuple(...of.elements.map(orNull));
      case "map":
        return fc.dictionary(key, orNull(of.element), { maxKeys: 2, noNullPrototype: true });
      case "object": {
        const fields = of.fields.map((field) => [field.key, field.neverNull ? anyOf(field.type) : orNull(field.type)]);
        return fc.record(Object.fromEntries(fields), { noNullPrototype: true });
      }
      default:
        return fc.array(orNull(of.element), { maxLength: 2 });
    }
  };

  it("comes back exactly as the provider returned it", async () => {
    const roundTrip = fc.asyncProperty(anyOf(type), async (state) => {
      const snapshot = await toSnapshot(exchange, store(state as ValueMap));
      expect(snapshot.state).toEqual(state);
      expect(Buffer.from(snapshot.private).toString()).toBe("p");
    });
    await fc.assert(roundTrip, { seed: 4, numRuns: 300 });
  });

  it("holds each ordinary value once", () => {
    const match = { cidrBlocks: ["once-1"], labels: { camelKey: "once-2" } };
    const record = store(toConfig(type, { rules: [{ match }, { cidrBlocks: ["once-3"] }], named: { aB: match } }));
    expect(JSON.stringify(reveal(record.private!))).not.toContain("once");
  });
});

describe("secret marks", () => {
  const type = objectOf({
    id: COMPUTED,
    name: STRING,
    arn: COMPUTED,
    key: { ...COMPUTED, sensitive: true },
  });
  const shown = (...args: [ValueMap, ValueMap, ValueMap?]) => JSON.parse(JSON.stringify(markedOutputs(type, ...args)));

  it("cover an ID that is a sensitive value", () => {
    expect(shown({ id: "s3cr3t", key: "s3cr3t" }, {})).toEqual({ id: "[secret]", key: "[secret]" });
  });

  it("do not spread from a secret that the program also gives in the clear", () => {
    const state = { id: "app/prod", name: "app/prod", key: "prod" };
    expect(shown(state, { name: "app/prod", key: secretOf("prod") })).toEqual({ ...state, key: "[secret]" });
  });

  it("stay on a value after the program has stopped setting it", () => {
    expect(shown({ arn: "hush" }, {}, { arn: secretOf("hush") })).toEqual({ arn: "[secret]" });
    expect(shown({ arn: "hush" }, { arn: "hush" }, { arn: secretOf("hush") })).toEqual({ arn: "hush" });
  });

  it("take a short secret out of a message only where it stands alone", () => {
    expect(scrubber([secretOf(7), secretOf("a.")])("got 7 of 17, a. and ab")).toBe(
      "got [secret] of 17, [secret] and ab",
    );
  });
});

it("a provider's attribute path becomes the program's", () => {
  const type = objectOf({
    vpc_config: { block: { subnet_id: { type: ["list", "string"] } }, nesting: "LIST", maxItems: 1 },
    rule: { block: RULE, nesting: "SET" },
    tags: { type: ["map", "string"] },
  });
  expect(toPropertyPath(type, ["vpc_config", 0, "subnet_id", 2])).toEqual(["vpcConfig", "subnetIds", 2]);
  expect(toPropertyPath(type, ["rule", "port"])).toEqual(["rules"]);
  expect(toPropertyPath(type, ["tags", "cost_center"])).toEqual(["tags", "cost_center"]);
});

it("a custom timeout reaches the timeouts block and the legacy SDK's private bytes", () => {
  const type = objectOf({ timeouts: { block: { create: STRING, delete: STRING }, nesting: "SINGLE" } });
  expect(extendState(type, { timeouts: null }, "create", 90_000)).toEqual({
    timeouts: { create: "1m30s", delete: null },
  });
  expect(extendState(type, { timeouts: null }, "update", 90_000)).toEqual({ timeouts: null });
  const notes = (create: number) => Buffer.from(JSON.stringify({ "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0": { create } }));
  expect(extendPrivate(notes(1), "create", 2)).toEqual(notes(2_000_000));
});
