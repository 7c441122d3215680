// Which expressions each kind of block has, and what they refer to.
import type { Condition, Repeatable, Resource } from "../../config/blocks.ts";
import type { Reference } from "../../eval/reference.ts";
import { referencesOf, referencesOfBody } from "../../eval/references.ts";
import { Body } from "../../syntax/body.ts";
import type { Problems } from "../../syntax/problems.ts";
import type { Expression } from "../../syntax/tree.ts";

export type Source = Expression | Body | undefined;

/** Every call of a module shares its syntax trees, so each is searched once. */
export class ReferenceFinder {
  readonly #found = new Map<Source, readonly Reference[]>([[undefined, []]]);
  readonly #problems: Problems;

  constructor(problems: Problems) {
    this.#problems = problems;
  }

  in(sources: readonly Source[]): Reference[] {
    return sources.flatMap((source) => this.#found.get(source) ?? this.#search(source as Expression | Body));
  }

  #search(source: Expression | Body): readonly Reference[] {
    const references =
      source instanceof Body ? referencesOfBody(source, this.#problems) : referencesOf(source, this.#problems);
    this.#found.set(source, references);
    return references;
  }
}

export const inConditions = (conditions: readonly Condition[]): Expression[] =>
  conditions.flatMap(({ condition, errorMessage }) => [condition, errorMessage]);

export const inRepetition = ({ count, forEach, enabled }: Repeatable): Source[] => [count, forEach, enabled];

/** All but its provisioners, which may refer to the resource itself. */
export function inResource(resource: Resource): Source[] {
  return [
    ...inRepetition(resource),
    resource.body,
    resource.provider.key,
    ...resource.replaceTriggeredBy,
    ...inConditions(resource.preconditions),
    ...inConditions(resource.postconditions),
  ];
}
