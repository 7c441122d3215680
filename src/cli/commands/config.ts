import { type Command, Option } from "commander";
import { PlinthError } from "../../model/diagnostic.ts";
import { reveal } from "../../model/secrecy.ts";
import type { Value } from "../../model/value.ts";
import { toPlainJson } from "../../model/value-json.ts";
import { containsSecret } from "../../model/value-walk.ts";
import { didYouMean } from "../../util/suggest.ts";
import {
  action,
  jsonOption,
  type StackFlag,
  showSecretsOption,
  stackOption,
  subcommand,
  withExamples,
} from "../define.ts";
import { isStructured, plainText, printValue } from "../display/stored.ts";
import { tableLines } from "../display/table.ts";
import { readValue } from "../input.ts";
import type { Session } from "../session.ts";

interface Flags extends StackFlag {
  readonly json?: boolean;
  readonly showSecrets?: boolean;
  readonly path?: boolean;
  readonly secret?: boolean;
  readonly type?: "string";
}

const UNKNOWN_OPTION = "error: unknown option\nIf it is the value, pipe it in, or put -- before the key.\n";

const pathOption = (): Option => new Option("--path", "the key is a path into a structured value, like db.hosts[0]");

export function define(config: Command, session: Session): void {
  withExamples(config.addOption(stackOption()), ["plinth config", "plinth config set --secret token"]);

  const list = subcommand(config, "list", "list the config (the default)", ["plinth config list --json"], {
    isDefault: true,
  });
  list.alias("ls").addOption(jsonOption()).addOption(showSecretsOption());
  action<Flags>(list, (flags) => listConfig(session, flags));

  const get = subcommand(config, "get <key>", "print one value, even if it is a secret", ["plinth config get name"]);
  get.addOption(pathOption()).addOption(jsonOption());
  action<Flags, [string]>(get, (flags, key) => getConfig(session, flags, key));

  const set = subcommand(config, "set <key> [value]", "set a value; with none, read it from a pipe or a prompt", [
    "plinth config set aws:region us-west-2",
    "plinth config set --path 'db.hosts[0]' db1",
    "plinth config set --secret tlsKey < key.pem",
  ])
    .option("--secret", "encrypt it")
    .addOption(new Option("--plaintext", "do not encrypt it (the default)").conflicts("secret"))
    .addOption(pathOption())
    .addOption(new Option("--type <type>", "with --path, keep 3 or true as text").choices(["string"]));
  // A value that starts with a dash, as a PEM file does, is taken for an option, and the error would print it.
  set.configureOutput({
    outputError: (text, write) => write(text.startsWith("error: unknown option") ? UNKNOWN_OPTION : text),
  });
  action<Flags, [string, string?]>(set, async ({ stack: name, path, secret, type }, key, value) => {
    const stack = await session.openStack(name);
    await stack.config.set(key, value ?? (await readValue(session, key, secret)), { path, secret, type });
  });

  const remove = subcommand(config, "rm <key>", "remove a value", ["plinth config rm name"]);
  action<Flags, [string]>(remove.addOption(pathOption()), async ({ stack, path }, key) => {
    await (await session.openStack(stack)).config.remove(key, { path });
  });
}

async function listConfig(session: Session, { stack: name, json, showSecrets }: Flags): Promise<void> {
  const stack = await session.openStack(name);
  const entries = [...(await stack.config.list({ showSecrets }))];
  if (json) return session.json(Object.fromEntries(entries.map(([key, value]) => [key, toJson(value, showSecrets)])));
  if (entries.length === 0) return session.say(`Stack ${stack.name} has no config.`);
  const ownPrefix = `${stack.project.name}:`;
  const rows = entries.map(([key, value]) => [
    key.startsWith(ownPrefix) ? key.slice(ownPrefix.length) : key,
    plainText(showSecrets ? reveal(value) : value),
  ]);
  session.out.lines(tableLines(["KEY", "VALUE"], rows, session.out.paint));
}

async function getConfig(session: Session, { stack: name, json, path }: Flags, key: string): Promise<void> {
  const stack = await session.openStack(name);
  const value = await stack.config.get(key, { path, showSecrets: true });
  if (value === undefined) {
    const keys = [...(await stack.config.list()).keys()].map((known) => known.replace(`${stack.project.name}:`, ""));
    throw new PlinthError(`stack ${stack.name} has no config value ${JSON.stringify(key)}`, {
      hint: didYouMean(key, keys) ?? "To list its config, run: plinth config",
    });
  }
  if (json) session.json(toJson(value, true));
  else printValue(session.out, reveal(value));
}

/** Pulumi's shape. A secret that is not shown has no `value`. */
function toJson(value: Value, showSecrets = false): object {
  const secret = containsSecret(value);
  if (secret && !showSecrets) return { secret };
  const plain = reveal(value);
  return { value: plainText(plain), objectValue: isStructured(plain) ? toPlainJson(plain) : undefined, secret };
}
