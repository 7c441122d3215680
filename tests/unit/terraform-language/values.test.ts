import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  characters,
  convert,
  dynamicType,
  EPHEMERAL,
  fromPlain,
  identical,
  listType,
  markedPaths,
  markPaths,
  numberText,
  numberType,
  numberValue,
  objectType,
  parseNumber,
  SENSITIVE,
  setType,
  stringType,
  toDouble,
  toPlain,
  typeFromJson,
  typeToJson,
  unmarkDeep,
  valueFromJson,
  valueToJson,
} from "../../../src/runtimes/terraform/values/index.ts";
import { evaluateText, sketch } from "../../support/hcl.ts";

const value = (text: string) => evaluateText(text).value;
const seeded = { seed: 16, numRuns: 100 };

describe("numbers", () => {
  test("a double survives the way in and out, and the way through text", () => {
    const survives = (double: number) => {
      expect(toDouble(numberValue(double))).toBe(double);
      expect(toDouble(parseNumber(numberText(numberValue(double)))!)).toBe(double);
    };
    fc.assert(fc.property(fc.double({ noNaN: true }), survives), seeded);
  });

  test("a number too large to print is refused at once", () => {
    expect(parseNumber("1e999999999")).toBeUndefined();
    expect(evaluateText("1e29000 * 1e29000").errors[0]?.message).toMatch(/too large/);
  });
});

test("a long text has the same characters as it has in one piece", () => {
  const text = `${"e\u0301👨‍👩‍👧\r\n🇩🇪🇫🇷x".repeat(70)}a${"\u0301".repeat(600)}b`;
  expect(characters(text)).toEqual(Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment));
});

describe("marks", () => {
  test("marks come off and go back on by path", () => {
    const marked = value("{ a = [1, sensitive({ b = sensitive(2) })], c = toset([sensitive(3)]) }");
    const paths = markedPaths(marked);
    expect(paths.map(({ path }) => path)).toEqual([["a", 1], ["a", 1, "b"], ["c"]]);
    expect(sketch(unmarkDeep(marked))).toBe("{a=[1,{b=2}],c=[3]}");
    expect(sketch(markPaths(unmarkDeep(marked), paths))).toBe("{a=[1,{b=2!}!],c=[3]!}");
  });

  test("a path into a set marks the whole set, and a path to nowhere marks nothing", () => {
    const paths = [
      { path: ["s", 0, "password"], marks: SENSITIVE },
      { path: ["gone"], marks: EPHEMERAL },
    ];
    const marked = markPaths(value("{ s = toset([{ password = 1 }]) }"), paths);
    expect(markedPaths(marked)).toEqual([{ path: ["s"], marks: SENSITIVE }]);
  });
});

test("a failed conversion names the path to the value at fault", () => {
  const type = objectType([["rules", listType(objectType([["port", numberType]]))]]);
  expect(() => convert(value('{ rules = [{ port = 1 }, { port = "x" }] }'), type)).toThrow(/^at \.rules\[1\]\.port: /);
  expect(() => convert(value("{ rules = [{}] }"), type)).toThrow('at .rules[0]: the attribute "port" is required');
});

describe("JSON", () => {
  test("any JSON is read as JSON.parse reads it", () => {
    const agrees = (text: string) => {
      expect(identical(valueFromJson(text), fromPlain(JSON.parse(text)))).toBe(true);
      expect(JSON.parse(valueToJson(valueFromJson(text)))).toEqual(toPlain(valueFromJson(text)));
    };
    fc.assert(fc.property(fc.json(), agrees), seeded);
  });

  test("where the schema allows any type, a value is written with its type and read back whole", () => {
    const type = objectType(Object.entries({ input: dynamicType, names: setType(stringType) }));
    const original = value('{ input = toset([9007199254740993]), names = toset(["a"]) }');
    const text = valueToJson(original, type);
    expect(text).toBe('{"input":{"value":[9007199254740993],"type":["set","number"]},"names":["a"]}');
    expect(identical(valueFromJson(text, type), original)).toBe(true);
    expect(typeFromJson(typeToJson(type))).toEqual(type);
  });

  test("a sensitive or unknown value is never written", () => {
    expect(() => valueToJson(value("{ a = [sensitive(1)] }"))).toThrow(/at \.a\[0\]: a sensitive/);
    expect(() => valueToJson(value("[uuid()]"))).toThrow(/unknown/);
  });

  test("bad JSON is refused with its place, and so is deep nesting", () => {
    expect(() => valueFromJson('{\n  "a": 1,\n}')).toThrow("invalid JSON at line 3, column 1");
    expect(() => valueFromJson("[".repeat(100_000))).toThrow(/nested more than 500/);
  });
});
