import { PlinthError } from "../model/diagnostic.ts";
import { type PropertyPath, parsePath } from "../model/property-path.ts";

export const KEY_RULE = "Write KEY for the project's own config, or NAMESPACE:KEY.";

/** `NAMESPACE:KEY`, or `undefined` if the text is no key. Old files spell it `NAMESPACE:config:KEY`. */
export function tryQualifyKey(text: string, project: string): string | undefined {
  const [, namespace = project, name] = /^(?:([^:]+):(?:config:)?)?([^:]+)$/.exec(text) ?? [];
  return name === undefined ? undefined : `${namespace}:${name}`;
}

/** A config key, and the way from it into a structured value. */
export interface ConfigAddress {
  readonly key: string;
  readonly path: PropertyPath;
}

export function parseConfigAddress(text: string, project: string, isPath = false): ConfigAddress {
  // A namespace may hold periods, and a later key may hold colons.
  const [, namespace = "", rest = ""] = /^([^:[]*:)?(.*)$/s.exec(text) ?? [];
  const [first, ...path] = isPath ? parsePath(rest) : [rest];
  const key = typeof first === "string" ? tryQualifyKey(namespace + first, project) : undefined;
  if (key === undefined) throw new PlinthError(`${JSON.stringify(text)} is not a config key`, { hint: KEY_RULE });
  return { key, path };
}

/** How a user of this project would type the key. */
export function shortKey(key: string, project: string): string {
  return key.startsWith(`${project}:`) ? key.slice(project.length + 1) : key;
}
