import type { FunctionSchema, PackageSchema, PropertySchemas, ResourceSchema, TypeSchema } from "../../model/schema.ts";
import type { Described } from "../../sdk/package/definition.ts";
import { methodToken, NO_PROPERTIES, type Shaped } from "../../sdk/package/erased.ts";
import { type AnyType, isRequired, namedProperties, REST, type Shape } from "../../sdk/package/type.ts";
import type { Catalog } from "./catalog.ts";

export function schemaOf(catalog: Catalog): PackageSchema {
  const { name, version, description, config = NO_PROPERTIES, fallback } = catalog.definition;
  return {
    name,
    version,
    description,
    config: propertySchemas(config, "input"),
    open: fallback !== undefined,
    resourceTokens: () => [...catalog.resources.keys(), ...catalog.components.keys()],
    functionTokens: () => [...catalog.functions.keys(), ...catalog.methods.keys()],
    resource: (token) => resourceSchema(catalog, token),
    function: (token) => functionSchema(catalog, token),
    type: () => undefined,
  };
}

// Tokens that only the fallback serves are left to `open`.
function resourceSchema(catalog: Catalog, token: string): ResourceSchema | undefined {
  const component = catalog.components.get(token);
  if (component) {
    const methods = Object.keys(component.methods ?? {}).map((name) => [name, methodToken(token, name)]);
    return { ...signature(token, component), component: true, methods: Object.fromEntries(methods) };
  }
  const resource = catalog.resources.get(token);
  if (!resource) return undefined;
  const repeated = Object.entries(resource.inputs ?? {}).filter(([, type]) => type.spec.alsoOutput);
  const outputs = { ...Object.fromEntries(repeated), ...resource.outputs };
  return { ...signature(token, { ...resource, outputs }), component: false };
}

function functionSchema(catalog: Catalog, token: string): FunctionSchema | undefined {
  const found = catalog.methods.get(token);
  if (!found) {
    const member = catalog.functions.get(token);
    return member && signature(token, member);
  }
  const schema = signature(token, found.method);
  const __self__ = { type: { kind: "resource", token: found.componentToken }, required: true } as const;
  return { ...schema, inputs: { __self__, ...schema.inputs } };
}

function signature(token: string, member: Shaped & Described): FunctionSchema {
  const { description, deprecated, inputs = NO_PROPERTIES, outputs = NO_PROPERTIES } = member;
  return {
    token,
    description,
    deprecated,
    inputs: propertySchemas(inputs, "input"),
    outputs: propertySchemas(outputs, "output"),
    ...(inputs[REST] && { otherInputs: true }),
    ...(outputs[REST] && { otherOutputs: true }),
  };
}

type Side = "input" | "output";

function propertySchemas(shape: Shape, side: Side): PropertySchemas {
  const shown = namedProperties(shape).filter(([, type]) => !type.spec.private);
  return Object.fromEntries(
    shown.map(([name, type]) => {
      const { description, deprecated, secret, plain, optional, generate, default: preset } = type.spec;
      const required = side === "input" ? isRequired(type) : !optional || preset !== undefined || !!generate;
      const shownDefault = side === "input" && !secret ? preset : undefined;
      return [
        name,
        { type: typeSchema(type, side), description, deprecated, required, secret, plain, default: shownDefault },
      ];
    }),
  );
}

function typeSchema({ spec: { form } }: AnyType, side: Side): TypeSchema {
  if (form.kind === "list") return { kind: "list", items: typeSchema(form.items, side) };
  if (form.kind === "union") return { kind: "union", options: form.options.map((option) => typeSchema(option, side)) };
  if (form.kind !== "object") return form;
  const rest = form.properties[REST];
  if (!rest) return { kind: "object", properties: propertySchemas(form.properties, side) };
  return {
    kind: "map",
    values: namedProperties(form.properties).length > 0 ? { kind: "any" } : typeSchema(rest, side),
  };
}
