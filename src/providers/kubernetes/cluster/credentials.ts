import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { SecureContext } from "node:tls";
import { secureContext, trustedAuthorities } from "../../../host/http/trust.ts";
import { messageOf } from "../../../model/diagnostic.ts";
import { UnreachableError } from "./api-error.ts";
import type { Access, ClusterHost } from "./kubeconfig.ts";

export interface Credentials {
  readonly headers: Readonly<Record<string, string>>;
  /** Made once, since that costs more than a request. */
  readonly secureContext: SecureContext;
  readonly certificate: string | undefined;
}

/** Asks for the user's credentials each time: it reads the token file, or runs the exec plugin. */
export async function obtainCredentials(access: Access, host: ClusterHost, signal: AbortSignal): Promise<Credentials> {
  const { cluster, user, userFolder } = access;
  const content = async (file: string | undefined, data?: string): Promise<string | undefined> =>
    data ? Buffer.from(data, "base64").toString() : file ? readFile(resolve(userFolder, file), "utf8") : undefined;
  try {
    const headers: Record<string, string> = {};
    const token = (await content(user.tokenFile)) ?? user.token;
    if (token) headers.Authorization = `Bearer ${String(token).trim()}`;
    else if (user.username)
      headers.Authorization = `Basic ${Buffer.from(`${user.username}:${user.password}`).toString("base64")}`;
    if (user.impersonateUser) headers["Impersonate-User"] = user.impersonateUser;
    const found = {
      headers,
      ca: await content(cluster.caFile, cluster.caData),
      cert: await content(user.certFile, user.certData),
      key: await content(user.keyFile, user.keyData),
    };
    if (user.exec) {
      const status = await (await import("./exec-plugin.ts")).runExecPlugin(access, host, { ca: found.ca, signal });
      if (status.token) headers.Authorization = `Bearer ${status.token}`;
      if (status.clientCertificateData) [found.cert, found.key] = [status.clientCertificateData, status.clientKeyData];
    } else if (user.authProvider?.name === "oidc") {
      const { OpenIDConnectAuth } = await import("@kubernetes/client-node/dist/oidc_auth.js");
      await new OpenIDConnectAuth().applyAuthentication(user, found);
    } else if (user.authProvider) {
      throw new Error(`The auth-provider "${user.authProvider.name}" is not supported: use its exec plugin.`);
    }
    const ca = found.ca ?? (await trustedAuthorities(host.environment));
    return { headers, secureContext: secureContextOf(ca, found), certificate: found.cert };
  } catch (error) {
    const origin = user.exec ? `the kubeconfig's exec plugin \`${user.exec.command}\`` : "the kubeconfig";
    throw new UnreachableError(`credentials could not be obtained from ${origin}`, {
      detail: messageOf(error).trim() || undefined,
      hint: user.exec?.installHint,
    });
  }
}

function secureContextOf(ca: string | string[], { cert, key }: Partial<Record<"cert" | "key", string>>): SecureContext {
  if (!cert !== !key) throw new Error("A client certificate and its key are needed together.");
  try {
    return secureContext({ ca, cert, key });
  } catch (error) {
    throw new Error(`The client certificate or its key is not usable: ${messageOf(error)}`);
  }
}
