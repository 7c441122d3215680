import { realpathSync, statSync } from "node:fs";
import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { PlinthError } from "../../../model/diagnostic.ts";
import { sortedForDisplay } from "../../problems.ts";
import { evaluate } from "../eval/evaluate.ts";
import { diagnosticOf, Problems } from "../syntax/problems.ts";
import type { Expression } from "../syntax/tree.ts";
import { NULL, stringType, type TfValue, tryConvert } from "../values/index.ts";
import type { Module, ModuleCall } from "./blocks.ts";
import { providerRequirements } from "./check-providers.ts";
import { checkTree } from "./check-tree.ts";
import { componentModule, type FoundComponent } from "./component-module.ts";
import { reportAt } from "./decode/fields.ts";
import { loadModule } from "./module.ts";
import { isLocalSource, versionNeedsRegistry } from "./module-source.ts";
import { type StaticContext, StaticScope } from "./static-scope.ts";
import type { Configuration, ModuleNode } from "./tree.ts";

export interface LoadOptions {
  /** The root module's folder, absolute. */
  readonly directory: string;
  /** The value of `path.cwd`. By default `directory`. */
  readonly cwd?: string;
  readonly workspace: string;
  /** Gives the value of each of the root module's variables. */
  readonly variables: (root: Module, problems: Problems) => Promise<ReadonlyMap<string, TfValue>>;
  readonly install: ModuleInstaller;
  /** Asked about every source first. `undefined` leaves it to be a Terraform module's. */
  readonly findComponent?: (source: string, callerDirectory: string) => Promise<FoundComponent | undefined>;
  /** A module that stands in for the root. `directory` is then only where relative paths start. */
  readonly root?: {
    readonly directory: string;
    readonly packageDirectory?: string;
    load(problems: Problems): Module | undefined;
  };
}

export interface ModuleRequest {
  /** The names of the calls that lead to it. */
  readonly path: readonly string[];
  /** It is not a local path. */
  readonly source: string;
  readonly constraint?: string;
}

export interface InstalledModule {
  readonly directory: string;
  /** The top of its repository or archive, which the local sources inside may not leave. */
  readonly packageDirectory: string;
  readonly version?: string;
}

/** Puts a module on this machine, or rejects with a `PlinthError`. */
export type ModuleInstaller = (request: ModuleRequest) => Promise<InstalledModule>;

const MAX_MODULE_DEPTH = 100;
const MAX_MODULE_CALLS = 50_000;

/** Reads a configuration and every module that it calls. It throws all that is wrong with them at once. */
export async function loadConfiguration(options: LoadOptions): Promise<Configuration> {
  const { directory, cwd = directory, workspace } = options;
  const problems = new Problems();
  const module = options.root ? options.root.load(problems) : loadModule(directory, problems);
  problems.throwIfAny();
  if (!module) throw new Error("a module did not load, and nothing says why");
  const variables = await options.variables(module, problems);
  problems.throwIfAny();

  const context = { directory, cwd, workspace, variables };
  const { directory: folder = directory, packageDirectory } = options.root ?? {};
  const modulePath = packageDirectory && !contains(directory, folder) ? folder : relative(directory, folder) || ".";
  const root: Node = { path: [], module, modulePath, children: new Map() };
  await new TreeLoader(context, options, problems).addChildren(root, packageDirectory);
  problems.throwIfAny();
  checkTree(root, problems);
  problems.throwIfAny();
  const warnings = sortedForDisplay(problems.warnings.map(diagnosticOf));
  return { root, context, variables, providers: providerRequirements(root), warnings };
}

type Node = ModuleNode & { readonly children: Map<string, ModuleNode> };

interface Located extends Omit<InstalledModule, "packageDirectory"> {
  /** Absent for the user's own folders. */
  readonly packageDirectory?: string;
  readonly modulePath: string;
}

class TreeLoader {
  readonly #context: StaticContext;
  readonly #sources: Pick<LoadOptions, "install" | "findComponent">;
  readonly #problems: Problems;
  /** By real path. */
  readonly #modules = new Map<string, Module | undefined>();
  #calls = 0;

  constructor(context: StaticContext, sources: Pick<LoadOptions, "install" | "findComponent">, problems: Problems) {
    this.#context = context;
    this.#sources = sources;
    this.#problems = problems;
  }

