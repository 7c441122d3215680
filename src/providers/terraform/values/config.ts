import { type Diagnostic, PlinthError } from "../../../model/diagnostic.ts";
import type { PropertyPath } from "../../../model/property-path.ts";
import { reveal } from "../../../model/secrecy.ts";
import {
  isArchive,
  isAsset,
  isList,
  isMap,
  isResourceRef,
  isUnknown,
  own,
  UNKNOWN,
  type Value,
  type ValueMap,
} from "../../../model/value.ts";
import { containsUnknown } from "../../../model/value-walk.ts";
import {
  absentValue,
  type Dynamic,
  type Field,
  isCollection,
  mapFields,
  type ObjectType,
  type Type,
} from "../../../protocols/terraform/type.ts";
import { distinct } from "../../../protocols/terraform/values/equality.ts";
import { toNumber } from "../../../protocols/terraform/values/numbers.ts";
import { toExactJson } from "../../../protocols/terraform/values/wire.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { plural } from "../../../util/text.ts";
import { camelCase } from "../schema/names.ts";

export interface ConfigOptions {
  /** `outputs`: what some engine recorded, of which only the types have to be right. `partial`: nothing is required. */
  readonly source?: "inputs" | "partial" | "outputs";
  /** Pulumi's SDKs take a policy document as an object where the provider wants JSON text. */
  readonly bridged?: boolean;
  /** The type to claim for an unknown inside a value of the dynamic type. A program's unknowns have none. */
  readonly unknownType?: "dynamic" | "string";
}

/** Pulumi's bridge notes there which inputs it filled in. */
export const BRIDGE_DEFAULTS = "__defaults";

const EXPECTED = {
  string: "a string",
  number: "a number",
  bool: "true or false",
  list: "a list",
  set: "a list",
  tuple: "a list",
  map: "a map",
  object: "an object",
  dynamic: "plain data",
} as const;

/** Turns a program's properties into Terraform's shape. Every problem is reported at once, and no value is quoted. */
export function toConfig(type: ObjectType, properties: ValueMap, options: ConfigOptions = {}): ValueMap {
  const converter = new Converter(options);
  const config = converter.object(type, reveal(properties), []);
  if (converter.problems.length > 0) throw new PlinthError(converter.problems);
  return config;
}

class Converter {
  readonly problems: Diagnostic[] = [];
  readonly #source: NonNullable<ConfigOptions["source"]>;
  readonly #bridged: boolean;
  readonly #unknownType: string;

  constructor({ source = "inputs", bridged = false, unknownType = "dynamic" }: ConfigOptions) {
    this.#unknownType = unknownType;
    this.#source = source;
    this.#bridged = bridged;
  }

  object(type: ObjectType, properties: ValueMap, path: PropertyPath): ValueMap {
    const given = new Map<Field, Value>();
    for (const [name, value] of Object.entries(properties)) {
      if (value === null || name === BRIDGE_DEFAULTS) continue;
      const field = type.byName.get(name);
      if (this.#source !== "outputs" && !this.#accepts(type, field, given, [...path, name])) continue;
      if (field) given.set(field, this.#field(field, value, [...path, name]));
    }
    for (const field of type.fields) {
      if (field.required && !given.has(field) && this.#source === "inputs") {
        this.#report([...path, field.name], `the required property ${field.name} is missing`);
      }
    }
    return mapFields(type, (field) => given.get(field) ?? absentValue(field));
  }

  #accepts(type: ObjectType, field: Field | undefined, given: Map<Field, Value>, path: PropertyPath): boolean {
    const name = String(path.at(-1));
    if (!field) {
      const settable = type.fields.filter(({ readOnly }) => !readOnly).map((other) => other.name);
      const meant = type.byKey.get(name)?.name ?? camelCase(name);
      this.#report(path, `there is no property ${JSON.stringify(name)}`, didYouMean(meant, settable));
    } else if (field.readOnly) {
      this.#report(path, `${name} is an output, and cannot be set`);
    } else if (given.has(field)) {
      this.#report(path, `${field.name} is given twice, under two spellings`);
    }
    return field !== undefined && !field.readOnly;
  }

