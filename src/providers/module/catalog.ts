import { PlinthError } from "../../model/diagnostic.ts";
import type { Member } from "../../sdk/package/definition.ts";
import {
  type ErasedComponent,
  type ErasedDefinition,
  type ErasedFunction,
  type ErasedMethod,
  type ErasedResource,
  methodToken,
  tokenOf,
} from "../../sdk/package/erased.ts";
import { didYouMean } from "../../util/suggest.ts";

export interface MethodEntry {
  readonly method: ErasedMethod;
  readonly component: ErasedComponent;
  readonly componentToken: string;
}

/** A package's members by token. The maps hold those that it lists; the look-ups also ask its fallback. */
export class Catalog {
  readonly definition: ErasedDefinition;
  readonly resources: ReadonlyMap<string, ErasedResource>;
  readonly functions: ReadonlyMap<string, ErasedFunction>;
  readonly components: ReadonlyMap<string, ErasedComponent>;
  readonly methods: ReadonlyMap<string, MethodEntry>;
  readonly #unlisted = new Map<string, ErasedResource>();

  constructor(definition: ErasedDefinition) {
    const byToken = <T extends Member>(members: { readonly [key: string]: T } = {}): Map<string, T> =>
      new Map(Object.entries(members).map(([key, member]) => [tokenOf(definition.name, key, member), member]));
    this.definition = definition;
    this.resources = byToken(definition.resources);
    this.functions = byToken(definition.functions);
    this.components = byToken(definition.components);
    this.methods = new Map(
      [...this.components].flatMap(([componentToken, component]) =>
        Object.entries(component.methods ?? {}).map(
          ([name, method]) => [methodToken(componentToken, name), { method, component, componentToken }] as const,
        ),
      ),
    );
  }

  resource(token: string): ErasedResource {
    const known = this.resources.get(token) ?? this.#unlisted.get(token);
    if (known) return known;
    if (this.components.has(token)) throw new PlinthError(`${token} is a component, not a custom resource`);
    const served = this.definition.fallback?.resource?.(token) as ErasedResource | undefined;
    if (!served) throw this.#missing("resource", token, this.resources);
    this.#unlisted.set(token, served);
    return served;
  }

  function(token: string): ErasedFunction {
    const found =
      this.functions.get(token) ?? (this.definition.fallback?.function?.(token) as ErasedFunction | undefined);
    if (!found) throw this.#missing("function", token, this.functions);
    return found;
  }

  component(token: string): ErasedComponent {
    const found = this.components.get(token);
    if (found) return found;
    // The fallback may have a reason of its own to refuse the token.
    if (this.resources.has(token) || this.definition.fallback?.resource?.(token))
      throw new PlinthError(`${token} is a custom resource, not a component`);
    throw this.#missing("component", token, this.components);
  }

  method(token: string): MethodEntry {
    const found = this.methods.get(token);
    if (!found) throw this.#missing("method", token, this.methods);
    return found;
  }

  #missing(kind: string, token: string, members: ReadonlyMap<string, unknown>): PlinthError {
    const tokens = [...members.keys()];
    return new PlinthError(`package "${this.definition.name}" has no ${kind} ${token}`, {
      hint: didYouMean(token, tokens) ?? (tokens.length > 0 ? `It has: ${tokens.join(", ")}.` : undefined),
    });
  }
}
