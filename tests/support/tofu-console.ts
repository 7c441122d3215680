// Evaluates expressions with Plinth and with `tofu console`, and lists where the two differ.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { typeConstraintOf } from "../../src/runtimes/terraform/eval/constraint.ts";
import { parseExpression } from "../../src/runtimes/terraform/syntax/parse.ts";
import { Problems } from "../../src/runtimes/terraform/syntax/problems.ts";
import {
  applyDefaults,
  convert,
  EPHEMERAL,
  formatType,
  formatValue,
  type TfValue,
  TRUE,
  unknownValue,
  ValueError,
  withMarks,
} from "../../src/runtimes/terraform/values/index.ts";
import { FILES, UNKNOWN_VARIABLES } from "./expression-generator.ts";
import { evaluateText, scopeOf } from "./hcl.ts";

function constraintOf(text: string) {
  const problems = new Problems();
  const type = typeConstraintOf(parseExpression({ path: "<type>", text }, problems)!, problems);
  problems.throwIfAny();
  return type;
}

const variables: Record<string, TfValue> = { "var.e": withMarks(TRUE, EPHEMERAL) };
for (const [name, type] of Object.entries(UNKNOWN_VARIABLES))
  variables[`var.${name}`] = unknownValue(constraintOf(type));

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

const run = (tofu: string, cwd: string, args: string[], input = "") =>
  spawnSync(tofu, args, {
    cwd,
    env: { HOME: process.env.HOME, TF_CLI_CONFIG_FILE: "/dev/null", CHECKPOINT_DISABLE: "1" },
    input,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });

/** What the console prints for each line. It stops at an error, so the lines must have none. */
function askConsole(tofu: string, folder: string, lines: string[]) {
  const input = lines.map((line) => `${line}\n${SEPARATOR}\n`).join("");
  const { status, stdout, stderr } = run(tofu, folder, ["console", "-no-color", "-state=../terraform.tfstate"], input);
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

/** Passes each value to a module's variable of that type. */
export function compareConversions(tofu: string, emptyFolder: string, cases: { type: string; value: string }[]) {
  const folder = prepareFolder(emptyFolder);
  mkdirSync(join(folder, "child"));
  const configure = (indexes: number[]) => {
    const lines = (line: (index: number) => string) => indexes.map((index) => `${line(index)}\n`).join("");
    const declarations = lines((i) => `variable "v${i}" { type = ${cases[i]!.type} }`);
    writeFileSync(
      join(folder, "child/main.tf"),
      `${declarations}output "all" { value = [${lines((i) => `var.v${i},`)}] }`,
    );
    writeFileSync(
      join(folder, "call.tf"),
      `module "m" {\n${lines((i) => `v${i} = ${cases[i]!.value}`)}source = "./child"\n}`,
    );
  };
  configure([...cases.keys()]);
  run(tofu, folder, ["get"]);
  const { diagnostics } = JSON.parse(run(tofu, folder, ["validate", "-json"]).stdout);
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const refused = new Set(errors.map(({ detail }) => Number(/module\.m\.var\.v(\d+)/.exec(detail)![1])));
  const accepted = [...cases.keys()].filter((index) => !refused.has(index));
  configure(accepted);
  const questions = accepted.flatMap((_, at) => [`module.m.all[${at}]`, `type(module.m.all[${at}])`]);
  const answers = askConsole(tofu, folder, questions);
  const differences = cases.flatMap(({ type, value }, index) => {
    const at = accepted.indexOf(index) * 2;
    const [theirs, ours] = [at < 0 ? "error" : `${answers[at]} ${answers[at + 1]}`, converted(value, type)];
    return theirs === ours ? [] : [{ expression: `${value} as ${type}`, tofu: theirs, plinth: ours }];
  });
  return { tally: { values: accepted.length, errors: refused.size }, differences };
}

function converted(text: string, type: string) {
  try {
    const constraint = constraintOf(type);
    const value = convert(applyDefaults(outcomeOf(text) as TfValue, constraint), constraint);
    return `${formatValue(value)} ${formatType(value.type)}`;
  } catch (error) {
    if (error instanceof ValueError) return "error";
    throw error;
  }
}
