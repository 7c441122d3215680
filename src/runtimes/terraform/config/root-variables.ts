// Gathers the values of the root module's variables. A later source overrides an earlier one.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../../host/installation.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import { isSecret, own, unwrapSecret, type Value, type ValueMap } from "../../../model/value.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { fromPlinthValue } from "../boundary/index.ts";
import { evaluateConstant } from "../eval/evaluate.ts";
import { parseExpression } from "../syntax/parse.ts";
import { Problems } from "../syntax/problems.ts";
import type { Range } from "../syntax/source.ts";
import {
  compareStrings,
  identical,
  SENSITIVE,
  stringValue,
  type TfValue,
  unknownValue,
  ValueError,
  withMarks,
  withoutOptional,
} from "../values/index.ts";
import type { Module, Variable } from "./blocks.ts";
import { parsePath } from "./files.ts";
import { fromSavedValue, toSavedValue } from "./saved-values.ts";
import { variableValue } from "./variables.ts";

export interface VariableSources {
  readonly environment: Environment;
  /** The stack's config, by variable. It comes after the `.tfvars` files that are found in the folder. */
  readonly config?: ValueMap;
  /** `--var` and `--var-file`, in their order. A string is a file's absolute path. */
  readonly explicit?: readonly (string | ValueMap)[];
  /** What a saved plan was made with. Only ephemeral variables are then taken from elsewhere. */
  readonly saved?: ValueMap;
  /** What to do about a required variable that has no value. By default it is an error. */
  readonly missing?: "unknown" | ((variable: Variable) => Promise<string>);
}

export interface RootVariables {
  readonly values: ReadonlyMap<string, TfValue>;
  /** For `saved`. */
  readonly given: () => ValueMap;
}

interface Given {
  /** Completes "the value of var.x ...". */
  readonly origin: string;
  readonly range?: Range;
  readonly isExplicit?: boolean;
  /** Called only for the source that wins, so a fault in one that loses is no error. */
  readonly read: (variable: Variable) => TfValue;
}

export async function rootVariables(
  root: Module,
  sources: VariableSources,
  problems: Problems,
): Promise<RootVariables> {
  const winners = new Map(offers(root, sources, problems));
  // Report the errors in .tfvars files before prompting for missing values.
  problems.throwIfAny();
  const [values, given] = [new Map<string, TfValue>(), new Map<string, TfValue>()];
  for (const variable of root.variables.values()) {
    const { name, range } = variable;
    const offer = await choose(variable, winners.get(name), sources, problems);
    if (!offer && !variable.default && sources.missing !== "unknown") {
      const setting = `plinth config set ${variable.sensitive ? "--secret " : ""}${name} VALUE`;
      const hint = `Set it with --var ${name}=VALUE, in terraform.tfvars, as TF_VAR_${name}, or with: ${setting}`;
      problems.add(range, `the variable "${name}" is required, and has no value`, hint);
      continue;
    }
    try {
      const value = offer?.read(variable);
      const fallback = variable.default ? undefined : unknownValue(withoutOptional(variable.type));
      values.set(name, variableValue(variable, value ?? fallback));
      if (value && !variable.ephemeral) given.set(name, withMarks(value, variable.sensitive ? SENSITIVE : 0));
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      problems.add(offer?.range ?? range, `invalid value for var.${name} ${offer?.origin}: ${error.message}`);
    }
  }
  return { values, given: () => Object.fromEntries([...given].map(([name, value]) => [name, toSavedValue(value)])) };
}

async function choose(
  variable: Variable,
  offer: Given | undefined,
  { saved, missing }: VariableSources,
  problems: Problems,
): Promise<Given | undefined> {
  if (saved && !variable.ephemeral) {
    const value = own(saved, variable.name);
    const planned = value === undefined ? undefined : fromSavedValue(value);
    if (offer?.isExplicit && !agrees(variable, offer, planned)) {
      const message = `the value of var.${variable.name} ${offer.origin} is not the one that the plan was made with`;
      problems.add(variable.range, message, "A saved plan holds its variables, so they need not be given again.");
    }
    return planned && { origin: "in the saved plan", read: () => planned };
  }
  if (offer || variable.default || typeof missing !== "function" || problems.count > 0) return offer;
  return fromValue(await missing(variable), "that was typed");
}

