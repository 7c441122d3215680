// Python's view of a type: an annotation for checkers, and a shape by which the runtime renames keys.
// Generated code reaches everything through `_b`, `_t` and `_pulumi`, which no name from a schema can hide.
import { isProviderType } from "../../model/urn.ts";
import type { ClassMember } from "../layout.ts";
import type { BoundType, Direction, Field, ObjectType } from "../type-table.ts";
import { docstring, indent, literal, named, type PythonField, proseOf } from "./syntax.ts";

const SCALARS = {
  string: "_b.str",
  number: "_b.float",
  integer: "_b.int",
  boolean: "_b.bool",
  asset: "_t.Union[_pulumi.Asset, _pulumi.Archive]",
  archive: "_pulumi.Archive",
  any: "_t.Any",
};

/** What a module calls a class that it mentions. */
export const aliasOf = ({ namespace, name }: ClassMember): string => ["_ref", ...namespace.path, name].join("_");

function bare(type: BoundType, direction: Direction): string {
  switch (type.kind) {
    case "list":
      return `_t.Sequence[${wrapped(type.element, direction)}]`;
    case "map":
      return `_t.Mapping[_b.str, ${wrapped(type.element, direction)}]`;
    case "object":
      return type.name;
    case "enum":
      // `Literal` cannot hold a float.
      if (type.values.some((value) => typeof value === "number" && !Number.isSafeInteger(value))) return "_t.Any";
      return `_t.Literal[${type.values.map(literal).join(", ")}]`;
    case "union":
      return `_t.Union[${type.options.map((option) => bare(option, direction)).join(", ")}]`;
    case "resource":
      if (type.target) return aliasOf(type.target);
      return isProviderType(type.token ?? "") ? "_pulumi.ProviderResource" : "_pulumi.Resource";
    default:
      return SCALARS[type.kind];
  }
}

function wrapped(type: BoundType, direction: Direction): string {
  return direction === "input" && type.kind !== "any"
    ? `_pulumi.Input[${bare(type, direction)}]`
    : bare(type, direction);
}

export function annotation({ type, direction, required }: Field): string {
  return required || type.kind === "any" ? wrapped(type, direction) : `_t.Optional[${wrapped(type, direction)}]`;
}

/** `null` where values pass as they are. */
function shapeOf(type: BoundType): unknown {
  switch (type.kind) {
    case "number":
    case "integer":
      return ["number"];
    case "object":
      return ["object", type.name];
    case "list":
    case "map": {
      const element = shapeOf(type.element);
      return element && [type.kind, element];
    }
    case "union":
      return ["union", type.options.map((option) => shapeOf(option) ?? (option.kind === "map" ? ["map", null] : null))];
    default:
      return null;
  }
}

/** By Python name: the name that the provider knows, and the shape. */
export function fieldShapes(fields: readonly PythonField[]): object {
  return Object.fromEntries(fields.map(({ pythonName, name, type }) => [pythonName, [name, shapeOf(type)]]));
}

export function objectShapes(objects: readonly ObjectType[]): string[] {
  return objects.map(({ name, fields }) => `${literal(name)}: ${literal(fieldShapes(named(fields)))},`);
}

/** Arguments are dictionaries; what comes back has attributes. */
export function objectClass({ name, direction, fields }: ObjectType): string[] {
  const isOutput = direction === "output";
  const body = named(fields).flatMap((field) => [
    `${field.pythonName}: ${field.required && !isOutput ? `_Required[${annotation(field)}]` : annotation(field)}`,
    ...docstring(proseOf(field)),
  ]);
  const bases = isOutput ? "_runtime.Struct" : "_t.TypedDict, total=False";
  return [`class ${name}(${bases}):`, ...indent(body.length > 0 ? body : ["pass"]), "", ""];
}
