import { type Command, Option } from "commander";
import { type ConfigInputs, type Stack, type StoredResource, secretValue } from "../../api/index.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { reveal } from "../../model/secrecy.ts";
import { describeUrn, type Urn } from "../../model/urn.ts";
import { toPlainJson } from "../../model/value-json.ts";
import { confirm, requireConfirmable } from "../confirm.ts";
import {
  action,
  assignments,
  jsonOption,
  lockTimeoutOption,
  repeated,
  type StackFlag,
  showSecretsOption,
  stackOption,
  subcommand,
  withExamples,
  yesOption,
} from "../define.ts";
import { mapLines } from "../display/stored.ts";
import { indent, printable } from "../display/text.ts";
import { readValue } from "../input.ts";
import type { Session } from "../session.ts";
import { defineMove } from "./state-move.ts";
import { defineRecover } from "./state-recover.ts";

interface Flags extends StackFlag {
  readonly yes?: boolean;
  readonly lockTimeout?: number;
}

export function define(state: Command, session: Session): void {
  state.addOption(stackOption()).addOption(lockTimeoutOption());
  state.description("Edit the state, and no resource. A resource is named by its URN, a unique name or a glob.");
  withExamples(state, ["plinth state unprotect database"]);
  defineDelete(state, session);
  defineRename(state, session);
  defineProtection(state, session, "protect");
  defineProtection(state, session, "unprotect");
  defineTaint(state, session, "taint");
  defineTaint(state, session, "untaint");
  defineMove(state, session);
  defineSetProvider(state, session);
  definePending(state, session);
  defineRecover(state, session);
}

/** Only `delete` and `move` take something from the stack, so only they ask. The others take `--yes`, as Pulumi's do. */
const ignoredYesOption = (): Option => yesOption().hideHelp();

async function edit(
  session: Session,
  flags: Flags,
  done: string,
  change: (state: Stack["state"], lock: { readonly lockTimeoutMs?: number }) => Promise<readonly Urn[]>,
): Promise<void> {
  const stack = await session.openStack(flags.stack);
  const urns = await change(stack.state, { lockTimeoutMs: flags.lockTimeout });
  session.out.lines(
    urns.length > 0 ? urns.map((urn) => printable(`${done} ${describeUrn(urn)}`)) : ["Nothing changed."],
  );
}

function defineDelete(state: Command, session: Session): void {
  const command = subcommand(state, "delete <resource>", "stop tracking a resource, and leave it as it is", [
    "plinth state delete old-bucket",
  ])
    .aliases(["rm", "remove"])
    .option("--force", "even if it is protected")
    .option("--target-dependents", "and what depends on it")
    .addOption(yesOption());
  action<Flags & { force?: boolean; targetDependents?: boolean }, [string]>(command, (flags, selector) => {
    requireConfirmable(session, flags);
    const ask = (urns: readonly Urn[]): Promise<boolean> => {
      session.out.lines(urns.map((urn) => printable(`- ${describeUrn(urn)}`)));
      return confirm(session, "Stop tracking these resources?");
    };
    const options = { force: flags.force, targetDependents: flags.targetDependents };
    return edit(session, flags, "No longer tracking", (state, lock) =>
      state.delete(selector, { ...lock, ...options, confirm: flags.yes ? undefined : ask }),
    );
  });
}

function defineRename(state: Command, session: Session): void {
  const command = subcommand(state, "rename <resource> <name>", "give a resource another name", [
    "plinth state rename db database",
  ]).addOption(ignoredYesOption());
  action<Flags, [string, string]>(command, (flags, selector, name) =>
    edit(session, flags, "Renamed to", (state, lock) => state.rename(selector, name, lock)),
  );
}

function defineProtection(state: Command, session: Session, verb: "protect" | "unprotect"): void {
  const summary = verb === "protect" ? "guard resources against deletion" : "let protected resources be deleted";
  const command = subcommand(state, `${verb} [resources...]`, summary, [`plinth state ${verb} database`])
    .option("--all", "every resource of the stack")
    .addOption(ignoredYesOption());
  action<Flags & { all?: boolean }, [string[]]>(command, (flags, selectors) => {
    if ((flags.all ?? false) === selectors.length > 0) throw new PlinthError("name the resources, or give --all");
    return edit(session, flags, verb === "protect" ? "Protected" : "Unprotected", (state, lock) =>
      state[verb](flags.all ? ["*"] : selectors, lock),
    );
  });
}

