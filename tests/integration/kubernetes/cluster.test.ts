// One file, because each has to start an API server of its own.
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { secret } from "plinth";
import * as k8s from "plinth/kubernetes";
import * as local from "plinth/local";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { isSecret, isUnknown } from "../../../src/model/value.ts";
import { until } from "../../support/cli.ts";
import { serveHttp } from "../../support/http-server.ts";
import { type Cluster, installKubernetes, kubeconfigFor, startCluster } from "../../support/kubernetes.ts";
import { changesIn, kubernetesStack } from "../../support/kubernetes-stack.ts";
import { freePort } from "../../support/servers.ts";
import { bundle, configMap, crd, deployment, namespace, SKIP } from "./manifests.ts";

const tools = await installKubernetes();
let cluster: Cluster;

const deployer = (files = {}) =>
  kubernetesStack({ files, environment: { KUBECONFIG: cluster.kubeconfig, PATH: `${tools}/bin:/usr/bin:/bin` } });
const one =
  (args: k8s.KubernetesObjectArgs, options = {}) =>
  () =>
    void new k8s.KubernetesObject("it", args, options);
const group = (objs: object[]) => () => void new k8s.ConfigGroup("g", { objs });
const through = (kubeconfig: string, name: string) => () =>
  void new k8s.KubernetesObject("it", configMap(name), { provider: new k8s.Provider("p", { kubeconfig }) });
const fast = { skipPreview: true };

/** A plain HTTP front of the API server, where `interfere` can answer in its place or lose its answer. */
function front(interfere: (method: string) => number | "lose the answer" | undefined) {
  return serveHttp((incoming, outgoing) => {
    const fault = interfere(incoming.method ?? "");
    if (typeof fault === "number") return void outgoing.writeHead(fault).end();
    const headers = { ...incoming.headers, authorization: `Bearer ${cluster.tokens[0]}` };
    const onward = request(
      cluster.server + incoming.url,
      { method: incoming.method, headers, ca: cluster.ca },
      (answer) => {
        if (!fault) return void answer.pipe(outgoing.writeHead(answer.statusCode ?? 500, answer.headers));
        answer.resume();
        outgoing.destroy();
      },
    );
    incoming.pipe(onward);
  }).then((server) => kubeconfigFor({ server, user: {} }));
}

