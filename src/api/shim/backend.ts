// Which backend the stand-in for the `pulumi` command uses, and where Pulumi itself would look.
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { readTextIfPresent, writeAtomically } from "../../host/files.ts";
import { pulumiHome } from "../../host/home.ts";
import { type Environment, plinthHome } from "../../host/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { tryParseJson } from "../../model/json-text.ts";
import { isInProject, loadProject } from "../../project/find-project.ts";
import { folderOf, isSupportedBackend, schemeOf } from "../../stack/backends.ts";

export interface BackendChoice {
  /** Where Plinth's state is. It may hold a password. */
  readonly url: string | undefined;
  readonly pulumiBackends: readonly string[];
}

const PULUMI_CLOUD = "https://api.pulumi.com";

const loginFile = (environment: Environment): string => join(plinthHome(environment), "shim-login");

export async function chooseBackend(cwd: string, environment: Environment): Promise<BackendChoice> {
  const { PULUMI_BACKEND_URL, PLINTH_BACKEND_URL, PULUMI_ACCESS_TOKEN } = environment;
  const configured = isInProject(cwd) ? (await loadProject(cwd)).backendUrl : undefined;
  const pulumi =
    PULUMI_BACKEND_URL || configured || (await currentLogin(environment)) || (PULUMI_ACCESS_TOKEN && PULUMI_CLOUD);
  return {
    url: PULUMI_BACKEND_URL || PLINTH_BACKEND_URL || pulumi || undefined,
    pulumiBackends: pulumi ? [pulumi] : [],
  };
}

/** The stand-in's own, or else Pulumi's, whose file is only read. */
async function currentLogin(environment: Environment): Promise<string | undefined> {
  const own = await readTextIfPresent(loginFile(environment));
  if (own) return own;
  const credentials = await readTextIfPresent(join(pulumiHome(environment), "credentials.json"));
  return tryParseJson<{ current?: string }>(credentials ?? "")?.current;
}

export function requireBackend(url: string | undefined): string {
  if (url !== undefined && isSupportedBackend(url)) return url;
  const hint = "Set PULUMI_BACKEND_URL, or run `pulumi login URL`, with a file://, s3:// or postgres:// URL.";
  const scheme = schemeOf(url ?? "");
  if (scheme === undefined) throw new PlinthError("no backend is chosen", { hint });
  const what = scheme.startsWith("http") ? "Pulumi Cloud" : `a ${scheme}:// backend`;
  throw new PlinthError(`this \`pulumi\` is Plinth, which cannot use ${what}`, { hint });
}

export async function login(url: string, cwd: string, environment: Environment): Promise<void> {
  const absolute = schemeOf(requireBackend(url)) === "file" ? pathToFileURL(folderOf(url, cwd, environment)).href : url;
  await mkdir(dirname(loginFile(environment)), { recursive: true });
  await writeAtomically(loginFile(environment), absolute, { mode: 0o600 });
}

export const logout = (environment: Environment): Promise<void> => rm(loginFile(environment), { force: true });

/** A PostgreSQL URL may hold a password before its host or among its parameters. */
export const withoutCredentials = (url: string): string =>
  schemeOf(url) === "file" ? url : url.replace(/\/\/.*@/s, "//").replace(/\?.*/s, "");
