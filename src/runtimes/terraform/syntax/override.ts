import {
  type Attribute,
  type Block,
  Body,
  type BodySchema,
  type BodyVisitor,
  type Member,
  type PartialContent,
} from "./body.ts";
import type { Problems } from "./problems.ts";
import type { Range } from "./source.ts";

/** An argument of the override replaces the base's. A block of the override replaces all of the base's of its type. */
export function overrideBody(base: Body, override: Body): Body {
  return new OverriddenBody(base, override);
}

/** A `dynamic` block counts as the type that it makes. */
const typeOf = ({ type, labels }: Block): string => (type === "dynamic" ? (labels[0] ?? type) : type);

class OverriddenBody extends Body {
  readonly range: Range;
  readonly #base: Body;
  readonly #override: Body;

  constructor(base: Body, override: Body) {
    super();
    this.range = base.range;
    this.#base = base;
    this.#override = override;
  }

  extract(schema: BodySchema, problems: Problems): PartialContent {
    const [base, override] = [this.#base.extract(schema, problems), this.#override.extract(schema, problems)];
    const replaced = new Set(override.blocks.map(typeOf));
    return {
      attributes: new Map([...base.attributes, ...override.attributes]),
      blocks: [...base.blocks.filter((block) => !replaced.has(typeOf(block))), ...override.blocks],
      rest: new OverriddenBody(base.rest, override.rest),
    };
  }

  members(): readonly Member[] {
    return [...this.#base.members(), ...this.#override.members()];
  }

  attributes(problems: Problems): ReadonlyMap<string, Attribute> {
    return new Map([...this.#base.attributes(problems), ...this.#override.attributes(problems)]);
  }

  visit(visitor: BodyVisitor): void {
    const replaced = new Set<string>();
    this.#override.visit({
      attribute: ({ name }) => replaced.add(name),
      block: (block) => replaced.add(typeOf(block)),
    });
    this.#base.visit({
      attribute: (attribute) => replaced.has(attribute.name) || visitor.attribute(attribute),
      block: (block) => replaced.has(typeOf(block)) || visitor.block(block),
    });
    this.#override.visit(visitor);
  }
}
