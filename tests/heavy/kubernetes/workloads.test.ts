// What takes a controller, a chart repository or another tool's state. There is no kubelet: tests write Pods' status.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as k8s from "plinth/kubernetes";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { configMap, deployment } from "../../integration/kubernetes/manifests.ts";
import { testProject, until } from "../../support/cli.ts";
import { serveHttp } from "../../support/http-server.ts";
import { type Cluster, installKubernetes, startCluster } from "../../support/kubernetes.ts";
import { changesIn, kubernetesStack } from "../../support/kubernetes-stack.ts";
import { example } from "../../support/manual.ts";
import { exec } from "../../support/tools.ts";

const tools = await installKubernetes();
const fast = { skipPreview: true };
let cluster: Cluster;

const deployer = (files = {}) =>
  kubernetesStack({ files, environment: { KUBECONFIG: cluster.kubeconfig, PATH: `${tools}/bin:/usr/bin:/bin` } });

/** Starts to deploy a workload, and gives the means to speak for its Pod. */
async function launch(app: string, object: k8s.KubernetesObjectArgs) {
  const { run, stack } = await deployer();
  const [stop, statuses] = [new AbortController(), [] as string[]];
  const outcome = run(() => void new k8s.KubernetesObject("it", object))
    .up({
      ...fast,
      forceSignal: stop.signal,
      onEvent: (event) => event.type === "step-status" && statuses.push(event.message),
    })
    .catch(String);
  const pod = await until(() => cluster.kubectl("get", "pods", "-l", `app=${app}`, "-o", "name"));
  const report = (status: object) =>
    cluster.kubectl("patch", pod, "--subresource=status", "-p", JSON.stringify({ status }));
  const shows = (pattern: RegExp) => until(() => statuses.some((status) => pattern.test(status)));
  return { run, stack, outcome, stop, report, shows };
}

const container = (state: object) => ({ containerStatuses: [{ name: "main", image: "nginx:1", state }] });
const CRASHED = { phase: "Failed", ...container({ terminated: { exitCode: 3, reason: "Error" } }) };
const READY = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };

