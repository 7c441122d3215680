import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { describeExit } from "../../../../host/owned-process.ts";
import { runScript } from "../../../../host/run-script.ts";
import { PlinthError } from "../../../../model/diagnostic.ts";
import type { CallContext } from "../../../../model/provider.ts";
import { evaluate } from "../../eval/evaluate.ts";
import type { Scope } from "../../eval/scope.ts";
import { type Body, bodySchema } from "../../syntax/body.ts";
import type { Problems } from "../../syntax/problems.ts";
import {
  aType,
  boolType,
  listType,
  mapType,
  objectValue,
  stringType,
  type TfType,
  type TfValue,
  toPlain,
  tryConvert,
  unmarkDeep,
} from "../../values/index.ts";
import type { TerraformRun } from "../run.ts";

const ARGUMENTS: ReadonlyMap<string, TfType> = new Map<string, TfType>([
  ["command", stringType],
  ["interpreter", listType(stringType)],
  ["working_dir", stringType],
  ["environment", mapType(stringType)],
  ["quiet", boolType],
]);
const SCHEMA = bodySchema({ required: ["command"], optional: [...ARGUMENTS.keys()] });

interface Arguments {
  readonly command?: string | null;
  readonly interpreter?: readonly (string | null)[] | null;
  readonly working_dir?: string | null;
  readonly environment?: Readonly<Record<string, string | null>> | null;
  readonly quiet?: boolean | null;
}

/** An object with the arguments that the block sets. */
export function decodeLocalExec(body: Body, scope: Scope, problems: Problems): TfValue {
  const entries = [...body.content(SCHEMA, problems).attributes].flatMap(([name, { expression }]) => {
    const type = ARGUMENTS.get(name) as TfType;
    const value = tryConvert(evaluate(expression, scope, problems), type);
    if (!value) problems.add(expression.range, `\`${name}\` must be ${aType(type)}`);
    return value ? [[name, value] as const] : [];
  });
  return objectValue(entries);
}

export async function runLocalExec(config: TfValue, { options }: TerraformRun, context: CallContext): Promise<void> {
  if (!config.whollyKnown) throw new PlinthError("an argument of the local-exec provisioner is not known");
  const { command, interpreter, working_dir, environment, quiet } = toPlain(unmarkDeep(config)) as Arguments;
  if (!command) throw new PlinthError("the `command` of the local-exec provisioner is empty");
  // What a command prints may be made from any of its arguments.
  const hidden = config.deepMarks !== 0;
  const say = (message: string): void => context.log({ severity: "info", message });
  if (hidden) say("local-exec: its output is not shown, because an argument is sensitive or ephemeral");
  else if (!quiet) say(`local-exec: ${command}`);

  const program = interpreter?.filter((part) => part !== null) ?? [];
  const variables = Object.entries(environment ?? {}).flatMap(([name, value]) =>
    value === null ? [] : [[name, value]],
  );
  const printed = new PassThrough();
  const lines = createInterface({ input: printed, crlfDelay: Number.POSITIVE_INFINITY }).on("line", say);
  const result = await runScript({
    argv: [...(program.length > 0 ? program : ["/bin/sh", "-c"]), command],
    cwd: resolve(options.configuration.context.directory, working_dir ?? "."),
    env: { ...options.environment, ...Object.fromEntries(variables) },
    ...{ stdin: undefined, timeoutMs: undefined, signal: context.signal, keepDaemons: true },
    onOutput: hidden ? undefined : (chunk) => printed.write(chunk),
  });
  printed.end();
  await once(lines, "close");
  if (result.code === 0) return;
  const output = hidden ? "" : [result.stdout.text, result.stderr.text].filter(Boolean).join("\n");
  const reason = result.error ? `could not start${hidden ? "" : `: ${result.error.message}`}` : describeExit(result);
  throw new PlinthError(`the command of the local-exec provisioner ${reason}`, { detail: output || undefined });
}
