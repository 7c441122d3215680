import { describeUrn, type Urn } from "../../model/urn.ts";
import { type Declaration, lineage } from "../resolve/declaration.ts";
import { ENGINE_PACKAGE } from "../resolve/default-providers.ts";
import type { Inherited, ProviderChoice } from "../resolve/inheritance.ts";
import type { Reporter } from "./reporter.ts";

/** Notes which entries of provider maps served something, to warn of those that did not. */
export class ProviderUsage {
  readonly #used = new Set<ProviderChoice>();
  /** For a resource, the first thing at or below it that a default provider served. */
  readonly #servedByDefault = new Map<Urn, string>();

  /** `user` describes what needs the package, and is absent if its falling to a default provider is no surprise. */
  note(providers: Inherited["providers"], packageName: string, user?: { what: string; under: Declaration }): void {
    const chosen = providers.get(packageName);
    if (chosen) this.#used.add(chosen);
    if (chosen || !user || packageName === ENGINE_PACKAGE) return;
    for (const { urn } of lineage(user.under)) {
      if (this.#servedByDefault.has(urn)) break;
      this.#servedByDefault.set(urn, user.what);
    }
  }

  /** A provider that was handed to a component and served nothing there is probably of the wrong package. */
  warnOfUnused(declarations: Iterable<Declaration>, report: Reporter): void {
    for (const { urn, goal, inherited } of declarations) {
      const fell = this.#servedByDefault.get(urn);
      for (const choice of fell === undefined ? [] : inherited.providers.values()) {
        if (choice.origin.urn !== urn || this.#used.has(choice)) continue;
        report.warn(
          `${describeUrn(choice.provider)} in its \`${choice.chosenBy}\` served nothing, while ${fell} fell to a default provider`,
          {
            urn,
            source: goal.source,
            hint: "A provider serves its own package only. Check that each child sets `parent`, and see the choice with: plinth explain NAME",
          },
        );
      }
    }
  }
}
