import { createRequire } from "node:module";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Urn } from "../../../src/model/urn.ts";
import { ArchiveValue, AssetValue, ResourceRef, secretOf, UNKNOWN, type Value } from "../../../src/model/value.ts";
import { SIGNATURE_KEY, SIGNATURES, UNKNOWN_SENTINEL } from "../../../src/model/value-json.ts";
import { identical } from "../../../src/model/value-walk.ts";
import { decodeProperties, decodeProperty, decodeWithOutputs } from "../../../src/protocols/pulumi/decode.ts";
import { decodeDependencies } from "../../../src/protocols/pulumi/dependencies.ts";
import { ACCEPTS_ALL, encodeProperties, encodeProperty } from "../../../src/protocols/pulumi/encode.ts";
import { writeStruct } from "../../../src/protocols/pulumi/struct.ts";

const { Struct } = createRequire(import.meta.resolve("@pulumi/pulumi"))("google-protobuf/google/protobuf/struct_pb");
const theirBytes = (json: object) => Struct.fromJavaScript(json).serializeBinary();
const theirJson = (bytes: Uint8Array) => Struct.deserializeBinary(bytes).toJavaScript();

const a: Urn = "urn:pulumi:dev::app::test:index:Thing::a";
const b: Urn = "urn:pulumi:dev::app::test:index:Thing::b";

const { value } = fc.letrec<{ value: Value }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(fc.string({ unit: "grapheme" }), fc.double(), fc.boolean()),
    fc.constantFrom<Value>(
      null,
      UNKNOWN,
      "\uFEFFtext",
      new AssetValue({ text: "" }),
      new ArchiveValue({
        assets: { file: new AssetValue({ path: "a b" }, "00"), rest: new ArchiveValue({ uri: "u" }) },
      }),
      new ResourceRef(a),
      new ResourceRef(a, UNKNOWN),
      new ResourceRef(a, "id", "1.0.0"),
    ),
    fc.array(tie("value")),
    tie("value").map(secretOf),
    fc
      .array(fc.tuple(fc.constantFrom("", "a", "__proto__", "constructor", "é"), tie("value")))
      .map((entries) => Object.fromEntries(entries)),
  ),
}));

describe("values on Pulumi's wire", () => {
  test("every value comes back as it went, whatever its keys are called", () => {
    const returns = (sent: Value) => identical(decodeProperty(encodeProperty(sent, ACCEPTS_ALL)), sent);
    fc.assert(fc.property(value, returns), { seed: 5, numRuns: 300 });
  });

  test("the Struct of Pulumi's SDK reads what we write, and we read what it writes", () => {
    const plain = { text: "é", none: null, list: [1.5, false, [], {}], map: { "": "" } };
    expect(theirJson(encodeProperties(plain, ACCEPTS_ALL))).toEqual(plain);
    expect(decodeProperties(theirBytes(plain))).toEqual(plain);
  });

  test("a peer that knows no secrets or references gets their content, and large integers go as text", () => {
    const sent = { s: secretOf([secretOf(1)]), r: new ResourceRef(a, "id"), c: new ResourceRef(b), n: 2n ** 60n + 1n };
    expect(theirJson(encodeProperties(sent, { secrets: false, resources: false }))).toEqual({
      s: [1],
      r: "id",
      c: b,
      n: "1152921504606846977",
    });
  });

  test("the unknown of each type is unknown", () => {
    const sentinels = [
      UNKNOWN_SENTINEL,
      "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
      "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
    ];
    expect(decodeProperties(theirBytes({ sentinels }))).toStrictEqual({ sentinels: [UNKNOWN, UNKNOWN, UNKNOWN] });
  });

  test("output values become positions and dependencies, and go back to the same places", () => {
    const output = (fields: object) => ({ [SIGNATURE_KEY]: SIGNATURES.output, ...fields });
    const sent = {
      list: ["plain", output({ value: "x", secret: true, dependencies: [a] })],
      later: output({ dependencies: [b] }),
      empty: output({ value: null }),
    };
    const { values, outputs } = decodeWithOutputs(theirBytes(sent));
    expect(identical(values, { list: ["plain", secretOf("x")], later: UNKNOWN, empty: null })).toBe(true);
    expect(Object.fromEntries(decodeDependencies(new Map([["list", { urns: [b] }]]), outputs))).toEqual({
      list: [b, a],
      later: [b],
      empty: [],
    });
    expect(theirJson(encodeProperties(values, ACCEPTS_ALL, outputs))).toEqual(sent);
  });

  test.each([250, 1000])("a value nested %i deep is refused", (depth) => {
    const deep = Array.from({ length: depth }).reduce<object>((inner) => [inner], []);
    expect(() => decodeProperties(writeStruct({ deep } as never))).toThrow("nested more than 200 levels");
  });

  test("a signature is never taken for data, nor data for a signature", () => {
    expect(() => decodeProperties(theirBytes({ x: { [SIGNATURE_KEY]: "integer" } }))).toThrow("unrecognized signature");
    expect(() => encodeProperties({ x: { [SIGNATURE_KEY]: "mine" } }, ACCEPTS_ALL)).toThrow("protocol reserves");
  });
});
