// A folder of .tf files that Plinth deploys in this process.

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type EngineEvent, isUnknown, Project, type RunResult, reveal, Stack, type UpOptions } from "plinth/api";
import { afterAll, expect } from "vitest";
import { folderOf, writeFiles } from "./terraform-config.ts";

/** One for all the tests of a file, so that each provider is installed once. */
const HOME = mkdtempSync(join(tmpdir(), "plinth-home-"));
afterAll(() => rmSync(HOME, { recursive: true, force: true }));

export const UNKNOWN = "<unknown>";

export function plain(value: unknown): unknown {
  if (isUnknown(value as never)) return UNKNOWN;
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}

const nameIn = (urn: string) => urn.split("::").slice(3).join("::");

/** What a run does to each managed resource that does not simply stay, in the words of Terraform's plans. */
export function actionsIn({ steps }: RunResult) {
  const actions: Record<string, string> = {};
  for (const { kind, op, name, retained, deleteBeforeReplace, renamedFrom } of steps) {
    if (kind !== "custom" || op === "delete-replaced" || op === "refresh") continue;
    const replace = deleteBeforeReplace ? "delete, create" : "create, delete";
    const action = op === "replace" ? replace : retained ? "forget" : op === "same" ? undefined : op;
    const moved = renamedFrom && `moved from ${nameIn(renamedFrom)}`;
    const all = [actions[name], action, moved].filter(Boolean).join(", ");
    if (all) actions[name] = all;
  }
  return actions;
}

export class TerraformStack {
  readonly directory: string;
  readonly environment: Record<string, string | undefined>;
  /** The calls to providers in the last update or destroy, such as `delete terraform_data.a starts`. */
  timeline: string[] = [];
  messages: string[] = [];

  constructor(files: Record<string, string> | string, mirror?: string) {
    this.directory = join(folderOf({}), "project");
    mkdirSync(this.directory);
    this.environment = {
      PATH: process.env.PATH,
      PLINTH_HOME: HOME,
      PLINTH_PROVIDER_MIRROR: mirror,
      PLINTH_PROVIDER_REGISTRY: "off",
    };
    this.write(files);
  }

  /** A text is `main.tf`. */
  write(files: Record<string, string> | string) {
    writeFiles(this.directory, typeof files === "string" ? { "main.tf": files } : files);
    return this;
  }

  remove(name: string) {
    rmSync(join(this.directory, name), { recursive: true, force: true });
  }

  open() {
    return Stack.open({ cwd: this.directory, environment: this.environment });
  }

  async validate() {
    return (await Project.open({ cwd: this.directory, environment: this.environment })).validate();
  }

  /** The actions, and the outputs with their secrets shown. */
  async plan(options: Parameters<Stack["preview"]>[0] = {}) {
    return summarize(await (await this.open()).preview(this.#watched(options)));
  }

  async apply(options: UpOptions = {}) {
    return summarize(await (await this.open()).up(this.#watched(options)));
  }

  async destroy(options: Parameters<Stack["destroy"]>[0] = {}) {
    return summarize(await (await this.open()).destroy(this.#watched(options)));
  }

  /** The calls of the last update, in the order in which they ended. */
  get order() {
    return this.timeline.flatMap((line) => (line.endsWith(" ends") ? [line.slice(0, -" ends".length)] : []));
  }

  async resources() {
    return (await (await this.open()).resources({ showSecrets: true })).filter(({ kind }) => kind === "custom");
  }

  /** For each managed resource, the names of what it depends on. */
  async dependencies() {
    return Object.fromEntries(
      (await this.resources()).map(({ name, dependencies }) => [name, dependencies.map(nameIn)]),
    );
  }

  async providers() {
    return Object.fromEntries((await this.resources()).map(({ name, provider }) => [name, nameIn(provider!)]));
  }

  #watched<Options extends Pick<UpOptions, "onEvent">>(options: Options) {
    let preview = true;
    this.timeline = [];
    this.messages = [];
    const onEvent = (event: EngineEvent) => {
      options.onEvent?.(event);
      if (event.type === "run-started") preview = event.preview;
      if (event.type === "diagnostic") this.messages.push(`${event.diagnostic.severity}: ${event.diagnostic.message}`);
      if (preview || (event.type !== "step-started" && event.type !== "step-finished")) return;
      const { kind, op, name, retained } = event.step;
      const call = op === "replace" ? "create" : op === "delete-replaced" ? "delete" : op;
      if (kind === "custom" && !retained && ["create", "update", "delete"].includes(call))
        this.timeline.push(`${call} ${name} ${event.type === "step-started" ? "starts" : "ends"}`);
    };
    return { showSecrets: true, ...options, onEvent };
  }
}

function summarize(result: RunResult) {
  const outputs = plain(reveal(result.outputs)) as Record<string, unknown>;
  return { actions: actionsIn(result), outputs, result };
}

/** The messages of the errors that a run fails with. */
export async function errorsOf(run: Promise<unknown>) {
  const error = await run.then(
    () => Promise.reject(new Error("the run succeeded")),
    (failure) => failure,
  );
  if (!error.diagnostics) throw error;
  return (error.diagnostics as { severity: string; message: string }[])
    .filter(({ severity }) => severity === "error")
    .map(({ message }) => message);
}

export const saying = (text: string) => expect.stringContaining(text);

export const shown = ({ actions, outputs }: ReturnType<typeof summarize>) => ({ actions, outputs });
