// The .d.ts side of a member.
import type { FunctionSchema, PropertySchemas } from "../../model/schema.ts";
import { type ClassMember, declaredOutputs, type FunctionMember, type Layout, type Member } from "../layout.ts";
import { Scope } from "../names.ts";
import { type Direction, type Field, TypeTable } from "../type-table.ts";
import { aliasOf, docComment, indent, interfaceOf, modulePath, propertyKey, quote, typeOf } from "./syntax.ts";

const BASES = {
  custom: { base: "CustomResource", options: "CustomResourceOptions", own: [] },
  component: {
    base: "ComponentResource",
    options: "ComponentResourceOptions",
    own: ["initialize", "getData", "registerOutputs"],
  },
  provider: { base: "ProviderResource", options: "ResourceOptions", own: ["getPackage"] },
};

/** Names that a class has already. An output with such a name is still within reach of `outputsOf`. */
function inherited({ kind }: ClassMember): string[] {
  return ["getProvider", "then", ...BASES[kind].own, ...Object.getOwnPropertyNames(Object.prototype)];
}

export function fieldOutputs(member: ClassMember): PropertySchemas {
  const taken = inherited(member);
  return Object.fromEntries(Object.entries(declaredOutputs(member)).filter(([name]) => !taken.includes(name)));
}

/** By the name that each has in the class. */
export function classMethods(member: ClassMember): [string, FunctionSchema][] {
  if (member.methods.size === 0) return [];
  const { inputs, outputs } = member.schema;
  const scope = new Scope(["urn", "id", "outputs", ...inherited(member), ...Object.keys({ ...inputs, ...outputs })]);
  return [...member.methods].map(([name, schema]) => [scope.claim(name), schema]);
}

export function declarations(layout: Layout, member: Member): { lines: string[]; references: ClassMember[] } {
  const types = new TypeTable(layout, member);
  const main = member.kind === "function" ? functions(member, types) : resourceClass(layout, member, types);
  const interfaces = types.objects().flatMap(interfaceOf);
  const references = [...types.references];
  const imports = references.map((each) => {
    const path = modulePath(member.namespace.path, [...each.namespace.path, each.file]);
    return `import type { ${each.name} as ${aliasOf(each)} } from ${quote(path)};`;
  });
  const self =
    member.kind !== "function" && types.mentionsItself
      ? [`type ${aliasOf(member)} = ${member.name};`, "export {};"]
      : [];
  return {
    lines: ['import * as plinth from "plinth";', ...imports, "", ...main, "", ...interfaces, ...self],
    references,
  };
}

/** The `args` parameter, which may be left out if every property may, and the name of its type. */
function argsOf(types: TypeTable, inputs: PropertySchemas, direction: Direction, within?: string): [string, string] {
  const name = types.declare(inputs, direction, direction === "plain" ? "PlainArgs" : "Args", within);
  const needed = Object.values(inputs).some((input) => input.required && input.default === undefined);
  return [`args${needed ? "" : "?"}: ${name}`, name];
}

function resourceClass(layout: Layout, member: ClassMember, types: TypeTable): string[] {
  const { kind, name, schema } = member;
  const [args, argsType] = argsOf(types, schema.inputs, "input");
  const outputs = types.fields(fieldOutputs(member), "output");
  // The base class has a property called `outputs`, of the type that it is given.
  const shadowing = kind === "component" ? undefined : outputs.find((field) => field.name === "outputs");
  // `Output` lifts the properties of a class, which TypeScript cannot do while it is working one of them out.
  const wrapper = ({ type }: Field): string =>
    type.kind === "resource" && leadsTo(layout, type.token, member) ? "plinth.OutputInstance" : "plinth.Output";
  const getter = [
    "/** Reads an existing resource by its ID. It is never changed or deleted. */",
    `static get(name: string, id: plinth.Input<plinth.ID>, state?: globalThis.Partial<${argsType}>, opts?: plinth.CustomResourceOptions): ${name};`,
  ];
  const body = [
    `constructor(name: string, ${args}, opts?: plinth.${BASES[kind].options});`,
    ...(kind === "custom" ? getter : []),
    ...outputs.flatMap((field) => [
      ...docComment(field),
      `readonly ${propertyKey(field.name)}: ${wrapper(field)}<${typeOf(field)}>;`,
    ]),
    ...classMethods(member).flatMap(([method, each]) => {
      const [methodArgs] = argsOf(types, each.inputs, "input", method);
      const result = types.declare(each.outputs, "output", "Result", method);
      return [...docComment(each), `${propertyKey(method)}(${methodArgs}): plinth.Output<${result}>;`];
    }),
  ];
  const base = `plinth.${BASES[kind].base}${shadowing ? `<${typeOf(shadowing)}>` : ""}`;
  return [...docComment(schema), `export declare class ${name} extends ${base} {`, ...indent(body), "}"];
}

/** Whether following outputs that are resources, from the class of `token`, can end at `goal`. */
function leadsTo(layout: Layout, token: string | undefined, goal: ClassMember): boolean {
  const reached = new Set([token]);
  for (const each of reached) {
    const outputs = layout.classes.get(each ?? "")?.schema.outputs ?? {};
    for (const { type } of Object.values(outputs)) if (type.kind === "resource") reached.add(type.token);
  }
  return reached.has(goal.schema.token);
}

function functions({ name, outputName, schema }: FunctionMember, types: TypeTable): string[] {
  const [plainArgs] = argsOf(types, schema.inputs, "plain");
  const [args] = argsOf(types, schema.inputs, "input");
  const result = types.declare(schema.outputs, "output", "Result");
  return [
    ...docComment(schema),
    `export declare function ${name}(${plainArgs}, opts?: plinth.InvokeOptions): globalThis.Promise<${result}>;`,
    ...docComment(schema),
    `export declare function ${outputName}(${args}, opts?: plinth.InvokeOutputOptions): plinth.Output<${result}>;`,
  ];
}
