import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import type { Environment } from "../host/installation.ts";
import { requireSupportedPlatform } from "../host/platform.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { own } from "../model/value.ts";
import type { ProjectContext } from "../project/context.ts";
import type { Backend } from "../state/backends/backend.ts";
import { folderBackend } from "../state/backends/folder.ts";

/** The project's own folder for what is not kept in version control. */
export const localFolder = ({ project }: ProjectContext): string => join(project.directory, ".plinth");

type Opener = (url: string, context: ProjectContext) => Promise<Backend>;

const postgres: Opener = async (url, { environment }) =>
  (await import("../state/backends/postgres/index.ts")).postgresBackend(url, environment);

/** By the scheme of the URL. */
const BACKENDS: Readonly<Record<string, Opener>> = {
  s3: async (url, { environment }) => (await import("../state/backends/s3/index.ts")).s3Backend(url, environment),
  postgres,
  postgresql: postgres,
  file: async (url, { project, environment }) => folderBackend(folderOf(url, project.directory, environment)),
};

/** As in Pulumi, what follows the slashes of a file:// URL is a path, which may be relative or start with `~`. */
export function folderOf(url: string, base: string, environment: Environment): string {
  const path = decodePercents(url.slice("file://".length));
  if (path.includes("?")) throw new PlinthError("a file:// backend takes no `?` parameters");
  return /^~(\/|$)/.test(path) ? join(environment.HOME || homedir(), path.slice(1)) : resolve(base, path);
}

export const schemeOf = (url: string): string | undefined => /^([a-z][a-z\d+.-]*):\/\//i.exec(url)?.[1]?.toLowerCase();

export const isSupportedBackend = (url: string): boolean => Object.hasOwn(BACKENDS, schemeOf(url) ?? "");

export async function openBackend(chosen: string | undefined, context: ProjectContext): Promise<Backend> {
  requireSupportedPlatform();
  const url = chosen || context.environment.PLINTH_BACKEND_URL || context.project.backendUrl;
  if (!url) return folderBackend(localFolder(context));
  const scheme = schemeOf(url);
  const open = scheme && own(BACKENDS, scheme);
  if (open) return open(url, context);
  // The URL is not quoted, since it may hold a password.
  const schemes = Object.keys(BACKENDS).map((name) => `${name}://`);
  throw new PlinthError(scheme ? `${scheme}:// backends are not supported` : "the backend URL has no scheme", {
    hint: `Set PLINTH_BACKEND_URL, or \`backend.url\` in the project file, to a URL that starts with one of ${schemes.join(", ")}.`,
  });
}
