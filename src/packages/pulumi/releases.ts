// Where plugins are published: a plain folder of archives, GitHub's releases, or GitLab's.
import semver from "semver";
import { displayUrl, type FetchOptions, fetchBytes } from "../../host/http/download.ts";
import type { Environment } from "../../host/installation.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { GitHub } from "./github.ts";

type Headers = Readonly<Record<string, string>>;

/** Fetches an archive. It may be called again, with other headers. */
export type Download<T> = (url: string, headers?: Headers) => Promise<T>;

export interface Releases {
  /** Absent where there is no way to ask. */
  latest?(): Promise<string>;
  archive<T>(version: string, download: Download<T>): Promise<T>;
}

const OVERRIDES = "PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES";
const ARCHITECTURE = process.arch === "x64" ? "amd64" : process.arch;

/** As Go names it: `linux-amd64`. */
export const PLATFORM: string = `${process.platform}-${ARCHITECTURE}`;

/** The places to try, in order. */
export function releaseAddresses(plugin: string, given: string | undefined, environment: Environment): string[] {
  const addresses = given
    ? [given]
    : ["https://get.pulumi.com/releases/plugins", `github://api.github.com/pulumi/pulumi-${plugin}`];
  const overridden = addresses.map((address) => override(address, environment[OVERRIDES]));
  // If only one of the default addresses has a mirror, that mirror is tried first.
  const mirrors = overridden.filter((address) => address !== undefined);
  return [...new Set([...mirrors, ...addresses.filter((_, index) => overridden[index] === undefined)])];
}

/** The rules are `REGEXP=URL,...`, and the URL may use the groups as `$1` or `${name}`. */
function override(address: string, rules: string | undefined): string | undefined {
  for (const rule of rules ? rules.split(",") : []) {
    const [pattern, replacement, ...rest] = rule.split("=");
    let match: RegExpExecArray | null;
    try {
      if (!pattern || !replacement || rest.length > 0) throw new Error("each rule is REGEXP=URL");
      match = new RegExp(pattern.replaceAll("(?P<", "(?<")).exec(address);
    } catch (error) {
      throw new PlinthError(`${OVERRIDES} cannot be read: ${messageOf(error)}`);
    }
    if (!match) continue;
    return replacement.replace(
      /\$(\d+)|\$\{(\w+)\}/g,
      (whole, index?: string, name?: string) => (name ? match.groups?.[name] : match[Number(index)]) ?? whole,
    );
  }
  return undefined;
}

export function releasesAt(address: string, plugin: string, options: FetchOptions): Releases {
  const file = (version: string): string =>
    encodeURIComponent(`pulumi-resource-${plugin}-v${version}-${PLATFORM}.tar.gz`);
  if (/^https?:\/\//.test(address)) {
    return { archive: (version, download) => download(`${expand(address, plugin, version)}/${file(version)}`) };
  }
  const [, scheme, host, path = ""] = /^(github|gitlab):\/\/([^/]+)\/(.+?)\/*$/.exec(address) ?? [];
  // A server on this machine has no certificate, and its traffic does not leave the machine.
  const origin = `${/^(127\.0\.0\.1|localhost):/.test(host ?? "") ? "http" : "https"}://${host}`;
  if (scheme === "github") {
    return githubReleases(`${origin}/repos/${path.includes("/") ? path : `${path}/pulumi-${plugin}`}`, file, options);
  }
  if (scheme === "gitlab") return gitlabReleases(`${origin}/api/v4/projects/${path}`, file, options);
  throw new PlinthError(`the plugin ${plugin} has a download address of a kind that is not supported`, {
    hint: address.startsWith("git://")
      ? "Plugins are not fetched from git. Clone it, and list its folder under `plugins.providers` in the project file."
      : "Use https://HOST/FOLDER, github://HOST/OWNER[/REPOSITORY] or gitlab://HOST/PROJECT_ID.",
  });
}

function expand(address: string, plugin: string, version: string): string {
  const values = { NAME: plugin, VERSION: version, OS: process.platform, ARCH: ARCHITECTURE };
  return address
    .replace(/\$\{(NAME|VERSION|OS|ARCH)\}/g, (_, key: keyof typeof values) => encodeURIComponent(values[key]))
    .replace(/\/+$/, "");
}

function githubReleases(repository: string, file: (version: string) => string, options: FetchOptions): Releases {
  const github = new GitHub(options.environment);
  return {
    latest: () => github.request((headers) => latestTag(`${repository}/releases/latest`, { ...options, headers })),
    async archive(version, download) {
      const url = `${repository}/releases/tags/v${version}`;
      const name = decodeURIComponent(file(version));
      const { assets } = await github.request((headers) => fetchRelease(url, { ...options, headers }));
      const asset = Array.isArray(assets) ? assets.find((candidate) => candidate?.name === name)?.url : undefined;
      if (!URL.canParse(asset)) throw new PlinthError(`${displayUrl(new URL(url))} lists no ${name}`);
      const accept = "application/octet-stream";
      if (new URL(asset).origin !== new URL(url).origin) return download(asset, { accept });
      return github.request((headers) => download(asset, { ...headers, accept }));
    },
  };
}

function gitlabReleases(project: string, file: (version: string) => string, options: FetchOptions): Releases {
  const token = options.environment.GITLAB_TOKEN;
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  return {
    latest: () => latestTag(`${project}/releases/permalink/latest`, { ...options, headers }),
    archive: (version, download) => download(`${project}/releases/v${version}/downloads/${file(version)}`, headers),
  };
}

async function fetchRelease(url: string, options: FetchOptions): Promise<{ tag_name?: unknown; assets?: unknown }> {
  const { bytes } = await fetchBytes(url, { ...options, headers: { ...options.headers, accept: "application/json" } });
  try {
    return JSON.parse(bytes.toString()) ?? {};
  } catch {
    throw new PlinthError(`${displayUrl(new URL(url))} did not answer with JSON`);
  }
}

async function latestTag(url: string, options: FetchOptions): Promise<string> {
  const version = semver.valid(String((await fetchRelease(url, options)).tag_name));
  if (version) return version;
  throw new PlinthError(`${displayUrl(new URL(url))} names no version`);
}
