import type {
  FunctionSchema,
  PackageSchema,
  PropertySchema,
  PropertySchemas,
  TypeSchema,
} from "../../../model/schema.ts";
import { type Field, isCollection, type ObjectType, shownType, type Type } from "../../../protocols/terraform/type.ts";
import type { Catalog, Member } from "./catalog.ts";
import { pascalCase } from "./names.ts";

type Direction = "input" | "output";

/** A member with more fields than this repeats the same blocks many times over, as AWS's firewall rules do. */
const MOST_INLINE_FIELDS = 1000;
const DEPRECATED = "The provider has deprecated this.";

/** A provider's schema in the names that programs use. */
export function packageSchema(catalog: Catalog): PackageSchema {
  const { name, version, address } = catalog.options;
  const named = new Map<string, TypeSchema>();
  const inline = new Converter();

  const describe = ({ token, type, description, deprecated }: Member, fields: readonly Field[]): FunctionSchema => {
    const converter = countFields(type) > MOST_INLINE_FIELDS ? new Converter({ prefix: token, named }) : inline;
    return {
      token,
      description,
      deprecated: deprecated ? DEPRECATED : undefined,
      inputs: converter.properties(fields, "input"),
      outputs: converter.properties(fields, "output"),
    };
  };

  return {
    name,
    version,
    description: `The Terraform provider ${address}.`,
    config: inline.properties(catalog.settings.fields, "input"),
    resourceTokens: () => catalog.resources.tokens.list(),
    functionTokens: () => [...catalog.dataSources.tokens.list(), ...catalog.functionTokens()],
    resource(token) {
      const member = catalog.resources.tryFind(token);
      if (!member) return undefined;
      const generated = member.naming?.generated ? member.naming.key : undefined;
      const fields = member.type.fields
        .filter((field) => field.name !== "id")
        .map((field) => (field.key === generated ? { ...field, required: false, computed: true } : field));
      const described = describe(member, fields);
      return { ...described, inputs: withAssets(described.inputs, member.fileInputs), component: false };
    },
    function(token) {
      const signature = catalog.tryFindFunction(token);
      if (signature) {
        const inputs = inline.properties(signature.parameters.fields, "input");
        const outputs = inline.properties(signature.returns.fields, "output");
        return { token, description: signature.description, deprecated: signature.deprecation, inputs, outputs };
      }
      const member = catalog.dataSources.tryFind(token);
      return member && describe(member, member.type.fields);
    },
    type: (token) => named.get(token),
  };
}

function withAssets(inputs: PropertySchemas, names: readonly string[] = []): PropertySchemas {
  const type: TypeSchema = { kind: "union", options: [{ kind: "string" }, { kind: "asset" }] };
  return { ...inputs, ...Object.fromEntries(names.map((name) => [name, { ...inputs[name], type }])) };
}

function countFields(type: Type): number {
  if (isCollection(type)) return countFields(type.element);
  return type.kind === "object" ? type.fields.reduce((sum, field) => sum + 1 + countFields(field.type), 0) : 0;
}

interface Sharing {
  readonly prefix: string;
  readonly named: Map<string, TypeSchema>;
}

/** With `sharing`, each object is a named type, so a block that is repeated is described once. */
class Converter {
  readonly #sharing: Sharing | undefined;
  readonly #converted = { input: new Map<Type, TypeSchema>(), output: new Map<Type, TypeSchema>() };
  #count = 0;

  constructor(sharing?: Sharing) {
    this.#sharing = sharing;
  }

  properties(fields: readonly Field[], direction: Direction): PropertySchemas {
    const shown = fields.filter((field) => !(direction === "input" ? field.readOnly : field.writeOnly));
    return Object.fromEntries(shown.map((field) => [field.name, this.#property(field, direction)]));
  }

  #property(field: Field, direction: Direction): PropertySchema {
    const alwaysThere = field.computed || (field.neverNull && !field.single);
    return {
      type: this.#type(shownType(field), direction, field.key),
      ...(field.description && { description: field.description }),
      ...((field.required || (direction === "output" && alwaysThere)) && { required: true }),
      ...((field.sensitive || field.writeOnly) && { secret: true }),
      ...(field.deprecated && { deprecated: DEPRECATED }),
    };
  }

  #type(type: Type, direction: Direction, key: string): TypeSchema {
    switch (type.kind) {
      case "string":
      case "number":
        return { kind: type.kind };
      case "bool":
        return { kind: "boolean" };
      case "dynamic":
        return { kind: "any" };
      case "tuple":
        return { kind: "list", items: { kind: "any" } };
      case "list":
      case "set":
        return { kind: "list", items: this.#type(type.element, direction, key) };
      case "map":
        return { kind: "map", values: this.#type(type.element, direction, key) };
      case "object":
        return this.#object(type, direction, key);
    }
  }

  #object(type: ObjectType, direction: Direction, key: string): TypeSchema {
    const known = this.#converted[direction].get(type);
    if (known) return known;
    let schema: TypeSchema = { kind: "object", properties: this.properties(type.fields, direction) };
    if (this.#sharing) {
      const { prefix, named } = this.#sharing;
      const token = `${prefix}${pascalCase(key)}${direction === "input" ? "Args" : ""}${++this.#count}`;
      named.set(token, schema);
      schema = { kind: "named", token };
    }
    this.#converted[direction].set(type, schema);
    return schema;
  }
}
