// Adopts Terraform's state in a Terraform project. The configuration stays the program.

import { PlinthError } from "../../model/diagnostic.ts";
import { textOf } from "../../protocols/terraform/backends/location.ts";
import { parseStateFile, type StateFile } from "../../protocols/terraform/state-file.ts";
import { findStack } from "../../stack/selection.ts";
import type { StackStorage } from "../../stack/storage.ts";
import { mayHoldObject } from "../../stack/stored-resources.ts";
import { cannotRead, placeOf } from "../../stack/terraform-state/guard.ts";
import { configurationOfStack, readTerraformState, type TerraformState } from "../../stack/terraform-state/locate.ts";
import { recordsFrom } from "../../stack/terraform-state/records.ts";
import type { Workspace } from "../../stack/workspace.ts";
import type { TerraformImport, TerraformImportOptions } from "../options.ts";
import { readStateText } from "./state-text.ts";

export async function adoptInPlace(
  workspace: Workspace,
  { file, stack, force = false, lockTimeoutMs }: TerraformImportOptions,
): Promise<TerraformImport> {
  const { context } = workspace;
  const storage = await findStack(workspace, stack);
  const configuration = await configurationOfStack(storage);
  const theirs = await readTerraformState(context, storage.name, configuration);
  const state = file === undefined ? configuredState(storage, theirs) : await readStateFile(file);
  // Later runs compare with what the backend holds now, also if the user has chosen another file.
  const { lineage, serial } = theirs.kind === "found" ? theirs.file : state;
  if (theirs.kind === "found" && (lineage !== state.lineage || serial !== state.serial) && !force) {
    throw new PlinthError(`the file is not the state that Terraform has now in ${placeOf(storage, theirs)}`, {
      source: { file: file ?? theirs.place },
      hint: "Nothing was changed. Leave out the file to adopt that state, or add --force to adopt the file all the same.",
    });
  }
  checkStaysShared(storage, theirs);
  const records = await recordsFrom(storage, state, configuration);
  const origin = { lineage, serial, providers: [...new Set(state.instances.map(({ provider }) => provider.source))] };

  await storage.create();
  await storage.write("stack import", { lockTimeoutMs, replacesState: true }, async (writer) => {
    if (writer.state.records.some(mayHoldObject) && !force) {
      throw new PlinthError(`the stack ${storage.name} already has resources`, {
        hint: "Nothing was changed. To replace its state with Terraform's, add --force. `plinth stack history` keeps the old one.",
      });
    }
    const secrets = writer.state.secrets ?? (await storage.configKeySettings());
    await writer.commit(records, { kind: "stack-import", result: "succeeded" }, secrets, origin);
  });
  if (theirs.kind === "unreadable") {
    const message = `${theirs.reason}, so it cannot tell if Terraform changes that state later`;
    context.notify({ severity: "warning", message, hint: "Stop running Terraform on this workspace." });
  }
  const [program, backend] = [configuration.context.directory, (await workspace.backend()).url];
  return { stack: storage.name, program, wroteProgram: false, backend, resources: state.instances.length };
}

function configuredState(storage: StackStorage, theirs: TerraformState): StateFile {
  if (theirs.kind === "unreadable") throw cannotRead(storage, theirs);
  if (theirs.kind === "found") return theirs.file;
  throw new PlinthError(`Terraform has no state for the workspace ${storage.name}`, {
    hint: "If nothing is deployed, there is nothing to adopt: run `plinth up`. For another workspace, use --stack.",
  });
}

async function readStateFile(file: string): Promise<StateFile> {
  const text = await readStateText(file);
  if (text.trim() !== "") return parseStateFile(text, file);
  // That is what `state pull` prints for a workspace with no state, but also what a failed one leaves behind.
  throw new PlinthError("the file is empty", {
    source: { file },
    hint: 'Check that `state pull` succeeded. If nothing is deployed, adopt a file that holds {"version": 4}.',
  });
}

/** A team's shared state must not become a folder on one machine unless somebody has chosen that. */
function checkStaysShared({ workspace }: StackStorage, { backend }: TerraformState): void {
  if (backend.type === "local" || workspace.hasChosenBackend) return;
  const [bucket, region] = [textOf(backend.settings, "bucket"), textOf(backend.settings, "region")];
  const example =
    backend.type === "pg"
      ? "postgres://USER@HOST/DATABASE"
      : `s3://${(backend.type === "s3" && bucket) || "BUCKET"}/plinth${backend.type === "s3" && region ? `?region=${region}` : ""}`;
  throw new PlinthError(
    `Terraform's state is shared in the ${backend.type} backend, and Plinth's would be a folder on this machine`,
    {
      source: backend.source,
      hint: [
        "Nothing was changed. Choose where Plinth keeps it, with `backend.url` in plinth.yaml or PLINTH_BACKEND_URL:",
        `PLINTH_BACKEND_URL='${example}'`,
        "To keep it on this machine all the same, set that to file://.plinth",
      ].join("\n"),
    },
  );
}