  #field(field: Field, value: Value, path: PropertyPath): Value {
    const { type, minItems = 0, maxItems = Number.POSITIVE_INFINITY } = field;
    if (this.#bridged && type.kind === "string" && isMap(value) && /polic(y|ies)/.test(field.key)) {
      return containsUnknown(value) ? UNKNOWN : toExactJson(value);
    }
    if (!isCollection(type) || type.kind === "map" || isUnknown(value)) return this.#value(type, value, path);
    if (!isList(value) && (field.single || (type.element.kind === "object" && isMap(value)))) {
      return [this.#value(type.element, value, path)];
    }
    const items = this.#value(type, value, path);
    if (isList(items) && this.#source !== "outputs" && !containsUnknown(items)) {
      if (items.length < minItems)
        this.#report(path, `expected at least ${plural(minItems, "item")}, not ${items.length}`);
      if (items.length > maxItems)
        this.#report(path, `expected at most ${plural(maxItems, "item")}, not ${items.length}`);
    }
    return items;
  }

  #value(type: Type, given: Value, path: PropertyPath): Value {
    const value = isResourceRef(given) ? (given.id ?? given.urn) : given;
    if (value === null || isUnknown(value)) return value;
    if (isAsset(value) || isArchive(value)) {
      return this.#report(
        path,
        "this property takes no asset or archive",
        "Pass text. Only an input that names a file, such as `source` or `filename`, takes one.",
      );
    }
    return (
      this.#convert(type, value, path) ?? this.#report(path, `expected ${EXPECTED[type.kind]}, not ${kindOf(value)}`)
    );
  }

  /** Strings, numbers and booleans turn into each other as they do in Terraform's language. */
  #convert(type: Type, value: Value, path: PropertyPath): Value | undefined {
    switch (type.kind) {
      case "string":
        return typeof value === "object" ? undefined : String(value);
      case "number":
        return toNumber(value);
      case "bool":
        return value === true || value === "true" ? true : value === false || value === "false" ? false : undefined;
      case "list":
      case "set": {
        if (!isList(value)) return undefined;
        const items = value.map((item, index) => this.#item(type.element, item, [...path, index]));
        return type.kind === "set" ? distinct(type.element, items) : items;
      }
      case "tuple":
        if (!isList(value) || value.length !== type.elements.length) return undefined;
        return type.elements.map((element, index) => this.#value(element, value[index] ?? null, [...path, index]));
      case "map":
        return isMap(value) ? this.#entries(value, path, (item, at) => this.#value(type.element, item, at)) : undefined;
      case "object":
        return isMap(value) ? this.object(type, value, path) : undefined;
      case "dynamic":
        return this.#dynamic(value, path);
    }
  }

  /** A null among blocks crashes some providers. */
  #item(type: Type, item: Value, path: PropertyPath): Value {
    if (item !== null || type.kind !== "object" || this.#source === "outputs") return this.#value(type, item, path);
    return this.#report(path, "expected an object, not null");
  }

  #entries(map: ValueMap, path: PropertyPath, convert: (item: Value, path: PropertyPath) => Value): ValueMap {
    if (own(map, "__proto__") !== undefined) this.#report(path, "a map's key cannot be __proto__");
    const entries = Object.entries(map).filter(([key]) => !(this.#bridged && key === BRIDGE_DEFAULTS));
    return Object.fromEntries(entries.map(([key, item]) => [key, convert(item, [...path, key])]));
  }

  /** Takes the type from the value, as a literal does in Terraform's language. */
  #dynamic(value: Value, path: PropertyPath): Dynamic {
    const typed = (item: Value, at: PropertyPath): Dynamic => {
      const converted = this.#value({ kind: "dynamic" }, item, at);
      if (isMap(converted)) return converted as Dynamic;
      return { type: isUnknown(converted) ? this.#unknownType : "dynamic", value: converted };
    };
    if (isList(value)) {
      const items = value.map((item, index) => typed(item, [...path, index]));
      return { type: ["tuple", items.map((item) => item.type)], value: items.map((item) => item.value) };
    }
    if (isMap(value)) {
      const members = Object.entries(this.#entries(value, path, typed)) as [string, Dynamic][];
      const pick = (part: keyof Dynamic): ValueMap =>
        Object.fromEntries(members.map(([key, item]) => [key, item[part]]));
      return { type: ["object", pick("type")], value: pick("value") };
    }
    if (typeof value === "string") return { type: "string", value };
    return typeof value === "boolean" ? { type: "bool", value } : { type: "number", value: toNumber(value) ?? null };
  }

  #report(path: PropertyPath, message: string, hint?: string): null {
    this.problems.push({ severity: "error", message, path, hint });
    return null;
  }
}

function kindOf(value: Value): string {
  if (typeof value === "object") return isList(value) ? "a list" : "an object";
  return typeof value === "string" ? "that text" : typeof value === "boolean" ? "a boolean" : "a number";
}
