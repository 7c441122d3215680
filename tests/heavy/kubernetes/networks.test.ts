// Kubeconfigs and outages as managed clusters have them. `kubectl` is given the same kubeconfig.
import dns from "node:dns";
import { chmodSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as k8s from "plinth/kubernetes";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Cluster as Client } from "../../../src/providers/kubernetes/cluster/cluster.ts";
import { configMap } from "../../integration/kubernetes/manifests.ts";
import { privateAuthority } from "../../support/certificates.ts";
import { type Files, testProject, until } from "../../support/cli.ts";
import { serveHttp } from "../../support/http-server.ts";
import { type Cluster, installKubernetes, kubeconfigFor, startCluster } from "../../support/kubernetes.ts";
import { kubernetesStack } from "../../support/kubernetes-stack.ts";
import { startRelay } from "../../support/tcp-relay.ts";
import { exec } from "../../support/tools.ts";

const tools = await installKubernetes();
/** Longer than one request is retried for. */
const OUTAGE_MS = Number(process.env.OUTAGE_SECONDS ?? 6) * 1000;
const PATH = "/api/v1/namespaces/default";

describe.skipIf(!tools)("on a real API server", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster(tools!, { controllers: false });
  });
  afterAll(() => cluster?.stop());

  const usual = (changes = {}) =>
    JSON.parse(kubeconfigFor({ ...cluster, user: { token: cluster.tokens[0] }, ...changes }));
  const printToken = () =>
    `echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"${cluster.tokens[0]}"}}'`;
  const withPlugin = (fields = {}) =>
    usual({
      user: {
        exec: {
          apiVersion: "client.authentication.k8s.io/v1",
          command: "./plugin",
          interactiveMode: "IfAvailable",
          ...fields,
        },
      },
    });

  function machine(config: object, files: Files = {}) {
    const project = testProject({ kubeconfig: JSON.stringify(config), ...files });
    if ("plugin" in files) chmodSync(project.path("plugin"), 0o755);
    const environment = { PATH: process.env.PATH, HOME: project.dir, KUBECONFIG: project.path("kubeconfig") };
    async function connect() {
      const { connection } = await Client.open({} as never, { directory: project.dir, environment });
      onTestFinished(() => connection.close());
      return () => connection.request(PATH);
    }
    const kubectl = async () =>
      JSON.parse(
        (await exec(join(tools!, "bin/kubectl"), ["get", "--raw", PATH], { cwd: project.dir, env: environment }))
          .stdout,
      );
    const plinth = async () => (await connect())();
    return { project, connect, kubectl, plinth };
  }

  test("an authority that is an intermediate is trusted, and vouches for no more than it signed", async () => {
    const authority = await privateAuthority();
    onTestFinished(authority.remove);
    const intermediate = await authority.authority("intermediate", authority.root);
    const frontedBy = async (identity: { cert: string; key: string }) => {
      const server = await serveHttp(({ url, headers }, outgoing) => {
        request(cluster.server + url, { headers, ca: cluster.ca }, (answer) =>
          answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
        ).end();
      }, identity);
      return machine(usual({ server, ca: intermediate.cert }));
    };
    const { plinth, kubectl } = await frontedBy(await authority.server("api", intermediate));
    expect(await plinth()).toEqual(await kubectl());
    await expect((await frontedBy(await authority.server("sibling"))).plinth()).rejects.toThrow("certificate");
  });

  test("only the chosen entries of a kubeconfig have to be complete", async () => {
    const config = usual();
    config.contexts.unshift({ name: "old", context: { cluster: "", user: "" } }, { name: "bare" });
    config.clusters.unshift({ name: "gone", cluster: {} });
    config.users.unshift({ name: "left", user: { "token-file": "/no/such/file" } });
    const { plinth, kubectl } = machine(config);
    expect(await plinth()).toEqual(await kubectl());
    await expect(machine({ ...config, "current-context": "old" }).plinth()).rejects.toThrow(
      'context "old" names no cluster',
    );
  });

  test("an exec plugin is told about the cluster what kubectl tells it", async () => {
    const config = withPlugin({ provideClusterInfo: true });
    const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "a" } }];
    config.clusters[0].cluster = {
      server: cluster.server,
      "certificate-authority": "ca.crt",
      "tls-server-name": "kubernetes",
      extensions,
    };
    const plugin = `#!/bin/sh\nprintf %s "$KUBERNETES_EXEC_INFO" > info\n${printToken()}\n`;
    const { project, plinth, kubectl } = machine(config, { plugin, "ca.crt": cluster.ca });
    const told = async (ask: () => Promise<unknown>) => ask().then(() => JSON.parse(project.read("info")));
    const ours = await told(plinth);
    expect(ours).toEqual(await told(kubectl));
    expect(atob(ours.spec.cluster["certificate-authority-data"])).toBe(cluster.ca);
  });

  test("a device code is shown while the plugin waits for the login", async () => {
    const plugin = `#!/bin/sh\necho "Enter the code ABCD-1234" >&2\nuntil [ -e logged-in ]; do sleep 0.2; done\n${printToken()}\n`;
    const program = `import * as k8s from "plinth/kubernetes"; new k8s.KubernetesObject("it", ${JSON.stringify(configMap("device"))});`;
    const { project } = machine(withPlugin(), { plugin, "plinth.yaml": "name: p\n", "index.ts": program });
    const running = project.start(["up", "--yes", "--skip-preview"], {
      env: { KUBECONFIG: project.path("kubeconfig") },
    });
    await running.sees("Enter the code ABCD-1234");
    project.write({ "logged-in": "" });
    expect(await running.done).toMatchObject({ code: 0 });
  });

  test("an exec plugin that fails once is run again, and a lasting failure is not remembered", async () => {
    const plugin = `#!/bin/sh\nif [ -e broken ] || rm once 2>/dev/null; then exit 1; fi\n${printToken()}\n`;
    expect(await machine(withPlugin(), { plugin, once: "" }).plinth()).toMatchObject({ kind: "Namespace" });
    const { project, connect } = machine(withPlugin(), { plugin, broken: "" });
    const ask = await connect();
    await expect(ask()).rejects.toThrow("exec plugin");
    writeFileSync(project.path("plugin"), `#!/bin/sh\n${printToken()}\n`);
    expect(await ask()).toMatchObject({ kind: "Namespace" });
  });

  test.each(["the API server", "DNS"])(
    "waits for readiness and for a deletion outlast an outage of %s",
    async (what) => {
      const relay = await startRelay(Number(new URL(cluster.server).port));
      onTestFinished(relay.stop);
      const config = usual({ server: `https://localhost:${relay.port}` });
      config.clusters[0].cluster["tls-server-name"] = "kubernetes";
      const { run, stack } = await kubernetesStack({ config: { "kubernetes:kubeconfig": JSON.stringify(config) } });
      async function outage(...patch: string[]) {
        const noSuchHost = (...args: unknown[]) =>
          (args.at(-1) as (error: Error) => void)(
            Object.assign(new Error("getaddrinfo ENOTFOUND"), { code: "ENOTFOUND" }),
          );
        const lookup = what === "DNS" ? vi.spyOn(dns, "lookup").mockImplementation(noSuchHost) : undefined;
        relay.goDown();
        await sleep(OUTAGE_MS);
        await cluster.kubectl("patch", "configmap/awaited", "--type=merge", "-p", ...patch);
        lookup?.mockRestore();
        relay.comeBack();
      }
      const statuses: string[] = [];
      const options = { skipPreview: true, onEvent: (event: object) => void statuses.push(JSON.stringify(event)) };
      const waiting = (text: string) => until(() => statuses.splice(0).some((status) => status.includes(text)));
      const metadata = {
        name: "awaited",
        annotations: { "pulumi.com/waitFor": "jsonpath={.data.ready}=yes" },
        finalizers: ["example.com/hold"],
      };

      const up = run(() => void new k8s.KubernetesObject("it", { ...configMap("awaited"), metadata })).up(options);
      await Promise.all([up, waiting("does not hold yet").then(() => outage('{"data":{"ready":"yes"}}'))]);
      expect(statuses.join()).toContain("cannot be reached");
      await Promise.all([
        stack.destroy(options),
        waiting("finalizers remain").then(() => outage('{"metadata":{"finalizers":null}}')),
      ]);
      expect(await cluster.get("configmap/awaited")).toBeUndefined();
    },
  );
});
