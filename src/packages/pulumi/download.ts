import { mkdir, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { displayUrl, type FetchOptions, fetchToFile } from "../../host/http/download.ts";
import { progressLines } from "../../host/http/progress.ts";
import { type Diagnostic, diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import { own } from "../../model/value.ts";
import { draftBeside, unpackArchive } from "../download/unpack.ts";
import { type CachedPlugin, downloadFolder } from "./cache.ts";
import { installDependencies } from "./dependencies.ts";
import type { PluginSearch, WantedPlugin } from "./find.ts";
import { programIn, sourcePluginIn } from "./folder.ts";
import { PLATFORM, type Releases, releaseAddresses, releasesAt } from "./releases.ts";

/** Fetches a plugin into the cache: the latest release, unless a version is wanted. */
export async function downloadPlugin(wanted: WantedPlugin, search: PluginSearch): Promise<CachedPlugin> {
  const { name } = wanted;
  const places = releaseAddresses(name, wanted.pluginDownloadURL, search.environment).map((address) =>
    releasesAt(address, name, search),
  );
  const version = wanted.version ?? (await latestVersion(name, places));
  const directory = downloadFolder(name, version, search.environment);
  const archive = draftBeside(directory);
  await mkdir(dirname(directory), { recursive: true });
  try {
    const download = (url: string, headers?: FetchOptions["headers"]): ReturnType<typeof fetchArchive> =>
      fetchArchive({ url, headers }, archive, `${name} ${version}`, search);
    const fetched = await firstSuccess(places.map((place) => () => place.archive(version, download)));
    const expected = own(wanted.pluginChecksums ?? {}, PLATFORM);
    if (expected !== undefined && expected.toLowerCase() !== fetched.sha256) {
      throw new PlinthError(
        `${fetched.label} has the SHA-256 checksum ${fetched.sha256}, but ${expected} was expected`,
      );
    }
    await unpackArchive(archive, directory, {
      label: fetched.label,
      signal: search.signal,
      async prepare(draft) {
        await programIn(draft, name, fetched.label);
        const source = await sourcePluginIn(draft);
        if (source) await installDependencies(source, search.environment, search.signal);
      },
    });
  } finally {
    await rm(archive, { force: true });
  }
  return { name, version, directory };
}

function latestVersion(name: string, places: readonly Releases[]): Promise<string> {
  const askers = places.flatMap((place) => place.latest ?? []);
  if (askers.length > 0) return firstSuccess(askers);
  throw new PlinthError(`the address of the plugin ${name} cannot say which version is the latest`);
}

async function fetchArchive(
  { url, headers }: { readonly url: string } & Pick<FetchOptions, "headers">,
  path: string,
  what: string,
  search: PluginSearch,
): Promise<{ label: string; sha256: string }> {
  const onProgress = progressLines(`the plugin ${what}`, (message) => search.log({ severity: "info", message }));
  const { sha256 } = await fetchToFile(url, path, { ...search, headers, onProgress });
  return { label: displayUrl(new URL(url)), sha256 };
}

async function firstSuccess<T>(attempts: readonly (() => Promise<T>)[]): Promise<T> {
  const problems: Diagnostic[] = [];
  for (const attempt of attempts) {
    try {
      return await attempt();
    } catch (error) {
      problems.push(...diagnosticsOf(error));
    }
  }
  throw new PlinthError(problems);
}
