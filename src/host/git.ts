// Modules from git repositories, for YAML programs and Terraform configurations alike.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import semver from "semver";
import { PlinthError } from "../model/diagnostic.ts";
import type { Environment } from "./installation.ts";
import { type CommandResult, runCommand } from "./run-command.ts";

export interface Pin {
  readonly ref: string;
  readonly commit: string;
}

/** The commits that git modules resolved to, by address and version range. */
export interface Pins {
  get(key: string): Promise<Pin | undefined>;
  set(key: string, pin: Pin): Promise<void>;
}

export interface GitHost {
  readonly environment: Environment;
  /** Checkouts are kept under it. */
  readonly home: string;
  readonly pins: Pins;
  readonly signal?: AbortSignal;
}

interface GitSource {
  readonly url: string;
  /** Without a password or token: for messages and the lock file. */
  readonly shown: string;
  readonly folder: string;
  readonly ref?: string;
}

const ADDRESS = /^(?:git::)?((?:https?|ssh|git|file):\/\/|\w[\w.-]*@(?=\w[\w.-]*:))(.+?)(?:\/\/(.*?))?(?:\?ref=(.*))?$/;
const COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const SHORT_COMMIT = /^[0-9a-f]{7,39}$/;
/** Inside a git hook, these would point every command at the user's own repository. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|PREFIX)$/;

const withoutCredentials = (text: string): string => text.replace(/(https?:\/\/)[^/\s]*@/g, "$1");

/** The folder of a git module at its pinned commit. Only what is neither pinned nor cached touches the network. */
export async function gitModule(address: string, version: string | undefined, host: GitHost): Promise<string> {
  const source = parseAddress(address);
  if (version !== undefined && source.ref !== undefined)
    throw new PlinthError("`version` and `?ref=` cannot go together", { hint: "Keep one of the two." });
  if (version !== undefined && !semver.validRange(version))
    throw new PlinthError(`"${version}" is not a version range`, { hint: "Write it like 1.2.3, ^1.2 or >=1 <3." });
  const cache = join(host.home, "modules", createHash("sha256").update(source.shown).digest("hex").slice(0, 16));
  await mkdir(cache, { recursive: true });

  const key = `${source.shown} ${version ?? source.ref ?? "HEAD"}`;
  const pinned = await host.pins.get(key);
  const pin = pinned ?? (await choose(source, version, cache, host));
  const checkout = join(cache, pin.commit);
  if (!existsSync(checkout)) await download(source, pin, cache, host);
  if (!pinned) await host.pins.set(key, pin);
  return join(checkout, source.folder);
}

function parseAddress(address: string): GitSource {
  const [, scheme, place = "", folder = "", ref] = ADDRESS.exec(address) ?? [];
  if (!scheme || place.startsWith("-")) {
    throw new PlinthError("a module's source is a folder or a git URL", {
      hint: "Start a folder with ./ or ../, and write a URL like https://example.com/infra.git//FOLDER.",
    });
  }
  if (folder.split("/").includes("..")) throw new PlinthError("the folder after // has to be inside the repository");
  if (ref !== undefined && !/^\w[\w./+@-]*$/.test(ref)) throw new PlinthError("`?ref=` names no tag, branch or commit");
  return { url: scheme + place, shown: withoutCredentials(scheme + place), folder, ref };
}

async function choose(source: GitSource, version: string | undefined, cache: string, host: GitHost): Promise<Pin> {
  const { ref = "HEAD", shown } = source;
  if (COMMIT.test(ref)) return { ref, commit: ref };
  const listing = await git(["ls-remote", "--", source.url], cache, host);
  if (!listing.ok) throw failure(`the repository ${shown} cannot be read`, listing);
  const commits = new Map<string, string>();
  // An annotated tag is followed by its commit, marked ^{}.
  for (const [, commit = "", name = ""] of listing.stdout.matchAll(/^([0-9a-f]{40,64})\t(\S+?)(?:\^\{\})?$/gm))
    commits.set(name, commit);

  const tags = [...commits.keys()].flatMap((name) => /^refs\/tags\/(.+)/.exec(name)?.[1] ?? []);
  const versions = semver.rsort(tags.filter((tag) => semver.valid(tag)));
  const chosen = version === undefined ? ref : semver.maxSatisfying(versions, version);
  const commit = ["refs/tags/", "refs/heads/", ""].map((prefix) => commits.get(prefix + chosen)).find(Boolean);
  if (chosen && commit) return { ref: chosen, commit };
  const expanded = SHORT_COMMIT.test(ref) ? await expandCommit(source, ref, cache, host) : undefined;
  if (expanded) return { ref, commit: expanded };
  throw new PlinthError(`${shown} has no ${version === undefined ? `"${ref}"` : `tag that matches ${version}`}`, {
    hint: versions.length > 0 ? `Its newest versions are: ${versions.slice(0, 10).join(", ")}.` : undefined,
  });
}

/** No server looks a short commit ID up, so this needs the whole history. */
async function expandCommit(source: GitSource, id: string, cache: string, host: GitHost): Promise<string | undefined> {
  const draft = await mkdtemp(join(cache, "draft-"));
  try {
    const cloned = await git(["clone", "--quiet", "--bare", "--", source.url, "."], draft, host);
    if (!cloned.ok) throw failure(`the repository ${source.shown} cannot be read`, cloned);
    const { ok, stdout } = await git(["rev-parse", "--verify", "--quiet", `${id}^{commit}`], draft, host);
    return ok ? stdout.trim() : undefined;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function download(source: GitSource, { ref, commit }: Pin, cache: string, host: GitHost): Promise<void> {
  const draft = await mkdtemp(join(cache, "draft-"));
  const run = (...args: string[]): Promise<CommandResult> => git(args, draft, host);
  try {
    await run("init", "--quiet", `--object-format=${commit.length === 40 ? "sha1" : "sha256"}`);
    // Some servers refuse to fetch a commit by its ID.
    let result = await run("fetch", "--quiet", "--depth=1", "--", source.url, commit);
    if (!result.ok)
      result = await run("fetch", "--quiet", "--tags", "--", source.url, "+refs/heads/*:refs/remotes/all/*");
    if (!result.ok) throw failure(`the repository ${source.shown} cannot be read`, result);
    result = await run("-c", "core.autocrlf=false", "checkout", "--quiet", "--detach", commit);
    if (!result.ok) {
      const hint = "To choose the version again, run: plinth install --upgrade";
      throw failure(`${source.shown} does not have the commit ${commit} (${ref})`, result, hint);
    }
    await rm(join(draft, ".git"), { recursive: true });
    await rename(draft, join(cache, commit)).catch((error: unknown) => {
      // Another process was quicker.
      if (!existsSync(join(cache, commit))) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

function git(args: readonly string[], directory: string, { environment, signal }: GitHost): Promise<CommandResult> {
  const kept = Object.entries(environment).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const settings = { GIT_TERMINAL_PROMPT: "0", GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh" };
  return runCommand("git", args, { directory, signal, environment: { ...settings, ...Object.fromEntries(kept) } });
}

function failure(message: string, { stderr }: CommandResult, hint?: string): PlinthError {
  return new PlinthError(message, { detail: withoutCredentials(stderr).trim(), hint });
}
