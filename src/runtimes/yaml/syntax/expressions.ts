import type { YamlEntry, YamlNode, YamlScalar } from "../../../host/yaml-file.ts";
import type { SourcePosition } from "../../../model/diagnostic.ts";
import { exactInteger, UNKNOWN, type Value } from "../../../model/value.ts";
import { didYouMean } from "../../../util/suggest.ts";
import type { Problems } from "../problems.ts";
import { BUILTINS } from "../run/builtins.ts";
import { type FieldRules, Fields } from "./fields.ts";
import { parseText } from "./interpolation.ts";
import { type Expr, literalText, OCTAL, type Options, slotPackage } from "./tree.ts";

const SPECIAL_FORMS = ["fn::invoke", "fn::if", "fn::stackReference"];
const FUNCTION_NAMES = [...SPECIAL_FORMS, ...BUILTINS.map(({ name }) => name)];
const BY_LOWER_CASE = new Map(FUNCTION_NAMES.map((name) => [name.toLowerCase(), name]));
const SHORT_INVOKE = /^fn::([^:]+:[^:]+(?::[^:]+)?)$/i;

const INVOKE = { what: "fn::invoke", keys: ["function", "arguments", "options", "return"] } as const;
const INVOKE_OPTIONS = { what: "`options`", keys: ["parent", "provider", "dependsOn", "version", "pluginDownloadURL"] };

/** Parses the expressions of one body. An invalid one is reported and becomes an unknown, which fits any type. */
export class ExpressionParser {
  readonly #problems: Problems;
  readonly #slots: readonly string[];
  /** Whether a slot was named that the body does not declare. */
  misnamedSlot = false;

  constructor(problems: Problems, slots: readonly string[]) {
    this.#problems = problems;
    this.#slots = slots;
  }

  parse(node: YamlNode): Expr {
    const { source } = node;
    if (node.kind === "list") return { kind: "list", items: node.items.map((item) => this.parse(item)), source };
    if (node.kind === "scalar") {
      if (typeof node.value === "string") return this.#text(node.value, source);
      return {
        kind: "literal",
        value: scalarValue(node),
        spelling: node.value === null ? undefined : node.text,
        source,
      };
    }
    const entries = [...node.entries.values()];
    const call = entries.find(({ key }) => /^fn::/i.test(key.text));
    if (call && entries.length === 1) return this.#call(call);
    if (call && BY_LOWER_CASE.has(call.key.text.toLowerCase()))
      return this.#invalid(
        call.key.source,
        `${call.key.text} must be the only key of its map`,
        "Check the indentation.",
      );
    return {
      kind: "map",
      entries: entries.map(({ key, value }) => ({ key: this.#text(key.text, key.source), value: this.parse(value) })),
      source,
    };
  }

  /** Properties, inputs or arguments, of which there may be none. */
  properties(node: YamlNode | undefined, source: SourcePosition): Expr {
    return node ? this.parse(node) : { kind: "map", entries: [], source };
  }

  options(node: YamlNode | undefined, rules: FieldRules<string>): Options {
    const fields = new Fields(node, rules, this.#problems);
    const options = new Map<string, Expr>();
    for (const name of fields.entries.keys()) {
      const value = fields.node(name);
      if (!value) continue;
      if (name === "version" || name === "pluginDownloadURL")
        options.set(name, { kind: "literal", value: fields.text(name) ?? null, source: value.source });
      else options.set(name, name === "provider" || name === "providers" ? this.provider(value) : this.parse(value));
    }
    return options;
  }

  /** Where a provider is expected, plain text names a slot. */
  provider(node: YamlNode): Expr {
    const withSlots = (expr: Expr): Expr => {
      if (expr.kind === "list") return { ...expr, items: expr.items.map(withSlots) };
      if (expr.kind === "if") return { ...expr, yes: withSlots(expr.yes), no: withSlots(expr.no) };
      if (expr.kind === "map")
        return { ...expr, entries: expr.entries.map(({ key, value }) => ({ key, value: withSlots(value) })) };
      const slot = literalText(expr);
      if (slot === undefined) return expr;
      if (this.#slots.includes(slot)) return { kind: "slot", slot, source: expr.source };
      this.misnamedSlot = true;
      const otherwise =
        slot === slotPackage(slot)
          ? `To name a provider resource, write \${${slot}}. A default provider is inherited, and has no name.`
          : "A module lists its slots under `providers`.";
      return this.#invalid(
        expr.source,
        `there is no provider slot "${slot}"`,
        didYouMean(slot, this.#slots) ?? otherwise,
      );
    };
    return withSlots(this.parse(node));
  }

  #call({ key, value }: YamlEntry): Expr {
    const { source } = key;
    const name = BY_LOWER_CASE.get(key.text.toLowerCase());
    const token = SHORT_INVOKE.exec(key.text)?.[1];
    if (token) {
      const args = this.properties(value.kind === "scalar" && value.value === null ? undefined : value, source);
      return { kind: "invoke", token, args, options: new Map(), source };
    }
    if (name === "fn::invoke") return this.#invoke(value, source);
    if (!name) {
      const hint = didYouMean(key.text, FUNCTION_NAMES) ?? `The functions are: ${FUNCTION_NAMES.join(", ")}.`;
      return this.#invalid(source, `there is no function ${key.text}`, hint);
    }

    const argument = this.parse(value);
    const builtin = BUILTINS.find((each) => each.name === name);
    const parameters = builtin
      ? builtin.parameters
      : name === "fn::if"
        ? ["test", "then", "else"]
        : ["stack", "output"];
    const items = argument.kind === "list" ? argument.items : [];
    if (parameters && items.length !== parameters.length)
      return this.#invalid(source, `${name} takes a list of ${parameters.length}: [${parameters.join(", ")}]`);
    if (builtin) return { kind: "builtin", builtin, argument, source };
    const [first, second, third] = items as [Expr, Expr, Expr];
    if (name === "fn::if") return { kind: "if", test: first, yes: second, no: third, source };
    const stack = literalText(first);
    if (stack) return { kind: "stackReference", stack, output: second, source };
    return this.#invalid(first.source, "the stack's name must be plain text", "Use a pulumi:pulumi:StackReference.");
  }

  #invoke(node: YamlNode, source: SourcePosition): Expr {
    const fields = new Fields(node, INVOKE, this.#problems);
    const args = this.properties(fields.node("arguments"), source);
    const options = this.options(fields.node("options"), INVOKE_OPTIONS);
    const [token, at] = [fields.text("function"), fields.node("function")?.source];
    if (!token || !at) return this.#invalid(source, "fn::invoke needs the name of a `function`");
    return { kind: "invoke", token, args, options, returns: fields.text("return"), source: at };
  }

  #text(text: string, source: SourcePosition): Expr {
    try {
      return parseText(text, source);
    } catch (error) {
      this.#problems.addError(error, source);
      return { kind: "literal", value: UNKNOWN, source };
    }
  }

  #invalid(source: SourcePosition, message: string, hint?: string): Expr {
    this.#problems.add(source, message, hint);
    return { kind: "literal", value: UNKNOWN, source };
  }
}

function scalarValue({ value, text }: YamlScalar): Value {
  const [, sign, digits] = OCTAL.exec(text) ?? [];
  return digits === undefined ? value : exactInteger(BigInt(`0o${digits}`) * (sign === "-" ? -1n : 1n));
}
