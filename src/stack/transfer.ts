// The edits that span two stacks. Each first marks its source as unfinished, which stops every other write to it. It
// then stores the resources in the destination, and only then takes them from the source. So a kill loses nothing,
// no run can delete what the other stack has taken over, and the same command finishes the edit.
import { rm } from "node:fs/promises";
import { basename } from "node:path";
import { readTextIfPresent, writeAtomically } from "../host/files.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { describeUrn, type Urn } from "../model/urn.ts";
import { containsSecret } from "../model/value-walk.ts";
import { ownStackName, parseStackAddress } from "../project/names.ts";
import { StackFile } from "../project/stack-file.ts";
import { isTerraformProject } from "../project/terraform-folder.ts";
import { planMove } from "../state/move.ts";
import type { ResourceRecord } from "../state/record.ts";
import { moveToStack } from "../state/rename.ts";
import type { StateWriter } from "../state/state-writer.ts";
import { shellWord } from "../util/shell.ts";
import type { LockOptions, MoveOptions } from "./options.ts";
import { refuseIfPulumiHas } from "./pulumi-backend/guard.ts";
import { chosenStack, findStack, saveSelection } from "./selection.ts";
import { StackStorage } from "./storage.ts";

export async function moveResources(
  source: StackStorage,
  selectors: readonly string[],
  destinationName: string,
  { includeParents, confirm, lockTimeoutMs }: MoveOptions,
): Promise<Urn[]> {
  if (isTerraformProject(source.project)) {
    const hint = "Give this configuration a `removed` block with `destroy = false`, and the other an `import` block.";
    throw new PlinthError("a Terraform configuration's resources are moved in the configurations, not in the state", {
      hint,
    });
  }
  const destination = await findDestination(source, destinationName);
  const [stack, project] = [destination.name, destination.project.name];
  const flags = `--source ${source.name} --dest ${project}/${stack}${includeParents ? " --include-parents" : ""}`;
  const command = `plinth state move ${flags} ${selectors.map(shellWord).join(" ")}`;
  const note = {
    kind: "edit",
    result: "succeeded",
    message: `state move from ${source.name} to ${project}/${stack}`,
  } as const;

  return source.write("state move", { lockTimeoutMs, finishes: command }, (from) =>
    destination.write("state move", { lockTimeoutMs }, async (to) => {
      const resuming = from.state.unfinishedEdit !== undefined;
      const move = planMove(from.state.records, to.state.records, {
        selectors,
        includeParents,
        stack,
        project,
        resuming,
      });
      for (const [urn, dependency] of move.broken) {
        const message = `its dependency on ${describeUrn(dependency)} is dropped, because the two will be in different stacks`;
        source.workspace.context.notify({ severity: "warning", urn, message });
      }
      if (confirm && !(await confirm([...move.moved.keys()])))
        throw new PlinthError("the edit was declined; nothing was changed");
      // A key that is not available has to stop the move before it has begun.
      await to.prepareForSecrets(move.destination.some(holdsSecret) ? "certain" : "possible");
      await markUnfinished(from, command);
      await to.commit(move.destination, note);
      from.annotate({ unfinishedEdit: undefined });
      await from.commit(move.source, note);
      return [...move.moved.values()];
    }),
  );
}

const holdsSecret = ({ inputs, outputs }: ResourceRecord): boolean => containsSecret([inputs, outputs]);

async function findDestination({ workspace, name, project: own }: StackStorage, text: string): Promise<StackStorage> {
  const { project, stack } = parseStackAddress(text, own.name);
  if (project === own.name && stack === name) throw new PlinthError(`the resources are in the stack ${name} already`);
  if (project === own.name) return findStack(workspace, stack);
  const destination = await StackStorage.at(await workspace.otherProject(project), stack);
  if (await destination.state.store.exists()) return destination;
  throw new PlinthError(`there is no stack ${project}/${stack} in ${(await workspace.backend()).url}`, {
    hint: "Resources move only within a backend. Make the stack there first, with `plinth stack init` in its project.",
  });
}

async function markUnfinished(writer: StateWriter, command: string): Promise<void> {
  if (writer.state.unfinishedEdit === command) return;
  writer.annotate({ unfinishedEdit: command });
  await writer.commit(writer.state.records, { kind: "edit", result: "succeeded", message: `began: ${command}` });
}

export async function renameStack(
  source: StackStorage,
  newName: string,
  { lockTimeoutMs }: LockOptions,
): Promise<StackStorage> {
  const { workspace, project, keyring } = source;
  const name = ownStackName(newName, project.name);
  if (isTerraformProject(project))
    throw new PlinthError("the stack of a Terraform configuration is a workspace, which cannot be renamed");
  if (name === source.name) throw new PlinthError(`the stack is named ${name} already`);
  const target = await StackStorage.at(workspace, name, { keyring });
  const command = `plinth stack rename --stack ${source.name} ${name}`;

  await source.write("stack rename", { lockTimeoutMs, finishes: command }, async (writer) => {
    const records = moveToStack(writer.state.records, name, project.name);
    const isCopied = writer.state.unfinishedEdit !== undefined && (await holdsAll(target, records));
    if (!isCopied && (await target.state.store.exists())) throw nameIsTaken(name);
    if (!isCopied) await refuseIfPulumiHas(workspace, name);
    const config = isCopied ? undefined : await configToCopy(source, name);
    await markUnfinished(writer, command);

    const options = await source.writeOptions("stack rename", { lockTimeoutMs });
    if (config) await writeAtomically(config.path, config.text);
    const rename = (draft: StateWriter): Promise<void> => {
      draft.annotate({ unfinishedEdit: undefined });
      return draft.commit(records, { kind: "rename", result: "succeeded", message: `from ${source.name}` });
    };
    const base = (await source.state.store.read())?.snapshot;
    if (!isCopied && !(await target.state.createWith(options, rename, base))) throw nameIsTaken(name);
    await target.state.takeHistoryFrom(source.state.store, options);

    if (workspace.hasStackFiles) {
      if ((await chosenStack(workspace)) === source.name) await saveSelection(workspace, name);
      if (!project.stackConfigFile) await rm(StackFile.pathOf(project, source.name), { force: true });
    }
    await writer.removeStack();
  });
  return target;
}

const nameIsTaken = (name: string): PlinthError =>
  new PlinthError(`the stack ${name} exists already`, { code: "stack-exists" });

/** Whether the stack is the copy that an interrupted rename made. */
async function holdsAll(stack: StackStorage, records: readonly ResourceRecord[]): Promise<boolean> {
  if (!(await stack.state.store.exists())) return false;
  const identity = ({ urn, id }: ResourceRecord): string => JSON.stringify([urn, id]);
  const held = new Set((await stack.state.read({ secrets: "open" })).records.map(identity));
  return records.every((record) => held.has(identity(record)));
}

async function configToCopy(
  { workspace, project, name }: StackStorage,
  newName: string,
): Promise<{ path: string; text: string } | undefined> {
  if (!workspace.hasStackFiles) return undefined;
  const path = StackFile.pathOf(project, newName);
  const [text, present] = [await readTextIfPresent(StackFile.pathOf(project, name)), await readTextIfPresent(path)];
  if (text === undefined || text === present) return undefined;
  if (present === undefined) return { path, text };
  throw new PlinthError(`${basename(path)} is here already, and differs from the stack's config file`, {
    hint: "Nothing was changed. Remove that file, or choose another name.",
  });
}