function agrees(variable: Variable, offer: Given, planned: TfValue | undefined): boolean {
  try {
    return identical(variableValue(variable, offer.read(variable)), variableValue(variable, planned));
  } catch (error) {
    if (error instanceof ValueError) return false;
    throw error;
  }
}

function* offers(root: Module, sources: VariableSources, problems: Problems): Generator<[string, Given]> {
  const { environment, config = {}, explicit = [] } = sources;
  for (const name of root.variables.keys()) {
    const text = environment[`TF_VAR_${name}`];
    if (text !== undefined) yield [name, fromValue(text, `in TF_VAR_${name}`)];
  }
  // A folder counts too, and is refused: Docker makes one where a mounted file is missing.
  const names = readdirSync(root.directory).sort(compareStrings);
  const automatic = [
    ...names.filter((name) => /^terraform\.tfvars(\.json)?$/.test(name)),
    ...names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name)),
  ];
  for (const name of automatic) yield* fromFile(join(root.directory, name), root, false, problems);
  for (const [name, value] of Object.entries(config)) yield [name, fromValue(value, "in the stack's config")];
  for (const source of explicit) {
    if (typeof source === "string") yield* fromFile(source, root, true, problems);
    else yield* fromArguments(source, root);
  }
}

function* fromArguments(values: ValueMap, { variables }: Module): Generator<[string, Given]> {
  for (const [name, value] of Object.entries(values)) {
    if (!variables.has(name)) {
      const hint = didYouMean(name, variables.keys());
      throw new PlinthError(`the root module has no variable ${JSON.stringify(name)}`, { hint });
    }
    yield [name, { ...fromValue(value, "given with --var"), isExplicit: true }];
  }
}

function* fromFile(path: string, root: Module, isExplicit: boolean, problems: Problems): Generator<[string, Given]> {
  const body = parsePath(path, problems, { confidential: true });
  for (const { name, expression, range } of body.attributes(problems).values()) {
    const variable = root.variables.get(name);
    if (!variable) {
      const hint = didYouMean(name, root.variables.keys());
      problems.warn(range, `the root module has no variable "${name}", so this value is not used`, hint);
      continue;
    }
    const found = new Problems();
    const value = evaluateConstant(expression, found);
    // A message about an expression may quote it.
    if (found.count > 0 && variable.sensitive) problems.add(range, `the value of var.${name} is not a constant`);
    else problems.addAll(found.errors);
    yield [name, { origin: "in this file", range, isExplicit, read: () => value }];
  }
}

/** Text is an expression if the variable's type says so. Anything else is the value itself. */
function fromValue(value: Value, origin: string): Given {
  const read = (variable: Variable): TfValue => {
    const text = unwrapSecret(value);
    if (typeof text !== "string") return fromPlinthValue(value);
    const parsed = variable.parsesText ? parseText(text, variable.sensitive || isSecret(value)) : stringValue(text);
    return withMarks(parsed, isSecret(value) ? SENSITIVE : 0);
  };
  return { origin, read };
}

function parseText(text: string, isSensitive: boolean): TfValue {
  const problems = new Problems();
  const expression = parseExpression({ path: "<value>", text, confidential: true }, problems);
  const value = expression && evaluateConstant(expression, problems);
  if (value && problems.count === 0) return value;
  const reason = isSensitive ? "" : ` (${problems.errors[0]?.message})`;
  throw new ValueError(`it must be written as in a .tfvars file, such as ["a", "b"] or { key = "value" }${reason}`);
}
