// Decides, for any language, which file each member of a package goes in and what it is called.
import type { FunctionSchema, PackageSchema, ResourceSchema } from "../model/schema.ts";
import { providerType } from "../model/urn.ts";
import { memberName, pascalCase, Scope } from "./names.ts";

export interface GeneratedFile {
  /** Relative, with `/` between its parts. */
  readonly path: string;
  readonly text: string;
}

export interface BindingOptions {
  /** Pulumi's plugins count on their SDKs to fill in defaults and to mark secrets. Other providers do it themselves. */
  readonly fillsInForPlugin?: boolean;
}

export interface Naming {
  readonly reserved: readonly string[];
  namespace(name: string): string;
  function(name: string): string;
  file(member: string): string;
}

export interface Namespace {
  readonly path: readonly string[];
  /** Everything that it exports, types included. */
  readonly names: Scope;
  readonly files: Scope;
  readonly children: Map<string, Namespace>;
  readonly members: Member[];
}

interface Placed {
  readonly namespace: Namespace;
  readonly name: string;
  /** Without a folder or an extension. */
  readonly file: string;
  /** The names of its arguments' and result's types, by their endings. No nested type of another member gets them. */
  readonly typeNames: Map<string, string>;
}

export interface ClassMember extends Placed {
  readonly kind: "custom" | "component" | "provider";
  readonly schema: ResourceSchema;
  /** By name, without the argument that stands for the resource itself. */
  readonly methods: ReadonlyMap<string, FunctionSchema>;
}

export interface FunctionMember extends Placed {
  readonly kind: "function";
  readonly schema: FunctionSchema;
  /** The name of the form that takes and gives outputs. */
  readonly outputName: string;
}

export type Member = ClassMember | FunctionMember;

export interface Layout {
  readonly schema: PackageSchema;
  /** The root first. */
  readonly namespaces: readonly Namespace[];
  readonly classes: ReadonlyMap<string, ClassMember>;
}

const MAX_FILE_NAME = 200;

export function layOut(schema: PackageSchema, naming: Naming): Layout {
  const resources = [...schema.resourceTokens()].sort().flatMap((token) => schema.resource(token) ?? []);
  const methodTokens = new Set(resources.flatMap(({ methods = {} }) => Object.values(methods)));
  const functionTokens = [...schema.functionTokens()].sort().filter((token) => !methodTokens.has(token));
  const functions = functionTokens.flatMap((token) => schema.function(token) ?? []);

  const tree = new NamespaceTree(naming);
  // Namespaces choose their names before any member does.
  for (const { token } of [...resources, ...functions]) tree.of(token);
  const place = (namespace: Namespace, wanted: string): Placed => {
    const name = namespace.names.claim(wanted);
    return {
      namespace,
      name,
      file: namespace.files.claim(naming.file(name).slice(0, MAX_FILE_NAME)),
      typeNames: new Map(),
    };
  };
  const provider = providerSchema(schema);
  const classes: ClassMember[] = [
    { ...place(tree.root, "Provider"), kind: "provider", schema: provider, methods: new Map() },
  ];
  for (const resource of resources) {
    const placed = place(tree.of(resource.token), pascalCase(memberName(resource.token)));
    const kind = resource.component ? "component" : "custom";
    classes.push({ ...placed, kind, schema: resource, methods: methodsOf(resource, schema) });
  }
  for (const member of classes) member.namespace.members.push(member);
  for (const each of functions) {
    const placed = place(tree.of(each.token), naming.function(memberName(each.token)));
    const outputName = placed.namespace.names.claim(naming.function(`${placed.name} output`));
    placed.namespace.members.push({ ...placed, kind: "function", schema: each, outputName });
  }
  for (const { kind, name, namespace, typeNames } of tree.all.flatMap(({ members }) => members)) {
    for (const suffix of kind === "function" ? ["PlainArgs", "Args", "Result"] : ["Args"])
      typeNames.set(suffix, namespace.names.claim(pascalCase(name) + suffix));
  }
  return { schema, namespaces: tree.all, classes: new Map(classes.map((member) => [member.schema.token, member])) };
}

class NamespaceTree {
  readonly all: Namespace[] = [];
  readonly root: Namespace;
  readonly #naming: Naming;

  constructor(naming: Naming) {
    this.#naming = naming;
    this.root = this.#make([]);
  }

  /** `aws:iam/role:Role` is in `iam`, `kubernetes:apps/v1:Deployment` in `apps.v1`, and `index` is the root. */
  of(token: string): Namespace {
    const parts = token.split(":");
    const modules = parts.slice(1, -1).flatMap((part) => part.split("/").filter(Boolean));
    if (modules.length > 1 && modules.at(-1)?.toLowerCase() === memberName(token).toLowerCase()) modules.pop();
    if (modules[0] === "index") modules.shift();
    return modules.reduce((parent, module) => this.#child(parent, module), this.root);
  }

  #child(parent: Namespace, module: string): Namespace {
    const known = parent.children.get(module);
    if (known) return known;
    // It is both a folder and an export, so its name must be free as both.
    let name = this.#naming.namespace(module).slice(0, MAX_FILE_NAME);
    while (parent.files.has(name) || parent.names.has(name)) name += "_";
    parent.files.claim(name);
    parent.names.claim(name);
    const child = this.#make([...parent.path, name]);
    parent.children.set(module, child);
    return child;
  }

  #make(path: readonly string[]): Namespace {
    const names = new Scope(this.#naming.reserved);
    const files = new Scope(["index", "_runtime", "package"], (name) => name.toLowerCase());
    const namespace: Namespace = { path, names, files, children: new Map(), members: [] };
    this.all.push(namespace);
    return namespace;
  }
}

function providerSchema({ name, config, description }: PackageSchema): ResourceSchema {
  const outputs = Object.entries(config).map(([key, property]) => [key, { ...property, required: false }] as const);
  return {
    token: providerType(name),
    description: `A provider with settings of its own. Pass it as the \`provider\` option.\n\n${description ?? ""}`,
    component: false,
    inputs: config,
    outputs: Object.fromEntries(outputs),
  };
}

function methodsOf({ methods = {} }: ResourceSchema, schema: PackageSchema): Map<string, FunctionSchema> {
  const entries = Object.entries(methods).flatMap(([name, token]): [string, FunctionSchema][] => {
    const method = schema.function(token);
    if (!method) return [];
    const { __self__: _, ...inputs } = method.inputs;
    return [[name, { ...method, inputs }]];
  });
  return new Map(entries);
}

/** The outputs that a class declares. Every resource has `urn` already, and all but components have `id`. */
export function declaredOutputs({ kind, schema }: ClassMember): ResourceSchema["outputs"] {
  const inherited = (name: string): boolean => name === "urn" || (name === "id" && kind !== "component");
  return Object.fromEntries(Object.entries(schema.outputs).filter(([name]) => !inherited(name)));
}
