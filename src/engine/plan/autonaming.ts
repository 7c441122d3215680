// The config value `pulumi:autonaming`: what to call an object that the program gives no name.
import { hash } from "node:crypto";
import { PlinthError } from "../../model/diagnostic.ts";
import type { RunInfo } from "../../model/monitor.ts";
import { parsePath, valueAt } from "../../model/property-path.ts";
import type { Autonaming } from "../../model/provider.ts";
import { packageOf } from "../../model/urn.ts";
import { isMap, type Value, type ValueMap } from "../../model/value.ts";
import { containsSecret } from "../../model/value-walk.ts";

type Stack = Pick<RunInfo, "config" | "organization" | "project" | "stack">;
type Rule = (name: string, seed: string) => Autonaming | undefined;

const KEY = "pulumi:autonaming";
const RULE_KEYS = ["mode", "pattern", "enforce"];
const MAX_RANDOM_LENGTH = 256;
const [LETTERS, DIGITS] = ["abcdefghijklmnopqrstuvwxyz", "0123456789"];
const HEX = `${DIGITS}abcdef`;
const ALPHABETS = new Map([
  ["hex", HEX],
  ["alphanum", LETTERS + DIGITS],
  ["string", LETTERS],
  ["num", DIGITS],
]);
const MODES = new Map<Value, Rule>([
  ["default", () => undefined],
  ["verbatim", (name) => ({ mode: "enforce", name, random: false })],
  ["disabled", () => ({ mode: "disable", name: "", random: false })],
]);

const invalid = (problem: string, hint?: string): PlinthError =>
  new PlinthError(`the config value "${KEY}" ${problem}`, { hint });

/** It throws if the setting is wrong. A type's rule comes before its package's, and that before the stack's. */
export function readAutonaming(stack: Stack): (type: string, name: string, seed: string) => Autonaming | undefined {
  const setting = stack.config.get(KEY);
  if (setting === undefined) return () => undefined;
  if (containsSecret(setting)) throw invalid("cannot be secret, because names are stored in the clear");
  const root = mapOf(setting, [...RULE_KEYS, "providers"]);
  const [fallback, rules] = [ruleOf(root, stack), new Map<string, Rule | undefined>()];
  for (const [name, entry] of Object.entries(mapOf(root.providers ?? {}))) {
    const provider = mapOf(entry, [...RULE_KEYS, "resources"]);
    rules.set(name, ruleOf(provider, stack));
    for (const [type, each] of Object.entries(mapOf(provider.resources ?? {}))) {
      const rule = ruleOf(mapOf(each, RULE_KEYS), stack);
      if (!rule) throw invalid(`gives neither \`mode\` nor \`pattern\` for ${type}`);
      rules.set(type, rule);
    }
  }
  return (type, name, seed) => {
    const specific = rules.get(type) ?? rules.get(packageOf(type));
    const autonaming = (specific ?? fallback)?.(name, seed);
    return specific && autonaming ? { ...autonaming, specific: true } : autonaming;
  };
}

function mapOf(value: Value, keys?: readonly string[]): ValueMap {
  if (!isMap(value)) throw invalid(`has ${JSON.stringify(value)} where a map belongs`);
  const other = keys && Object.keys(value).find((key) => !keys.includes(key));
  if (other !== undefined) throw invalid(`has no key "${other}"`, `The keys there are ${keys?.join(", ")}.`);
  return value;
}

function ruleOf({ mode, pattern, enforce }: ValueMap, stack: Stack): Rule | undefined {
  if (pattern === undefined) {
    if (enforce !== undefined) throw invalid("has `enforce` without a `pattern`");
    if (mode === undefined || MODES.has(mode)) return mode === undefined ? undefined : MODES.get(mode);
    throw invalid(`has no mode ${JSON.stringify(mode)}`, "The modes are default, verbatim and disabled.");
  }
  if (mode !== undefined) throw invalid("has both `mode` and `pattern`");
  if (typeof pattern !== "string" || pattern === "") throw invalid("has a `pattern` that is not text");
  if (!["true", "false"].includes(String(enforce ?? false)))
    throw invalid("has an `enforce` that is not true or false");
  const rule: Rule = (name, seed) => {
    let drawn = 0;
    const draw = (alphabet: string, length: number): string =>
      Array.from(
        { length },
        () => alphabet[hash("sha256", `${seed} ${drawn++}`, "buffer").readUInt32BE() % alphabet.length],
      ).join("");
    const made = pattern.replace(/\$\{([^}]*)\}/g, (_, expression: string) => evaluate(expression, name, stack, draw));
    return { mode: String(enforce) === "true" ? "enforce" : "propose", name: made, random: drawn > 0 };
  };
  // A mistake in the pattern is found before any resource is made.
  rule("", "");
  return rule;
}

function evaluate(
  expression: string,
  name: string,
  stack: Stack,
  draw: (alphabet: string, length: number) => string,
): string {
  if (expression === "name") return name;
  if (expression === "organization" || expression === "project" || expression === "stack") return stack[expression];
  if (expression === "uuid")
    return [draw(HEX, 8), draw(HEX, 4), `4${draw(HEX, 3)}`, draw("89ab", 1) + draw(HEX, 3), draw(HEX, 12)].join("-");
  if (expression.startsWith("config.")) return configText(expression.slice("config.".length), stack);
  const [, kind = "", length] = /^(\w+)\((\d+)\)$/.exec(expression) ?? [];
  const alphabet = ALPHABETS.get(kind);
  if (alphabet && Number(length) <= MAX_RANDOM_LENGTH) return draw(alphabet, Number(length));
  const hint = `A pattern takes name, organization, project, stack, config.KEY, uuid, and hex(N), alphanum(N), string(N) and num(N) up to ${MAX_RANDOM_LENGTH}.`;
  throw invalid(`has a pattern with "${expression}", which means nothing there`, hint);
}

function configText(key: string, { config, project }: Stack): string {
  const [first, ...rest] = parsePath(key);
  const value = valueAt(config.get(`${project}:${first}`), rest);
  if (value !== undefined && typeof value !== "object") return String(value);
  throw invalid(`needs the config value "${key}", which must be set, and be text that is not secret`);
}
