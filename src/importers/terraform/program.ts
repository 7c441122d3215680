import { camelCase, memberName, pascalCase, Scope } from "../../codegen/names.ts";
import { RESERVED_WORDS } from "../../codegen/typescript/syntax.ts";
import { reveal } from "../../model/secrecy.ts";
import { isList, isMap, isSecret, own, secretOf, unwrapSecret, type Value } from "../../model/value.ts";
import { containsSecret } from "../../model/value-walk.ts";
import { toExactJson } from "../../protocols/terraform/values/wire.ts";
import type { ImportedProvider } from "./adoption.ts";
import { type Imported, type ImportedResource, type References, referenceKey } from "./links.ts";

export interface StartingProgram {
  readonly text: string;
  /** What it reads from stack config, since no secret may stand in its text. */
  readonly secrets: ReadonlyMap<string, Value>;
}

const quote = JSON.stringify;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const LONGEST_INLINE = 60;

/** `configKeys` are the project's keys that stack config has already. */
export function writeProgram(imported: Imported, configKeys: readonly string[]): StartingProgram {
  const writer = new ProgramWriter(imported, configKeys);
  return { text: writer.write(), secrets: writer.secrets };
}

class ProgramWriter {
  readonly secrets = new Map<string, Value>();
  readonly #imported: Imported;
  readonly #resources: readonly ImportedResource[];
  readonly #identifiers = new Scope([...RESERVED_WORDS, "config", "Config", "CustomResource"]);
  readonly #configKeys: Scope;
  readonly #variables = new Map<string | ImportedProvider | ImportedResource, string>();

  constructor(imported: Imported, configKeys: readonly string[]) {
    this.#configKeys = new Scope(configKeys);
    this.#imported = imported;
    this.#resources = imported.resources.filter(({ object }) => !object.deposed);
  }

