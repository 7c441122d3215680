import { isYamlNull, type YamlEntry, type YamlNode } from "../host/yaml-file.ts";
import { type Diagnostic, PlinthError, type SourcePosition } from "../model/diagnostic.ts";
import { formatPath, type PropertyPath } from "../model/property-path.ts";
import { didYouMean } from "../util/suggest.ts";

/** A place in a YAML file that may hold nothing. Reading it collects problems, so that all are reported at once. */
export class Field {
  /** `undefined` if the key is absent or has no value. */
  readonly node: YamlNode | undefined;
  readonly source: SourcePosition;
  readonly #path: PropertyPath;
  readonly #problems: Diagnostic[];

  private constructor(node: YamlNode | undefined, source: SourcePosition, path: PropertyPath, problems: Diagnostic[]) {
    this.node = node && isYamlNull(node) ? undefined : node;
    this.source = source;
    this.#path = path;
    this.#problems = problems;
  }

  /** Gives what `read` makes of the node, or throws everything that it found wrong. */
  static read<T>(root: YamlNode, read: (field: Field) => T): T {
    const problems: Diagnostic[] = [];
    const result = read(new Field(root, root.source, [], problems));
    if (problems.length === 0) return result;
    throw new PlinthError(problems.sort((a, b) => (a.source?.line ?? 0) - (b.source?.line ?? 0)).slice(0, 50));
  }

  /** `problem` follows the field's name: "must be text". */
  refuse(problem: string, hint?: string): undefined {
    const subject = this.#path.length > 0 ? `\`${formatPath(this.#path).replace(/^\["(.*)"\]$/, "$1")}\`` : "the file";
    this.#problems.push({ severity: "error", message: `${subject} ${problem}`, hint, source: this.source });
    return undefined;
  }

  get(key: string): Field {
    return this.#child(key, this.node?.kind === "map" ? this.node.entries.get(key) : undefined);
  }

  entries(): [string, Field][] {
    if (this.node?.kind === "map") return [...this.node.entries].map(([key, entry]) => [key, this.#child(key, entry)]);
    if (this.node) this.refuse("must be a map of keys and values");
    return [];
  }

  /** Refuses other keys. `unsupported` gives the way out for those that mean something to Pulumi. */
  only(known: readonly string[], unsupported: Readonly<Record<string, string>> = {}): this {
    for (const [key, field] of this.entries()) {
      if (known.includes(key)) continue;
      if (Object.hasOwn(unsupported, key)) field.refuse("is not supported", unsupported[key]);
      else field.refuse("is not a known key", didYouMean(key, known) ?? `The keys here are: ${known.join(", ")}.`);
    }
    return this;
  }

  items(): Field[] {
    if (this.node?.kind === "list")
      return this.node.items.map((item, index) => new Field(item, item.source, [...this.#path, index], this.#problems));
    if (this.node) this.refuse("must be a list");
    return [];
  }

  /** Any scalar, as typed. */
  text(): string | undefined {
    if (!this.node) return undefined;
    return this.node.kind === "scalar" ? this.node.text : this.refuse(`must be text, not a ${this.node.kind}`);
  }

  requiredText(): string {
    if (!this.node || (this.node.kind === "scalar" && this.node.text === "")) this.refuse("is missing");
    return this.text() ?? "";
  }

  flag(): boolean | undefined {
    if (!this.node) return undefined;
    const value = this.node.kind === "scalar" ? this.node.value : undefined;
    return typeof value === "boolean" ? value : this.refuse("must be true or false");
  }

  oneOf<T extends string>(choices: readonly T[]): T | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    return (
      choices.find((choice) => choice === text) ??
      this.refuse(`cannot be ${JSON.stringify(text)}`, didYouMean(text, choices) ?? `Use: ${choices.join(", ")}.`)
    );
  }

  #child(key: string, entry: YamlEntry | undefined): Field {
    return new Field(entry?.value, entry?.key.source ?? this.source, [...this.#path, key], this.#problems);
  }
}
