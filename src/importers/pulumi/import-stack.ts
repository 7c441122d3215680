import { PlinthError } from "../../model/diagnostic.ts";
import { parseUrn } from "../../model/urn.ts";
import { ownStackName } from "../../project/names.ts";
import { FIRST_STACK, selectedStack } from "../../stack/selection.ts";
import { StackStorage } from "../../stack/storage.ts";
import { mayHoldObject } from "../../stack/stored-resources.ts";
import type { Workspace } from "../../stack/workspace.ts";
import type { ResourceRecord } from "../../state/record.ts";
import { moveToStack } from "../../state/rename.ts";
import type { ImportStackOptions } from "../options.ts";
import { importDeployment } from "./import.ts";

export async function importInto(
  workspace: Workspace,
  requested: string | undefined,
  text: string,
  { force, lockTimeoutMs }: ImportStackOptions,
): Promise<StackStorage> {
  const project = workspace.context.project.name;
  const chosen = requested === undefined ? await selectedStack(workspace) : ownStackName(requested, project);
  // One keyring opens the export and seals the state, so a passphrase is asked for once.
  const keyring = workspace.keyring(chosen ?? "in the export");
  const imported = await importDeployment(text, keyring);
  const origins = imported.records.map(({ urn }) => parseUrn(urn));
  const name = chosen ?? ownStackName(origins[0]?.stack ?? FIRST_STACK, project);

  const foreign = origins.find((origin) => origin.stack !== name || origin.project !== project);
  if (foreign && !force) {
    throw new PlinthError(`the export is from ${foreign.project}/${foreign.stack}, not from ${project}/${name}`, {
      hint: `Nothing was changed. Name its stack with --stack, or move it into this one with --force.`,
    });
  }
  const records = foreign ? moveToStack(imported.records, name, project) : imported.records;

  const storage = await StackStorage.at(workspace, name, { makeOnFirstUse: true, keyring });
  await storage.write("stack import", { lockTimeoutMs, replaceDamaged: force, replacesState: true }, async (writer) => {
    warnOfUntracked(workspace, writer.state.records, records, writer.state.version);
    const secrets = writer.state.secrets ?? (await storage.configKeySettings()) ?? imported.secrets;
    await writer.commit(records, { kind: "stack-import", result: "succeeded" }, secrets);
  });
  return storage;
}

export function warnOfUntracked(
  workspace: Workspace,
  before: readonly ResourceRecord[],
  after: readonly ResourceRecord[],
  version: number,
): void {
  const objectOf = ({ type, id }: ResourceRecord): string => JSON.stringify([type, id]);
  const kept = new Set(after.map(objectOf));
  const lost = before.filter((record) => mayHoldObject(record) && !kept.has(objectOf(record))).length;
  if (lost === 0) return;
  workspace.context.notify({
    severity: "warning",
    message: `the export lacks ${lost} of the stack's resources, which are no longer tracked`,
    hint: `To undo this, run: plinth stack export --version ${version} | plinth stack import`,
  });
}
