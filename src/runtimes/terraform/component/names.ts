// What other languages call a module's variables, outputs and provider slots.
import type { Module } from "../config/blocks.ts";

export const camelCase = (name: string): string =>
  name.replace(/(?<=[^._-])[._-]+([^._-])/g, (_, letter: string) => letter.toUpperCase());

export const pascalCase = (name: string): string => camelCase(name).replace(/^./, (letter) => letter.toUpperCase());

/** From each property to the name that it stands for. Names that would become one property stay as they are written. */
export function propertiesFor(names: Iterable<string>, reserved: readonly string[] = []): Map<string, string> {
  const all = [...names];
  const counts = new Map<string, number>();
  for (const property of all.map(camelCase)) counts.set(property, (counts.get(property) ?? 0) + 1);
  return new Map(
    all.map((name) => {
      const property = counts.get(camelCase(name)) === 1 ? camelCase(name) : name;
      return [reserved.includes(property) ? `${property}_` : property, name];
    }),
  );
}

/** An entry of `configuration_aliases`, which the caller fills with a provider. */
export interface Slot {
  /** Such as `aws.replica`. */
  readonly name: string;
  readonly localName: string;
  readonly alias: string;
  readonly source: string;
}

export function slotsOf({ requiredProviders, providers }: Module): Slot[] {
  return [...requiredProviders.values()]
    .flatMap(({ name, source, aliases }) =>
      aliases.map((alias) => ({ name: `${name}.${alias}`, localName: name, alias, source })),
    )
    .filter(({ name }) => providers.get(name)?.isEmpty !== false);
}

/** Every SDK's components have a `urn` of their own. */
const RESERVED = ["urn"];

/** To a variable's name, or a slot's. */
export const inputsOf = (module: Module): Map<string, string> =>
  propertiesFor([...module.variables.keys(), ...slotsOf(module).map(({ name }) => name)], RESERVED);

export const outputsOf = (module: Module): Map<string, string> => propertiesFor(module.outputs.keys(), RESERVED);
