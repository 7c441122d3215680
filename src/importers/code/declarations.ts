// The code that `plinth import` prints, in the program's language.
import { Scope } from "../../codegen/names.ts";
import { KEYWORDS } from "../../codegen/python/syntax.ts";
import { RESERVED_WORDS } from "../../codegen/typescript/syntax.ts";
import { withoutBookkeeping } from "../../model/bookkeeping.ts";
import { isDefaultProvider, parseUrn, STACK_TYPE, type Urn } from "../../model/urn.ts";
import { isList, isMap, isSecret, type Value } from "../../model/value.ts";
import { toPlainJson } from "../../model/value-json.ts";
import type { BoundClass } from "../../packages/bindings/find-class.ts";
import type { StoredResource } from "../../stack/results.ts";
import { importYaml } from "./yaml.ts";

/** How one language spells things. Without bindings, code uses each SDK's untyped resource, which works for any package. */
interface Language {
  readonly indent: string;
  readonly brackets: { readonly list: readonly [string, string]; readonly map: readonly [string, string] };
  key(name: string): string;
  scalar(value: null | boolean | number | bigint | string): string;
  secret(configKey: string): string;
  /** With `variable`, later declarations can name the resource. */
  declare(resource: StoredResource, inputs: string, options: readonly Option[], variable?: string): string;
}

type Option = readonly ["parent" | "provider" | "protect", string];

const quote = JSON.stringify;
const plainScalar = (value: unknown): string => (typeof value === "string" ? quote(value) : String(value));
const baseClass = (kind: StoredResource["kind"]): string =>
  kind === "component" ? "ComponentResource" : "CustomResource";
const JSON_BRACKETS = { list: ["[", "]"], map: ["{", "}"] } as const;

/** The classes that bindings have, by type. */
type Classes = ReadonlyMap<string, BoundClass>;

const typescript = (prefix: string, classes?: Classes): Language => ({
  indent: "  ",
  brackets: JSON_BRACKETS,
  key: (name) => (name === "__proto__" ? `[${quote(name)}]` : /^[A-Za-z_]\w*$/.test(name) ? name : quote(name)),
  scalar: (value) => (typeof value === "bigint" ? `${value}n` : plainScalar(value)),
  secret: (key) => `new ${prefix}Config().requireSecret(${quote(key)})`,
  declare({ type, name, kind }, inputs, options, variable) {
    const start = `${variable ? `const ${variable} = ` : ""}new`;
    const last = options.length > 0 ? `, { ${options.map(([key, value]) => `${key}: ${value}`).join(", ")} }` : "";
    const typed = classes?.get(type);
    if (typed) return `${start} ${typed.name}(${quote(name)}, ${inputs}${last});\n`;
    return `${start} ${prefix}${baseClass(kind)}(${quote(type)}, ${quote(name)}, ${inputs}${last});\n`;
  },
});

const assignment = (variable: string | undefined): string => (variable ? `${variable} = ` : "");
const pythonOptions = (options: readonly Option[]): string =>
  `pulumi.ResourceOptions(${options.map(([key, value]) => `${key}=${value}`).join(", ")})`;

const python: Language = {
  indent: "    ",
  brackets: JSON_BRACKETS,
  key: quote,
  scalar: (value) =>
    value === null ? "None" : value === true ? "True" : value === false ? "False" : plainScalar(value),
  secret: (key) => `pulumi.Config().require_secret(${quote(key)})`,
  declare({ type, name, kind }, inputs, options, variable) {
    return `${assignment(variable)}pulumi.${baseClass(kind)}(${quote(type)}, ${quote(name)}, ${inputs}, ${pythonOptions(options)})\n`;
  },
};

const GO_OPTIONS = { parent: "Parent", provider: "Provider", protect: "Protect" };
const go: Language = {
  indent: "\t",
  brackets: { list: ["pulumi.Array{", "}"], map: ["pulumi.Map{", "}"] },
  key: quote,
  scalar(value) {
    if (typeof value === "string" || typeof value === "bigint") return `pulumi.String(${quote(String(value))})`;
    return value === null ? "nil" : `pulumi.${typeof value === "boolean" ? "Bool" : "Float64"}(${value})`;
  },
  secret: (key) => `config.RequireSecret(ctx, ${quote(key)})`,
  declare({ type, name, kind }, inputs, options, variable) {
    const state = `&pulumi.${kind === "component" ? "" : "Custom"}ResourceState{}`;
    const [method, values] =
      kind === "component" ? ["RegisterComponentResource", ""] : ["RegisterResource", `${inputs}, `];
    const chosen = options.map(([key, value]) => `, pulumi.${GO_OPTIONS[key]}(${key === "protect" ? true : value})`);
    const call = `ctx.${method}(${quote(type)}, ${quote(name)}, ${values}${variable ?? state}${chosen.join("")})`;
    return `${variable ? `${variable} := ${state}\n` : ""}if err := ${call}; err != nil {\n\treturn err\n}\n`;
  },
};

const LANGUAGES = new Map([
  ["nodejs", typescript("pulumi.")],
  ["python", python],
  ["go", go],
]);

