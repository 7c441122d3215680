// Later changes that meet the server's defaults and controllers, and patches compared with kustomize's.
import { join } from "node:path";
import * as k8s from "plinth/kubernetes";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { configMap, deployment, SKIP } from "../../integration/kubernetes/manifests.ts";
import { until } from "../../support/cli.ts";
import { type Cluster, installKubernetes, startCluster } from "../../support/kubernetes.ts";
import { changesIn, kubernetesStack } from "../../support/kubernetes-stack.ts";
import { exec } from "../../support/tools.ts";

const tools = await installKubernetes();
const objects =
  (...all: k8s.KubernetesObjectArgs[]) =>
  () => {
    for (const [index, object] of all.entries()) new k8s.KubernetesObject(`o${index}`, object);
  };

describe.skipIf(!tools)("on a real API server", () => {
  let cluster: Cluster;
  const deployer = () => kubernetesStack({ environment: { KUBECONFIG: cluster.kubeconfig } });
  beforeAll(async () => {
    cluster = await startCluster(tools as string);
    await until(() => cluster.get("serviceaccount/default"));
  });
  afterAll(() => cluster?.stop());

  test.each([
    ["Deployment", "strategy", "Recreate"],
    ["StatefulSet", "updateStrategy", "OnDelete"],
    ["DaemonSet", "updateStrategy", "OnDelete"],
  ])("a %s goes from no %s to %s and back, in place", async (kind, field, type) => {
    const name = kind.toLowerCase();
    const workload = (strategy?: object, image = "nginx:1") => {
      const { spec, ...rest } = deployment(name, { metadata: { annotations: SKIP }, container: { image } });
      return objects({ ...rest, kind, spec: { ...spec, replicas: undefined, [field]: strategy } });
    };
    const live = async () => (await cluster.get(`${name}/${name}`)).spec;
    const { run } = await deployer();
    await run(workload()).up();
    expect(changesIn(await run(workload({ type }, "nginx:2")).preview())).toEqual([`update ${kind} o0`]);
    await expect(run(workload({ type }, "")).up({ skipPreview: true })).rejects.toThrow("image: Required");
    expect((await live())[field].type).toBe("RollingUpdate");

    expect(changesIn(await run(workload({ type }, "nginx:2")).up())).toEqual([`update ${kind} o0`]);
    expect(await live()).toMatchObject({
      [field]: { type },
      template: { spec: { containers: [{ image: "nginx:2" }] } },
    });
    expect(changesIn(await run(workload({ type }, "nginx:2")).preview({ refresh: true }))).toEqual([]);
    await run(workload()).up();
    expect((await live())[field].type).toBe("RollingUpdate");
    if (kind === "Deployment") {
      const both = workload({ type, rollingUpdate: { maxSurge: 1 } });
      await expect(run(both).preview()).rejects.toThrow("rollingUpdate: Forbidden");
    }
  });

  test.each(["import", "takeover"])(
    "after the %s of kubectl's object, what the program drops is removed, and no more",
    async (way) => {
      const env = (...names: string[]) => names.map((name) => ({ name, value: "1" }));
      const workload = (labels: object, ...names: string[]) =>
        deployment(way, { metadata: { annotations: SKIP, labels }, container: { env: env(...names) } });
      const { run, write, directory } = await kubernetesStack({
        environment: { KUBECONFIG: cluster.kubeconfig },
        config: { "kubernetes:upsertExistingObjects": "true" },
      });
      write("theirs.json", JSON.stringify(workload({ dropped: "1", unmentioned: "1" }, "A", "B")));
      await cluster.kubectl("apply", "-f", join(directory, "theirs.json"));
      const options = way === "import" ? { import: way } : {};
      const adopting = run(() => void new k8s.KubernetesObject("o0", workload({ dropped: "1" }, "A", "B"), options));
      const events: unknown[] = [];
      await adopting.preview({ onEvent: (event) => events.push(event) });
      expect(JSON.stringify(events).includes("is taken over")).toBe(way === "takeover");
      await adopting.up({ skipPreview: true });
      expect((await run(objects(workload({}, "B"))).up()).diagnostics).toEqual([]);
      const { metadata, spec } = await cluster.get(`deployment/${way}`);
      expect([metadata.labels, spec.template.spec.containers[0].env]).toEqual([{ unmentioned: "1" }, env("B")]);
    },
  );

  test("the rules that the cluster gathers into a ClusterRole are neither drift nor a conflict", async () => {
    const role = (name: string, labels: Record<string, string>, body: object) => ({
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
      metadata: { name, labels },
      ...body,
    });
    const rules = (verb: string) => [{ apiGroups: [""], resources: ["pods"], verbs: [verb] }];
    const gathering = { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { part: "yes" } }] }, rules: [] };
    const roles = (labels = {}, body: object = gathering) =>
      objects(role("whole", labels, body), role("part", { part: "yes" }, { rules: rules("get") }));
    const liveRules = async () => (await cluster.get("clusterrole/whole")).rules;
    const { run } = await deployer();
    await run(roles()).up();
    await until(async () => (await liveRules())?.length);
    expect(changesIn(await run(roles()).preview({ refresh: true }))).toEqual([]);
    expect(changesIn(await run(roles({ a: "b" })).up({ refresh: true }))).toEqual(["update ClusterRole o0"]);
    expect(await liveRules()).toEqual(rules("get"));
    await run(roles({}, { rules: rules("list") })).up();
    expect(await liveRules()).toEqual(rules("list"));
  });

  test.each([
    ["Delete", "deleting the claim deletes the data"],
    ["Retain", "the data stays there, but the new claim does not get it"],
  ])("replacing a claim warns of its data once it is bound, under the policy %s", async (policy, fate) => {
    const name = policy.toLowerCase();
    const [metadata, size] = [{ name, annotations: SKIP }, { storage: "1Gi" }];
    const claim = (mode: string) =>
      objects({
        apiVersion: "v1",
        kind: "PersistentVolumeClaim",
        metadata,
        spec: { accessModes: [mode], storageClassName: name, volumeName: name, resources: { requests: size } },
      });
    const { run } = await deployer();
    const warnings = async () => {
      const result = await run(claim("ReadWriteMany")).preview();
      expect(changesIn(result)).toContain("replace PersistentVolumeClaim o0");
      return result.diagnostics.map(({ message }) => message);
    };
    await run(claim("ReadWriteOnce")).up();
    expect(await warnings()).toEqual([]);
    const spec = {
      accessModes: ["ReadWriteOnce"],
      capacity: size,
      storageClassName: name,
      persistentVolumeReclaimPolicy: policy,
      claimRef: { namespace: "default", name },
      csi: { driver: "example.com", volumeHandle: name },
    };
    await (await deployer()).run(objects({ apiVersion: "v1", kind: "PersistentVolume", metadata, spec })).up();
    // A change has the controller look at the claim now, and not in its next round.
    await cluster.kubectl("label", `pvc/${name}`, "seen=yes");
    await until(async () => (await cluster.get(`pvc/${name}`)).status.phase === "Bound");
    expect(await warnings()).toEqual([expect.stringContaining(`bound to the volume "${name}": ${fate}`)]);
  });

  test("pulumi:autonaming names a new object, which keeps that name and is deleted before its replacement", async () => {
    const { run } = await deployer();
    const frozen = (a: string) => objects({ ...configMap(undefined, { a }), immutable: true });
    const config = (pattern: string) => ({ "pulumi:autonaming": { providers: { kubernetes: { pattern } } } });
    await run(frozen("1")).up({ config: config("fixed") });
    expect(changesIn(await run(frozen("1")).up({ config: config("other") }))).toEqual([]);
    await run(frozen("2")).up({ config: config("fixed") });
    expect((await cluster.get("configmap/fixed")).data).toEqual({ a: "2" });
  });
});