function defineTaint(state: Command, session: Session, verb: "taint" | "untaint"): void {
  const summary = verb === "taint" ? "have the next update replace resources" : "undo `state taint`";
  const command = subcommand(state, `${verb} <resources...>`, summary, [`plinth state ${verb} server`]);
  action<Flags, [string[]]>(command.addOption(ignoredYesOption()), (flags, selectors) =>
    edit(session, flags, verb === "taint" ? "Tainted" : "Untainted", (state, lock) => state[verb](selectors, lock)),
  );
}

interface ProviderFlags extends Flags {
  readonly set?: readonly string[];
  readonly setSecret?: readonly string[];
}

function defineSetProvider(state: Command, session: Session): void {
  const summary = "tie resources to another provider, or change a provider's stored settings";
  const command = subcommand(state, "set-provider <resource> [provider]", summary, [
    "plinth state set-provider 'logs-*' west",
    "plinth state set-provider old-account --set region=us-west-2 --set-secret token",
  ])
    .option("--set <key=value>", "change a setting of the provider named first; repeatable", repeated)
    .option(
      "--set-secret <key[=value]>",
      "the same for a secret; with no value, read it from a pipe or a prompt",
      repeated,
    )
    .addOption(ignoredYesOption());
  action<ProviderFlags, [string, string?]>(command, async (flags, selector, provider) => {
    if ((provider === undefined) === (!flags.set && !flags.setSecret)) {
      throw new PlinthError("name either the provider to move the resource to, or the settings to change", {
        hint: "For examples, run: plinth state set-provider --help",
      });
    }
    const change = provider === undefined ? { config: await settingsOf(session, flags) } : { provider };
    await edit(session, flags, "Changed", (state, lock) => state.setProvider(selector, { ...lock, ...change }));
  });
}

async function settingsOf(session: Session, { set, setSecret = [] }: ProviderFlags): Promise<ConfigInputs> {
  const typed: string[] = [];
  for (const text of setSecret)
    typed.push(text.includes("=") ? text : `${text}=${await readValue(session, text, true)}`);
  const secrets = assignments("--set-secret", typed).map(([key, value]) => [key, secretValue(value)]);
  return Object.fromEntries([...assignments("--set", set), ...secrets]);
}

interface PendingFlags extends Flags {
  readonly import?: string;
  readonly dismiss?: boolean;
  readonly json?: boolean;
  readonly showSecrets?: boolean;
}

function definePending(state: Command, session: Session): void {
  const command = subcommand(
    state,
    "pending [resource]",
    "list interrupted operations, or resolve an interrupted create",
    ["plinth state pending", "plinth state pending database --import db-4711"],
  )
    .addOption(new Option("--import <id>", "it was made, and has this ID").conflicts(["dismiss", "json"]))
    .addOption(new Option("--dismiss", "it was not made").conflicts("json"))
    .addOption(jsonOption())
    .addOption(showSecretsOption())
    .addOption(ignoredYesOption());
  action<PendingFlags, [string?]>(command, async (flags, selector) => {
    const resolving = flags.import !== undefined || flags.dismiss === true;
    if (resolving !== (selector !== undefined)) {
      throw new PlinthError("to resolve an interrupted create, name the resource and give --import ID or --dismiss");
    }
    if (selector === undefined) return listPending(session, flags);
    const resolution = flags.import === undefined ? ({ dismiss: true } as const) : { importId: flags.import };
    return edit(session, flags, flags.dismiss ? "Dismissed" : "Imported", (state, lock) =>
      state.settlePending(selector, { ...lock, ...resolution }),
    );
  });
}

async function listPending(session: Session, { stack: name, json, showSecrets }: PendingFlags): Promise<void> {
  const stack = await session.openStack(name);
  const pending = await stack.state.pending({ showSecrets });
  const inputsOf = ({ inputs }: StoredResource): StoredResource["inputs"] => (showSecrets ? reveal(inputs) : inputs);
  if (json) {
    return session.json(
      pending.map((each) => ({
        urn: each.urn,
        operation: each.pending,
        id: each.id,
        inputs: toPlainJson(inputsOf(each)),
      })),
    );
  }
  if (pending.length === 0) return session.say(`Stack ${stack.name} has no interrupted operations.`);
  for (const resource of pending) {
    session.say(`${describeUrn(resource.urn)}: ${resource.pending} interrupted`);
    session.out.lines(indent(mapLines(inputsOf(resource)), "    "));
  }
  if (!pending.some((resource) => resource.pending === "create")) return;
  session.out.lines([
    "",
    "If it was made:  plinth state pending NAME --import ID",
    "If it was not:   plinth state pending NAME --dismiss",
  ]);
}