  /** Siblings are downloaded together, and keep the order of their blocks. */
  async addChildren(parent: Node, packageDirectory: string | undefined): Promise<void> {
    const calls = [...parent.module.calls.values()];
    this.#calls += calls.length;
    if (this.#calls > MAX_MODULE_CALLS)
      throw new PlinthError(`the configuration has more than the limit of ${MAX_MODULE_CALLS} module calls`);
    const children = await Promise.all(calls.map((call) => this.#child(parent, call, packageDirectory)));
    for (const child of children) if (child?.call) parent.children.set(child.call.name, child);
  }

  async #child(parent: Node, call: ModuleCall, inPackage: string | undefined): Promise<Node | undefined> {
    const origin = this.#origin(parent, call);
    if (!origin) return undefined;
    const path = [...parent.path, call.name];
    let located: Located;
    let module: Module | undefined;
    try {
      const { directory } = parent.module;
      const component = await this.#sources.findComponent?.(origin.source, directory);
      located = component ? { directory, modulePath: "." } : await this.#locate(parent, { path, ...origin }, inPackage);
      module = component
        ? componentModule(component, directory, call.source.range)
        : this.#module(located.directory, parent);
    } catch (error) {
      return reportAt(error, call.source.range, this.#problems);
    }
    if (!module) return undefined;
    const { modulePath, version, packageDirectory } = located;
    const node: Node = { path, module, modulePath, parent, call, origin: { ...origin, version }, children: new Map() };
    await this.addChildren(node, packageDirectory);
    return node;
  }

  #origin(parent: Node, call: ModuleCall): Omit<ModuleRequest, "path"> | undefined {
    const problems = this.#problems;
    const [before, scope] = [problems.count, new StaticScope(parent, this.#context)];
    const text = (name: string, expression: Expression | undefined): string | undefined => {
      const value = expression ? tryConvert(evaluate(expression, scope, problems), stringType) : NULL;
      if (!expression || problems.count > before || (value?.kind === "null" && name === "version")) return undefined;
      if (value?.kind === "string" && value.marks === 0) return value.value;
      const fault = !value ? "not a string" : value.marks !== 0 ? "sensitive or ephemeral" : value.kind;
      return problems.add(expression.range, `the ${name} of the module "${call.name}" is ${fault}`);
    };
    const [source, constraint] = [text("source", call.source), text("version", call.version)];
    return source === undefined || problems.count > before ? undefined : { source, constraint };
  }

  async #locate(parent: Node, request: ModuleRequest, packageDirectory: string | undefined): Promise<Located> {
    const { directory: root } = this.#context;
    if (!isLocalSource(request.source)) {
      const installed = await this.#sources.install(request);
      const isInside = contains(root, installed.directory);
      return { ...installed, modulePath: isInside ? relative(root, installed.directory) : installed.directory };
    }
    if (request.constraint !== undefined) throw versionNeedsRegistry();
    const source = request.source.replaceAll("\\", "/");
    const modulePath = (isAbsolute(source) ? source : posix.join(parent.modulePath, source)).replace(/(?<=.)\/$/, "");
    const directory = resolve(root, modulePath);
    if (packageDirectory !== undefined && !contains(packageDirectory, directory))
      throw new PlinthError("this path leads out of the repository or archive that the module came in");
    return { directory, modulePath, packageDirectory };
  }

  #module(directory: string, parent: ModuleNode): Module | undefined {
    if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
      throw new PlinthError(`the module's folder ${directory} does not exist`);
    const key = realpathSync.native(directory);
    if (!this.#modules.has(key)) this.#modules.set(key, loadModule(directory, this.#problems));
    const module = this.#modules.get(key);
    for (let above: ModuleNode | undefined = parent; above; above = above.parent)
      if (above.module === module) throw new PlinthError("this module calls itself, directly or through others");
    if (parent.path.length >= MAX_MODULE_DEPTH)
      throw new PlinthError(`modules are nested deeper than the limit of ${MAX_MODULE_DEPTH}`);
    return module;
  }
}

const contains = (folder: string, path: string): boolean => relative(folder, path).split(sep)[0] !== "..";
