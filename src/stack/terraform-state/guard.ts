// Two tools must never change the same objects from two states. Until Terraform's state is adopted it is the only one,
// and Plinth only reads it. Afterwards Plinth's is, for as long as Terraform's stays as it was.
import { relative } from "node:path";
import { PlinthError } from "../../model/diagnostic.ts";
import type { ValueMap } from "../../model/value.ts";
import type { State } from "../../state/load.ts";
import type { LaunchedProgram } from "../runtimes/table.ts";
import type { StackStorage } from "../storage.ts";
import { configurationOfStack, readTerraformState, type TerraformState } from "./locate.ts";

type Found = TerraformState & { readonly kind: "found" };

const ADOPT = "plinth stack import --from-terraform";

/** What a preview starts from: Plinth's state, or Terraform's if there is none yet. */
export async function stateToPreview(storage: StackStorage, state: State, program?: LaunchedProgram): Promise<State> {
  const theirs = await unadoptedState(storage, state, program);
  if (!theirs) return state;
  const configuration = program?.configuration ?? (await configurationOfStack(storage));
  announce(storage, theirs);
  const { recordsFrom } = await import("./records.ts");
  const { lineage, serial } = theirs.file;
  return {
    ...state,
    records: await recordsFrom(storage, theirs.file, configuration),
    fingerprint: `${lineage}/${serial}`,
  };
}

/** Terraform's root outputs, for a stack that has no state of its own yet. */
export async function unadoptedOutputs(storage: StackStorage, state: State): Promise<ValueMap | undefined> {
  const theirs = hasNoState(state) ? await unadoptedState(storage, state, undefined) : undefined;
  if (!theirs) return undefined;
  announce(storage, theirs, `To let Plinth manage its resources, adopt it: ${ADOPT}${stackFlag(storage)}`);
  return (await import("./outputs.ts")).plainOutputs(theirs.file);
}

function announce(storage: StackStorage, theirs: Found, hint?: string): void {
  const message = `using Terraform's state in ${placeOf(storage, theirs)}, which is only read`;
  storage.workspace.context.notify({ severity: "info", message, hint });
}

const hasNoState = ({ version, records }: State): boolean => version === 0 && records.length === 0;

/** Throws unless Plinth's state is the one that counts. */
export async function checkMayWrite(storage: StackStorage, state: State, program?: LaunchedProgram): Promise<void> {
  const theirs = await unadoptedState(storage, state, program, true);
  if (!theirs) return;
  throw new PlinthError(`Terraform manages these resources, with its state in ${placeOf(storage, theirs)}`, {
    hint: [
      "Nothing was changed. `plinth preview` reads that state as it is.",
      `To let Plinth make changes, adopt it: ${ADOPT}${stackFlag(storage)}`,
      "The way back is: plinth stack export --format tfstate",
    ].join("\n"),
  });
}

/** Terraform's state, if it has resources and Plinth has none of its own yet. It throws if both have a state. */
async function unadoptedState(
  storage: StackStorage,
  state: State,
  program: LaunchedProgram | undefined,
  isWriting = false,
): Promise<Found | undefined> {
  const theirs = await readTerraformState(storage.workspace.context, storage.name, program?.configuration);
  const isNew = hasNoState(state);
  if (theirs.kind === "unreadable") {
    if (isNew) throw cannotRead(storage, theirs);
    return undefined;
  }
  const isUnchanged = ({ file }: Found): boolean =>
    state.origin?.lineage === file.lineage && state.origin.serial === file.serial;
  // A state that Terraform has emptied since may mean that it destroyed everything.
  const isEmpty = theirs.kind === "absent" || (theirs.file.instances.length === 0 && (isNew || !state.origin));
  if (isEmpty && isNew && isWriting) await warnIfUnshared(storage, theirs);
  if (theirs.kind === "absent" || isEmpty || isUnchanged(theirs)) return undefined;
  if (isNew) return theirs;
  throw movedOn(storage, state, theirs);
}

async function warnIfUnshared({ workspace, name }: StackStorage, { backend }: TerraformState): Promise<void> {
  const ours = await workspace.backend();
  if (backend.type === "local" || ours.shared) return;
  workspace.context.notify({
    severity: "warning",
    message: `the configuration names the ${backend.type} backend, but the state of the stack ${name} goes to ${ours.url}`,
    source: backend.source,
    hint: "To share it, set `backend.url` in plinth.yaml or PLINTH_BACKEND_URL. To move it later, use: plinth stack migrate URL",
  });
}

export function cannotRead(storage: StackStorage, theirs: TerraformState & { kind: "unreadable" }): PlinthError {
  return new PlinthError(theirs.reason, {
    source: theirs.backend.source,
    hint: [
      "Copy the state to a file, and adopt that. Neither command changes Terraform's state:",
      "tofu state pull > pulled.tfstate    (or: terraform state pull)",
      `${ADOPT} pulled.tfstate${stackFlag(storage)}`,
    ].join("\n"),
  });
}

function movedOn(storage: StackStorage, { origin }: State, theirs: Found): PlinthError {
  const place = placeOf(storage, theirs);
  const { lineage, serial } = theirs.file;
  const how =
    origin?.lineage === lineage ? `its serial went from ${origin.serial} to ${serial}` : "it is another state";
  const message = origin
    ? `Terraform's state in ${place} has changed since Plinth adopted it: ${how}`
    : `Terraform has a state in ${place}, and Plinth has one of its own for the stack ${storage.name}`;
  const retire = theirs.backend.type === "local" ? `move ${place} away` : "remove the `backend` block";
  return new PlinthError(message, {
    hint: [
      "Nothing was changed. Choose the state that counts:",
      `To go on from Terraform's, replace Plinth's with it: ${ADOPT} --force${stackFlag(storage)}`,
      `To keep Plinth's, ${retire}, and then run: plinth refresh`,
    ].join("\n"),
  });
}

const stackFlag = ({ name }: StackStorage): string => (name === "default" ? "" : ` --stack ${name}`);

export const placeOf = ({ project }: StackStorage, { backend, place }: Found): string =>
  backend.type === "local" ? relative(project.directory, place) : place;
