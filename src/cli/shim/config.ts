import type { ConfigInput } from "../../api/index.ts";
import { isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import { tryParseJson } from "../../model/json-text.ts";
import { isMap, type Value } from "../../model/value.ts";
import { type Invocation, parseFlags, SWITCH, TEXT } from "./invocation.ts";

interface Setting {
  readonly key: string;
  readonly value: ConfigInput;
  readonly secret: boolean;
}

export async function setAllConfig({ session, call, args }: Invocation): Promise<void> {
  const pairs = { ...TEXT, multiple: true } as const;
  const { values, positionals, tokens } = parseFlags(args, {
    plaintext: pairs,
    secret: pairs,
    path: SWITCH,
    json: TEXT,
  });
  if (positionals.length > 0) throw new PlinthError("each KEY=VALUE must follow --plaintext or --secret");
  // In the order given, since the items of a list can only be set one after another.
  const settings = tokens.flatMap((token): Setting[] => {
    if (token.kind !== "option" || token.value === undefined) return [];
    return token.name === "json" ? fromJson(token.value) : [fromPair(token.name, token.value)];
  });
  const { config } = await session.openStack(call.stack);
  for (const { key, value, secret } of settings) await config.set(key, value, { secret, path: values.path });
}

/** A path may hold `=` between its brackets. An error does not repeat what was typed, which may be a secret. */
function fromPair(flag: string, pair: string): Setting {
  const [, key, value] = /^((?:\["[^"]*"\]|[^=])+)=(.*)$/s.exec(pair) ?? [];
  if (key === undefined || value === undefined) throw new PlinthError(`--${flag} takes KEY=VALUE`);
  return { key, value, secret: flag === "secret" };
}

/** The shape that `config --json` prints. */
function fromJson(text: string): Setting[] {
  const parsed = tryParseJson<Value>(text);
  if (!isMap(parsed)) throw new PlinthError("--json takes a JSON object, as `config --json` prints");
  return Object.entries(parsed).map(([key, entry]) => {
    const value = isMap(entry) ? (entry.objectValue ?? entry.value) : undefined;
    if (!isMap(entry) || value === undefined || value === null)
      throw new PlinthError(`${JSON.stringify(key)} in --json has no \`value\``);
    return { key, value: value as ConfigInput, secret: entry.secret === true };
  });
}

/** As in Pulumi, removing a key that is not set is no error. */
export async function removeConfig({ session, call, args }: Invocation): Promise<void> {
  const { values, positionals } = parseFlags(args, { path: SWITCH });
  const { config } = await session.openStack(call.stack);
  for (const key of positionals) {
    await config.remove(key, { path: values.path }).catch((error: unknown) => {
      if (!isPlinthError(error) || error.diagnostics[0]?.code !== "config-not-set") throw error;
    });
  }
}
