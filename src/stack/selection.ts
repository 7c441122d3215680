import { existsSync } from "node:fs";
import { mkdir, readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { createExclusively, readTextIfPresent, unlessMissing, writeAtomically } from "../host/files.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { ownStackName } from "../project/names.ts";
import { isPulumiProject } from "../project/project-file.ts";
import { StackFile } from "../project/stack-file.ts";
import { DEFAULT_WORKSPACE, isTerraformProject, selectedWorkspace } from "../project/terraform-folder.ts";
import { didYouMean } from "../util/suggest.ts";
import { localFolder } from "./backends.ts";
import { isAbsentFromPulumi, refuseIfPulumiHas } from "./pulumi-backend/guard.ts";
import { StackStorage } from "./storage.ts";
import type { Workspace } from "./workspace.ts";

export const FIRST_STACK = "dev";

const selectionFile = ({ context }: Workspace): string => join(localFolder(context), "selected-stack");

/** The stack or Terraform workspace that the user has selected. It asks no backend. */
export async function chosenStack(workspace: Workspace): Promise<string | undefined> {
  const { environment, project } = workspace.context;
  const isTerraform = isTerraformProject(project);
  const selected =
    environment.PLINTH_STACK ||
    (isTerraform && environment.TF_WORKSPACE) ||
    (await readTextIfPresent(selectionFile(workspace)))?.trim() ||
    (isTerraform && (await selectedWorkspace(project, environment)));
  return selected ? ownStackName(selected, project.name) : undefined;
}

/** The stack that is meant when none is named, whether or not it exists. */
export async function selectedStack(workspace: Workspace): Promise<string | undefined> {
  const { project } = workspace.context;
  if (!workspace.hasStackFiles) return undefined;
  const chosen = await chosenStack(workspace);
  if (chosen !== undefined) return chosen;
  const stacks = await (await workspace.backend()).listStacks(project.name);
  if (isTerraformProject(project) && (stacks.length === 0 || stacks.includes(DEFAULT_WORKSPACE)))
    return DEFAULT_WORKSPACE;
  return stacks.length === 1 ? stacks[0] : undefined;
}

/** The selection belongs to this copy of the project, so it stays out of version control and out of the backend. */
export async function saveSelection(workspace: Workspace, name: string): Promise<void> {
  if (!workspace.hasStackFiles) throw new PlinthError("an inline project has no selected stack");
  const folder = localFolder(workspace.context);
  await mkdir(folder, { recursive: true });
  await createExclusively(join(folder, ".gitignore"), "*\n", { durable: false });
  await writeAtomically(selectionFile(workspace), `${name}\n`, { durable: false });
}

export async function forgetSelection(workspace: Workspace, name: string): Promise<void> {
  if (!workspace.hasStackFiles) return;
  if ((await readTextIfPresent(selectionFile(workspace)))?.trim() === name) await rm(selectionFile(workspace));
}

/** The named or selected stack. One that does not exist is given only where that cannot duplicate anything. */
export async function findStack(workspace: Workspace, requested: string | undefined): Promise<StackStorage> {
  const { project } = workspace.context;
  const name = requested === undefined ? await selectedStack(workspace) : ownStackName(requested, project.name);
  if (!workspace.hasStackFiles) return StackStorage.at(workspace, name ?? FIRST_STACK, { makeOnFirstUse: true });
  await refuseAmbiguousState(workspace);
  const storage = name === undefined ? undefined : await StackStorage.at(workspace, name);
  if (storage && (await storage.state.store.exists())) return storage;

  const backend = await workspace.backend();
  const [stacks, configured] = await Promise.all([backend.listStacks(project.name), StackFile.list(project)]);
  if (name === undefined && stacks.length > 0) {
    throw new PlinthError(`no stack is selected, and there are several: ${stacks.join(", ")}`, {
      hint: "Choose one with: plinth stack select NAME",
    });
  }
  const wanted = name ?? (configured.includes(FIRST_STACK) ? FIRST_STACK : configured[0]) ?? FIRST_STACK;
  const hasFile = configured.includes(wanted);
  await refuseIfPulumiHas(workspace, wanted);
  if (await isAbsentFromPulumi(workspace, wanted)) throw noSuchStack(wanted, stacks);
  const isShim = workspace.substitutes.pulumiBackends !== undefined;
  if (isPulumiProject(project) && (hasFile || stacks.length === 0 || isShim)) throw notMovedYet(workspace, wanted);
  if (hasFile) throw stateIsMissing(wanted, StackFile.pathOf(project, wanted), backend.url);
  const isTerraform = isTerraformProject(project);
  const isFirst = wanted === FIRST_STACK && stacks.length + configured.length === 0;
  if (isTerraform ? await isCurrentWorkspace(workspace, wanted) : isFirst)
    return StackStorage.at(workspace, wanted, { makeOnFirstUse: true });
  const missing = noSuchStack(wanted, stacks);
  // Terraform may have a workspace of this name, which can be previewed.
  if (isTerraform) return StackStorage.missing(workspace, wanted, missing);
  throw missing;
}

/** For making a stack because it was not found, rather than because the user says that it is new. */
export async function refuseUnlessNew(workspace: Workspace, name: string): Promise<void> {
  await refuseIfPulumiHas(workspace, name);
  const isShim = workspace.substitutes.pulumiBackends !== undefined && isPulumiProject(workspace.context.project);
  if (isShim && !(await isAbsentFromPulumi(workspace, name))) throw notMovedYet(workspace, name);
}

function noSuchStack(name: string, stacks: readonly string[]): PlinthError {
  return new PlinthError(`there is no stack ${name}`, {
    code: "stack-not-found",
    hint: didYouMean(name, stacks) ?? `To make it, run: plinth stack init ${name}`,
  });
}

async function isCurrentWorkspace({ context: { project, environment } }: Workspace, name: string): Promise<boolean> {
  return name === (environment.TF_WORKSPACE || (await selectedWorkspace(project, environment)) || DEFAULT_WORKSPACE);
}

/** Without a project file, only the folder's name would say that a state is this configuration's, or that it is not. */
async function refuseAmbiguousState(workspace: Workspace): Promise<void> {
  const { impliedFile, name } = workspace.context.project;
  if (!impliedFile || existsSync(impliedFile.path)) return;
  const backend = await workspace.backend();
  const local = (await unlessMissing(readdir(join(localFolder(workspace.context), "stacks")))) ?? [];
  const [owner] = (await backend.listStacks(name)).length > 0 ? [name] : local.map(decodeURIComponent);
  if (owner === undefined) return;
  throw new PlinthError(
    `${backend.url} has the state of a project named ${owner}, and this folder has no plinth.yaml`,
    {
      hint: [
        `If that state is this configuration's, write a plinth.yaml with the lines \`name: ${owner}\` and \`runtime: terraform\`.`,
        "If it is not, write one with another name.",
      ].join("\n"),
    },
  );
}

function notMovedYet({ context, backendUrl }: Workspace, stack: string): PlinthError {
  const { PULUMI_BACKEND_URL } = context.environment;
  // The stand-in keeps its state there, and Pulumi's own copy is then out of date.
  const standIn =
    'If the stand-in for `pulumi` deploys it, use the same backend: export PLINTH_BACKEND_URL="$PULUMI_BACKEND_URL"';
  return new PlinthError(`this is a Pulumi project, and Plinth has no state for its stack ${stack}`, {
    hint: [
      ...(PULUMI_BACKEND_URL && PULUMI_BACKEND_URL !== backendUrl ? [standIn] : []),
      "If Pulumi has deployed it, deploying from an empty state would duplicate live infrastructure.",
      `To bring its state over, run: pulumi stack export --stack ${stack} | plinth stack import --stack ${stack}`,
      `From a file:// or s3:// backend, this does the same: plinth stack import --from-pulumi URL --stack ${stack}`,
      `If nothing is deployed, run: plinth stack init ${stack}`,
    ].join("\n"),
  });
}

function stateIsMissing(stack: string, file: string, backend: string): PlinthError {
  return new PlinthError(`${basename(file)} is here, but the state of the stack ${stack} is not in ${backend}`, {
    hint: [
      "If the stack was deployed from elsewhere, deploying from an empty state would duplicate live infrastructure.",
      `Set PLINTH_BACKEND_URL to where its state is, or bring an export in with: plinth stack import --stack ${stack} --file FILE`,
      `If nothing is deployed, run: plinth stack init ${stack}`,
    ].join("\n"),
  });
}
