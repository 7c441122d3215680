export interface Access {
  readonly clusterName: string;
  readonly region: string;
  readonly endpoint: string;
  /** The certificate authority, in base64. */
  readonly certificateData?: string;
  readonly credentials?: { readonly profile?: string; readonly roleArn?: string };
  readonly apiServer?: { readonly endpoint: string; readonly certificateAuthority: string; readonly token: string };
}

export function kubeconfigText(access: Access): string {
  const { clusterName: name, apiServer } = access;
  const cluster = apiServer
    ? { server: apiServer.endpoint, "certificate-authority-data": btoa(apiServer.certificateAuthority) }
    : { server: access.endpoint, "certificate-authority-data": access.certificateData };
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster }],
    users: [{ name, user: apiServer ? { token: apiServer.token } : { exec: tokenCommand(access) } }],
  });
}

/** A token lasts 15 minutes, so the kubeconfig holds the command that gets one. */
function tokenCommand({ clusterName, region, credentials: { profile, roleArn } = {} }: Access): object {
  return {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    command: "aws",
    args: [
      ...["eks", "get-token", "--cluster-name", clusterName, "--region", region, "--output", "json"],
      ...(profile ? ["--profile", profile] : []),
      ...(roleArn ? ["--role-arn", roleArn] : []),
    ],
  };
}
