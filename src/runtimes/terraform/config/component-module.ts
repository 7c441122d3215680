// A component of one of the project's packages, as a module that .tf files can call.
import type { ResourceSchema } from "../../../model/schema.ts";
import { packageOf } from "../../../model/urn.ts";
import { NativeBody } from "../syntax/native-body.ts";
import type { Range } from "../syntax/source.ts";
import type { Traversal } from "../syntax/tree.ts";
import { dynamicType, NULL } from "../values/index.ts";
import type { Module, Output, RequiredProvider, Resource, Variable } from "./blocks.ts";

/** The one resource of such a module, which stands for the component. */
export const COMPONENT_BLOCK = { mode: "managed", type: "plinth_component", name: "this" } as const;

/** What a call's source leads to. */
export interface FoundComponent {
  readonly schema: ResourceSchema;
  /** The source addresses of the Terraform providers that the project lists, by package name. */
  readonly providers: ReadonlyMap<string, string>;
}

export interface CalledComponent {
  readonly token: string;
  /** From each variable's name to the component's input. */
  readonly inputs: ReadonlyMap<string, string>;
  /** From an output of the module to the component's. */
  readonly outputs: ReadonlyMap<string, string>;
  /** The providers that it is given: as an input if they have one, and otherwise as defaults. */
  readonly providers: readonly { readonly name: string; readonly alias?: string; readonly input?: string }[];
}

export const snakeCase = (name: string): string =>
  name
    .replace(/(?<=[a-z0-9])[A-Z]/g, "_$&")
    .replace(/[^\w]/g, "_")
    .toLowerCase();

const META_ARGUMENTS = ["source", "version", "providers", "count", "for_each", "depends_on", "lifecycle", "locals"];

function variableName(input: string): string {
  return META_ARGUMENTS.includes(snakeCase(input)) ? `${snakeCase(input)}_` : snakeCase(input);
}

/** `range` is that of the call's source, where every fault is shown. */
export function componentModule({ schema, providers }: FoundComponent, directory: string, range: Range): Module {
  const slots = slotsOf(schema, providers);
  const plain = Object.keys(schema.inputs).filter((input) => !slots.some((slot) => slot.input === input));
  const inputs = new Map(plain.map((input) => [variableName(input), input]));
  const outputs = new Map(Object.keys(schema.outputs).map((output) => [snakeCase(output), output]));
  const defaults = [...providers.keys()].map((name) => ({ name }));
  const required = [...providers].map(([name, source]): RequiredProvider => {
    const aliases = slots.filter((slot) => slot.name === name).map(({ alias }) => alias);
    return { name, source, aliases, range };
  });
  return {
    directory,
    component: { token: schema.token, inputs, outputs, providers: [...defaults, ...slots] },
    requiredProviders: new Map(required.map((each) => [each.name, each])),
    variables: new Map([...inputs].map(([name, input]) => [name, variableFor(name, schema, input, range)])),
    resources: new Map([[`${COMPONENT_BLOCK.type}.${COMPONENT_BLOCK.name}`, resourceFor([...inputs.keys()], range)]]),
    outputs: new Map([...outputs.keys()].map((name) => [name, outputFor(name, range)])),
    ...{ providerMeta: new Map(), providers: new Map(), locals: new Map(), calls: new Map(), checks: new Map() },
    ...{ moved: [], removed: [], imports: [] },
  };
}

/** The input `awsReplica`, which takes a provider of the package `aws`, is the configuration alias `aws.replica`. */
function slotsOf(
  { inputs }: ResourceSchema,
  providers: FoundComponent["providers"],
): Required<CalledComponent["providers"][number]>[] {
  return Object.entries(inputs).flatMap(([input, { type, required }]) => {
    const name = type.kind === "resource" && type.token?.startsWith("pulumi:providers:") ? packageOf(type.token) : "";
    if (!required || !providers.has(name)) return [];
    return [{ name, input, alias: snakeCase(input).replace(`${snakeCase(name)}_`, "") }];
  });
}

function variableFor(name: string, { inputs }: ResourceSchema, input: string, range: Range): Variable {
  const { required, description, default: fallback } = inputs[input] ?? {};
  return {
    ...{ name, description, range, type: dynamicType, parsesText: true, validations: [] },
    ...{ nullable: true, sensitive: false, ephemeral: false },
    default: required && fallback === undefined ? undefined : NULL,
  };
}

function traversal(range: Range, root: string, ...names: string[]): Traversal {
  return { kind: "traversal", root, steps: names.map((name) => ({ kind: "attribute", name, range })), range };
}

function resourceFor(variables: readonly string[], range: Range): Resource {
  const attributes = variables.map(
    (name) => [name, { name, range, expression: traversal(range, "var", name) }] as const,
  );
  return {
    ...{ ...COMPONENT_BLOCK, range, body: new NativeBody(range, new Map(attributes)) },
    ...{ provider: { name: "terraform", range }, preventDestroy: false, dependsOn: [], ignoreChanges: [] },
    ...{ preconditions: [], postconditions: [], replaceTriggeredBy: [], provisioners: [] },
  };
}

function outputFor(name: string, range: Range): Output {
  const value = traversal(range, COMPONENT_BLOCK.type, COMPONENT_BLOCK.name, name);
  return { name, value, range, sensitive: false, ephemeral: false, dependsOn: [], preconditions: [] };
}