describe.skipIf(!tools)("on a real API server", () => {
  beforeAll(async () => {
    cluster = await startCluster(tools as string);
  });
  afterAll(() => cluster?.stop());

  test("a bundle deploys in one run, stays the same, is repaired and pruned, and is destroyed to nothing", async () => {
    const { stack, run, directory } = await deployer();
    const objects = bundle();
    const created = changesIn(await run(group(objects)).up());
    expect(created).toHaveLength(48);
    expect(created).toEqual(expect.arrayContaining(["create Region g:north", "create Shelf g:shop/front"]));
    expect(changesIn(await stack.up({ refresh: true }))).toEqual([]);
    const stored = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const state = stored.map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8")).join();
    expect(state).toContain("LEVEL");
    for (const text of ["canary-", btoa("canary-web").slice(0, 12), btoa("sesame")])
      expect(state.includes(text), text).toBe(false);

    const edit = (...args: string[]) => cluster.kubectl("patch", "-n", "shop", "--field-manager=kubectl-edit", ...args);
    await edit(
      "deployment/cart",
      "-p",
      '{"spec":{"template":{"spec":{"containers":[{"name":"main","image":"evil"}]}}}}',
    );
    await edit("secret/web", "-p", '{"stringData":{"TOKEN":"other"}}');
    await edit("configmap/web", "-p", '{"data":{"THEIRS":"x"},"metadata":{"labels":{"theirs":"x"}}}');
    const drifted = (await stack.refresh()).steps.filter(({ op }) => op === "update");
    expect(
      Object.fromEntries(drifted.map(({ name, changes }) => [name, changes.map(({ path }) => path.join("."))])),
    ).toEqual({
      "g:shop/cart": ["spec.template.spec.containers.0.image"],
      "g:shop/web": ["stringData"],
    });

    const fewer = objects.filter(({ kind }) => kind !== "Ingress");
    expect(changesIn(await run(group(fewer)).up()).sort()).toEqual([
      "delete Ingress g:shop/web",
      "update Deployment g:shop/cart",
      "update Secret g:shop/web",
    ]);
    expect((await cluster.get("-n", "shop", "deployment/cart")).spec.template.spec.containers[0].image).toBe("nginx:1");
    expect((await cluster.get("-n", "shop", "configmap/web")).data).toEqual({ LEVEL: "info", THEIRS: "x" });

    const deleted = changesIn(await stack.destroy());
    expect(deleted.indexOf("delete Region g:north")).toBeLessThan(
      deleted.indexOf("delete CustomResourceDefinition g:regions.shop.example.com"),
    );
    const left = await cluster.kubectl(
      "get",
      "ns,crd,clusterrole,clusterrolebinding,sc,validatingwebhookconfiguration,mutatingwebhookconfiguration",
      "-o",
      "name",
    );
    expect(left).not.toMatch(/shop|late/);
  });

  test("a generated name is kept through an update, and is new after a change to an immutable field", async () => {
    const { run } = await deployer();
    const deploy = async (data: object, immutable: boolean) => {
      const program = () => ({
        name: new k8s.KubernetesObject("My_Map", { ...configMap(undefined, data), immutable }).metadata.name,
      });
      return (await run(program).up()).outputs.name;
    };
    const first = await deploy({ a: "1" }, false);
    expect(first).toMatch(/^my-map-[0-9a-f]{8}$/);
    expect(await deploy({ a: "2" }, true)).toBe(first);
    expect(await deploy({ a: "3" }, true)).not.toBe(first);
    expect(await cluster.get(`configmap/${first}`)).toBeUndefined();
  });

  test("a named object is deleted before it is replaced, but not if its replacement is invalid", async () => {
    const { run } = await deployer();
    const metadata = { annotations: SKIP };
    await run(one(deployment("swap", { metadata }))).up(fast);
    const invalid = one(deployment("swap", { metadata, app: "b", replicas: -1 }));
    await expect(run(invalid).up(fast)).rejects.toThrow(/spec.replicas: Invalid value: -1/);
    const result = await run(one(deployment("swap", { metadata, app: "b" }))).up();
    expect(changesIn(result)).toEqual(["delete-replaced Deployment it", "replace Deployment it"]);
    expect(result.steps.find(({ op }) => op === "replace")?.reason).toBe("`spec.selector.matchLabels.app` changes");
  });

  test("a preview asks the server, makes nothing, and leaves unknown what the server allocates", async () => {
    const { run } = await deployer();
    const service = { apiVersion: "v1", kind: "Service", metadata: { name: "dry" }, spec: { ports: [{ port: 80 }] } };
    const { outputs } = await run(() => {
      const { spec, metadata } = new k8s.KubernetesObject("it", service);
      return { type: spec.type, ip: spec.clusterIP, uid: metadata.uid, name: metadata.name };
    }).preview();
    expect(outputs).toEqual({
      type: "ClusterIP",
      name: "dry",
      ip: expect.toSatisfy(isUnknown),
      uid: expect.toSatisfy(isUnknown),
    });
    expect(await cluster.get("service/dry")).toBeUndefined();
    await expect(run(one({ ...service, spek: {} })).preview()).rejects.toThrow(/spek: field not declared/);
    await expect(run(one({ ...service, kind: "Servise" })).preview()).rejects.toThrow(
      /no kind Servise in v1[\s\S]*Service/,
    );
    await expect(run(one({ apiVersion: "extensions/v1beta1", kind: "Ingress" })).preview()).rejects.toThrow(
      "removed from",
    );
    await expect(run(one(configMap("dry", { a: 1 }))).preview()).rejects.toThrow("in quotes");
  });

  test("an existing object is not taken over silently, and can be read or adopted", async () => {
    const { run, stack } = await deployer();
    await cluster.kubectl("create", "configmap", "theirs", "--from-literal=a=1");
    for (const options of [{ previewOnly: true }, fast])
      await expect(run(one(configMap("theirs", { a: "2" }))).up(options)).rejects.toThrow(
        /"default\/theirs" exists already/,
      );
    const reading = () => ({
      a: k8s.KubernetesObject.get("seen", { apiVersion: "v1", kind: "ConfigMap", id: "default/theirs" }).data,
    });
    expect((await run(reading).up()).outputs).toEqual({ a: { a: "1" } });
    const adopting = (a: string) => run(one(configMap("theirs", { a }), { import: "default/theirs" })).up();
    expect(changesIn(await adopting("2"))).toEqual(
      expect.arrayContaining(["import ConfigMap it", "update ConfigMap it"]),
    );
    expect((await cluster.get("configmap", "theirs")).data).toEqual({ a: "2" });
    expect(changesIn(await adopting("3"))).toEqual(["update ConfigMap it"]);

    await cluster.kubectl("create", "configmap", "found", "--from-literal=b=2");
    const { steps } = await stack.import({
      resources: [{ type: "kubernetes:core/v1:ConfigMap", name: "found", id: "found" }],
    });
    expect(steps.find(({ op }) => op === "import")?.inputs).toEqual(
      configMap("found", { b: "2" }, { namespace: "default" }),
    );
  });

  test("a field conflict names the other manager; ignoreChanges yields to it, and patchForce overrides it", async () => {
    const { run } = await deployer();
    await run(one(configMap("shared", { a: "1", b: "1" }))).up(fast);
    await cluster.kubectl("patch", "configmap/shared", "--field-manager=operator", "-p", '{"data":{"a":"theirs"}}');
    const data = { a: "1", b: "2" };
    await expect(run(one(configMap("shared", data))).preview()).rejects.toThrow(/managed by "operator"/);
    await run(one(configMap("shared", data), { ignoreChanges: ["data.a"] })).up(fast);
    expect((await cluster.get("configmap/shared")).data).toEqual({ a: "theirs", b: "2" });
    await run(one(configMap("shared", data, { annotations: { "pulumi.com/patchForce": "true" } }))).up(fast);
    expect((await cluster.get("configmap/shared")).data).toEqual(data);
  });

  test("a key that is dropped from a Secret's stringData goes; an ignored one keeps its live value", async () => {
    const { run } = await deployer();
    const keys = (stringData: object) =>
      one(
        { apiVersion: "v1", kind: "Secret", metadata: { name: "keys" }, stringData },
        { ignoreChanges: ["stringData.b"] },
      );
    await run(keys({ a: "1", b: "2", c: "3" })).up(fast);
    await cluster.kubectl("patch", "secret/keys", "--field-manager=rotator", "-p", '{"data":{"b":"/w=="}}');
    await run(keys({ a: "1", b: "2" })).up(fast);
    expect((await cluster.get("secret/keys")).data).toEqual({ a: btoa("1"), b: "/w==" });
  });

  test("a dropped field that stays because another manager has it is warned of", async () => {
    const { run } = await deployer();
    await cluster.kubectl(
      "create",
      "configmap",
      "both",
      "--from-literal=a=1",
      "--from-literal=b=2",
      "--field-manager=tool",
    );
    await run(one(configMap("both", { a: "1", b: "2" }), { import: "both" })).up(fast);
    const { diagnostics } = await run(one(configMap("both", { a: "1" }))).up(fast);
    expect(diagnostics.map(({ message }) => message)).toEqual(['`data.b` stays, because "tool" manages it too']);
  });

  test("characters that YAML treats specially, and integers past 2^53, arrive and come back exactly", async () => {
    const { run } = await deployer();
    const data = { text: "a\u007fb\u0085c\u2028 d\ufeff\u{1F600}", long: "[12345678901234567890" };
    const size = 9007199254740993n;
    const { outputs } = await run(() => {
      const dependsOn = new k8s.KubernetesObject("crd", crd("Count", "exact.example.com"));
      const count = { apiVersion: "exact.example.com/v1", kind: "Count", spec: { size } };
      return {
        data: new k8s.KubernetesObject("it", configMap("exact", data)).data,
        size: new k8s.KubernetesObject("count", count, { dependsOn }).spec.size,
      };
    }).up(fast);
    expect(outputs).toEqual({ data, size });
  });

  test("an object that the server refuses before it has read all of it is an error", async () => {
    const huge = one(configMap("huge", { a: "x".repeat(5_000_000) }));
    await expect((await deployer()).run(huge).up(fast)).rejects.toThrow(/too large/i);
  });

  test("an object that another resource has taken over outlives the one that made it, however often it moves", async () => {
    const { run, stack } = await deployer();
    const into = (name: string, data: object) => () => {
      const provider = new k8s.Provider("p", { upsertExistingObjects: true });
      const bare = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "moved" } };
      new k8s.ConfigGroup(name, { objs: [bare, configMap("moved", data)] }, { provider });
    };
    const uids = () => cluster.kubectl("get", "sa/moved", "cm/moved", "--ignore-not-found", "-o", "jsonpath={..uid}");
    await run(into("first", { a: "1", b: "2" })).up(fast);
    const before = await uids();
    for (const name of ["second", "first"]) {
      const { diagnostics } = await run(into(name, { a: "1" })).up({ refresh: true });
      expect(diagnostics.map(({ message }) => message).join()).toContain("another resource has taken it over");
      expect(await uids()).toBe(before);
    }
    await run(into("first", { a: "3" })).up(fast);
    expect((await cluster.get("configmap/moved")).data).toEqual({ a: "3" });
    await stack.destroy(fast);
    expect(await uids()).toBe("");
  });

  test("taking over a live object shows what changes in it, and hides a Secret's data", async () => {
    const { run } = await deployer();
    await cluster.kubectl("create", "secret", "generic", "live", "--from-literal=password=canary-old");
    const metadata = { name: "live", labels: { team: "a" }, annotations: { "pulumi.com/patchForce": "true" } };
    const object = { apiVersion: "v1", kind: "Secret", metadata, stringData: { password: "canary-new" } };
    const preview = await run(one(object)).preview();
    const { changes, reason } = preview.steps.find(({ name }) => name === "it")!;
    expect(reason).toContain("taken over");
    expect(changes.map(({ path }) => path.join("."))).toEqual(
      expect.arrayContaining(["data.password", "metadata.labels"]),
    );
    for (const text of ["canary-", btoa("canary-old").slice(0, 9)]) expect(JSON.stringify(preview)).not.toContain(text);
  });

  test("replacing a definition replaces the objects of its kind, and says so", async () => {
    const { run, stack } = await deployer();
    const definition = crd("Gadget", "harm.test", "Cluster");
    const gadget = { apiVersion: `${definition.spec.group}/v1`, kind: "Gadget", metadata: { name: "first" } };
    await run(group([definition, gadget])).up(fast);
    const replace = [`g:${definition.metadata.name}`];
    expect(changesIn(await stack.preview({ replace }))).toContain("replace Gadget g:first");
    await stack.up({ replace });
    expect(await cluster.kubectl("get", definition.metadata.name, "-o", "name")).toContain("first");
  });

  test("a namespace is not deleted under an object that stays, or that could not come back", async () => {
    const { run, stack } = await deployer();
    const inside = () => void new k8s.KubernetesObject("inside", configMap("inside", {}, { namespace: "home" }));
    await run(one(namespace("home"))).up(fast);
    await run(() => void [one(namespace("home"))(), inside()]).up(fast);
    await expect(stack.up({ replace: ["it"], exclude: ["inside"] })).rejects.toThrow(
      'would also delete kubernetes:core/v1:ConfigMap "inside"',
    );
    const { diagnostics } = await run(inside).up();
    expect(diagnostics[0]?.message).toContain('"inside" would be deleted with it');
    expect(await cluster.kubectl("get", "-n", "home", "configmap/inside", "-o", "name")).toContain("inside");
  });

  test("an object that someone else has made anew is not deleted", async () => {
    const { run, stack } = await deployer();
    await run(one(configMap("anew"))).up(fast);
    await cluster.kubectl("delete", "configmap/anew");
    await cluster.kubectl("create", "configmap", "anew");
    await stack.destroy(fast);
    expect(await cluster.get("configmap/anew")).toBeDefined();
  });

  test("a Deployment is waited for, with its Pod's trouble as the status, until the Pod is ready", async () => {
    const { run } = await deployer();
    const statuses: string[] = [];
    const running = run(one(deployment("slow"))).up({
      ...fast,
      onEvent: (event) => event.type === "step-status" && statuses.push(event.message),
    });
    const pod = await until(() => cluster.kubectl("get", "pods", "-l", "app=slow", "-o", "name"));
    const report = (status: object) =>
      cluster.kubectl("patch", pod, "--subresource=status", "-p", JSON.stringify({ status }));
    await report({
      containerStatuses: [{ name: "main", image: "nginx:1", state: { waiting: { reason: "ImagePullBackOff" } } }],
    });
    await until(() => statuses.some((status) => /0 of 1 Pods are available.*"main": ImagePullBackOff/.test(status)));
    await report({ phase: "Running", conditions: [{ type: "Ready", status: "True" }] });
    expect((await running).steps.find(({ name }) => name === "it")?.outputs).toMatchObject({
      status: { availableReplicas: 1 },
    });
  });

  test("an object that is not ready in time fails with the reason, is kept, and is waited for again", async () => {
    const { run, stack } = await deployer();
    const annotations = { "pulumi.com/waitFor": "jsonpath={.data.state}=done", "pulumi.com/timeoutSeconds": "0" };
    await expect(run(one(configMap("gate", {}, { annotations }))).up(fast)).rejects.toThrow(
      /not ready after .*\{.data.state\}=done does not hold/,
    );
    await cluster.kubectl("patch", "configmap/gate", "-p", '{"data":{"state":"done"}}');
    expect(changesIn(await stack.up())).toEqual(["update ConfigMap it"]);

    const spec = { type: "LoadBalancer", ports: [{ port: 80 }] };
    const balancer = one({ apiVersion: "v1", kind: "Service", spec }, { customTimeouts: { create: "4s" } });
    await expect(run(balancer).up(fast)).rejects.toThrow(/load balancer has no address yet/);
  });

  test("a deletion is waited for, and names the finalizer that holds it", async () => {
    const { run, stack } = await deployer();
    const metadata = { finalizers: ["example.com/hold"], annotations: { "pulumi.com/timeoutSeconds": "0" } };
    await run(one(configMap("held", {}, metadata))).up(fast);
    await expect(stack.destroy(fast)).rejects.toThrow(/finalizers remain \(example.com\/hold\)/);
    await cluster.kubectl("patch", "configmap/held", "--type=merge", "-p", '{"metadata":{"finalizers":null}}');
    expect(changesIn(await stack.destroy())).toEqual(["delete ConfigMap it"]);
  });

  test("new credentials, an exec plugin and a new address of the same cluster replace nothing", async () => {
    const credential = JSON.stringify({ kind: "ExecCredential", status: { token: "%s" } });
    const { run, stack, directory } = await deployer({
      plugin: `#!/bin/sh\necho >>runs\nprintf '${credential}' "$TOKEN"\n`,
    });
    chmodSync(join(directory, "plugin"), 0o755);
    const as = (user: object) => through(kubeconfigFor({ ...cluster, user }), "stays");
    await run(as({ token: cluster.tokens[0] })).up(fast);
    expect(isSecret((await stack.resources()).find(({ name }) => name === "p")?.inputs.kubeconfig)).toBe(true);
    const exec = { command: "./plugin", env: [{ name: "TOKEN", value: cluster.tokens[1] }] };
    expect(changesIn(await run(as({ exec })).up(fast))).toEqual([]);
    expect(readFileSync(join(directory, "runs"), "utf8")).toBe("\n");
    await expect(run(as({ token: "wrong-token" })).preview()).rejects.toThrow(/401/);
    expect(changesIn(await run(through(await front(() => undefined), "stays")).up())).toEqual([]);
  });

  test("an unreachable cluster is an error, and its objects are not forgotten", async () => {
    const { run, stack, write } = await deployer({ config: readFileSync(cluster.kubeconfig) });
    await run(through("config", "kept")).up(fast);
    for (const server of [
      `https://127.0.0.1:${await freePort()}`,
      await serveHttp((_, answer) => answer.writeHead(404).end()),
    ]) {
      write("config", kubeconfigFor({ server, user: {} }));
      await expect(stack.refresh(fast)).rejects.toThrow(server);
    }
    expect((await stack.resources()).map(({ id }) => id)).toContain("default/kept");
  });

  test("throttling, a transient error and a lost answer to a create are all outlasted", async () => {
    const { run } = await deployer();
    const faults = [429, 503, "lose the answer"] as const;
    let patches = 0;
    await run(through(await front((method) => (method === "PATCH" ? faults[patches++] : undefined)), "bumpy")).up(fast);
    expect(patches).toBe(4);
    expect(await cluster.get("configmap/bumpy")).toBeDefined();
  });

  test.each([
    ["made its object", "lose the answer", []],
    ["never arrived", 503, ["create ConfigMap it"]],
  ] as const)("an interrupted create that %s is resolved by the next run", async (_, fault, expected) => {
    const { run, stack } = await deployer();
    const stop = new AbortController();
    let patches = 0;
    const kubeconfig = await front((method) => {
      if (method !== "PATCH" || stop.signal.aborted) return undefined;
      if (patches++ === 0) return fault;
      stop.abort();
      return 503;
    });
    await expect(
      run(through(kubeconfig, `cut-${expected.length}`)).up({ ...fast, forceSignal: stop.signal }),
    ).rejects.toThrow();
    expect((await stack.resources()).find(({ name }) => name === "it")?.pending).toBe("create");
    expect(changesIn(await stack.up(fast))).toEqual(expected);
  });

  test("a CRD in one group and its instance in a dependent group preview with the planned scope, and change version in place", async () => {
    const { run } = await deployer();
    const program =
      (version: string, spec: object = { size: 1 }) =>
      () => {
        const crds = new k8s.ConfigGroup("crds", {
          objs: [crd("Zone", "maps.example.com", "Cluster", ["v1beta1", "v1"])],
        });
        const objs = [{ apiVersion: `maps.example.com/${version}`, kind: "Zone", metadata: { name: "east" }, spec }];
        new k8s.ConfigGroup("zones", { objs }, { dependsOn: crds });
      };
    expect(changesIn(await run(program("v1beta1")).preview())).toContain("create Zone zones:east");
    await run(program("v1beta1")).up(fast);
    expect(changesIn(await run(program("v1")).up())).toEqual(["update Zone zones:east"]);
    await expect(run(program("v1", { colour: "red" })).up(fast)).rejects.toThrow(/colour: field not declared/);
  });

  test("a kubeconfig that is unknown in the preview lists the children with unknown outputs, and then deploys them", async () => {
    const { run, stack } = await deployer();
    const program = () => {
      const kubeconfig = new local.RandomId("cluster", { byteLength: 4 }).id.apply(() => cluster.kubeconfig);
      const provider = new k8s.Provider("p", { kubeconfig, namespace: "later" });
      const { resources } = new k8s.ConfigGroup("g", { objs: [configMap("a"), namespace("later")] }, { provider });
      return { first: resources.apply(([first]) => first?.metadata.name) };
    };
    const preview = await run(program).preview();
    expect(changesIn(preview)).toEqual(["create Namespace g:later", "create ConfigMap g:later/a"]);
    expect(isUnknown(preview.outputs.first)).toBe(true);
    expect((await stack.up()).outputs).toEqual({ first: "later" });
  });

  test("while the kubeconfig is unknown, children in its default namespace are undecided, not deleted", async () => {
    const { run } = await deployer();
    const config = kubeconfigFor({ ...cluster, user: { token: cluster.tokens[0] }, namespace: "kube-public" });
    const program = (id: string) => () => {
      const kubeconfig = new local.RandomId(id, { byteLength: 4 }).id.apply(() => config);
      new k8s.ConfigGroup("g", { objs: [configMap("homed")] }, { provider: new k8s.Provider("p", { kubeconfig }) });
    };
    expect(changesIn(await run(program("a")).up())).toEqual(["create ConfigMap g:kube-public/homed"]);
    expect(changesIn(await run(program("b")).preview())).toContain("undecided ConfigMap g:kube-public/homed");
    expect(changesIn(await run(program("b")).up())).toEqual([]);
  });

  test("kustomize and helm render into the same pipeline", async () => {
    const { run, stack } = await deployer({
      "k/kustomization.yaml": "namePrefix: k-\nresources: [../map.yaml]\n",
      "map.yaml": JSON.stringify(configMap("map")),
      "chart/Chart.yaml": "apiVersion: v2\nname: demo\nversion: 1.0.0\n",
      "chart/templates/hook.yaml": JSON.stringify(
        configMap("hook", {}, { annotations: { "helm.sh/hook": "pre-install" } }),
      ),
      "chart/templates/map.yaml": `apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data: { version: {{ .Capabilities.KubeVersion.Version }}, home: {{ .Release.Namespace }}, word: {{ .Values.word | b64enc }} }`,
    });
    const values = { word: secret("open sesame") };
    const result = await run(() => {
      new k8s.Directory("dir", { directory: "k", labels: { team: "a" } });
      new k8s.Chart("demo", { chart: "./chart", namespace: "kube-public", values });
      new k8s.Chart("edited", { chart: "./chart", values, transform: (object) => ({ ...object, immutable: true }) });
    }).up(fast);
    expect(changesIn(result).sort()).toEqual([
      "create ConfigMap demo:kube-public/demo",
      "create ConfigMap dir:default/k-map",
      "create ConfigMap edited:default/edited",
    ]);
    expect(result.diagnostics.map(({ message }) => message).join()).toContain('ConfigMap "hook" (pre-install)');
    const data = { version: "v1.34.3", home: "default", word: btoa("open sesame") };
    expect(await cluster.get("configmap/edited")).toMatchObject({ immutable: true, data });
    expect(await stack.export()).not.toContain(data.word);
    await expect(run(() => void new k8s.Directory("dir", { directory: "nowhere" })).preview()).rejects.toThrow(
      /`kustomize` failed/,
    );
  });
});
