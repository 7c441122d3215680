import type { PropertySchema, PropertySchemas, TypeSchema } from "../model/schema.ts";
import type { ClassMember, Layout, Member } from "./layout.ts";
import { memberName, pascalCase } from "./names.ts";

/** `input` may hold outputs at any depth; `plain` is an argument that may not; `output` is what comes back. */
export type Direction = "input" | "plain" | "output";

/** A type with its references resolved and its objects named. */
export type BoundType =
  | { readonly kind: "string" | "number" | "integer" | "boolean" | "asset" | "archive" | "any" }
  | { readonly kind: "list" | "map"; readonly element: BoundType }
  | { readonly kind: "object"; readonly name: string }
  | { readonly kind: "enum"; readonly values: readonly (string | number | boolean)[] }
  | { readonly kind: "union"; readonly options: readonly BoundType[] }
  /** `target` is set if the package has a class for it. */
  | { readonly kind: "resource"; readonly token: string | undefined; readonly target: ClassMember | undefined };

export interface Field extends Omit<PropertySchema, "type"> {
  readonly name: string;
  readonly type: BoundType;
  readonly direction: Direction;
}

export interface ObjectType {
  readonly name: string;
  readonly direction: Direction;
  readonly fields: readonly Field[];
}

const SUFFIXES: Record<Direction, string> = { input: "Args", plain: "PlainArgs", output: "" };

/**
 * The object types that one member needs. Each file declares its own, even those that other members share, so that
 * using a member never loads more than its file.
 */
export class TypeTable {
  /** The other classes that its types mention. */
  readonly references = new Set<ClassMember>();
  /** The tokens of the resources that they mention and that have no class here. */
  readonly foreign = new Set<string>();
  mentionsItself = false;
  readonly #layout: Layout;
  readonly #member: Member;
  readonly #prefix: string;
  readonly #names = new Map<PropertySchemas | string, Partial<Record<Direction, string>>>();
  readonly #waiting: { name: string; stem: string; direction: Direction; properties: PropertySchemas }[] = [];

  constructor(layout: Layout, member: Member) {
    this.#layout = layout;
    this.#member = member;
    this.#prefix = pascalCase(member.name);
  }

  /** Binds the properties of the member itself, or of its method `within`. */
  fields(properties: PropertySchemas, direction: Direction, within = ""): Field[] {
    return this.#fields(properties, direction, this.#prefix + (within && pascalCase(within)));
  }

  /** Declares those properties as an object type, whose name ends in `suffix`. */
  declare(properties: PropertySchemas, direction: Direction, suffix: string, within = ""): string {
    const stem = this.#prefix + (within && pascalCase(within));
    const { typeNames, namespace } = this.#member;
    const name = (within ? undefined : typeNames.get(suffix)) ?? namespace.names.claim(stem + suffix);
    this.#waiting.push({ name, stem, direction, properties });
    return name;
  }

  /** Every object type named so far, and those that they need. It works from a queue, since types may be recursive. */
  objects(): ObjectType[] {
    const objects: ObjectType[] = [];
    for (const { name, stem, direction, properties } of this.#waiting)
      objects.push({ name, direction, fields: this.#fields(properties, direction, stem) });
    return objects;
  }

  #fields(properties: PropertySchemas, outer: Direction, stem: string): Field[] {
    return Object.entries(properties).map(([name, property]) => {
      const direction = outer === "input" && property.plain ? "plain" : outer;
      const required = property.required && (outer === "output" || property.default === undefined);
      const type = this.#bind(property.type, direction, stem + pascalCase(name), []);
      return { ...property, name, direction, required, type };
    });
  }

  #bind(type: TypeSchema, direction: Direction, stem: string, expanding: readonly string[]): BoundType {
    switch (type.kind) {
      case "list":
        return { kind: "list", element: this.#bind(type.items, direction, stem, expanding) };
      case "map":
        return { kind: "map", element: this.#bind(type.values, direction, stem, expanding) };
      case "union": {
        const options = type.options.map((option) => this.#bind(option, direction, stem, expanding));
        return options.length > 0 ? { kind: "union", options } : { kind: "any" };
      }
      case "enum":
        return type.values.length > 0 ? type : { kind: "any" };
      case "object":
        return this.#object(type.properties, type.properties, direction, stem);
      case "named":
        return this.#named(type.token, direction, expanding);
      case "resource": {
        const target = type.token === undefined ? undefined : this.#layout.classes.get(type.token);
        if (target === this.#member) this.mentionsItself = true;
        else if (target) this.references.add(target);
        else if (type.token !== undefined) this.foreign.add(type.token);
        return { kind: "resource", token: type.token, target };
      }
      default:
        return type;
    }
  }

  #named(token: string, direction: Direction, expanding: readonly string[]): BoundType {
    const type = this.#layout.schema.type(token);
    // Only an object has a name to refer to itself by.
    if (!type || expanding.includes(token)) return { kind: "any" };
    const name = pascalCase(memberName(token));
    const stem = name.startsWith(this.#prefix) ? name : this.#prefix + name;
    if (type.kind === "object") return this.#object(token, type.properties, direction, stem);
    return this.#bind(type, direction, stem, [...expanding, token]);
  }

  #object(key: PropertySchemas | string, properties: PropertySchemas, direction: Direction, stem: string): BoundType {
    const names = this.#names.get(key) ?? {};
    this.#names.set(key, names);
    if (names[direction] === undefined) {
      names[direction] = this.#member.namespace.names.claim(stem + SUFFIXES[direction]);
      this.#waiting.push({ name: names[direction], stem, direction, properties });
    }
    return { kind: "object", name: names[direction] };
  }
}
