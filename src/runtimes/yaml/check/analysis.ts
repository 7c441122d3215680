import type { PackageChoice } from "../../../model/goal.ts";
import type { Monitor } from "../../../model/monitor.ts";
import { isProviderType, packageOf } from "../../../model/urn.ts";
import type { Problems } from "../problems.ts";
import {
  type Body,
  type Expr,
  expressionsOf,
  type Invoke,
  literalText,
  OCTAL,
  type Options,
  type Resource,
  walk,
} from "../syntax/tree.ts";
import { buildGraph, defaultProvidersOf, type Graph } from "./graph.ts";
import { type Member, Members } from "./members.ts";
import { TypeChecker } from "./types.ts";

/** All that is known about some bodies, and those that they call, before anything is evaluated. */
export interface Analysis {
  readonly graphs: ReadonlyMap<Body, Graph>;
  readonly members: ReadonlyMap<Resource | Invoke, Member>;
  /** The numbers and booleans that are written where text is expected. They keep their spelling: `1.10` stays "1.10". */
  readonly spelled: ReadonlySet<Expr>;
}

export interface AnalysisContext {
  readonly monitor: Monitor;
  readonly problems: Problems;
  /** The config values that a program can read without declaring them. */
  readonly config: ReadonlySet<string>;
}

export async function analyse(
  roots: Iterable<Body>,
  { monitor, problems, config }: AnalysisContext,
): Promise<Analysis> {
  const bodies = new Set<Body>();
  const calleesFirst = (body: Body): void => {
    if (bodies.has(body)) return;
    for (const each of body.declarations.values()) if (each.kind === "call" && each.body) calleesFirst(each.body);
    bodies.add(body);
  };
  for (const root of roots) calleesFirst(root);

  const [graphs, members, spelled] = [new Map<Body, Graph>(), new Map<Resource | Invoke, Member>(), new Set<Expr>()];
  const finder = new Members(monitor);
  const defaults = new Map([...bodies].map((body) => [body, defaultProvidersOf(body, problems)]));
  const lookUps = [...defaults].flatMap(([body, providers]) =>
    usersOf(body).map(async (user) => {
      const [kind, token, source] =
        user.kind === "invoke"
          ? (["function", user.token, user.source] as const)
          : (["resource", user.type, user.typeSource] as const);
      const byDefault = isProviderType(token) ? undefined : providers.get(packageOf(token));
      try {
        members.set(user, await finder.find(kind, token, choiceFor(user.options, body, byDefault, problems)));
      } catch (error) {
        problems.addError(error, source);
      }
    }),
  );
  await Promise.all(lookUps);

  for (const [body, providers] of defaults) {
    const graph = buildGraph(body, providers, {
      problems,
      config: body.kind === "program" ? config : new Set(),
      isComponent: (resource) => members.get(resource)?.component ?? false,
      graphOf: (callee) => graphs.get(callee),
    });
    graphs.set(body, graph);
    const checker = new TypeChecker({ problems, members, spelled });
    for (const { declaration } of graph.steps) checker.declare(declaration);
    for (const output of body.outputs.values()) checker.infer(output);
    warnOfOctals(body, spelled, monitor);
  }
  return { graphs, members, spelled };
}

/** Where a value is passed on, nothing says whether `0644` means the number or the text. */
function warnOfOctals({ declarations }: Body, spelled: ReadonlySet<Expr>, monitor: Monitor): void {
  const warn = (expr: Expr): void => {
    if (expr.kind !== "literal" || !OCTAL.test(expr.spelling ?? "") || spelled.has(expr)) return;
    const message = `${expr.spelling} is read as the octal number ${expr.value}`;
    const hint = `For text, put it in quotes. For the number, write ${expr.value}.`;
    monitor.log({ severity: "warning", message, hint, source: expr.source });
  };
  for (const each of declarations.values()) {
    const passedOn = each.kind === "variable" ? each.value : each.kind === "input" ? undefined : each.forEach;
    if (passedOn) walk(passedOn, warn);
  }
}

/** The resources and function calls of a body, each of which names a member of a package. */
function usersOf({ declarations, outputs }: Body): (Resource | Invoke)[] {
  const all = [...declarations.values()];
  const users: (Resource | Invoke)[] = all.filter((each): each is Resource => each.kind === "resource" && !!each.type);
  for (const root of [...all.flatMap(expressionsOf), ...outputs.values()])
    walk(root, (expr) => expr.kind === "invoke" && users.push(expr));
  return users;
}

/** The build of the package that will serve it, as far as the file says. */
function choiceFor(options: Options, body: Body, byDefault: Resource | undefined, problems: Problems): PackageChoice {
  const chosen = options.get("provider");
  const named = chosen?.kind === "reference" ? body.declarations.get(chosen.root) : undefined;
  const provider = chosen ? named : byDefault;
  const setting = (name: string): string | undefined => {
    const given = options.get(name);
    const providers = provider?.kind === "resource" ? literalText(provider.options.get(name)) : undefined;
    if (given && !chosen && byDefault && literalText(given) !== providers)
      problems.add(given.source, `\`${name}\` differs from that of the default provider "${byDefault.key}"`);
    return literalText(given) ?? providers;
  };
  return { version: setting("version"), pluginDownloadURL: setting("pluginDownloadURL") };
}
