import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { decodeText } from "../../../host/text.ts";
import { codeOf, messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { type BackendConfig, type BackendContext, type StateLocation, textOf } from "./location.ts";
import { locateInPostgres } from "./pg.ts";
import { locateInS3, unsupportedInS3 } from "./s3.ts";

export type { BackendConfig, BackendContext, StateLocation };

/** Why Plinth cannot read this backend, if it cannot. */
export function whyUnreadable({ type, settings }: BackendConfig): string | undefined {
  if (type === "local" || type === "pg") return undefined;
  if (type !== "s3") return `Plinth cannot read Terraform's "${type}" backend`;
  const setting = unsupportedInS3(settings);
  return setting && `Plinth cannot read an s3 backend that uses \`${setting}\``;
}

export function locateState(backend: BackendConfig, workspace: string, context: BackendContext): StateLocation {
  const { type, settings } = backend;
  const problem = whyUnreadable(backend);
  if (problem) {
    throw new PlinthError(problem, {
      hint: "It reads local, s3 and pg. Copy the state to a file with: tofu state pull > FILE",
    });
  }
  if (type === "s3") return locateInS3(settings, workspace, context);
  if (type === "pg") return locateInPostgres(settings, workspace, context);
  const path =
    workspace === "default"
      ? [textOf(settings, "path") ?? "terraform.tfstate"]
      : [textOf(settings, "workspace_dir") ?? "terraform.tfstate.d", workspace, "terraform.tfstate"];
  return locateFile(resolve(context.directory, ...path));
}

function locateFile(file: string): StateLocation {
  return {
    description: file,
    async read() {
      const bytes = await readFile(file).catch((error: unknown) => {
        if (codeOf(error) === "ENOENT") return undefined;
        throw new PlinthError(`cannot read Terraform's state: ${messageOf(error)}`);
      });
      // Moving a state to another backend leaves an empty file behind.
      return bytes?.length ? decodeText(bytes, file) : undefined;
    },
  };
}
