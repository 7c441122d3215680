import { PlinthError } from "../../model/diagnostic.ts";
import { parseUrn } from "../../model/urn.ts";
import { ownStackName } from "../../project/names.ts";
import { PulumiBackend } from "../../stack/pulumi-backend/layout.ts";
import { chosenStack } from "../../stack/selection.ts";
import { StackStorage } from "../../stack/storage.ts";
import type { Workspace } from "../../stack/workspace.ts";
import type { StateWriter } from "../../state/state-writer.ts";
import { didYouMean } from "../../util/suggest.ts";
import type { PulumiImportOptions } from "../options.ts";
import { importDeployment } from "./import.ts";
import { warnOfUntracked } from "./import-stack.ts";

/** Gives the stacks that it imported. After an interruption each is there whole or not at all, so it can be run again. */
export function importFromBackend(
  workspace: Workspace,
  url: string,
  options: PulumiImportOptions,
): Promise<StackStorage[]> {
  return PulumiBackend.with(url, workspace.context, async (backend) => {
    const imported: StackStorage[] = [];
    for (const name of await chooseStacks(workspace, backend, options)) {
      const storage = await StackStorage.at(workspace, name);
      if (options.force || (await storage.state.read({ secrets: "sealed" })).records.length === 0) {
        await importStack(storage, backend, options);
        imported.push(storage);
        continue;
      }
      const message = `Plinth has a state for the stack ${name} already, which may be newer than Pulumi's`;
      const hint = "It was left as it is. To replace it with Pulumi's, add --force.";
      if (!options.all) throw new PlinthError(message, { hint });
      workspace.context.notify({ severity: "warning", message, hint });
    }
    return imported;
  });
}

async function chooseStacks(
  workspace: Workspace,
  backend: PulumiBackend,
  { stack, all }: PulumiImportOptions,
): Promise<string[]> {
  const project = workspace.context.project.name;
  if (all && stack !== undefined) throw new PlinthError("--all cannot be used with --stack");
  const stacks = await backend.listStacks();
  if (stacks.length === 0) {
    throw new PlinthError(`Pulumi has no stack of the project ${project} in ${backend.url}`, {
      hint: "Give the URL that `pulumi whoami --verbose` prints. It names the place that holds the folder .pulumi.",
    });
  }
  if (all) return stacks;
  const only = stacks.length === 1 ? stacks[0] : undefined;
  const name = stack === undefined ? ((await chosenStack(workspace)) ?? only) : ownStackName(stack, project);
  if (name !== undefined && stacks.includes(name)) return [name];
  const choices = `It has: ${stacks.join(", ")}. Name one with --stack, or give --all.`;
  if (name === undefined) throw new PlinthError(`Pulumi has several stacks in ${backend.url}`, { hint: choices });
  throw new PlinthError(`Pulumi has no stack ${name} in ${backend.url}`, { hint: didYouMean(name, stacks) ?? choices });
}

async function importStack(
  storage: StackStorage,
  backend: PulumiBackend,
  { force, lockTimeoutMs }: PulumiImportOptions,
): Promise<void> {
  const { name, project, workspace } = storage;
  const { deployment, tags, locked } = await backend.read(name);
  if (locked && !force) {
    throw new PlinthError(`Pulumi holds the lock of the stack ${name}, so its state may still be changing`, {
      hint: "Wait for that run to end. If it is certainly over, add --force.",
    });
  }
  const { records, secrets } = await importDeployment(deployment, storage.keyring);
  const foreign = records
    .map(({ urn }) => parseUrn(urn))
    .find((urn) => urn.stack !== name || urn.project !== project.name);
  if (foreign) {
    throw new PlinthError(`Pulumi's stack ${name} holds resources of ${foreign.project}/${foreign.stack}`, {
      hint: `To import it all the same, run: pulumi stack export --stack ${name} | plinth stack import --stack ${name} --force`,
    });
  }
  const store = async (writer: StateWriter): Promise<void> => {
    warnOfUntracked(workspace, writer.state.records, records, writer.state.version);
    if (tags) writer.annotate({ tags });
    const key = writer.state.secrets ?? (await storage.configKeySettings()) ?? secrets;
    await writer.commit(records, { kind: "stack-import", result: "succeeded", message: `from ${backend.url}` }, key);
  };
  const request = { lockTimeoutMs, replaceDamaged: force, replacesState: true };
  if (await storage.state.createWith(await storage.writeOptions("stack import", request), store))
    await storage.noteIgnoredBackend();
  else await storage.write("stack import", request, store);
}