describe.skipIf(!tools)("a patch with a target", () => {
  const objs = [
    configMap("web", undefined, { namespace: "shop", labels: { app: "web", rank: "1" } }),
    configMap("web-2", undefined, { namespace: "shop", labels: { app: "web", env: "dev", rank: "3" } }),
    configMap("db", undefined, { namespace: "store", labels: { env: "test" }, annotations: { "a.io/b": "c" } }),
    deployment("cobweb", { metadata: { namespace: "shop" } }),
  ];
  const metadata = { name: "dummy", namespace: "nowhere", labels: { patched: "yes" } };
  const patch = JSON.stringify({ apiVersion: "any/v9", kind: "Any", metadata });

  async function preview(target: object) {
    const patches = [{ target, patch }];
    const files = {
      "objs.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: objs }),
      "kustomization.yaml": JSON.stringify({ resources: ["objs.json"], patches }),
    };
    const { run, directory } = await kubernetesStack({ files, config: { "kubernetes:renderYamlToDirectory": "out" } });
    const { steps } = await run(() => void new k8s.ConfigGroup("g", { objs, patches })).preview();
    return { directory, made: steps.filter(({ kind }) => kind === "custom").map(({ inputs }) => inputs) };
  }

  test.each([
    { name: "web" },
    { name: "web.*" },
    { name: "db|web", kind: "Config.*" },
    { namespace: "sh.p", version: "v1" },
    { group: "apps" },
    { labelSelector: "app=web" },
    { labelSelector: "app==web, env!=dev" },
    { labelSelector: "env in (dev, test),!app" },
    { labelSelector: "env notin (dev)" },
    { labelSelector: "env,rank>2" },
    { annotationSelector: "a.io/b=c" },
  ])("%j gives the objects that kustomize gives", async (target) => {
    const { directory, made } = await preview(target);
    const { stdout } = await exec(join(tools as string, "bin", "kustomize"), ["build", directory]);
    expect(stdout).toContain("patched");
    expect(new Set(made)).toEqual(new Set(parseAllDocuments(stdout).map((document) => document.toJS())));
  });

  test("a bad pattern or selector is refused by name", async () => {
    await expect(preview({ name: "*" })).rejects.toThrow("the `name` of `patches[0]` is not a regular expression");
    await expect(preview({ labelSelector: "a in b" })).rejects.toThrow("`labelSelector` of `patches[0]` is not a");
  });
});
