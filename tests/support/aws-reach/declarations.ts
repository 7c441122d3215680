// What a Pulumi SDK for Node declares: its tokens, and the names and shapes of their properties.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { installed, npmPackages } from "../tools.ts";

export type Shape = "scalar" | "any" | "file" | { list: Shape } | { map: Shape } | { object: string };
export type Properties = Record<string, Shape>;

export interface Declared {
  token: string;
  kind: "resource" | "function";
  inputs: Properties;
  outputs: Properties;
  /** The inputs that the SDK always sends, since it demands them or has a default. */
  sent: string[];
  /** The Terraform type that its section on importing names. Few do. */
  documented?: string;
}

export interface Declarations {
  members: Declared[];
  /** The arguments of `new Provider`. */
  settings: Properties;
  objects: Record<string, Properties>;
}

// biome-ignore lint/suspicious/noExplicitAny: the compiler is installed on demand, so its types are not at hand
type Node = any;

/** Raise this when the reader changes, since its results are cached. */
const FORMAT = "2";
const RESOURCE_TOKEN = /__pulumiType = '([^']+:[^']+\/[^']+)'/;
const ALWAYS_SENT = /Missing required property '(\w+)'|resourceInputs\["(\w+)"\] = .*(?:\?\?|!== void 0 \? _\w+ :) /g;
const FUNCTION_TOKEN = /pulumi\.runtime\.invoke\("([^"]+)"/;

/** `sdk` gives the package's folder. It is parsed once, and the result is kept in the cache. */
export async function declarationsOf(version: string, sdk: () => Promise<string | undefined>) {
  const folder = await installed("aws-declarations", [version, FORMAT], async (folder) => {
    // TypeScript 7, which builds this project, has no compiler API.
    const [compiler, source] = [await npmPackages("typescript", ["typescript@6.0.2"]), await sdk()];
    if (!compiler || !source) throw new Error("the SDK or the compiler is missing");
    const declarations = new Reader(createRequire(join(compiler, "index.js"))("typescript")).read(source);
    mkdirSync(folder);
    writeFileSync(join(folder, "declarations.json"), JSON.stringify(declarations));
  });
  return folder ? (JSON.parse(readFileSync(join(folder, "declarations.json"), "utf8")) as Declarations) : undefined;
}

class Reader {
  readonly #ts: Node;
  readonly #objects: Declarations["objects"] = {};

  constructor(ts: Node) {
    this.#ts = ts;
  }

  read(sdk: string): Declarations {
    this.#collect(this.#parse(join(sdk, "types", "input.d.ts")), "inputs");
    this.#collect(this.#parse(join(sdk, "types", "output.d.ts")), "outputs");
    const members = readdirSync(sdk, { recursive: true, encoding: "utf8" })
      .filter((path) => path.endsWith(".js") && !path.includes("node_modules"))
      .sort()
      .flatMap((path) => this.#member(join(sdk, path)) ?? []);
    const settings = this.#properties(this.#parse(join(sdk, "provider.d.ts")), "ProviderArgs");
    return { members, settings, objects: this.#objects };
  }

  #member(script: string): Declared | undefined {
    const code = readFileSync(script, "utf8");
    const resource = RESOURCE_TOKEN.exec(code)?.[1];
    const token = resource ?? FUNCTION_TOKEN.exec(code)?.[1];
    if (!token) return undefined;
    const file = this.#parse(script.replace(/\.js$/, ".d.ts"));
    const name = token.slice(token.lastIndexOf(":") + 1).replace(/^get(?=[A-Z])/, "Get");
    return {
      token,
      kind: resource ? "resource" : "function",
      inputs: this.#properties(file, `${name}Args`),
      outputs: this.#properties(file, resource ? name : `${name}Result`),
      sent: [...code.matchAll(ALWAYS_SENT)].map(([, demanded, defaulted]) => (demanded ?? defaulted)!),
      documented: /## Import[\s\S]*?(?:terraform import|to +=) (aws_\w+)\./.exec(file.text)?.[1],
    };
  }

  #parse(path: string): Node {
    const options = { languageVersion: this.#ts.ScriptTarget.Latest, jsDocParsingMode: 1 };
    return this.#ts.createSourceFile(path, readFileSync(path, "utf8"), options);
  }

  #collect(scope: Node, prefix: string) {
    for (const statement of scope.statements) {
      const name = `${prefix}.${statement.name?.text}`;
      if (this.#ts.isModuleDeclaration(statement)) this.#collect(statement.body, name);
      if (this.#ts.isInterfaceDeclaration(statement)) this.#objects[name] = this.#membersOf(statement);
    }
  }

  /** A function without arguments declares no interface for them. */
  #properties(file: Node, name: string): Properties {
    const declaration = file.statements.find((statement: Node) => statement.name?.text === name && statement.members);
    return declaration ? this.#membersOf(declaration) : {};
  }

  #membersOf({ members }: Node): Properties {
    const ts = this.#ts;
    const properties = members.filter((node: Node) => ts.isPropertySignature(node) || ts.isPropertyDeclaration(node));
    return Object.fromEntries(properties.map((node: Node) => [node.name.text, this.#shape(node.type)]));
  }

  #shape(node: Node): Shape {
    const ts = this.#ts;
    if (ts.isParenthesizedTypeNode(node)) return this.#shape(node.type);
    if (ts.isArrayTypeNode(node)) return { list: this.#shape(node.elementType) };
    if (ts.isTypeLiteralNode(node)) return { map: this.#shape(node.members[0].type) };
    // The first alternative is the provider's own type. The others are enums, policy documents and resources.
    if (ts.isUnionTypeNode(node)) return this.#shape(node.types[0]);
    if (!ts.isTypeReferenceNode(node)) return node.kind === ts.SyntaxKind.AnyKeyword ? "any" : "scalar";
    const name = this.#nameOf(node.typeName);
    if (name === "pulumi.Input" || name === "pulumi.Output") return this.#shape(node.typeArguments[0]);
    if (name.startsWith("pulumi.asset.")) return "file";
    return /^(in|out)puts\./.test(name) ? { object: name } : "scalar";
  }

  #nameOf(name: Node): string {
    return name.left ? `${this.#nameOf(name.left)}.${name.right.text}` : name.text;
  }
}
