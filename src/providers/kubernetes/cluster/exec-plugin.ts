// The library speaks to a kubeconfig's exec plugin. Left to itself, it would start it in this process's folder and
// environment, and wait for ever.
import type { ChildProcess } from "node:child_process";
import { resolve } from "node:path";
import type { Authenticator } from "@kubernetes/client-node/dist/auth.js";
import { ExecAuth } from "@kubernetes/client-node/dist/exec_auth.js";
import { spawnOwned } from "../../../host/owned-process.ts";
import { formatDuration } from "../../../model/duration.ts";
import type { PackageHost } from "../../../sdk/package/context.ts";
import type { Access } from "./kubeconfig.ts";

/** Long enough to log in through a browser that the plugin opens. */
const LIMIT_MS = 120_000;

export function execPlugin(
  access: Access,
  host: PackageHost,
  limitMs = LIMIT_MS,
): Pick<Authenticator, "applyAuthentication"> {
  return {
    async applyAuthentication(user, options) {
      let timer: NodeJS.Timeout | undefined;
      let overdue = false;
      const execFn = (): ChildProcess => {
        const { child, stop } = start(access, host);
        timer = setTimeout(() => {
          overdue = true;
          void stop();
        }, limitMs);
        return child;
      };
      const authenticator = new ExecAuth();
      Object.assign(authenticator, { execFn });
      try {
        await authenticator.applyAuthentication(user, options);
      } catch (error) {
        if (overdue) {
          const advice = "If it waits for you to log in, do that with kubectl first.";
          throw new Error(`It gave no answer in ${formatDuration(limitMs)}. ${advice}\n${quotable(error)}`);
        }
        throw new Error(quotable(error));
      } finally {
        clearTimeout(timer);
      }
    },
  };
}

/** A parser's message would quote the plugin's output. */
function quotable(error: unknown): string {
  const malformed = error instanceof SyntaxError || error instanceof TypeError;
  return malformed ? "It did not print an ExecCredential with a `status`, in JSON." : (error as Error).message;
}

function start({ cluster, user: { exec }, userFolder }: Access, host: PackageHost): ReturnType<typeof spawnOwned> {
  const about = { server: cluster.server, "certificate-authority-data": cluster.caData };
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
