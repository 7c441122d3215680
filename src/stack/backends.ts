import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { unescape as decodePercents } from "node:querystring";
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
  async file(url, { project, environment }) {
    // As in Pulumi, what follows the slashes is a path, which may be relative or start with `~`.
    const path = decodePercents(url.slice("file://".length));
    if (path.includes("?")) throw new PlinthError("a file:// backend takes no `?` parameters");
    const home = environment.HOME || homedir();
    return folderBackend(/^~(\/|$)/.test(path) ? join(home, path.slice(1)) : resolve(project.directory, path));
  },
};

export async function openBackend(chosen: string | undefined, context: ProjectContext): Promise<Backend> {
  requireSupportedPlatform();
  const url = chosen || context.environment.PLINTH_BACKEND_URL || context.project.backendUrl;
  if (!url) return folderBackend(localFolder(context));
  const scheme = /^([a-z][a-z\d+.-]*):\/\//i.exec(url)?.[1]?.toLowerCase();
  const open = scheme && own(BACKENDS, scheme);
  if (open) return open(url, context);
  // The URL is not quoted, since it may hold a password.
  const schemes = Object.keys(BACKENDS).map((name) => `${name}://`);
  throw new PlinthError(scheme ? `${scheme}:// backends are not supported` : "the backend URL has no scheme", {
    hint: `Set PLINTH_BACKEND_URL, or \`backend.url\` in the project file, to a URL that starts with one of ${schemes.join(", ")}.`,
  });
}
