// Where Terraform keeps the state of the workspace that a stack stands for.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { readTextIfPresent } from "../../host/files.ts";
import { diagnosticsOf, PlinthError, type SourcePosition } from "../../model/diagnostic.ts";
import { reveal } from "../../model/secrecy.ts";
import { isMap, type Value, type ValueMap } from "../../model/value.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import { openConfiguration } from "../../packages/terraform/configuration.ts";
import type { ProjectContext } from "../../project/context.ts";
import { dataFolder, hasConfigurationFiles, rootModuleFolder } from "../../project/terraform-folder.ts";
import { type BackendConfig, locateState, whyUnreadable } from "../../protocols/terraform/backends/index.ts";
import { parseStateFile, type StateFile } from "../../protocols/terraform/state-file.ts";
import { toPlinthValue } from "../../runtimes/terraform/boundary/index.ts";
import { backendSettings, type Configuration, rootVariables } from "../../runtimes/terraform/config/index.ts";
import { loadModule } from "../../runtimes/terraform/config/module.ts";
import { Problems } from "../../runtimes/terraform/syntax/problems.ts";
import type { StackStorage } from "../storage.ts";
import { configurationRequest } from "../terraform-project.ts";

export interface TerraformBackend extends BackendConfig {
  /** The `backend` block, if there is one. */
  readonly source?: SourcePosition;
}

/** What there is to know of Terraform's state. */
export type TerraformState =
  | { readonly kind: "unreadable"; readonly backend: TerraformBackend; readonly reason: string }
  | { readonly kind: "absent"; readonly backend: TerraformBackend }
  | { readonly kind: "found"; readonly backend: TerraformBackend; readonly place: string; readonly file: StateFile };

interface SavedBackend {
  readonly file: string;
  readonly type?: string;
  readonly config?: Value;
}

type Root = Pick<Configuration, "root" | "context">;

/** Takes no lock and writes nothing. `loaded` spares reading the configuration again. */
export async function readTerraformState(
  context: ProjectContext,
  workspace: string,
  loaded?: Root,
): Promise<TerraformState> {
  const backend = await backendOf(context, loaded ?? (await loadRoot(context, workspace)));
  const reason = whyUnreadable(backend);
  if (reason) return { kind: "unreadable", backend, reason };
  try {
    const directory = rootModuleFolder(context.project);
    const location = locateState(backend, workspace, { directory, environment: context.environment });
    const [text, place] = [await location.read(), location.description];
    return text === undefined
      ? await absentUnlessElsewhere(context, backend)
      : { kind: "found", backend, place, file: parseStateFile(text, place) };
  } catch (error) {
    throw new PlinthError(diagnosticsOf(error, { source: backend.source }));
  }
}

/** A `backend` block that was removed or changed since `init` has left the state where it was. */
async function absentUnlessElsewhere(context: ProjectContext, backend: TerraformBackend): Promise<TerraformState> {
  const { type = backend.type, file } = await savedBackend(context);
  if (type === backend.type) return { kind: "absent", backend };
  const saved = relative(context.project.directory, file);
  const reason = `\`init\` set up the "${type}" backend, which the configuration no longer names: name it again or, if it has no state, remove ${saved}`;
  return { kind: "unreadable", backend, reason };
}

/** The whole configuration, for a command that does not run it. A variable that has no value is unknown. */
export async function configurationOfStack(storage: StackStorage): Promise<Configuration> {
  const { context } = storage.workspace;
  const request = { purpose: "validate", stack: storage.name, config: () => storage.config(() => true) } as const;
  return (await openConfiguration(context, await configurationRequest(context, request))).configuration;
}

async function backendOf(context: ProjectContext, root: Root | undefined): Promise<TerraformBackend> {
  const block = root && backendSettings(root);
  if (!block) return { type: "local", settings: {} };
  const written = [...block.settings].map(([key, value]) => [key, reveal(toPlinthValue(value))] as const);
  // `init` saves the block together with its -backend-config values, which override it.
  const settings = { ...Object.fromEntries(written), ...(await savedSettings(context, block.type)) };
  const unknown = Object.entries(settings).find(([, value]) => containsUnknown(value));
  if (unknown) {
    throw new PlinthError(`\`${unknown[0]}\` of the backend depends on a variable that has no value`, {
      source: block.source,
      hint: "Give it with TF_VAR_NAME, or run `tofu init`, which saves the backend's settings.",
    });
  }
  return { type: block.type, settings, source: block.source };
}

async function savedSettings(context: ProjectContext, type: string): Promise<ValueMap> {
  const { type: savedType, config } = await savedBackend(context);
  if (savedType !== type || !isMap(config)) return {};
  return Object.fromEntries(Object.entries(config).filter(([, value]) => value !== null));
}

/** What `init` has saved, if anything, and where. */
async function savedBackend({ project, environment }: ProjectContext): Promise<SavedBackend> {
  const file = join(dataFolder(project, environment), "terraform.tfstate");
  try {
    const { type, config } = JSON.parse((await readTextIfPresent(file)) || "null")?.backend ?? {};
    return { file, type: type || undefined, config };
  } catch {
    throw new PlinthError("the backend's saved settings cannot be read", {
      source: { file },
      hint: "Save them again with `tofu init -reconfigure` or `terraform init -reconfigure`.",
    });
  }
}

/** The root module alone, for commands that do not run the configuration. */
async function loadRoot({ project, environment }: ProjectContext, workspace: string): Promise<Root | undefined> {
  const directory = rootModuleFolder(project);
  if (!existsSync(directory) || !hasConfigurationFiles(directory)) return undefined;
  const problems = new Problems();
  const module = loadModule(directory, problems);
  problems.throwIfAny();
  if (!module?.backend) return undefined;
  const { values } = await rootVariables(module, { environment, missing: "unknown" }, new Problems());
  const context = { directory, cwd: project.directory, workspace, variables: values };
  return { root: { path: [], module, modulePath: ".", children: new Map() }, context };
}
