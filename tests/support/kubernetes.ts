// A real Kubernetes control plane on loopback: etcd, the API server and the controller manager. It has no nodes.
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { spawnOwned } from "../../src/host/owned-process.ts";
import { copyGoModule } from "./pulumi.ts";
import { freePort, startServer } from "./servers.ts";
import { conda, exec, installed, npmPackages, virtualenv } from "./tools.ts";

/** The folder that {@link startCluster} takes. Its bin/ also holds `kubectl`, `helm` and `kustomize`. */
export const installKubernetes = () =>
  conda("kubernetes", [
    "kubernetes-server=1.34.3",
    "kubernetes-client=1.34.3",
    "etcd=3.4.16",
    "kubernetes-helm=4.2.0",
    "kustomize=5.8.1",
  ]);

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

export interface Access {
  server: string;
  ca?: string;
  user: object;
  namespace?: string;
}

export function kubeconfigFor({ server, ca, user, namespace }: Access) {
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": "test",
    clusters: [{ name: "test", cluster: { server, "certificate-authority-data": ca && btoa(ca) } }],
    users: [{ name: "test", user }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test", namespace } }],
  });
}

/** Both `tokens` belong to administrators. Without `controllers`, namespaces cannot be deleted and no Pods are made. */
export async function startCluster(folder: string, { controllers = true, serverFlags = {} } = {}) {
  const program = (name: string) => join(folder, "bin", name);
  const data = mkdtempSync(join(tmpdir(), "plinth-cluster-"));
  const options = { cwd: data, env: { HOME: data } };
  const tokens = [randomBytes(16).toString("hex"), randomBytes(16).toString("hex")] as const;
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  writeFileSync(join(data, "sa.key"), privateKey.export({ type: "sec1", format: "pem" }));
  writeFileSync(
    join(data, "tokens.csv"),
    tokens.map((token, i) => `${token},admin${i},${i},system:masters\n`).join(""),
  );

  const etcdPort = await freePort();
  const [clients, peers] = [`http://127.0.0.1:${etcdPort}`, `http://127.0.0.1:${await freePort()}`];
  const etcdFlags = {
    "data-dir": "etcd",
    "listen-client-urls": clients,
    "advertise-client-urls": clients,
    "listen-peer-urls": peers,
    "initial-advertise-peer-urls": peers,
    "initial-cluster": `default=${peers}`,
  };
  const etcd = await startServer(program("etcd"), flags(etcdFlags), { ...options, port: etcdPort });

  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  const apiFlags = {
    "etcd-servers": clients,
    "bind-address": "127.0.0.1",
    "secure-port": port,
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "cert-dir": "certs",
    "token-auth-file": "tokens.csv",
    "authorization-mode": "RBAC",
    "service-account-issuer": server,
    "service-account-key-file": "sa.key",
    "service-account-signing-key-file": "sa.key",
    "service-cluster-ip-range": "10.96.0.0/16",
    ...serverFlags,
  };
  const api = await startServer(program("kube-apiserver"), flags(apiFlags), { ...options, port });
  const ca = readFileSync(join(data, "certs", "apiserver.crt"), "utf8");
  const kubeconfig = join(data, "kubeconfig");
  writeFileSync(kubeconfig, kubeconfigFor({ server, ca, user: { token: tokens[0] } }));

  const kubectl = async (...args: string[]) =>
    (await exec(program("kubectl"), ["--kubeconfig", kubeconfig, ...args], options)).stdout.trim();
  const succeeds = (...args: string[]) =>
    kubectl(...args).then(
      () => true,
      (error) => {
        if (/connection.*refused/.test(error.stderr)) throw new Error("the API server ended before it was ready");
        return false;
      },
    );
  while (!(await succeeds("get", "--raw", "/readyz"))) await sleep(300);
  while (!(await succeeds("get", "--raw", "/api/v1/namespaces/default"))) await sleep(300);

  const managerFlags = {
    kubeconfig,
    "bind-address": "127.0.0.1",
    "secure-port": 0,
    "leader-elect": false,
    "service-account-private-key-file": "sa.key",
    "root-ca-file": "certs/apiserver.crt",
    "flex-volume-plugin-dir": "flex",
  };
  const manager = controllers
    ? spawnOwned(program("kube-controller-manager"), flags(managerFlags), { ...options, stdio: "ignore" })
    : undefined;
  return {
    server,
    ca,
    tokens,
    /** The path of a kubeconfig with the first token. */
    kubeconfig,
    kubectl,
    /** The object, or `undefined`. */
    async get(...args: string[]) {
      const text = await kubectl("get", ...args, "--ignore-not-found", "-o", "json");
      return text === "" ? undefined : JSON.parse(text);
    },
    async stop() {
      for (const owned of [manager, api, etcd]) await owned?.stop();
      rmSync(data, { recursive: true, force: true });
    },
  };
}

const flags = (values: object) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

const SDK_VERSION = "4.34.2";

/** A folder whose node_modules has Pulumi's Kubernetes SDK. */
export const kubernetesNodeSdk = () =>
  npmPackages("pulumi-kubernetes-node", ["@pulumi/pulumi@3.248.0", `@pulumi/kubernetes@${SDK_VERSION}`]);

/** A virtualenv with Pulumi's Kubernetes SDK. */
export const kubernetesPythonSdk = () =>
  virtualenv("pulumi-kubernetes-python", ["pulumi==3.248.0", `pulumi-kubernetes==${SDK_VERSION}`]);

/** The module of `pulumiGo`, with Pulumi's Kubernetes SDK added and not yet compiled. */
export const kubernetesGoSdk = (core: string) =>
  installed("pulumi-kubernetes-go", [core.slice(-8), "4.31.0"], async (folder) => {
    mkdirSync(folder);
    copyGoModule(core, folder);
    await exec("go", ["get", "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/yaml/v2@v4.31.0"], {
      cwd: folder,
    });
  });
