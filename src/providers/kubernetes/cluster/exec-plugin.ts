// Runs a kubeconfig's exec plugin: https://kubernetes.io/docs/reference/config-api/client-authentication.v1/
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { describeExit, spawnOwned } from "../../../host/owned-process.ts";
import { formatDuration } from "../../../model/duration.ts";
import { tryParseJson } from "../../../model/json-text.ts";
import { retry } from "../../../util/retry.ts";
import type { Access, ClusterHost } from "./kubeconfig.ts";

export interface ExecStatus {
  readonly token?: string;
  readonly clientCertificateData?: string;
  readonly clientKeyData?: string;
}

export interface ExecOptions {
  /** The cluster's certificate authority, in PEM. */
  readonly ca: string | undefined;
  readonly signal: AbortSignal;
  readonly limitMs?: number;
}

/** A device code lasts about this long. */
const LIMIT_MS = 900_000;
const KEPT_LINES = 20;

/** It ran, and exited with an error, as it does when its own network fails. */
class PluginFailure extends Error {}

export function runExecPlugin(access: Access, host: ClusterHost, options: ExecOptions): Promise<ExecStatus> {
  return retry(() => runOnce(access, host, options), {
    attempts: 2,
    firstMs: 500,
    longestMs: 500,
    signal: options.signal,
    isTransient: (error) => error instanceof PluginFailure,
  });
}

async function runOnce(
  access: Access,
  host: ClusterHost,
  { ca, signal, limitMs = LIMIT_MS }: ExecOptions,
): Promise<ExecStatus> {
  signal.throwIfAborted();
  const { child, exited, stop } = start(access, host, ca);
  const said: string[] = [];
  // As with kubectl, this is how a plugin tells the user where to log in.
  if (child.stderr) {
    createInterface({ input: child.stderr }).on("line", (line) => {
      if (line.trim() === "") return;
      if (said.push(line) > KEPT_LINES) said.shift();
      host.log?.info(`${access.user.exec.command}: ${line}`);
    });
  }
  const printed = child.stdout ? text(child.stdout).catch(() => "") : "";
  let overdue = false;
  const end = (): void => void stop();
  const timer = setTimeout(() => {
    overdue = true;
    end();
  }, limitMs);
  signal.addEventListener("abort", end);
  const [exit, output] = await Promise.all([exited, printed]);
  clearTimeout(timer);
  signal.removeEventListener("abort", end);

  if (exit.error) throw exit.error;
  if (overdue) throw new Error(`It gave no answer in ${formatDuration(limitMs)}. Log in with kubectl first.`);
  if (exit.code !== 0) throw new PluginFailure([`It ${describeExit(exit)}.`, ...said].join("\n"));
  // A parser's message would quote the plugin's output.
  const status = tryParseJson<{ status?: ExecStatus } | null>(output)?.status;
  if (!status) throw new Error("It did not print an ExecCredential with a `status`, in JSON.");
  return status;
}

function start(
  { cluster, user: { exec }, userFolder }: Access,
  host: ClusterHost,
  ca: string | undefined,
): ReturnType<typeof spawnOwned> {
  const about = {
    server: cluster.server,
    "tls-server-name": cluster.tlsServerName,
    "insecure-skip-tls-verify": cluster.skipTLSVerify || undefined,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster.proxyUrl,
    config: cluster.execConfig ?? null,
  };
  const spec = { interactive: false, cluster: exec.provideClusterInfo ? about : undefined };
  const variables: readonly { name: string; value: string }[] = exec.env ?? [];
  const env = {
    ...host.environment,
    ...Object.fromEntries(variables.map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec }),
  };
  const command = exec.command.includes("/") ? resolve(userFolder, exec.command) : exec.command;
  return spawnOwned(command, exec.args ?? [], {
    cwd: host.directory,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    keepDaemons: true,
  });
}
