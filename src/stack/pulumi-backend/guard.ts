// A stack that Pulumi has is never reported as absent: create-or-select would make it, and duplicate what is deployed.
import { PlinthError } from "../../model/diagnostic.ts";
import { isPulumiProject } from "../../project/project-file.ts";
import { shellWord } from "../../util/shell.ts";
import type { Workspace } from "../workspace.ts";

/** For a stack that Plinth has no state for. */
export async function refuseIfPulumiHas(workspace: Workspace, stack: string): Promise<void> {
  const { context, substitutes, backendUrl } = workspace;
  if (!isPulumiProject(context.project)) return;
  const candidates = [...(substitutes.pulumiBackends ?? []), context.project.backendUrl, backendUrl];
  for (const url of new Set(candidates)) {
    // Only the stand-in fails if Pulumi's files cannot be read. Elsewhere the credentials may cover Plinth's files alone.
    const found = has(workspace, url, stack).catch((error: unknown) =>
      substitutes.pulumiBackends ? Promise.reject(error) : false,
    );
    if (url === undefined || !(await found)) continue;
    const into = substitutes.pulumiBackends && url === backendUrl ? `PLINTH_BACKEND_URL=${shellWord(url)} ` : "";
    throw new PlinthError(`Pulumi has the stack ${stack}, and it has not been moved to Plinth`, {
      hint: [
        "Deploying from an empty state would duplicate live infrastructure.",
        `To move it, run: ${into}plinth stack import --from-pulumi ${shellWord(url)} --stack ${stack}`,
      ].join("\n"),
    });
  }
}

/** Whether Pulumi is known not to have the stack. That takes the stand-in, and backends that can all be read. */
export async function isAbsentFromPulumi(workspace: Workspace, stack: string): Promise<boolean> {
  const urls = workspace.substitutes.pulumiBackends;
  if (!urls || !isPulumiProject(workspace.context.project)) return false;
  const { isReadableBackend } = await import("./layout.ts");
  for (const url of urls) if (!isReadableBackend(url) || (await has(workspace, url, stack))) return false;
  return workspace.hasChosenBackend;
}

interface UnmovedStack {
  readonly name: string;
  readonly resources: number;
  readonly locked: boolean;
}

/** For the stand-in's list of stacks: those that Pulumi has, and that are not among `moved`. */
export async function unmovedStacks(
  { context, substitutes }: Workspace,
  moved: readonly string[],
): Promise<UnmovedStack[]> {
  const stacks: UnmovedStack[] = [];
  for (const url of isPulumiProject(context.project) ? (substitutes.pulumiBackends ?? []) : []) {
    const { isReadableBackend, PulumiBackend } = await import("./layout.ts");
    if (!isReadableBackend(url)) continue;
    await PulumiBackend.with(url, context, async (backend) => {
      for (const name of (await backend.listStacks()).filter((name) => !moved.includes(name))) {
        const { resources, locked } = await backend.read(name);
        stacks.push({ name, resources, locked });
        const hint = `To move it, run: pulumi stack import --from-pulumi ${shellWord(url)} --stack ${name}`;
        context.notify({ severity: "warning", message: `the stack ${name} is still Pulumi's`, hint });
      }
    });
  }
  return stacks;
}

async function has({ context }: Workspace, url: string | undefined, stack: string): Promise<boolean> {
  if (url === undefined) return false;
  const { isReadableBackend, PulumiBackend } = await import("./layout.ts");
  return isReadableBackend(url) && PulumiBackend.with(url, context, (backend) => backend.has(stack));
}
