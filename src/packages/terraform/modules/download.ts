// Fetches the repository or archive that holds a module into Plinth's home, where all projects share it.
import { existsSync } from "node:fs";
import { mkdir, readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { gitModule } from "../../../host/git.ts";
import { displayUrl, fetchToFile } from "../../../host/http/download.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import type { ProjectContext } from "../../../project/context.ts";
import type { LockedTerraformModule } from "../../../project/lock-file.ts";
import {
  type GitSource,
  type HttpSource,
  parseRemoteSource,
} from "../../../runtimes/terraform/config/module-source.ts";
import { draftBeside, unpackArchive } from "../../download/unpack.ts";
import { redirectedSource } from "./registry.ts";

export interface Download {
  readonly packageDirectory: string;
  /** Inside the package, if a registry or a redirect named one. */
  readonly folder: string;
  readonly pin: LockedTerraformModule;
}

const MAX_REDIRECTS = 5;

/** The source's own `folder` is left to the caller, since many calls share one package. */
export async function download(
  source: GitSource | HttpSource,
  pin: LockedTerraformModule | undefined,
  context: ProjectContext,
  hops = 0,
): Promise<Download> {
  if (source.kind === "git") return checkOut(source, pin, context);
  if (source.kind === "archive") return unpack(source, pin, context);
  if (hops === MAX_REDIRECTS) throw new PlinthError(`the module's source redirects more than ${MAX_REDIRECTS} times`);
  const location = await redirectedSource(source.url, { ...context, directory: context.project.directory });
  return downloadLocation(location, pin, context, hops + 1);
}

/** For a source that a server has named. */
export async function downloadLocation(
  location: string,
  pin: LockedTerraformModule | undefined,
  context: ProjectContext,
  hops = 0,
): Promise<Download> {
  const source = parseRemoteSource(location);
  if (source.kind === "registry") throw new PlinthError("the server names a registry address as the module's location");
  const found = await download(source, pin, context, hops);
  return { ...found, folder: join(found.folder, source.folder) };
}

/** `*` stands for the one folder at that place, such as the one that wraps a repository's tarball. */
export async function folderIn(packageDirectory: string, folder: string): Promise<string> {
  let path = packageDirectory;
  for (const part of folder.split("/")) {
    const [only = part, ...others] = part === "*" ? await readdir(path) : [];
    path = join(path, only);
    if (others.length > 0 || !existsSync(path))
      throw new PlinthError(
        `the module's repository or archive has no ${part === "*" ? "single " : ""}folder ${folder}`,
      );
  }
  return path;
}

async function checkOut(
  { url, ref }: GitSource,
  locked: LockedTerraformModule | undefined,
  context: ProjectContext,
): Promise<Download> {
  let commit = locked?.commit;
  const address = `git::${url.startsWith("/") ? "file://" : ""}${url}${ref === undefined ? "" : `?ref=${ref}`}`;
  const packageDirectory = await gitModule(address, undefined, {
    ...context,
    pins: {
      get: async () => (commit === undefined ? undefined : { ref: ref ?? "HEAD", commit }),
      async set(_, pin) {
        commit = pin.commit;
      },
    },
  });
  return { packageDirectory, folder: "", pin: { commit } };
}

async function unpack(
  { url }: HttpSource,
  locked: LockedTerraformModule | undefined,
  { home, environment, signal }: ProjectContext,
): Promise<Download> {
  const kept = (sha256: string): Download => ({
    packageDirectory: join(home, "modules", "archives", sha256),
    folder: "",
    pin: { sha256 },
  });
  if (locked?.sha256 && existsSync(kept(locked.sha256).packageDirectory)) return kept(locked.sha256);
  const [file, label] = [draftBeside(kept("download").packageDirectory), displayUrl(new URL(url))];
  await mkdir(dirname(file), { recursive: true });
  try {
    const { sha256 } = await fetchToFile(url, file, { environment, signal });
    if (locked?.sha256 && locked.sha256 !== sha256) {
      throw new PlinthError(`${label} does not have the hash that plinth.lock pins`, {
        detail: `pinned ${locked.sha256}\nfound  ${sha256}`,
        hint: "It was not used. If you trust its new content, run: plinth install --upgrade",
      });
    }
    const { packageDirectory } = kept(sha256);
    if (!existsSync(packageDirectory)) await unpackArchive(file, packageDirectory, { label, signal });
    return kept(sha256);
  } finally {
    await rm(file, { force: true });
  }
}
