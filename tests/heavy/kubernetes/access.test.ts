// The ways to reach a cluster, and to tell one from another.
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer, request } from "node:https";
import { type AddressInfo, connect, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as k8s from "plinth/kubernetes";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Connection } from "../../../src/providers/kubernetes/cluster/connection.ts";
import { runExecPlugin } from "../../../src/providers/kubernetes/cluster/exec-plugin.ts";
import { inCluster } from "../../../src/providers/kubernetes/cluster/kubeconfig.ts";
import { configMap } from "../../integration/kubernetes/manifests.ts";
import { type Cluster, installKubernetes, kubeconfigFor, startCluster } from "../../support/kubernetes.ts";
import { changesIn, kubernetesStack } from "../../support/kubernetes-stack.ts";
import { startRelay } from "../../support/tcp-relay.ts";
import { exec } from "../../support/tools.ts";

const tools = await installKubernetes();
const fast = { skipPreview: true };
let cluster: Cluster;
let scratch: string;
let admin: Identity;

type Identity = Awaited<ReturnType<typeof selfSigned>>;

async function selfSigned(name: string) {
  const [cert, key] = [join(scratch, `${name}.crt`), join(scratch, `${name}.key`)];
  const about = ["-subj", `/O=system:masters/CN=${name}`, "-addext", "subjectAltName=IP:127.0.0.1"];
  await exec("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...about]);
  return { cert: readFileSync(cert, "utf8"), key: readFileSync(key, "utf8") };
}

const through = (args: k8s.ProviderArgs, name: string) => () =>
  void new k8s.KubernetesObject("it", configMap(name), { provider: new k8s.Provider("p", args) });

async function expectToDeploy(name: string, kubeconfig: string, files = {}) {
  const { run, directory } = await kubernetesStack({ files: { "kube/config": kubeconfig, ...files } });
  if ("kube/plugin" in files) chmodSync(join(directory, "kube/plugin"), 0o755);
  await run(through({ kubeconfig: "kube/config" }, name)).up(fast);
  expect(await cluster.get(`configmap/${name}`)).toBeDefined();
}

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const as = (user: object) => kubeconfigFor({ ...cluster, user });
const withCluster = (fields: object) => {
  const config = JSON.parse(as({ token: cluster.tokens[0] }));
  Object.assign(config.clusters[0].cluster, fields);
  return JSON.stringify(config);
};

describe.skipIf(!tools)("on a real API server", () => {
  beforeAll(async () => {
    scratch = mkdtempSync(join(tmpdir(), "plinth-certificates-"));
    admin = await selfSigned("admin");
    const serverFlags = { "client-ca-file": join(scratch, "admin.crt"), "goaway-chance": 0.02 };
    cluster = await startCluster(tools as string, { controllers: false, serverFlags });
  });
  afterAll(async () => {
    await cluster?.stop();
    rmSync(scratch, { recursive: true, force: true });
  });

  test("a client certificate is read from the kubeconfig, or from files beside it", async () => {
    const data = { "client-certificate-data": btoa(admin.cert), "client-key-data": btoa(admin.key) };
    await expectToDeploy("cert-data", as(data));
    const files = { "kube/my.crt": admin.cert, "kube/my.key": admin.key };
    await expectToDeploy("cert-files", as({ "client-certificate": "my.crt", "client-key": "my.key" }), files);
    await expect(expectToDeploy("bad-key", as({ ...data, "client-key-data": btoa("no key") }))).rejects.toThrow(
      "The client certificate or its key is not usable",
    );
  });

  test("a token file may end in a newline", async () => {
    await expectToDeploy("token-file", as({ tokenFile: "token" }), { "kube/token": `${cluster.tokens[0]}\n` });
  });

  test("an exec plugin is run again once its token, or its certificate, is refused", async () => {
    const certificate = ({ cert, key }: Identity) => ({ clientCertificateData: cert, clientKeyData: key });
    const turns = {
      token: [{ token: "expired" }, { token: cluster.tokens[0] }],
      certificate: [certificate(await selfSigned("expired")), certificate(admin)],
    };
    for (const [name, [first, second]] of Object.entries(turns)) {
      await expectToDeploy(`exec-${name}`, as({ exec: { command: "./plugin" } }), {
        "kube/plugin": "#!/bin/sh\ncat first\ncp second first\n",
        first: JSON.stringify({ status: first }),
        second: JSON.stringify({ status: second }),
      });
    }
  });

  test("an exec plugin that fails, prints something else or hangs is reported without its output", async () => {
    const failure = (script: string) =>
      expectToDeploy("never", as({ exec: { command: "sh", args: ["-c", script], installHint: "Get it." } })).catch(
        String,
      );
    expect(await failure("echo log in first >&2; exit 1")).toMatch(/exec plugin `sh`.*log in first.*Get it/s);
    for (const script of ["echo canary", `echo '{"token":"canary"}'`])
      expect(await failure(script)).toSatisfy(
        (text) => /not print an ExecCredential/.test(text) && !/canary/.test(text),
      );

    const user = { name: "", exec: { command: "sleep", args: ["600"] } };
    const access = {
      cluster: { name: "", server: "", skipTLSVerify: false },
      user,
      namespace: "",
      userFolder: scratch,
    };
    const running = (options: { signal: AbortSignal; limitMs?: number }) =>
      runExecPlugin(access, { directory: scratch, environment: process.env }, { ca: undefined, ...options });
    await expect(running({ signal: new AbortController().signal, limitMs: 10 })).rejects.toThrow("It gave no answer");
    await expect(running({ signal: AbortSignal.timeout(10) })).rejects.toMatchObject({ name: "TimeoutError" });
  });

  test("the server's certificate is checked, unless the kubeconfig says not to", async () => {
    const foreign = { "certificate-authority-data": btoa(admin.cert) };
    await expect(expectToDeploy("never", withCluster(foreign))).rejects.toThrow(/cannot be reached.*certificate/);
    const misnamed = withCluster({ "tls-server-name": "other.example" });
    await expect(expectToDeploy("never", misnamed)).rejects.toThrow(/cannot be reached.*other.example/);
    await expectToDeploy("named", withCluster({ "tls-server-name": "kubernetes.default" }));
    await expectToDeploy("unchecked", withCluster({ ...foreign, "insecure-skip-tls-verify": true }));
  });

  test("a proxy carries the requests, and its password is not shown when it refuses", async () => {
    const targets: unknown[] = [];
    const proxy = createServer().on("connect", ({ url, headers }, client) => {
      if (headers["proxy-authorization"] !== `Basic ${btoa("me:right")}`)
        return void client.end("HTTP/1.1 407 No\r\n\r\n");
      targets.push(url);
      const onward = connect(Number(new URL(cluster.server).port), "127.0.0.1").on("error", () => {});
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client
        .on("error", () => {})
        .pipe(onward)
        .pipe(client);
    });
    const address = await listen(proxy);
    await expectToDeploy("proxied", withCluster({ "proxy-url": `http://me:right@${address}` }));
    expect(new Set(targets)).toEqual(new Set([new URL(cluster.server).host]));
    const refused = await expectToDeploy("never", withCluster({ "proxy-url": `http://me:canary@${address}` })).catch(
      String,
    );
    expect(refused).toContain(`through the proxy ${address}: the proxy answered 407`);
    expect(refused).not.toContain("canary");
  });

  test("a front that speaks only HTTP/1.1, under a path, is used as it is", async () => {
    const front = createTlsServer(admin, (incoming, outgoing) => {
      const { method, url = "", headers } = incoming;
      const options = { method, headers, ca: cluster.ca };
      incoming.pipe(
        request(cluster.server + url.slice("/clusters/a".length), options, (answer) =>
          answer.pipe(outgoing.writeHead(answer.statusCode ?? 500, answer.headers)),
        ),
      );
    });
    const server = `https://${await listen(front)}/clusters/a/`;
    await expectToDeploy("fronted", withCluster({ server, "certificate-authority-data": btoa(admin.cert) }));
  });

  test("many objects, some large, arrive while the server ends connections and the network cuts them", async () => {
    const relay = await startRelay(Number(new URL(cluster.server).port));
    onTestFinished(() => relay.stop());
    const kubeconfig = withCluster({ server: `https://127.0.0.1:${relay.port}` });
    const { run, stack } = await kubernetesStack({ config: { "kubernetes:kubeconfig": kubeconfig } });
    const objs = Array.from({ length: 150 }, (_, i) => configMap(`many-${i}`, { a: "x".repeat(i < 3 ? 900_000 : 1) }));
    let events = 0;
    const onEvent = () => void (++events === 200 && relay.loseNextAnswers(1));
    expect(changesIn(await run(() => void new k8s.ConfigGroup("g", { objs })).up({ ...fast, onEvent }))).toHaveLength(
      150,
    );
    expect(events).toBeGreaterThan(200);
    await stack.destroy(fast);
    expect(await cluster.kubectl("get", "configmaps", "-o", "name")).not.toContain("many-");
  });

  test("inside a Pod, its service account is used, and its token read again once it has rotated", async () => {
    const files = { "ca.crt": cluster.ca, namespace: "team\n", token: "expired" };
    const { directory, write } = await kubernetesStack({ files });
    const environment = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: new URL(cluster.server).port };
    const access = await inCluster({ directory, environment }, directory);
    const connection = new Connection(access, { directory, environment });
    onTestFinished(() => connection.close());
    await expect(connection.request("/api/v1/namespaces/default")).rejects.toThrow("401");
    write("token", cluster.tokens[0]);
    expect(await connection.request("/api/v1/namespaces/default")).toMatchObject({ kind: "Namespace" });
    expect(access.namespace).toBe("team");
  });

  test("clusterIdentifier alone says whether the cluster is another, and a wrong one loses nothing", async () => {
    const { run } = await kubernetesStack();
    const deploy = (args: k8s.ProviderArgs) => run(through({ kubeconfig: cluster.kubeconfig, ...args }, "identified"));
    await deploy({ clusterIdentifier: "a" }).up(fast);
    const { uid } = (await cluster.get("configmap/identified")).metadata;
    await expect(deploy({ clusterIdentifier: "b" }).up()).rejects.toThrow("exists already");
    expect(changesIn(await deploy({ clusterIdentifier: "b", upsertExistingObjects: true }).up())).toContain(
      "replace ConfigMap it",
    );
    expect((await cluster.get("configmap/identified")).metadata.uid).toBe(uid);
  });

  test("another cluster replaces the objects; a kubeconfig file that has come to lead there is an error", async () => {
    const other = await startCluster(tools as string, { controllers: false });
    try {
      const { run, stack, write } = await kubernetesStack({ files: { config: readFileSync(cluster.kubeconfig) } });
      const deployTo = (kubeconfig: string) =>
        run(
          () =>
            void new k8s.KubernetesObject("it", configMap("mover"), {
              provider: new k8s.Provider("p", { kubeconfig }),
            }),
        ).up();
      await deployTo("config");
      write("config", readFileSync(other.kubeconfig));
      for (const operation of ["up", "refresh", "destroy"] as const)
        await expect(stack[operation]()).rejects.toThrow("now leads to another");
      write("config", readFileSync(cluster.kubeconfig));
      expect(changesIn(await deployTo(other.kubeconfig))).toEqual([
        "replace ConfigMap it",
        "delete-replaced ConfigMap it",
      ]);
      expect(await cluster.get("configmap/mover")).toBeUndefined();
      expect(await other.get("configmap/mover")).toBeDefined();
      const as = (kubeconfig: string) => run(through({ kubeconfig, clusterIdentifier: "one" }, "mover"));
      await as(other.kubeconfig).up();
      expect(changesIn(await as(cluster.kubeconfig).preview())).toEqual([]);
    } finally {
      await other.stop();
    }
  });
});