describe.skipIf(!tools)("on a real API server", () => {
  beforeAll(async () => {
    cluster = await startCluster(tools as string);
    await until(() => cluster.get("serviceaccount/default"));
  });
  afterAll(() => cluster?.stop());

  test("a Job that fails names its Pod's exit code, and is replaced once its template changes", async () => {
    const job = (image: string, annotations = {}) => {
      const { template } = deployment("job", { container: { image }, pod: { restartPolicy: "Never" } }).spec;
      return {
        apiVersion: "batch/v1",
        kind: "Job",
        metadata: { name: "job", annotations },
        spec: { backoffLimit: 0, template },
      };
    };
    const { run, outcome, report } = await launch("job", job("bad"));
    await report(CRASHED);
    expect(await outcome).toMatch(/Job "default\/job" failed: BackoffLimitExceeded.*exited with code 3.*--replace/s);
    const fixed = () => void new k8s.KubernetesObject("it", job("good", { "pulumi.com/skipAwait": "true" }));
    expect(changesIn(await run(fixed).up())).toEqual(["delete-replaced Job it", "replace Job it"]);
  });

  test("a Pod that fails names its container, and is on record to be destroyed", async () => {
    const { template } = deployment("pod", { pod: { restartPolicy: "Never" } }).spec;
    const { stack, outcome, report } = await launch("pod", { apiVersion: "v1", kind: "Pod", ...template });
    await report(CRASHED);
    expect(await outcome).toContain('failed: container "main" exited with code 3 (Error)');
    expect(changesIn(await stack.destroy(fast))).toEqual(["delete Pod it"]);
  });

  test.each(["StatefulSet", "DaemonSet"])(
    "a %s shows its Pod's trouble, times out, and is waited for again",
    async (kind) => {
      const app = kind.toLowerCase();
      const pod = { tolerations: [{ operator: "Exists" }] };
      const { selector, template } = deployment(app, { pod }).spec;
      if (kind === "DaemonSet") {
        const node = { apiVersion: "v1", kind: "Node", metadata: { name: "only" } };
        await (await deployer()).run(() => void new k8s.KubernetesObject("node", node)).up(fast);
      }
      const object = { apiVersion: "apps/v1", kind, spec: { selector, template } };
      const { run, outcome, stop, report, shows } = await launch(app, object);
      await report(container({ waiting: { reason: "CrashLoopBackOff" } }));
      await shows(/0 of 1 Pods are (ready|available); Pod .*"main": CrashLoopBackOff/);
      stop.abort();
      expect(await outcome).toContain("cancelled");
      const within = (seconds: string) => {
        const metadata = { annotations: { "pulumi.com/timeoutSeconds": seconds } };
        return run(() => void new k8s.KubernetesObject("it", { ...object, metadata })).up(fast);
      };
      await expect(within("1")).rejects.toThrow(/was not ready after 1/);
      await report(READY);
      expect(changesIn(await within("600"))).toEqual([`update ${kind} it`]);
    },
  );

  test("a deletion outlasts a webhook whose backend has gone before it", async () => {
    const { run, stack } = await deployer();
    const webhook = {
      name: "gone.example.com",
      clientConfig: { service: { name: "gone", namespace: "default" } },
      rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["DELETE"], resources: ["configmaps"] }],
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
    };
    const hook = {
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "ValidatingWebhookConfiguration",
      webhooks: [webhook],
    };
    await run(() => void new k8s.KubernetesObject("it", configMap("guarded"))).up(fast);
    const guard = await deployer();
    await guard.run(() => void new k8s.KubernetesObject("hook", hook)).up(fast);
    await until(() =>
      cluster.kubectl("delete", "configmap/guarded", "--dry-run=server").then(
        () => false,
        () => true,
      ),
    );
    let lifted: Promise<unknown> | undefined;
    await stack.destroy({
      ...fast,
      onEvent(event) {
        if (event.type === "step-status" && /failed calling webhook/.test(event.message))
          lifted ??= guard.stack.destroy(fast);
      },
    });
    expect(await lifted).toBeDefined();
    expect(await cluster.get("configmap/guarded")).toBeUndefined();
  });

  test("a chart comes from a repository, or as another's dependency, and what it marks to keep is kept", async () => {
    const kept = configMap("{{ .Release.Name }}-kept", {}, { annotations: { "helm.sh/resource-policy": "keep" } });
    const { run, stack, directory, write } = await deployer({
      "demo/Chart.yaml": "apiVersion: v2\nname: demo\nversion: 1.0.0\n",
      "demo/templates/kept.yaml": JSON.stringify(kept),
      "demo/templates/map.yaml": JSON.stringify(configMap("{{ .Release.Name }}", { version: "{{ .Chart.Version }}" })),
    });
    const helm = (...args: string[]) => exec(`${tools}/bin/helm`, args, { cwd: directory, env: { HOME: directory } });
    for (const version of ["1.0.0", "2.0.0"]) await helm("package", "demo", "--version", version, "-d", "repo");
    await helm("repo", "index", "repo");
    const repo = await serveHttp(({ url = "" }, answer) => answer.end(readFileSync(join(directory, "repo", url))));
    const dependencies = [{ name: "demo", version: "2.0.0", repository: repo }];
    write("outer/Chart.yaml", JSON.stringify({ apiVersion: "v2", name: "outer", version: "1.0.0", dependencies }));
    await run(() => {
      new k8s.Chart("remote", { chart: "demo", version: "1.0.0", repositoryOpts: { repo } });
      new k8s.Chart("outer", { chart: "./outer", dependencyUpdate: true });
    }).up(fast);
    expect(await cluster.kubectl("get", "cm/remote", "cm/outer", "-o", "jsonpath={..data.version}")).toBe(
      "1.0.0 2.0.0",
    );
    await stack.destroy(fast);
    expect(await cluster.get("configmap/remote")).toBeUndefined();
    expect(await cluster.get("configmap/remote-kept")).toBeDefined();
  });

  // The plugin cannot be installed, so the state is written here, in the shape that its source gives.
  test.each([
    ["with", "pulumi-kubernetes-1a2b3c4d", ["apply", "--server-side"]],
    ["without", "pulumi-kubernetes", ["create"]],
  ])("a state that Pulumi's provider wrote %s server-side apply is taken on in place", async (name, manager, verb) => {
    const inputs = configMap(name, { a: "1", b: "2" });
    const declare = (properties: object) =>
      JSON.stringify({
        name: "app",
        runtime: "yaml",
        resources: { it: { type: "kubernetes:core/v1:ConfigMap", properties } },
      });
    const files = { "plinth.yaml": declare(inputs), "map.json": JSON.stringify(inputs) };
    const app = testProject(files, { KUBECONFIG: cluster.kubeconfig });
    await cluster.kubectl(...verb, `--field-manager=${manager}`, "-f", app.path("map.json"));
    const live = await cluster.get(`configmap/${name}`, "--show-managed-fields");
    const urn = (type: string, last: string) => ({ urn: `urn:pulumi:dev::app::${type}::${last}`, type });
    const root = { ...urn("pulumi:pulumi:Stack", "app-dev"), custom: false };
    const provider = {
      ...urn("pulumi:providers:kubernetes", "default_4_34_2"),
      custom: true,
      id: "0",
      inputs: { version: "4.34.2" },
    };
    const outputs = { ...live, __inputs: inputs, __initialApiVersion: "v1", __fieldManager: manager };
    const map = { ...urn("kubernetes:core/v1:ConfigMap", "it"), custom: true, id: `default/${name}`, inputs, outputs };
    const resources = [root, provider, { ...map, parent: root.urn, provider: `${provider.urn}::0` }];
    const manifest = { time: "2025-01-01T00:00:00Z", magic: "", version: "" };
    await app.ok(["stack", "import"], { input: JSON.stringify({ version: 3, deployment: { manifest, resources } }) });

    expect((await app.run(["preview"])).output).toContain("--provider-change keep");
    expect((await app.ok(["up", "--yes", "--provider-change", "keep"])).output).not.toMatch(/replace|update(d|$)/m);
    app.write({ "plinth.yaml": declare(configMap(name, { a: "3", b: "2" })) });
    await app.ok(["up", "--yes", "--refresh"]);
    expect(await cluster.get(`configmap/${name}`)).toMatchObject({
      metadata: { uid: live.metadata.uid },
      data: { a: "3" },
    });
    await app.ok(["destroy", "--yes"]);
    expect(await cluster.get(`configmap/${name}`)).toBeUndefined();
  });

  test("the manual's examples deploy", async () => {
    const config = JSON.parse(readFileSync(cluster.kubeconfig, "utf8"));
    config.contexts.push({ ...config.contexts[0], name: "staging" });
    const service = { apiVersion: "v1", kind: "Service", spec: { ports: [{ port: 80 }] } };
    const metadata = { name: "web", annotations: { "pulumi.com/skipAwait": "true" } };
    const files = {
      kubeconfig: JSON.stringify(config),
      "manifests/service.yaml": JSON.stringify({ ...service, metadata }),
      "manifests/web.yaml": JSON.stringify(deployment("web", { metadata, container: { image: "shop/web:1" } })),
    };
    await cluster.kubectl("create", "namespace", "shop");
    const typed = testProject(
      { ...files, "plinth.yaml": "name: app", "index.ts": example("kubernetes-group") },
      { KUBECONFIG: "kubeconfig" },
    );
    await typed.ok(["up", "--yes"]);
    expect(await typed.json(["stack", "output"])).toEqual({
      first: "web",
      flagsName: expect.stringMatching(/^flags-/),
    });

    const program = `name: app\nruntime: yaml\n${example("kubernetes-patches")}`;
    await testProject({ ...files, "plinth.yaml": program }, { KUBECONFIG: "kubeconfig" }).ok(["up", "--yes"]);
    expect((await cluster.get("service/web")).spec.type).toBe("LoadBalancer");
    expect((await cluster.get("deployment/web")).spec.template.spec.containers[0].image).toBe("shop/web:2.1");
  });
});
