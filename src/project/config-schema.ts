import type { Diagnostic, SourcePosition } from "../model/diagnostic.ts";
import { tryParseJson } from "../model/json-text.ts";
import { isList, isMap, secretOf, unwrapSecret, type Value } from "../model/value.ts";
import { containsSecret } from "../model/value-walk.ts";
import { KEY_RULE, shortKey, tryQualifyKey } from "./config-key.ts";
import { configValue } from "./config-value.ts";
import type { Field } from "./fields.ts";

const TYPE_NAMES = ["string", "integer", "number", "boolean", "array", "object"] as const;

export interface ConfigType {
  readonly name: (typeof TYPE_NAMES)[number];
  readonly items?: ConfigType;
}

/** An entry of `config` in the project file. Without a fallback, every stack has to set it. */
export interface ConfigDeclaration {
  readonly type?: ConfigType;
  readonly secret: boolean;
  readonly fallback?: Value;
  readonly description?: string;
  readonly source: SourcePosition;
}

export type ConfigSchema = ReadonlyMap<string, ConfigDeclaration>;

/** With `ownTypes`, a type that is not known here is left for the runtime to check. */
export function readConfigSchema(config: Field, project: string, ownTypes: boolean): ConfigSchema {
  const schema = new Map<string, ConfigDeclaration>();
  for (const [text, field] of config.entries()) {
    const key = tryQualifyKey(text, project);
    if (key === undefined) field.refuse("is not a config key", KEY_RULE);
    else if (schema.has(key)) field.refuse(`is a duplicate of ${key}`);
    else schema.set(key, readDeclaration(field, ownTypes));
  }
  return schema;
}

function readDeclaration(field: Field, ownTypes: boolean): ConfigDeclaration {
  const { node, source } = field;
  if (node?.kind !== "map") return { secret: false, source, fallback: node && configValue(node, {}) };
  field.only(["type", "items", "description", "secret", "default", "value"]);
  const [byDefault, fixed] = [field.get("default"), field.get("value")];
  if (byDefault.node && fixed.node) fixed.refuse("cannot be used together with `default`");
  const type = readType(field, ownTypes);
  const given = fixed.node ? fixed : byDefault;
  const fallback = given.node && configValue(given.node, { asText: holdsText(type) });
  if (type && fallback !== undefined && !fits(fallback, type)) given.refuse(`must be ${describeType(type)}`);
  const secret = field.get("secret").flag() ?? false;
  return { type, secret, fallback, description: field.get("description").text(), source };
}

function readType(field: Field, ownTypes: boolean): ConfigType | undefined {
  const type = field.get("type");
  if (type.node?.kind === "map") return readType(type.only(["type", "items"]), ownTypes);
  const name = ownTypes ? TYPE_NAMES.find((known) => known === type.text()) : type.oneOf(TYPE_NAMES);
  const items = field.get("items").only(["type", "items"]);
  if (items.node && name !== "array") items.refuse("needs `type: array`");
  return name && { name, items: items.node && readType(items, ownTypes) };
}

/** Whether every scalar in a value of this type is text. */
export function holdsText(type: ConfigType | undefined): boolean {
  return type?.name === "string" || (type?.name === "array" && holdsText(type.items));
}

const SPELLINGS = {
  string: /^/,
  integer: /^[+-]?\d+$/,
  number: /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i,
  boolean: /^(true|false)$/,
};

function fits(marked: Value, type: ConfigType): boolean {
  const value = unwrapSecret(marked);
  if (type.name !== "array" && type.name !== "object")
    return typeof value !== "object" && SPELLINGS[type.name].test(String(value));
  const structure = typeof value === "string" ? tryParseJson<Value>(value) : value;
  if (type.name === "object") return isMap(structure);
  return isList(structure) && structure.every((item) => !type.items || fits(item, type.items));
}

function describeType({ name, items }: ConfigType): string {
  if (items) return `an array of which each item is ${describeType(items)}`;
  return `${/^[aio]/.test(name) ? "an" : "a"} ${name}`;
}

/** A stack's values with the project's fallbacks, and with everything marked that the project declares secret. */
export function withFallbacks(values: ReadonlyMap<string, Value>, schema: ConfigSchema): Map<string, Value> {
  const all = new Map(values);
  for (const [key, { fallback, secret }] of schema) {
    const value = all.get(key) ?? fallback;
    if (value !== undefined) all.set(key, secret && !containsSecret(value) ? secretOf(value) : value);
  }
  return all;
}

/** Checks a stack's config, with its secrets decrypted, against the project's declarations. */
export function configProblems(
  values: ReadonlyMap<string, Value>,
  schema: ConfigSchema,
  project: string,
): Diagnostic[] {
  return [...schema].flatMap(([key, { type, secret, description, source }]): Diagnostic[] => {
    const value = values.get(key);
    const name = shortKey(key, project);
    const hint = `Set it with: plinth config set ${secret ? "--secret " : ""}${name} VALUE`;
    const problem = (text: string): Diagnostic[] => [
      { severity: "error", message: `the config value "${name}" ${text}`, detail: description, hint, source },
    ];
    if (value === undefined) return name === key ? [] : problem("is required, and this stack does not set it");
    return type && !fits(value, type) ? problem(`must be ${describeType(type)}`) : [];
  });
}
