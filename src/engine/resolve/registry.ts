import { PlinthError } from "../../model/diagnostic.ts";
import type { Urn } from "../../model/urn.ts";
import { closure } from "../../util/graph.ts";
import { type Declaration, type DeclarationFacts, lineage, type Settlement } from "./declaration.ts";

/** The resources that the program has declared so far. */
export class Registry {
  readonly #declarations = new Map<Urn, Declaration>();

  /** Enters a resource and starts its step. `settle` must not reject. */
  add(facts: DeclarationFacts, settle: (declaration: Declaration) => Promise<Settlement>): Declaration {
    let resolve = (_: Settlement): void => {};
    const settled = new Promise<Settlement>((resolver) => {
      resolve = resolver;
    });
    const declaration: Declaration = { children: [], settled, settlement: undefined, ...facts };
    this.#declarations.set(facts.urn, declaration);
    void settle(declaration).then((settlement) => {
      declaration.settlement = settlement;
      resolve(settlement);
    });
    // Only now, so that a resource is not among the descendants of a component that it depends on.
    facts.parent?.children.push(declaration);
    return declaration;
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
}
