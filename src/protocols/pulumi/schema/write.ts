import type {
  FunctionSchema,
  PackageSchema,
  PropertySchemas,
  ResourceSchema,
  TypeSchema,
} from "../../../model/schema.ts";
import { providerType } from "../../../model/urn.ts";
import {
  BUILT_IN_REFS,
  type ByName,
  type FunctionSpec,
  type NamedTypeSpec,
  type ObjectSpec,
  type PackageSpec,
  type PropertySpec,
  type ResourceSpec,
  type TypeSpec,
} from "./spec.ts";

/** A package's schema in the form that Pulumi's CLI and SDK generators read. */
export function toPulumiSchema(schema: PackageSchema): PackageSpec {
  return new SchemaWriter(schema).write();
}

/** Pulumi has no objects or enums without a name, so each gets one from the place where it is first used. */
class SchemaWriter {
  readonly #schema: PackageSchema;
  readonly #types = new Map<string, NamedTypeSpec>();
  readonly #hoisted = new Map<TypeSchema, string>();
  readonly #resources: ReadonlySet<string>;

  constructor(schema: PackageSchema) {
    this.#schema = schema;
    this.#resources = new Set(schema.resourceTokens());
  }

  write(): PackageSpec {
    const schema = this.#schema;
    const { properties: variables, required } = this.#object(schema.config, `${schema.name}:index:Provider`);
    const resources = [...this.#resources].flatMap((token) => schema.resource(token) ?? []);
    const owners = new Map(
      resources.flatMap(({ token, methods }) => Object.values(methods ?? {}).map((method) => [method, token] as const)),
    );
    const functions = [...new Set([...schema.functionTokens(), ...owners.keys()])].flatMap(
      (token) => schema.function(token) ?? [],
    );
    return {
      name: schema.name,
      version: schema.version,
      description: schema.description,
      config: { variables, defaults: required },
      provider: { inputProperties: variables, requiredInputs: required },
      resources: byToken(resources, (resource) => this.#resource(resource)),
      functions: byToken(functions, (member) => this.#function(member, owners.get(member.token))),
      types: Object.fromEntries(this.#types),
      language: Object.fromEntries(
        ["csharp", "go", "nodejs", "python"].map((language) => [language, { respectSchemaVersion: true }]),
      ),
    };
  }

  #resource(resource: ResourceSchema): ResourceSpec {
    const inputs = this.#object(resource.inputs, resource.token);
    return {
      description: resource.description,
      deprecationMessage: resource.deprecated,
      isComponent: resource.component || undefined,
      inputProperties: inputs.properties,
      requiredInputs: inputs.required,
      ...this.#object(resource.outputs, resource.token),
      methods: resource.methods,
    };
  }

  #function(member: FunctionSchema, owner: string | undefined): FunctionSpec {
    const self: PropertySchemas = owner
      ? { __self__: { type: { kind: "resource", token: owner }, required: true } }
      : {};
    const place = member.token.replace(/[^:]*$/, pascalCase);
    return {
      description: member.description,
      deprecationMessage: member.deprecated,
      inputs: this.#object({ ...member.inputs, ...self }, place),
      outputs: this.#object(member.outputs, place),
    };
  }

  #object(properties: PropertySchemas, place: string): ObjectSpec {
    const entries = Object.entries(properties);
    const required = entries.filter(([, property]) => property.required).map(([name]) => name);
    const specs = entries.map(([name, property]): [string, PropertySpec] => {
      const type = this.#type(property.type, place + pascalCase(name));
      const fallback = property.default;
      const scalar = typeof fallback === "string" || typeof fallback === "number" || typeof fallback === "boolean";
      const spec = {
        ...type,
        description: property.description,
        deprecationMessage: property.deprecated,
        // Pulumi takes defaults for scalar types only. The package applies the others itself.
        default: scalar && !property.secret && type.type !== undefined ? fallback : undefined,
        secret: property.secret || undefined,
        plain: property.plain || undefined,
      };
      return [name, spec];
    });
    return { type: "object", properties: Object.fromEntries(specs), required: required.length ? required : undefined };
  }

  #type(type: TypeSchema, place: string): TypeSpec {
    switch (type.kind) {
      case "any":
      case "asset":
      case "archive":
        return { $ref: BUILT_IN_REFS[type.kind] };
      case "list":
        return { type: "array", items: this.#type(type.items, place) };
      case "map":
        return { type: "object", additionalProperties: this.#type(type.values, place) };
      case "union": {
        const options = type.options.map((option) => this.#type(option, place));
        return options.length > 1 ? { oneOf: options } : (options[0] ?? { $ref: BUILT_IN_REFS.any });
      }
      case "resource":
        return { $ref: this.#resourceRef(type.token) };
      case "named": {
        const definition = this.#schema.type(type.token);
        if (!definition) return { $ref: BUILT_IN_REFS.any };
        if (this.#types.has(type.token)) return typeRef(type.token);
        return this.#type(definition, type.token);
      }
      case "object":
      case "enum":
        return this.#hoist(type, place);
      default:
        return { type: type.kind };
    }
  }

  /** A reference to another package's schema has to name its version, which a type does not know. */
  #resourceRef(token: string | undefined): string {
    if (token === providerType(this.#schema.name)) return "#/provider";
    return token && this.#resources.has(token) ? `#/resources/${escapeToken(token)}` : BUILT_IN_REFS.any;
  }

  #hoist(type: TypeSchema & { kind: "object" | "enum" }, place: string): TypeSpec {
    const known = this.#hoisted.get(type);
    if (known) return typeRef(known);
    const base = type.kind === "enum" ? enumBase(type.values) : "object";
    if (!base) return { $ref: BUILT_IN_REFS.any };

    let token = place;
    for (let count = 2; this.#types.has(token) || this.#resources.has(token); count++) token = `${place}${count}`;
    this.#hoisted.set(type, token);
    // Taken before it is defined, because the definition may lead back here.
    this.#types.set(token, {});
    this.#types.set(
      token,
      type.kind === "enum"
        ? { type: base, enum: type.values.map((value) => ({ value })) }
        : this.#object(type.properties, token),
    );
    return typeRef(token);
  }
}

/** Pulumi's enums hold values of one type. */
function enumBase(values: readonly (string | number | boolean)[]): string | undefined {
  const [base, ...others] = new Set(values.map((value) => typeof value));
  if (others.length > 0) return undefined;
  return base === "number" && values.every(Number.isInteger) ? "integer" : base;
}

function byToken<T extends FunctionSchema, Spec>(members: readonly T[], convert: (member: T) => Spec): ByName<Spec> {
  return Object.fromEntries(members.map((member) => [member.token, convert(member)]));
}

const escapeToken = (token: string): string => token.replaceAll("/", "%2F");
const typeRef = (token: string): TypeSpec => ({ $ref: `#/types/${escapeToken(token)}` });
const pascalCase = (text: string): string =>
  text.replace(/(?:^|[^A-Za-z0-9]+)([A-Za-z0-9]?)/g, (_, first: string) => first.toUpperCase());
