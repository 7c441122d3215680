import { type Diagnostic, PlinthError, type SourcePosition } from "../../../model/diagnostic.ts";
import { tryParseJson } from "../../../model/json-text.ts";
import type { RunInfo } from "../../../model/monitor.ts";
import { secretOf, unwrapSecret, type Value } from "../../../model/value.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { conform } from "../conform.ts";
import type { Problems } from "../problems.ts";
import { type Body, type Input, inputsOf } from "../syntax/tree.ts";
import { outermost } from "./builtins.ts";
import { type Tracked, untracked } from "./scope.ts";

/** Converts a value to its input's type. If that type is only inferred from a default, a lossy conversion is skipped. */
export function typedInput(input: Input, given: Value, onMismatch: (problem: string) => void): Value {
  const converted = conform(given, input.type, { onMismatch: input.inferred ? undefined : onMismatch });
  const [before, after] = [unwrapSecret(given), unwrapSecret(converted)];
  const loses = input.inferred && typeof before === "string" && String(after) !== before;
  const value = loses ? given : converted;
  return input.secret && value !== null ? secretOf(value) : value;
}

/** Checks what a call gives a module. An input that is left out, or null, is not in the result. */
export function bindInputs(
  body: Body,
  given: ReadonlyMap<string, Tracked>,
  call: { readonly name: string; readonly source?: SourcePosition },
): Map<string, Tracked> {
  const problems: Diagnostic[] = [];
  const refuse = (problem: string, hint?: string): void =>
    void problems.push({ severity: "error", message: `"${call.name}" ${problem}`, hint, source: call.source });
  const inputs = inputsOf(body);
  const names = inputs.map(({ key }) => key);
  for (const name of given.keys())
    if (body.declarations.get(name)?.kind !== "input") refuse(`has no input "${name}"`, didYouMean(name, names));

  const values = new Map<string, Tracked>();
  for (const input of inputs) {
    const tracked = given.get(input.key);
    if (tracked && unwrapSecret(tracked.value) !== null) {
      const value = typedInput(input, tracked.value, (problem) =>
        refuse(`has an input "${input.key}" that ${problem}`),
      );
      values.set(input.key, { ...tracked, value });
    } else if (!input.default) refuse(`needs the input "${input.key}"`, input.description);
  }
  if (problems.length > 0) throw new PlinthError(problems);
  return values;
}

/** The stack's config by every name that a program can use for it, typed where the program declares it. */
export function bindConfig(body: Body, { config, project }: RunInfo, problems: Problems): Map<string, Tracked> {
  const prefix = `${project}:`;
  const spellings = (key: string): string[] => (key.startsWith(prefix) ? [key, key.slice(prefix.length)] : [key]);
  const values = new Map<string, Tracked>();
  const offer = (key: string, value: Value): void => {
    for (const name of spellings(key)) if (!body.declarations.has(name)) values.set(name, untracked(value));
  };
  for (const [key, value] of config) offer(key, value);

  for (const input of inputsOf(body)) {
    const { name = input.key, secret, source, type } = input;
    const key = name.includes(":") ? name : prefix + name;
    const hint = `Set it with: plinth config set ${secret ? "--secret " : ""}${name} VALUE`;
    const refuse = (problem: string): void => problems.add(source, `the config value "${name}" ${problem}`, hint);
    const given = config.get(key);
    if (given === undefined && !input.default) refuse("is required, and this stack does not set it");
    if (given === undefined) continue;
    const isStructure = type.kind === "list" || type.kind === "map";
    const value = typedInput(input, isStructure ? outermost(given, fromJson) : given, refuse);
    values.set(input.key, untracked(value));
    offer(key, value);
  }
  return values;
}

function fromJson(value: Value): Value {
  const parsed = typeof value === "string" ? tryParseJson<Value>(value) : undefined;
  return parsed === undefined ? value : parsed;
}
