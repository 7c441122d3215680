// From OpenAPI schemas to the package schema that bindings are generated from.
import type { PackageSchema, PropertySchemas, ResourceSchema, TypeSchema } from "../../../model/schema.ts";
import { isMap, own, type Value } from "../../../model/value.ts";
import { at, groupKind, type Kind, listAt, mapAt, parseToken, textAt } from "../object.ts";
import type { Catalog } from "./catalog.ts";

const ANY: TypeSchema = { kind: "any" };
const TEXT: TypeSchema = { kind: "string" };
const TEXTS: TypeSchema = { kind: "map", values: TEXT };
const KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields";
const NAMED = "kubernetes:openapi/";

/** The built-in package's own schema, with a resource for each kind of the catalog. */
export function withKinds(base: PackageSchema, { kinds, schemas }: Catalog): PackageSchema {
  const { name, version, description, config, open } = base;
  return {
    ...{ name, version, description, config, open },
    resourceTokens: () => [...new Set([...base.resourceTokens(), ...Object.keys(kinds)])],
    functionTokens: () => base.functionTokens(),
    function: (token) => base.function(token),
    resource(token) {
      const [kind, schema] = [parseToken(token), own(kinds, token)];
      return kind && schema ? resourceOf(token, kind, schema) : base.resource(token);
    },
    type(token) {
      if (!token.startsWith(NAMED)) return base.type(token);
      return typeOf(own(schemas, token.slice(NAMED.length).replace(":", ".")));
    },
  };
}

function resourceOf(token: string, kind: Kind, schema: Value): ResourceSchema {
  const open: PropertySchemas =
    at(schema, KEEPS_UNKNOWN) === true ? { spec: { type: ANY }, status: { type: ANY } } : {};
  const secrets = groupKind(kind) === "Secret" ? ["data", "stringData"] : [];
  const fields: PropertySchemas = Object.fromEntries(
    Object.entries({ ...open, ...propertiesOf(schema) }).map(([name, property]) => [
      name,
      { ...property, secret: secrets.includes(name) },
    ]),
  );
  const fixed = (value: string): PropertySchemas[string] => ({
    type: { kind: "enum", values: [value] },
    required: true,
    default: value,
  });
  const identity = { apiVersion: fixed(kind.apiVersion), kind: fixed(kind.kind) };
  const { status: _, ...settable } = fields;
  return {
    token,
    description: textAt(schema, "description"),
    component: false,
    inputs: { ...settable, ...identity, metadata: { type: METADATA } },
    outputs: { ...fields, ...identity, metadata: { type: LIVE_METADATA, required: true } },
  };
}

function propertiesOf(schema: Value | undefined): PropertySchemas {
  const required = listAt(schema, "required");
  const entries = Object.entries(mapAt(schema, "properties")).map(([name, property]) => [
    name,
    {
      type: typeOf(property),
      description: textAt(property, "description"),
      required: required.includes(name) && !isDefaulted(property),
    },
  ]);
  return Object.fromEntries(entries);
}

/** Built-in kinds give Go's zero value as the default of fields that have none. */
function isDefaulted(property: Value): boolean {
  const value = at(property, "default");
  return isMap(value) ? Object.keys(value).length > 0 : Boolean(value);
}

function typeOf(schema: Value | undefined): TypeSchema {
  const reference = textAt(schema, "$ref") ?? textAt(listAt(schema, "allOf")[0], "$ref");
  if (reference) return { kind: "named", token: NAMED + reference.replace(/^.*\//, "").replace(/\.(?=[^.]*$)/, ":") };
  // Beside a type, alternatives only restrict the values. Quantities have them in place of one.
  const type = textAt(schema, "type");
  const options = [...listAt(schema, "oneOf"), ...listAt(schema, "anyOf")].map(typeOf);
  if (!type && options.length > 0 && !options.includes(ANY)) return { kind: "union", options };
  if (at(schema, "x-kubernetes-int-or-string") === true) return { kind: "union", options: [{ kind: "integer" }, TEXT] };
  const values = listAt(schema, "enum").filter((value) => typeof value === "string");
  if (type === "string" && values.length > 0) return { kind: "enum", values };
  if (type === "string" || type === "integer" || type === "number" || type === "boolean") return { kind: type };
  if (type === "array") return { kind: "list", items: typeOf(at(schema, "items")) };
  if (type !== "object") return ANY;
  const isOpen = at(schema, KEEPS_UNKNOWN) === true || at(schema, "x-kubernetes-embedded-resource") === true;
  const properties = propertiesOf(schema);
  if (!isOpen && Object.keys(properties).length > 0) return { kind: "object", properties };
  return { kind: "map", values: typeOf(at(schema, "additionalProperties")) };
}

const OWNER: PropertySchemas = {
  ...Object.fromEntries(["apiVersion", "kind", "name", "uid"].map((name) => [name, { type: TEXT, required: true }])),
  controller: { type: { kind: "boolean" } },
  blockOwnerDeletion: { type: { kind: "boolean" } },
};

/** A CustomResourceDefinition does not describe metadata, and the server's schema does not say what a program may set. */
const SETTABLE_METADATA: PropertySchemas = {
  name: { type: TEXT, description: "Without a name, one is made up." },
  generateName: { type: TEXT, description: "Starts a name that is made up." },
  namespace: { type: TEXT, description: "By default that of the provider." },
  labels: { type: TEXTS },
  annotations: { type: TEXTS },
  finalizers: { type: { kind: "list", items: TEXT } },
  ownerReferences: { type: { kind: "list", items: { kind: "object", properties: OWNER } } },
};
const METADATA: TypeSchema = { kind: "object", properties: SETTABLE_METADATA };
const LIVE_METADATA: TypeSchema = {
  kind: "object",
  properties: {
    ...SETTABLE_METADATA,
    name: { type: TEXT, required: true },
    uid: { type: TEXT, required: true },
    resourceVersion: { type: TEXT },
    creationTimestamp: { type: TEXT },
    generation: { type: { kind: "integer" } },
  },
};
