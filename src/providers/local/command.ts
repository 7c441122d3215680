import { existsSync, mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { OUTPUT_LIMIT, runScript, type ScriptResult } from "../../host/run-script.ts";
import { codeOf, messageOf, PlinthError } from "../../model/diagnostic.ts";
import type { PropertyChange } from "../../model/diff.ts";
import { parseDuration } from "../../model/duration.ts";
import { t } from "../../sdk/package/builder.ts";
import type { ResourceContext } from "../../sdk/package/context.ts";
import type { Values } from "../../sdk/package/infer.ts";
import { define, type Root } from "./root.ts";

/** Linux allows one argument or variable 128 KiB. */
const LARGEST_ARGUMENT = 120 * 1024;
const SHOWN_LINES = 40;
/** The deployment's own keys are none of a script's business. */
const WITHHELD = /^(PLINTH|PULUMI)_CONFIG_PASSPHRASE/;
/** A change to one of these runs a script; a change to another input is just recorded. */
const EFFECTIVE: readonly unknown[] = ["create", "update", "environment", "stdin", "dir", "interpreter"];

const argument = t.string().check((text) => {
  if (text.includes("\0")) return "must not hold a NUL character";
  return Buffer.byteLength(text) > LARGEST_ARGUMENT ? "must not be over 120 KiB; use `stdin` or a file" : undefined;
});

const inputs = {
  create: argument.optional().describe("The script that runs when the resource is created."),
  update: argument.optional().describe("The script that runs on a change. Without it, a change replaces the resource."),
  delete: argument.optional().describe("The script that runs when the resource is deleted."),
  environment: t.map(argument).check(checkNames).optional().describe("Variables to add to the scripts' environment."),
  stdin: t.string().optional().describe("Text for the scripts' standard input."),
  dir: argument.optional().describe("The folder to run in, relative to the provider's root."),
  interpreter: t
    .list(argument)
    .check((words) => (words[0] ? undefined : "must name a program"))
    .optional()
    .describe('The program and arguments that a script is appended to. By default ["/bin/sh", "-c"].'),
  triggers: t.list(t.any()).optional().replaceOnChange().describe("Values whose change replaces the resource."),
  timeout: t.string().check(checkDuration).optional().describe('How long each script may run, such as "40s" or "5m".'),
};
type Inputs = Values<typeof inputs>;
type Context = ResourceContext<Root>;
type Printed = { readonly stdout: string; readonly stderr: string };

export const command = define.resource({
  description: "Scripts that run on the machine that runs the deployment.",
  inputs,
  outputs: {
    stdout: t.string().secretWith().describe("What the last script printed, without its final newline."),
    stderr: t.string().secretWith().describe("The same for its standard error."),
  },

  check({ create, update, delete: remove }, report) {
    if ((create ?? update ?? remove) === undefined)
      report("create", "is required, unless there is `update` or `delete`");
  },

  plan({ inputs: given, prior, changes }) {
    if (!prior) return {};
    const updatable = given.update !== undefined;
    const runs = (change: PropertyChange): boolean =>
      EFFECTIVE.includes(change.path[0]) && (updatable || change.path[0] !== "update");
    const rerun = prior.unfinished !== undefined || changes.some(runs);
    return {
      changes: changes.map((change) => (runs(change) && !updatable ? { ...change, replaces: true } : change)),
      outputs: rerun || changes.some(({ replaces }) => replaces) ? undefined : prior.outputs,
      // A delete script usually undoes what a create script does, so it must not come after the new one.
      deleteBeforeReplace: prior.inputs.delete !== undefined,
      memo: rerun,
    };
  },

  async create(given, context) {
    return { outputs: await run("create", given, undefined, context) };
  },

  async update(given, prior, context) {
    return context.memo ? { outputs: await run("update", given, prior.outputs, context) } : {};
  },

  delete: (prior, context) => run("delete", prior.inputs, prior.outputs, context),
});

function checkNames(variables: { readonly [name: string]: string }): string | undefined {
  return Object.keys(variables).some((name) => !/^[^=\0]+$/.test(name))
    ? 'has a name that is empty or holds "="'
    : undefined;
}

function checkDuration(text: string): string | undefined {
  try {
    parseDuration(text);
    return undefined;
  } catch {
    return "must be a duration, such as 40s, 5m or 1h30m";
  }
}

async function run(
  phase: "create" | "update" | "delete",
  given: Inputs,
  last: Printed | undefined,
  context: Context,
): Promise<Printed> {
  const script = given[phase];
  if (script === undefined) return { stdout: "", stderr: "" };
  const inherited = Object.entries(context.environment).filter(([name]) => !WITHHELD.test(name));
  const passable = last && !last.stdout.includes("\0") && Buffer.byteLength(last.stdout) <= LARGEST_ARGUMENT;
  const result = await runScript({
    argv: [...(given.interpreter ?? ["/bin/sh", "-c"]), script],
    cwd: workingFolder(given, phase, context),
    env: {
      ...Object.fromEntries(inherited),
      PLINTH_COMMAND_STDOUT: passable ? last.stdout : undefined,
      ...given.environment,
    },
    stdin: given.stdin,
    timeoutMs: given.timeout === undefined ? undefined : parseDuration(given.timeout),
    signal: context.signal,
    onOutput: context.isSecret() ? undefined : (chunk) => showProgress(chunk, context),
  });
  if (result.code !== 0 || result.timedOut) throw failure(phase, given, result, context);
  for (const stream of ["stdout", "stderr"] as const) {
    if (result[stream].truncated)
      context.log.warn(`only the last ${OUTPUT_LIMIT / 1024 ** 2} MiB of the script's ${stream} was kept`);
  }
  return { stdout: result.stdout.text, stderr: result.stderr.text };
}

function workingFolder({ dir = "." }: Inputs, phase: string, { client: root }: Context): string {
  const folder = resolve(root.path, dir);
  if (folder === root.path) mkdirSync(folder, { recursive: true });
  if (existsSync(folder)) return folder;
  // Running it anywhere else could act on the wrong files.
  throw new PlinthError(`the ${phase} script cannot run in ${JSON.stringify(dir)}: there is no such folder`, {
    path: ["dir"],
    hint: "Make the folder, or have the command depend on the resource that makes it.",
  });
}

/** Whole lines only: a part of one could be a part of a secret, which nothing would recognize. */
function showProgress(chunk: Buffer, context: Context): void {
  const line = chunk
    .toString()
    .split(/\r?\n|\r/)
    .at(-2);
  if (line && line.length < 500) context.status(stripVTControlCharacters(line));
}

function failure(phase: string, given: Inputs, result: ScriptResult, context: Context): PlinthError {
  const subject = `the ${phase} script`;
  if (result.error) {
    const reason = codeOf(result.error) === "ENOENT" ? "its interpreter was not found" : messageOf(result.error);
    return new PlinthError(`${subject} could not start: ${reason}`, { path: ["interpreter"] });
  }
  let message = `${subject} ${result.signal ? `was ended by ${result.signal}` : `exited with status ${result.code}`}`;
  if (result.timedOut) message = `${subject} was stopped after its timeout of ${given.timeout}`;
  if (context.isSecret())
    return new PlinthError(message, { hint: "Its output is not shown, because it has a secret input." });
  const tails = [result.stdout, result.stderr].map(({ text }) => text.split("\n").slice(-SHOWN_LINES).join("\n"));
  return new PlinthError(message, { detail: stripVTControlCharacters(tails.filter(Boolean).join("\n")) || undefined });
}