  write(): string {
    const { outputs, outputReferences } = this.#imported;
    const providers = [...new Set(this.#resources.map(({ provider }) => provider))];
    const packages = [...new Set(providers.filter(hasBindings).map(({ identity }) => identity.name))].sort();
    // Outputs choose their names first, so that nearly all can be exported as they are declared.
    const exported = Object.keys(outputs).map((name) =>
      this.#identifiers.claim(IDENTIFIER.test(name) ? name : camelCase(name)),
    );
    const imports = packages.map((name) => `import * as ${this.#declare(name, name)} from ${quote(`#${name}`)};`);

    const used = new Set([...this.#resources.flatMap(({ dependencies }) => dependencies)]);
    for (const { resource } of outputReferences.values()) used.add(resource);
    const explicit = providers.filter(({ name }) => name !== undefined).map((provider) => this.#provider(provider));
    const resources = this.#resources.map((resource) => this.#resource(resource, used.has(resource)));
    const exports = Object.entries(outputs).map(([name, value], index) => {
      const declaration = `const ${exported[index]} = ${this.#literal(value, outputReferences, [name], "")};`;
      // The members of a default export are outputs themselves.
      if (name === "default") return `${declaration}\nexport default { default: ${exported[index]} };`;
      return exported[index] === name
        ? `export ${declaration}`
        : `${declaration}\nexport { ${exported[index]} as ${quote(name)} };`;
    });

    const readsConfig =
      this.secrets.size > 0 || providers.some(({ name, settings }) => name && Object.keys(settings).length > 0);
    const fromSdk = [readsConfig && "Config", !providers.every(hasBindings) && "CustomResource"].filter(Boolean);
    if (fromSdk.length > 0) imports.unshift(`import { ${fromSdk.join(", ")} } from "plinth";`);
    const config = this.secrets.size > 0 ? "const config = new Config();" : "";
    return `${[imports.join("\n"), config, ...explicit, ...resources, exports.join("\n")].filter(Boolean).join("\n\n")}\n`;
  }

  #declare(subject: string | ImportedProvider | ImportedResource, wanted: string): string {
    const variable = this.#identifiers.claim(camelCase(wanted));
    this.#variables.set(subject, variable);
    return variable;
  }

  #provider(provider: ImportedProvider): string {
    const { identity, name, namespace, settings, config } = provider;
    const lines = Object.entries(settings).map(([key, value]) => {
      const type = typeof unwrapSecret(own(config, key));
      const kind = type === "object" ? "Object" : type === "number" ? "Number" : type === "boolean" ? "Boolean" : "";
      const method = `require${containsSecret(value) ? "Secret" : ""}${kind}`;
      return `${propertyKey(key)}: new Config(${quote(namespace)}).${method}(${quote(key)})`;
    });
    const constructed = `new ${this.#variables.get(identity.name)}.Provider(${quote(name)}, ${block("{}", lines, "")})`;
    return `const ${this.#declare(provider, namespace)} = ${constructed};`;
  }

  #resource(resource: ImportedResource, isUsed: boolean): string {
    const { type, name, state, provider, references, dependencies, object } = resource;
    const referred = new Set([...references.values()].map((reference) => reference.resource));
    const others = dependencies.filter((each) => !referred.has(each)).map((each) => this.#variables.get(each));
    const options = [
      provider.name !== undefined && `provider: ${this.#variables.get(provider)}`,
      others.length > 0 && `dependsOn: [${others.join(", ")}]`,
      object.createBeforeDestroy && "deleteBeforeReplace: false",
    ].filter(Boolean);
    const className = new Scope([...RESERVED_WORDS, "Provider"]).claim(pascalCase(memberName(type)));
    const args = [quote(name), this.#literal(state.inputs, references, [name], "")];
    if (options.length > 0) args.push(`{ ${options.join(", ")} }`);
    const variable = isUsed ? `const ${this.#declare(resource, `${name} ${className}`)} = ` : "";
    const constructed = hasBindings(provider)
      ? `${this.#variables.get(provider.identity.name)}.${className}(${args.join(", ")})`
      : `CustomResource(${[quote(type), ...args].join(", ")})`;
    return `// ${oneLine(object.address)}\n${variable}new ${constructed};`;
  }

  #literal(value: Value, references: References, path: readonly string[], indent: string): string {
    const reference = references.get(referenceKey(value) ?? "");
    if (reference) {
      const { resource, output } = reference;
      const isTyped = hasBindings(resource.provider) || output === "id";
      return `${this.#variables.get(resource)}.${isTyped ? "" : "outputs."}${output}`;
    }
    if (isSecret(value)) return this.#secret(reveal(value), path);
    if (typeof value === "bigint") return `${value}n`;
    if (!isList(value) && !isMap(value)) return quote(value);
    const items = Object.entries(value).map(([key, item]) => {
      const text = this.#literal(item, references, [...path, key], `${indent}  `);
      return isList(value) ? text : `${propertyKey(key)}: ${text}`;
    });
    return block(isList(value) ? "[]" : "{}", items, indent);
  }

  #secret(content: Value, path: readonly string[]): string {
    const key = this.#configKeys.claim(camelCase(path.join(" ")));
    const isText = typeof content === "string";
    this.secrets.set(key, secretOf(isText ? content : toExactJson(content)));
    return `config.requireSecret${isText ? "" : "Object"}(${quote(key)})`;
  }
}

/** The provider of `terraform_data` is built in, so no project lists it. */
const hasBindings = ({ identity }: ImportedProvider): boolean => identity.implementation !== "builtin";

const propertyKey = (key: string): string =>
  key === "__proto__" ? `[${quote(key)}]` : IDENTIFIER.test(key) ? key : quote(key);

/** An instance's key is the user's text, and must not end the comment. */
const oneLine = (text: string): string => text.replace(/[\n\r\u2028\u2029]/g, " ");

function block([open, close]: string, items: readonly string[], indent: string): string {
  const inline = items.join(", ");
  if (inline.length > LONGEST_INLINE || inline.includes("\n")) {
    return `${open}\n${items.map((item) => `${indent}  ${item},\n`).join("")}${indent}${close}`;
  }
  return open === "{" && inline ? `{ ${inline} }` : `${open}${inline}${close}`;
}
