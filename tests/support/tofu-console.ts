// Evaluates expressions with Plinth and with `tofu console`, and lists where the two differ.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { typeConstraintOf } from "../../src/runtimes/terraform/eval/constraint.ts";
import { parseExpression } from "../../src/runtimes/terraform/syntax/parse.ts";
import { Problems } from "../../src/runtimes/terraform/syntax/problems.ts";
import {
  EPHEMERAL,
  formatType,
  formatValue,
  type TfValue,
  TRUE,
  unknownValue,
  withMarks,
} from "../../src/runtimes/terraform/values/index.ts";
import { FILES, UNKNOWN_VARIABLES } from "./expression-generator.ts";
import { evaluateText, scopeOf } from "./hcl.ts";

const variables: Record<string, TfValue> = { "var.e": withMarks(TRUE, EPHEMERAL) };
for (const [name, text] of Object.entries(UNKNOWN_VARIABLES)) {
  const problems = new Problems();
  variables[`var.${name}`] = unknownValue(typeConstraintOf(parseExpression({ path: name, text }, problems)!, problems));
}

/** The value as an apply gives it, or the messages of the errors. */
export function outcomeOf(text: string, baseDirectory = "."): TfValue | string {
  const { value, errors } = evaluateText(text, { ...scopeOf(variables), host: { baseDirectory, planning: false } });
  return errors.length === 0 ? value : errors.map(({ message }) => message).join("\n");
}

/** Writes the variables and files that generated expressions use, apart from where `tofu` keeps its state. */
function prepareFolder(parent: string) {
  const folder = join(parent, "module");
  const declarations = Object.entries(UNKNOWN_VARIABLES).map(([name, type]) => `variable "${name}" { type = ${type} }`);
  const main = [...declarations, 'variable "e" {\ndefault = true\nephemeral = true\n}'].join("\n");
  for (const [path, text] of Object.entries({ ...FILES, "main.tf": main })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

const SEPARATOR = '"--------"';

/** What the console prints for each line. It stops at an error, so the lines must have none. */
function askConsole(tofu: string, folder: string, lines: string[]) {
  const { status, stdout, stderr } = spawnSync(tofu, ["console", "-no-color", "-state=../terraform.tfstate"], {
    cwd: folder,
    env: { HOME: process.env.HOME, TF_CLI_CONFIG_FILE: "/dev/null", CHECKPOINT_DISABLE: "1" },
    input: lines.map((line) => `${line}\n${SEPARATOR}\n`).join(""),
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  const answers = stdout.split(`\n${SEPARATOR}\n`);
  if (status !== 0) throw new Error(`tofu console failed at ${lines[answers.length - 1]}\n${stderr}`);
  return answers;
}

/** The console prints no marks on an unknown value, but the result that is not taken lends its marks to this null. */
const MARKS_OF = "true ? null : ";

/** Expressions that show what the console does not print: hidden content, and what is certain about an unknown. */
function probes(text: string, value: TfValue) {
  if (value.kind !== "unknown") return value.deepMarks ? [`nonsensitive(try(jsonencode(${text}), 0))`] : [];
  const size = value.type.kind === "number" ? text : `length(${text})`;
  const bounds = value.type.kind === "bool" ? [] : [`${size} > 0`, `${size} < 3`];
  return [`${MARKS_OF}${text}`, ...[`${text} == null`, ...bounds].map((probe) => `nonsensitive(${probe})`)];
}

export function compareWithTofu(tofu: string, emptyFolder: string, expressions: string[]) {
  const folder = prepareFolder(emptyFolder);
  const tally = { values: 0, errors: 0, unknown: 0, marked: 0 };
  const differences: { expression: string; tofu: string; plinth: string }[] = [];
  const shown = (value: TfValue | string) => (typeof value === "string" ? `error: ${value}` : formatValue(value));
  const valid = askConsole(
    tofu,
    folder,
    expressions.map((text) => `can(${text})`),
  );
  const questions = expressions.flatMap((expression, index) => {
    const value = outcomeOf(expression, folder);
    if (valid[index] === "false") {
      tally.errors++;
      if (typeof value !== "string") differences.push({ expression, tofu: "error", plinth: shown(value) });
      return [];
    }
    if (typeof value === "string") return [{ expression, plinth: shown(value) }];
    tally.values++;
    tally.unknown += Number(!value.whollyKnown);
    tally.marked += Number(value.deepMarks !== 0);
    const hidden = probes(expression, value).map((probe) => `try([${probe}][0], "error")`);
    return [
      { expression, plinth: shown(value) },
      { expression: `type(${expression})`, plinth: formatType(value.type), of: expression },
      ...hidden.map((probe) => ({ expression: probe, plinth: shown(outcomeOf(probe, folder)), of: expression })),
    ];
  });
  const answers = askConsole(
    tofu,
    folder,
    questions.map(({ expression }) => expression),
  );
  const reported = new Set<string>();
  for (const [index, { expression, plinth, of = expression }] of questions.entries()) {
    if (answers[index] === plinth || reported.has(of)) continue;
    reported.add(of);
    // A few of OpenTofu's functions mark their result only once it is known. Plinth marks it in the plan too.
    if (expression.startsWith(`try([${MARKS_OF}`) && answers[index]!.includes("null") && !plinth.includes("null"))
      continue;
    differences.push({ expression, tofu: answers[index]!, plinth });
  }
  return { tally, differences };
}
