// A module as a typed component.
import type { PropertySchema, ResourceSchema, TypeSchema } from "../../../model/schema.ts";
import { terraformPackageName } from "../../../model/terraform.ts";
import { providerType } from "../../../model/urn.ts";
import { toPlinthValue } from "../boundary/index.ts";
import type { Module, Variable } from "../config/blocks.ts";
import { type TfType, type TfValue, typesEqual } from "../values/index.ts";
import { inputsOf, outputsOf, propertiesFor, type Slot, slotsOf } from "./names.ts";
import type { ListedAs } from "./providers.ts";

const ANY: TypeSchema = { kind: "any" };
const LONGEST_DEFAULT_SHOWN = 200;

export function componentSchema(
  token: string,
  module: Module,
  outputTypes: ReadonlyMap<string, TfType>,
  listedAs: ListedAs,
): ResourceSchema {
  const slots = new Map(slotsOf(module).map((slot) => [slot.name, slot]));
  const inputs = [...inputsOf(module)].map(([property, name]) => {
    const variable = module.variables.get(name);
    return [property, variable ? inputSchema(variable) : slotSchema(slots.get(name) as Slot, listedAs)] as const;
  });
  const outputs = [...outputsOf(module)].map(([property, name]): [string, PropertySchema] => {
    const { description, deprecated, sensitive } = module.outputs.get(name) ?? {};
    const type = outputTypes.get(name);
    return [
      property,
      { type: type ? typeSchema(type, "output") : ANY, description, deprecated, secret: sensitive, required: true },
    ];
  });
  return { token, component: true, inputs: Object.fromEntries(inputs), outputs: Object.fromEntries(outputs) };
}

/** The module fills in defaults itself, so they are only described. */
function inputSchema({ type, description, deprecated, sensitive, default: fallback }: Variable): PropertySchema {
  return {
    type: typeSchema(type, "input"),
    description: [description, !sensitive && describeDefault(fallback)].filter(Boolean).join("\n\n") || undefined,
    deprecated,
    secret: sensitive,
    required: fallback === undefined,
  };
}

function describeDefault(value: TfValue | undefined): string | undefined {
  const text = value && value.kind !== "null" ? JSON.stringify(toPlinthValue(value), exactly) : undefined;
  return text && text.length <= LONGEST_DEFAULT_SHOWN ? `Default: \`${text}\`` : undefined;
}

const exactly = (_: string, value: unknown): unknown => (typeof value === "bigint" ? String(value) : value);

function slotSchema({ name, source }: Slot, listedAs: ListedAs): PropertySchema {
  const [listed, ...others] = listedAs(terraformPackageName(source));
  const token = listed === undefined || others.length > 0 ? undefined : providerType(listed);
  return { type: { kind: "resource", token }, description: `The provider for the module's ${name}.`, required: true };
}

/** The keys of an output's objects may be data, as those of tags are, so they stay as the module wrote them. */
function typeSchema(type: TfType, side: "input" | "output"): TypeSchema {
  switch (type.kind) {
    case "dynamic":
      return ANY;
    case "bool":
      return { kind: "boolean" };
    case "list":
    case "set":
      return { kind: "list", items: typeSchema(type.element, side) };
    case "map":
      return { kind: "map", values: typeSchema(type.element, side) };
    case "tuple": {
      const [first] = type.elements;
      const isUniform = first && type.elements.every((each) => typesEqual(each, first));
      return { kind: "list", items: isUniform ? typeSchema(first, side) : ANY };
    }
    case "object": {
      const names = [...type.attributes.keys()];
      const properties = side === "input" ? [...propertiesFor(names)] : names.map((name) => [name, name] as const);
      const describe = (name: string): PropertySchema => ({
        type: typeSchema(type.attributes.get(name) as TfType, side),
        required: !type.optional?.has(name),
        description: describeDefault(type.optional?.get(name)),
      });
      return { kind: "object", properties: Object.fromEntries(properties.map(([key, name]) => [key, describe(name)])) };
    }
    default:
      return { kind: type.kind };
  }
}
