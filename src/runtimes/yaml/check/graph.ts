import { isProviderType, packageOf } from "../../../model/urn.ts";
import { closure, topologicalOrder } from "../../../util/graph.ts";
import { didYouMean } from "../../../util/suggest.ts";
import type { Problems } from "../problems.ts";
import {
  type Body,
  type Declaration,
  type Expr,
  expressionsOf,
  isInstantiable,
  type Reference,
  type Resource,
  walk,
} from "../syntax/tree.ts";

/** Suggestions cost a pass over all names, so a file that is wrong throughout gets only so many. */
const MAX_SUGGESTIONS = 100;

/** A declaration, and what has to be evaluated before it. */
export interface Step {
  readonly declaration: Declaration;
  readonly needs: Set<Step>;
  /** The default providers that it is given. */
  readonly providers: Resource[];
}

export interface Graph {
  /** Each comes after all that it needs. */
  readonly steps: readonly Step[];
  /** By package. */
  readonly defaultProviders: ReadonlyMap<string, Resource>;
  /** The packages whose providers it expects from its caller. */
  readonly packages: ReadonlySet<string>;
  /** It holds a package's component, which may use other packages still. */
  readonly opaque: boolean;
}

export interface GraphContext {
  readonly problems: Problems;
  /** The names of config values that can be read without being declared. */
  readonly config: ReadonlySet<string>;
  isComponent(resource: Resource): boolean;
  graphOf(callee: Body): Graph | undefined;
}

/** The `defaultProvider` resources of a body, by package. */
export function defaultProvidersOf(body: Body, problems: Problems): Map<string, Resource> {
  const providers = new Map<string, Resource>();
  for (const each of body.declarations.values()) {
    if (each.kind !== "resource" || !each.defaultProvider) continue;
    const first = providers.get(packageOf(each.type));
    if (first) problems.add(each.source, `"${first.key}" is the default provider of ${packageOf(each.type)} already`);
    else providers.set(packageOf(each.type), each);
  }
  return providers;
}

/** Checks every name, and puts a body's declarations in order. */
export function buildGraph(body: Body, defaultProviders: Graph["defaultProviders"], context: GraphContext): Graph {
  const steps = new Map<string, Step>();
  for (const [key, declaration] of body.declarations) steps.set(key, { declaration, needs: new Set(), providers: [] });
  const packages = new Set<string>();

  const usePackage = (name: string, step: Step | undefined): Resource | undefined => {
    const provider = defaultProviders.get(name);
    if (provider) step?.needs.add(steps.get(provider.key) as Step);
    if (!provider || provider.when) packages.add(name);
    return provider;
  };
  const link = (root: Expr, step: Step | undefined, hasEach: boolean): void =>
    walk(root, (expr) => {
      if (expr.kind === "invoke" && !expr.options.has("provider")) usePackage(packageOf(expr.token), step);
      if (expr.kind !== "reference" || expr.root === "pulumi" || (hasEach && expr.root === "each")) return;
      const named = steps.get(expr.root);
      if (named) step?.needs.add(named);
      else if (!context.config.has(expr.root)) reportUnknownName(expr, body, context);
    });

  for (const step of steps.values()) {
    const { declaration } = step;
    const forEach = isInstantiable(declaration) ? declaration.forEach : undefined;
    for (const expr of expressionsOf(declaration)) link(expr, step, forEach !== undefined && expr !== forEach);
    step.providers.push(...packagesUsed(declaration, context).flatMap((name) => usePackage(name, step) ?? []));
  }
  for (const expr of body.outputs.values()) link(expr, undefined, false);
  handDownDefaults(steps, defaultProviders, context);
  const opaque = [...body.declarations.values()].some((declaration) => isOpaque(declaration, context));
  return { steps: inOrder(steps.values(), context.problems), defaultProviders, packages, opaque };
}

/** The packages for which a declaration chooses no provider itself. */
function packagesUsed(declaration: Declaration, { graphOf }: GraphContext): string[] {
  if (declaration.kind === "call" && declaration.body)
    return [...(graphOf(declaration.body)?.packages ?? [])].filter((name) => !declaration.providers.has(name));
  if (declaration.kind !== "resource" || isProviderType(declaration.type) || declaration.options.has("provider"))
    return [];
  return [packageOf(declaration.type)];
}

function isOpaque(declaration: Declaration, { isComponent, graphOf }: GraphContext): boolean {
  if (declaration.kind === "call") return (declaration.body && graphOf(declaration.body)?.opaque) ?? false;
  return declaration.kind === "resource" && isComponent(declaration);
}

/** A component may make resources of any package, so it gets every default provider that does not depend on it. */
function handDownDefaults(
  steps: ReadonlyMap<string, Step>,
  defaultProviders: Graph["defaultProviders"],
  context: GraphContext,
): void {
  for (const [name, provider] of [...defaultProviders].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const providerStep = steps.get(provider.key) as Step;
    const before = closure([providerStep], ({ needs }) => needs);
    for (const step of steps.values()) {
      const { declaration: each } = step;
      const takesIt = isOpaque(each, context) && !(each.kind === "call" && each.providers.has(name));
      if (!takesIt || before.has(step) || step.providers.includes(provider)) continue;
      step.needs.add(providerStep);
      step.providers.push(provider);
    }
  }
}

function reportUnknownName({ root, source }: Reference, body: Body, { problems, config }: GraphContext): void {
  const names = (): string[] => [...body.declarations.keys(), ...config, "pulumi"];
  const suggestion = problems.count < MAX_SUGGESTIONS ? didYouMean(root, names()) : undefined;
  const outside = body.kind === "program" ? "" : `A ${body.kind} sees only its own names: pass others as inputs. `;
  const hint =
    root === "each"
      ? "`each` exists only in a resource or module that has `forEach`."
      : (suggestion ?? `${outside}For the characters \${ themselves, write $\${.`);
  problems.add(source, `nothing is named "${root}"`, hint);
}

function inOrder(steps: Iterable<Step>, problems: Problems): Step[] {
  return topologicalOrder(
    steps,
    ({ needs }) => needs,
    (listCycle) => {
      if (problems.count >= MAX_SUGGESTIONS) return;
      const cycle = listCycle();
      const names = cycle.map(({ declaration }) => declaration.key).join(" -> ");
      const viaDefault = cycle.some(({ declaration: each }) => each.kind === "resource" && each.defaultProvider);
      const hint = viaDefault
        ? "A resource that a default provider depends on needs a `provider` option of its own."
        : undefined;
      problems.add((cycle[0] as Step).declaration.source, `these depend on each other in a cycle: ${names}`, hint);
    },
  );
}
