// The token for a registry or mirror: from the environment, the CLI configuration, or its credentials helper.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Environment } from "../../host/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { tryParseJson } from "../../model/json-text.ts";
import { PLATFORM } from "./address.ts";
import { type CliConfig, userPluginFolders } from "./cli-config.ts";
import { namesIn } from "./mirror.ts";

const PREFIX = "TF_TOKEN_";
const HELPER_TIMEOUT_MS = 120_000;

/** Terraform's name for it. */
export function tokenVariable({ hostname }: URL): string {
  return PREFIX + hostname.replaceAll("-", "__").replaceAll(".", "_");
}

export async function findToken(
  origin: URL,
  config: CliConfig,
  { environment, signal }: { readonly environment: Environment; readonly signal?: AbortSignal },
): Promise<string | undefined> {
  const hostIn = (name: string): string =>
    name.slice(PREFIX.length).toLowerCase().replaceAll("__", "-").replaceAll("_", ".");
  const variable = Object.keys(environment).findLast(
    (name) => name.startsWith(PREFIX) && environment[name] && [origin.hostname, origin.host].includes(hostIn(name)),
  );
  const token = (variable && environment[variable]) || config.tokens.get(origin.host);
  if (token || !config.credentialsHelper) return token;

  const { name, args } = config.credentialsHelper;
  const program = await findHelper(name, environment);
  // As in OpenTofu, a helper that is not installed has no tokens.
  if (!program) return undefined;
  const options = { env: environment, signal, timeout: HELPER_TIMEOUT_MS };
  const { stdout } = await promisify(execFile)(program, [...args, "get", origin.host], options).catch((error) => {
    signal?.throwIfAborted();
    throw new PlinthError(`the credentials helper "${name}" failed for ${origin.host}`, {
      detail: String(error.stderr ?? "").trim() || undefined,
    });
  });
  const answer = tryParseJson<{ token?: unknown }>(stdout);
  if (!answer) throw new PlinthError(`the credentials helper "${name}" did not print a JSON object`);
  return typeof answer.token === "string" ? answer.token : undefined;
}

async function findHelper(name: string, environment: Environment): Promise<string | undefined> {
  const wanted = `terraform-credentials-${name}`;
  for (const folder of userPluginFolders(environment).flatMap((root) => [root, join(root, PLATFORM)])) {
    const found = (await namesIn(folder)).findLast((each) => each === wanted || each.startsWith(`${wanted}_v`));
    if (found) return join(folder, found);
  }
  return undefined;
}
