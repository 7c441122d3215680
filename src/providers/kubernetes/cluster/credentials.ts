import type { ChildProcess } from "node:child_process";
import { readFile } from "node:fs/promises";
import type { RequestOptions } from "node:https";
import { resolve } from "node:path";
import type { Authenticator } from "@kubernetes/client-node/dist/auth.js";
import { spawnOwned } from "../../../host/owned-process.ts";
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import type { PackageHost } from "../../../sdk/package/context.ts";
import type { Access } from "./kubeconfig.ts";

export type Credentials = Pick<RequestOptions, "ca" | "cert" | "key"> & { readonly headers: Record<string, string> };

const AUTH_PROVIDERS: Readonly<Record<string, () => Promise<Authenticator>>> = {
  tokenFile: async () => new (await import("@kubernetes/client-node/dist/file_auth.js")).FileAuth(),
  oidc: async () => new (await import("@kubernetes/client-node/dist/oidc_auth.js")).OpenIDConnectAuth(),
};

/** Asks for the user's credentials anew, running an exec plugin if there is one. */
export async function obtainCredentials(access: Access, host: PackageHost): Promise<Credentials> {
  const { cluster, user, userFolder } = access;
  const pem = async (file: string | undefined, data: string | undefined): Promise<string | undefined> =>
    data ? Buffer.from(data, "base64").toString() : file ? readFile(resolve(userFolder, file), "utf8") : undefined;
  try {
    const headers: Record<string, string> = {};
    if (user.token) headers.Authorization = `Bearer ${user.token}`;
    else if (user.username)
      headers.Authorization = `Basic ${Buffer.from(`${user.username}:${user.password}`).toString("base64")}`;
    if (user.impersonateUser) headers["Impersonate-User"] = user.impersonateUser;
    const credentials = {
      headers,
      ca: await pem(cluster.caFile, cluster.caData),
      cert: await pem(user.certFile, user.certData),
      key: await pem(user.keyFile, user.keyData),
    };
    await (await authenticatorFor(access, host))?.applyAuthentication(user, credentials);
    return credentials;
  } catch (error) {
    // A parser's message would quote the plugin's output.
    const detail = error instanceof SyntaxError ? "The plugin printed something other than JSON." : messageOf(error);
    const origin = user.exec ? `the kubeconfig's exec plugin \`${user.exec.command}\`` : "the kubeconfig";
    throw new PlinthError(`credentials could not be had from ${origin}`, {
      detail: detail.trim() || undefined,
      hint: user.exec?.installHint,
    });
  }
}

async function authenticatorFor(access: Access, host: PackageHost): Promise<Authenticator | undefined> {
  const { exec, authProvider } = access.user;
  if (exec) {
    const { ExecAuth } = await import("@kubernetes/client-node/dist/exec_auth.js");
    // Left to itself, the library starts the plugin in this process's folder and environment.
    return Object.assign(new ExecAuth(), { execFn: () => startPlugin(access, host) });
  }
  if (!authProvider) return undefined;
  if (Object.hasOwn(AUTH_PROVIDERS, authProvider.name)) return AUTH_PROVIDERS[authProvider.name]?.();
  throw new Error(`The auth-provider "${authProvider.name}" is not supported: use its exec plugin.`);
}

function startPlugin({ cluster, user: { exec }, userFolder }: Access, host: PackageHost): ChildProcess {
  const about = { server: cluster.server, "certificate-authority-data": cluster.caData };
  const spec = { interactive: false, cluster: exec.provideClusterInfo ? about : undefined };
  const variables: readonly { name: string; value: string }[] = exec.env ?? [];
  const env = {
    ...host.environment,
    ...Object.fromEntries(variables.map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec }),
  };
  const command = exec.command.includes("/") ? resolve(userFolder, exec.command) : exec.command;
  const stdio = ["ignore", "pipe", "pipe"] as const;
  return spawnOwned(command, exec.args ?? [], { cwd: host.directory, env, stdio: [...stdio], keepDaemons: true }).child;
}
