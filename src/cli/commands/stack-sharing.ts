import type { Command } from "commander";
import type { SecretsProvider } from "../../api/index.ts";
import { passphraseFrom } from "../../api/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { action, lockTimeoutOption, type StackFlag, subcommand } from "../define.ts";
import { readInput } from "../input.ts";
import type { Session } from "../session.ts";

interface Flags extends StackFlag {
  readonly lockTimeout?: number;
}

export function defineMigrate(stack: Command, session: Session): void {
  const command = subcommand(stack, "migrate", "move the state and its history to another backend", [
    "plinth stack migrate --to s3://my-bucket/plinth",
  ])
    .requiredOption("--to <url>", "an s3://, postgres:// or file:// URL")
    .addOption(lockTimeoutOption());

  action<Flags & { to: string }>(command, async ({ stack: name, to, lockTimeout }) => {
    const moving = await session.openStack(name);
    session.say(`Moved stack ${moving.name} to ${await moving.migrate(to, { lockTimeoutMs: lockTimeout })}.`);
    session.say("To use it there, set PLINTH_BACKEND_URL, or `backend.url` in the project file.");
  });
}

export function defineChangeSecretsProvider(stack: Command, session: Session): void {
  const command = subcommand(
    stack,
    "change-secrets-provider <provider>",
    "re-encrypt the state's and the config's secrets",
    [
      "plinth stack change-secrets-provider passphrase",
      "plinth stack change-secrets-provider 'awskms://alias/plinth?region=eu-west-1'",
    ],
  ).addOption(lockTimeoutOption());

  action<Flags, [string]>(command, async ({ stack: name, lockTimeout }, provider) => {
    const changing = await session.openStack(name);
    const chosen = provider === "passphrase" ? { passphrase: await newPassphrase(session) } : { kmsUrl: provider };
    await changing.changeSecretsProvider(chosen, { lockTimeoutMs: lockTimeout });
    session.say(
      `Re-encrypted the secrets of stack ${changing.name}. Earlier states in its history keep their old key.`,
    );
  });
}

/** The key of a new stack. With `default`, it is chosen when the first secret is stored. */
export async function secretsProviderOf(session: Session, provider = "default"): Promise<SecretsProvider | undefined> {
  if (provider === "default") return undefined;
  if (provider !== "passphrase") return { kmsUrl: provider };
  return { passphrase: (await passphraseFrom(session.environment)) ?? (await newPassphrase(session)) };
}

/** From the terminal or standard input. PLINTH_CONFIG_PASSPHRASE will do where neither gives one. */
async function newPassphrase(session: Session): Promise<string> {
  if (session.interactive) {
    const passphrase = await session.require({ text: "New passphrase:", hidden: true });
    if (passphrase === (await session.require({ text: "New passphrase again:", hidden: true }))) return passphrase;
    throw new PlinthError("the two passphrases differ", { hint: "Nothing was changed." });
  }
  const piped = session.stdin.isTTY ? "" : (await readInput(session)).replace(/\r?\n$/, "");
  const passphrase = piped || (await passphraseFrom(session.environment));
  if (passphrase !== undefined) return passphrase;
  throw new PlinthError("no new passphrase was given", { hint: "Pipe it in, or set PLINTH_CONFIG_PASSPHRASE." });
}
