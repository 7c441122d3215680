import type { PackageSchema, PropertySchema, TypeSchema } from "../../../model/schema.ts";
import { own, secretOf, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";

/** Pulumi stores what Check returns, so each input that the schema says may hold a secret is marked there. */
export function markSecretInputs(inputs: ValueMap, type: string, schema: PackageSchema | undefined): ValueMap {
  const declared = schema?.resource(type)?.inputs;
  if (!declared) return inputs;
  return mapValues(inputs, (value, name) => {
    const property = own(declared, name);
    return value !== null && property && holdsSecret(property, schema, new Set()) ? secretOf(value) : value;
  });
}

function holdsSecret({ type, secret }: PropertySchema, schema: PackageSchema, seen: Set<TypeSchema | string>): boolean {
  const within = (inner: TypeSchema | undefined): boolean => !!inner && holdsSecret({ type: inner }, schema, seen);
  const identity = type.kind === "named" ? type.token : type;
  if (secret || seen.has(identity)) return secret === true;
  seen.add(identity);
  switch (type.kind) {
    case "list":
      return within(type.items);
    case "map":
      return within(type.values);
    case "union":
      return type.options.some(within);
    case "named":
      return within(schema.type(type.token));
    case "object":
      return Object.values(type.properties).some((property) => holdsSecret(property, schema, seen));
    default:
      return false;
  }
}
