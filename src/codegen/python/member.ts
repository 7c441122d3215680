import type { FunctionSchema } from "../../model/schema.ts";
import { GENERATED_NOTICE } from "../documentation.ts";
import {
  type BindingOptions,
  type ClassMember,
  declaredOutputs,
  type FunctionMember,
  type Layout,
  type Member,
} from "../layout.ts";
import { Scope, snakeCase } from "../names.ts";
import { pluginDuties } from "../plugin-duties.ts";
import { type Field, TypeTable } from "../type-table.ts";
import { docstring, indent, KEYWORDS, literal, named, type PythonField, proseOf } from "./syntax.ts";
import { aliasOf, annotation, fieldShapes, objectClass, objectShapes } from "./types.ts";

const BASES = { custom: "CustomResource", component: "ComponentResource", provider: "ProviderResource" };
const INHERITED = `urn get get_provider package register_outputs pulumi_resource_name pulumi_resource_type
  translate_input_property translate_output_property`.split(/\s+/);

/** The module of one resource or function, and the names that it exports. */
export function memberModule(
  layout: Layout,
  member: Member,
  options: BindingOptions,
): { text: string; names: string[] } {
  const types = new TypeTable(layout, member);
  const duties = literal(pluginDuties(member, options));
  const body = member.kind === "function" ? functions(member, types, duties) : resourceClass(member, types, duties);
  const objects = types.objects();
  const root = ".".repeat(member.namespace.path.length + 1);
  const classes = [...types.references, ...(member.kind !== "function" && types.mentionsItself ? [member] : [])];
  const lines = [
    `# ${GENERATED_NOTICE}`,
    "from __future__ import annotations",
    "",
    "import builtins as _b",
    "import typing as _t",
    "",
    "import pulumi as _pulumi",
    "",
    `from ${root} import _runtime`,
    "",
    "if _t.TYPE_CHECKING:",
    ...indent([
      "from typing_extensions import Required as _Required",
      ...classes.map((each) => `from ${root}${each.namespace.path.join(".")} import ${each.name} as ${aliasOf(each)}`),
    ]),
    "",
    "",
    ...objects.flatMap(objectClass),
    "_TYPES = _runtime.Types(_b.globals(), {",
    ...indent(objectShapes(objects)),
    "})",
    ...(types.foreign.size > 0 ? [`_runtime.register_foreign(${literal([...types.foreign])})`] : []),
    "",
    "",
    ...body,
  ];
  const own = member.kind === "function" ? [member.name, member.outputName] : [member.name];
  return { text: `${lines.join("\n")}\n`, names: [...own, ...objects.map(({ name }) => name)] };
}

function resourceClass(member: ClassMember, types: TypeTable, duties: string): string[] {
  const { kind, name, schema } = member;
  const attributes = new Scope([...KEYWORDS, ...INHERITED, ...(kind === "component" ? [] : ["id"])]);
  const inputs = parametersFor(types.fields(schema.inputs, "input"), ["self", "resource_name", "opts"]);
  const outputs = named(types.fields(declaredOutputs(member), "output"), attributes);
  const leading = ["self", "resource_name: _b.str", "opts: _t.Optional[_pulumi.ResourceOptions] = None"];
  const body = [
    ...docstring(proseOf(schema)),
    "",
    "_binding = _runtime.Binding(",
    ...indent(
      [literal(schema.token), "_TYPES", literal(fieldShapes(inputs)), literal(fieldShapes(outputs)), duties].map(
        (argument) => `${argument},`,
      ),
    ),
    ")",
    "",
    ...definition(
      "__init__",
      leading,
      inputs,
      "None",
      {},
      `${name}._binding.register(self, resource_name, opts, _b.locals())`,
    ),
    ...(kind === "custom" ? getter(name) : []),
    ...outputs.flatMap((field) => outputProperty(name, field)),
    ...[...member.methods].flatMap(([method, each]) => methodOf(attributes.claim(snakeCase(method)), each, types)),
  ];
  return [`class ${name}(_pulumi.${BASES[kind]}):`, ...indent(body)];
}

function getter(name: string): string[] {
  const leading = [
    "resource_name: _b.str",
    "id: _pulumi.Input[_b.str]",
    "opts: _t.Optional[_pulumi.ResourceOptions] = None",
  ];
  const description = "Reads an existing resource by its ID. It is never changed or deleted.";
  const call = `return ${name}._binding.read(${name}, resource_name, id, opts)`;
  return ["@_b.staticmethod", ...definition("get", leading, [], name, { description }, call)];
}

function outputProperty(owner: string, field: PythonField): string[] {
  const read = `return ${owner}._binding.output(self, ${literal(field.pythonName)})`;
  return [
    "@_b.property",
    `def ${field.pythonName}(self) -> _pulumi.Output[${annotation(field)}]:`,
    ...indent([...docstring(proseOf(field)), read]),
    "",
  ];
}

function methodOf(name: string, schema: FunctionSchema, types: TypeTable): string[] {
  const inputs = parametersFor(types.fields(schema.inputs, "input", name), ["self"]);
  const result = types.declare(schema.outputs, "output", "Result", name);
  const binding = `_runtime.Binding(${literal(schema.token)}, _TYPES, ${literal(fieldShapes(inputs))})`;
  const call = `return ${binding}.call(self, ${result}, _b.locals())`;
  return definition(name, ["self"], inputs, `_pulumi.Output[${result}]`, schema, call);
}

function functions({ name, outputName, schema }: FunctionMember, types: TypeTable, duties: string): string[] {
  const result = types.declare(schema.outputs, "output", "Result");
  const form = (
    title: string,
    direction: "plain" | "input",
    options: string,
    returns: string,
    method: string,
  ): string[] => {
    const inputs = parametersFor(types.fields(schema.inputs, direction), ["opts"]);
    const binding = `_runtime.Binding(${literal(schema.token)}, _TYPES, ${literal(fieldShapes(inputs))}, {}, ${duties})`;
    const call = `return ${binding}.${method}(${result}, opts, _b.locals())`;
    return definition(title, [`opts: _t.Optional[${options}] = None`], inputs, returns, schema, call);
  };
  return [
    ...form(name, "plain", "_pulumi.InvokeOptions", result, "invoke"),
    "",
    ...form(outputName, "input", "_pulumi.InvokeOptions", `_pulumi.Output[${result}]`, "invoke_output"),
  ];
}

function parametersFor(fields: readonly Field[], taken: readonly string[]): PythonField[] {
  return named(fields, new Scope([...KEYWORDS, ...taken]));
}

/** A function whose keyword arguments are `inputs`, and whose body is one statement. */
function definition(
  name: string,
  leading: readonly string[],
  inputs: readonly PythonField[],
  returns: string,
  about: Pick<FunctionSchema, "description" | "deprecated">,
  statement: string,
): string[] {
  const keywords = inputs.map((field) => `${field.pythonName}: ${annotation(field)}${field.required ? "" : " = None"}`);
  const parameters = [...leading, ...(inputs.length > 0 ? ["*", ...keywords] : [])];
  const described = inputs.flatMap((field) =>
    proseOf(field).map((line, index) => (index === 0 ? `:param ${field.pythonName}: ${line}` : line && `    ${line}`)),
  );
  const prose = proseOf(about);
  return [
    `def ${name}(`,
    ...indent(parameters.map((parameter) => `${parameter},`)),
    `) -> ${returns}:`,
    ...indent([
      ...docstring([...prose, ...(prose.length > 0 && described.length > 0 ? [""] : []), ...described]),
      statement,
    ]),
    "",
  ];
}
