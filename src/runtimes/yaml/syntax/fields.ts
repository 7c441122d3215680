import { isYamlNull, type YamlEntry, type YamlNode } from "../../../host/yaml-file.ts";
import { own } from "../../../model/value.ts";
import { didYouMean } from "../../../util/suggest.ts";
import type { Problems } from "../problems.ts";

/** The entries of a map that may be left out. `what` names it in messages. */
export function entriesOf(node: YamlNode | undefined, what: string, problems: Problems): YamlEntry[] {
  if (node?.kind === "map") return [...node.entries.values()];
  if (node && !isYamlNull(node)) problems.add(node.source, `${what} must be a map of keys and values`);
  return [];
}

export interface FieldRules<Key extends string> {
  readonly what: string;
  readonly keys: readonly Key[];
  /** The way out, for keys that mean something to Pulumi. */
  readonly unsupported?: Readonly<Record<string, string>>;
  /** Other keys are someone else's to check. */
  readonly shared?: boolean;
}

/** A map with fixed keys. As in Pulumi, their case does not matter. */
export class Fields<Key extends string> {
  readonly entries = new Map<Key, YamlEntry>();
  readonly #problems: Problems;

  constructor(node: YamlNode | undefined, rules: FieldRules<Key>, problems: Problems) {
    const { what, keys, unsupported = {}, shared } = rules;
    this.#problems = problems;
    for (const entry of entriesOf(node, what, problems)) {
      const { text, source } = entry.key;
      const key = keys.find((known) => known.toLowerCase() === text.toLowerCase());
      if (key && this.entries.has(key)) problems.add(source, `duplicate key "${key}"`);
      else if (key) this.entries.set(key, entry);
      else if (own(unsupported, text)) problems.add(source, `\`${text}\` is not supported`, unsupported[text]);
      else if (!shared)
        problems.add(source, `${what} has no key "${text}"`, didYouMean(text, keys) ?? `It has: ${keys.join(", ")}.`);
    }
  }

  /** A key without a value counts as absent. */
  node(key: Key): YamlNode | undefined {
    const node = this.entries.get(key)?.value;
    return node && !isYamlNull(node) ? node : undefined;
  }

  /** As typed. It is needed before anything is evaluated, so it can hold no expression. */
  text(key: Key): string | undefined {
    const node = this.node(key);
    if (!node) return undefined;
    if (node.kind === "scalar" && !node.text.replaceAll("$$", "").includes("${"))
      return node.text.replaceAll("$$", () => "$");
    return this.#problems.add(node.source, `\`${key}\` must be plain text, without \${...}`);
  }

  flag(key: Key): boolean {
    const node = this.node(key);
    if (node?.kind === "scalar" && typeof node.value === "boolean") return node.value;
    if (node) this.#problems.add(node.source, `\`${key}\` must be true or false`);
    return false;
  }

  /** Prose, in which `${` means nothing. */
  prose(key: Key): string | undefined {
    const node = this.node(key);
    return node?.kind === "scalar" ? node.text : undefined;
  }
}
