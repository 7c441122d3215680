import { PlinthError } from "../../model/diagnostic.ts";
import type { Goal, PackageChoice } from "../../model/goal.ts";
import type { RunInfo } from "../../model/monitor.ts";
import { describeUrn, makeUrn, providerType, type Urn } from "../../model/urn.ts";
import { closure } from "../../util/graph.ts";
import { resolveAliases } from "./aliases.ts";
import { checkGoal } from "./check-goal.ts";
import type { Claims } from "./claims.ts";
import { type Declaration, type DeclarationFacts, lineage, notRun, type StepResult } from "./declaration.ts";
import { checkDefaultAllowed, defaultProviderGoal, defaultProviderName } from "./default-providers.ts";
import { type Inherited, inherit, NOTHING_INHERITED } from "./inheritance.ts";
import type { Transformed } from "./transforms.ts";

/** Runs a declared resource's step. It must not reject. */
export type StartStep = (declaration: Declaration) => Promise<StepResult>;

/** The resources that the program has declared so far. */
export class Registry {
  readonly #info: RunInfo;
  readonly #claims: Claims;
  readonly #start: StartStep;
  readonly #declarations = new Map<Urn, Declaration>();
  /** Remote components whose provider has yet to register them. */
  readonly #reserved = new Map<Urn, Transformed>();

  constructor(info: RunInfo, claims: Claims, start: StartStep) {
    this.#info = info;
    this.#claims = claims;
    this.#start = start;
  }

  urnFor({ type, name }: Pick<Goal, "type" | "name">, parent: Urn | undefined): Urn {
    return makeUrn({ stack: this.#info.stack, project: this.#info.project, type, name, parent });
  }

  /** Resolves a goal's inheritance and aliases, enters it, and starts its step. */
  declare({ goal, applied }: Transformed, parent: Declaration | undefined): Declaration {
    const urn = this.urnFor(goal, parent?.urn);
    this.checkUnique(urn);
    checkGoal(goal);
    const inherited = inherit(parent?.inherited ?? NOTHING_INHERITED, urn, goal);
    const possible = resolveAliases(urn, goal, parent, (other) => this.tryFind(other));
    const { prior, aliases } = this.#claims.claim(urn, possible, parent);
    return this.#add({ urn, goal, parent, inherited, transforms: applied, prior, aliases }, this.#start);
  }

  /** Enters a goal that was refused, so that what refers to it is skipped rather than refused in turn. */
  declareFailed(goal: Goal, parent: Declaration | undefined): void {
    const urn = this.urnFor(goal, parent?.urn);
    if (this.tryFind(urn)) return;
    const inherited = parent?.inherited ?? NOTHING_INHERITED;
    const facts = { urn, goal, parent, inherited, transforms: [], aliases: [], prior: undefined };
    this.#add(facts, async () => notRun("failed", goal));
  }

  checkUnique(urn: Urn): void {
    const first = this.tryFind(urn) ?? this.#reserved.get(urn);
    if (!first) return;
    const { source } = first.goal;
    throw new PlinthError(`duplicate resource: ${describeUrn(urn)} is declared twice`, {
      detail: source && `The first is at ${source.file}${source.line ? `:${source.line}` : ""}.`,
      hint: "Give each its own name. In a component, start children's names with the component's name.",
    });
  }

  /** Keeps the caller's goal for a remote component, until `release`. */
  reserve(urn: Urn, caller: Transformed): void {
    this.#reserved.set(urn, caller);
  }

  reservation(urn: Urn): Transformed | undefined {
    return this.#reserved.get(urn);
  }

  release(urn: Urn): void {
    this.#reserved.delete(urn);
  }

  defaultProviderUrn(packageName: string, choice: PackageChoice): Urn {
    return this.urnFor({ type: providerType(packageName), name: defaultProviderName(choice) }, undefined);
  }

  /** The provider that serves a package: the map's entry, else the default one, which is declared on first need. */
  requireProvider(providers: Inherited["providers"], packageName: string, choice: PackageChoice): Declaration {
    const chosen = providers.get(packageName);
    if (chosen) return this.find(chosen.provider);
    const { config } = this.#info;
    checkDefaultAllowed(config, packageName);
    const existing = this.tryFind(this.defaultProviderUrn(packageName, choice));
    // If the program has a provider of that very name, declaring this one reports the clash.
    if (existing && !existing.parent) return existing;
    return this.declare({ goal: defaultProviderGoal(config, packageName, choice), applied: [] }, undefined);
  }

  all(): Iterable<Declaration> {
    return this.#declarations.values();
  }

  tryFind(urn: Urn): Declaration | undefined {
    return this.#declarations.get(urn);
  }

  find(urn: Urn): Declaration {
    const declaration = this.tryFind(urn);
    if (!declaration) throw new PlinthError(`${urn} is not a resource of this program`);
    return declaration;
  }

  /**
   * What a dependency on `urns` means for a child of `parent`: a component stands for itself and its descendants so
   * far, unless the child is one of them.
   */
  expand(urns: readonly Urn[], parent: Declaration | undefined): Declaration[] {
    const named = urns.map((urn) => this.find(urn));
    const components = named.filter(({ goal }) => goal.kind !== "custom");
    if (components.length === 0) return named;
    const ancestors = new Set(lineage(parent));
    const descendants = closure(
      components.filter((component) => !ancestors.has(component)),
      ({ children }) => children,
    );
    return [...named, ...[...descendants].filter(({ goal }) => goal.kind === "custom")];
  }

  #add(facts: DeclarationFacts, start: StartStep): Declaration {
    let resolve = (_: StepResult): void => {};
    const finished = new Promise<StepResult>((resolver) => {
      resolve = resolver;
    });
    const declaration: Declaration = { children: [], finished, result: undefined, ...facts };
    this.#declarations.set(facts.urn, declaration);
    void start(declaration).then((result) => {
      declaration.result = result;
      resolve(result);
    });
    // Only now, so that a resource is not among the descendants of a component that it depends on.
    facts.parent?.children.push(declaration);
    return declaration;
  }
}
