// Reads a resource's class back from its generated module, so that code can be written for it without the schema.
import { isList, isMap, own, type Value, type ValueMap } from "../../model/value.ts";
import { mapValues } from "../../model/value-walk.ts";
import { literal } from "./syntax.ts";

/** What `fieldShapes` wrote. */
type Fields = Readonly<Record<string, readonly [name: string, shape: Shape]>>;
type Shape =
  | null
  | readonly ["number"]
  | readonly ["object", string]
  | readonly ["list" | "map", Shape]
  | readonly ["union", readonly Shape[]];

export interface PythonClass {
  readonly name: string;
  /** The inputs under the names that the class takes, at every depth. */
  keywords(inputs: ValueMap): ValueMap;
}

/** `undefined` unless the module has the class for `token`. */
export function readPythonClass(module: string, token: string): PythonClass | undefined {
  const lines = module.split("\n");
  const at = lines.indexOf(`        ${literal(token)},`);
  const name = /^class (\w+)\(_pulumi\.CustomResource\):$/m.exec(module)?.[1];
  if (at < 0 || !name) return undefined;
  const table = /^_TYPES = .*\{\n([\s\S]*?)^\}\)$/m.exec(module)?.[1] ?? "";
  const types = parse<Readonly<Record<string, Fields>>>(`{${table.trimEnd().slice(0, -1)}}`);
  const fields = parse<Fields>((lines[at + 2] ?? "").slice(0, -1));

  const rename = (map: ValueMap, known: Fields): ValueMap => {
    const entries = Object.entries(map).map(([key, item]) => {
      const [pythonName, [, shape]] = Object.entries(known).find(([, [given]]) => given === key) ?? [key, [key, null]];
      return [pythonName, convert(item, shape)];
    });
    return Object.fromEntries(entries);
  };
  const fits = (value: Value, shape: Shape): boolean => {
    if (shape?.[0] !== "object") return shape?.[0] === (isList(value) ? "list" : "map");
    const names = Object.values(own(types, shape[1]) ?? {}).map(([given]) => given);
    return isMap(value) && Object.keys(value).every((key) => names.includes(key));
  };
  const convert = (value: Value, shape: Shape): Value => {
    if (shape?.[0] === "union") return convert(value, shape[1].find((option) => fits(value, option)) ?? null);
    if (shape?.[0] === "list" && isList(value)) return value.map((item) => convert(item, shape[1]));
    if (shape?.[0] === "map" && isMap(value)) return mapValues(value, (item) => convert(item, shape[1]));
    return shape?.[0] === "object" && isMap(value) ? rename(value, own(types, shape[1]) ?? {}) : value;
  };
  return { name, keywords: (inputs) => rename(inputs, fields) };
}

/** These literals differ from JSON only in `None`. */
function parse<T>(text: string): T {
  return JSON.parse(text.replace(/"(?:[^"\\]|\\.)*"|None/g, (part) => (part === "None" ? "null" : part))) as T;
}