/** Declarations of imported resources. A runtime whose language is not known gets them as YAML. */
export function importCode(imported: readonly StoredResource[], runtime: string, bound: Classes = new Map()): string {
  const resources = imported.map((resource) => ({ ...resource, inputs: withoutBookkeeping(resource.inputs) }));
  const classes = withDistinctNames(bound);
  const language = runtime === "plinth" ? typescript("", classes) : LANGUAGES.get(runtime);
  if (!language) return importYaml(resources.filter(({ kind }) => kind !== "component"));
  const variables = variablesFor(
    resources,
    [...classes.values()].map(({ name }) => name),
  );
  const declarations = resources.map((resource) => {
    const options = relatives(resource).map(([key, urn]): Option => [key, variables.get(urn) as string]);
    if (resource.protect) options.push(["protect", language === python ? "True" : "true"]);
    const typed = language === python ? classes.get(resource.type) : undefined;
    const variable = variables.get(resource.urn);
    if (typed) return assignment(variable) + typedPython(resource, typed, options);
    return language.declare(resource, literal(resource.inputs, language, [resource.name]), options, variable);
  });
  if (language === python && classes.size > 0)
    return [`import pulumi\n${importsOf(bound, classes, pythonImport)}`, ...declarations].join("\n");
  if (runtime !== "plinth") return declarations.join("\n");
  const own = [
    ...(declarations.some((text) => text.includes("new Config()")) ? ["Config"] : []),
    ...new Set(resources.flatMap(({ type, kind }) => (classes.has(type) ? [] : baseClass(kind)))),
  ].sort();
  const fromSdk = own.length > 0 ? typescriptImport(own.join(", "), "plinth") : "";
  return [fromSdk + importsOf(bound, classes, typescriptImport), ...declarations].join("\n");
}

const typescriptImport = (names: string, module: string): string => `import { ${names} } from ${quote(module)};\n`;
const pythonImport = (names: string, module: string): string => `from ${module} import ${names}\n`;

/** `local` has the names that the code uses for the classes of `bound`. */
function importsOf(bound: Classes, local: Classes, statement: typeof typescriptImport): string {
  const lines = [...bound].map(([type, { name, module }]) => {
    const alias = local.get(type)?.name;
    return statement(alias === name ? name : `${name} as ${alias}`, module);
  });
  return lines.join("");
}

function typedPython({ name, inputs }: StoredResource, typed: BoundClass, options: readonly Option[]): string {
  const given = Object.entries(typed.keywords?.(inputs) ?? inputs).filter(([key]) => !key.startsWith("__"));
  const keywords = given.map(([key, value]) => `${key}=${literal(value, python, [name, key])}`);
  const all = [quote(name), ...keywords, ...(options.length > 0 ? [`opts=${pythonOptions(options)}`] : [])];
  return `${typed.name}(\n${all.map((argument) => `${python.indent}${argument},\n`).join("")})\n`;
}

const SDK_NAMES = ["ComponentResource", "Config", "CustomResource"];
const GO_WORDS = "chan config ctx defer err func go goto map nil range select struct type".split(" ");

/** A name for each resource that another one refers to. */
function variablesFor(resources: readonly StoredResource[], classes: readonly string[]): Map<Urn, string> {
  const names = new Scope([...RESERVED_WORDS, ...KEYWORDS, ...GO_WORDS, ...SDK_NAMES, ...classes, "pulumi"]);
  const referred = new Set(resources.flatMap(relatives).map(([, urn]) => urn));
  return new Map([...referred].map((urn) => [urn, names.claim(identifier(parseUrn(urn).name))]));
}

/** Two packages, or two modules of one, may use the same name. */
function withDistinctNames(classes: Classes): Classes {
  const names = new Scope(SDK_NAMES);
  return new Map([...classes].map(([type, found]) => [type, { ...found, name: names.claim(found.name) }]));
}

/** The parent and provider, where the code has to name them. */
function relatives({ parent, provider }: StoredResource): ["parent" | "provider", Urn][] {
  const named: ["parent" | "provider", Urn][] = [];
  if (parent && parseUrn(parent).type !== STACK_TYPE) named.push(["parent", parent]);
  if (provider && !isDefaultProvider(provider)) named.push(["provider", provider]);
  return named;
}

function identifier(name: string): string {
  const camel = name.replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase());
  return /^[A-Za-z_]/.test(camel) ? camel : `_${camel}`;
}

/** A secret is never printed: the code reads it from config, under a key made from its `path`. */
function literal(value: Value, language: Language, path: readonly string[]): string {
  if (isSecret(value)) return language.secret(identifier(path.join("-")));
  if (typeof value !== "object" || value === null) return language.scalar(value);
  if (!isList(value) && !isMap(value)) return literal(toPlainJson(value), language, path);
  const items = Object.entries(value)
    .filter(([key]) => path.length > 1 || !key.startsWith("__"))
    .map(([key, item]) => (isList(value) ? "" : `${language.key(key)}: `) + literal(item, language, [...path, key]));
  const [open, close] = language.brackets[isList(value) ? "list" : "map"];
  const indent = (depth: number): string => language.indent.repeat(depth);
  if (items.length === 0) return open + close;
  return `${open}\n${items.map((item) => `${indent(path.length)}${item},\n`).join("")}${indent(path.length - 1)}${close}`;
}
