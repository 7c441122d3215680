// Releases and charts, with the real helm on a real API server. It has no controllers, so a hook Job never ends by itself.
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asset, secret } from "plinth";
import * as k8s from "plinth/kubernetes";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { configMap } from "../../integration/kubernetes/manifests.ts";
import { testProject, until } from "../../support/cli.ts";
import { serveHttp } from "../../support/http-server.ts";
import { type Cluster, installKubernetes, startCluster } from "../../support/kubernetes.ts";
import { changesIn, kubernetesStack } from "../../support/kubernetes-stack.ts";
import { example } from "../../support/manual.ts";
import { exec } from "../../support/tools.ts";

const tools = await installKubernetes();
const PATH = `${tools}/bin:/usr/bin:/bin`;
const fast = { skipPreview: true };
let cluster: Cluster;

const hook = (event: string) =>
  JSON.stringify(configMap(`{{ .Release.Name }}-${event}`, {}, { annotations: { "helm.sh/hook": event } }));

const CHART = {
  "chart/Chart.yaml": "apiVersion: v2\nname: demo\nversion: 1.0.0\n",
  "chart/values.yaml": "word: default\n",
  "chart/templates/installed.yaml": hook("post-install"),
  "chart/templates/upgraded.yaml": hook("pre-upgrade"),
  "chart/templates/map.yaml": JSON.stringify(configMap("{{ .Release.Name }}", { word: "{{ .Values.word }}" })),
  "chart/templates/secret.yaml": `{{- $old := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
apiVersion: v1
kind: Secret
metadata: { name: {{ .Release.Name }} }
data:
  password: {{ if $old }}{{ $old.data.password }}{{ else }}{{ randAlphaNum 20 | b64enc }}{{ end }}
  word: {{ printf "hidden-%s" .Values.word | b64enc }}`,
  "chart/templates/job.yaml": `{{- if .Values.stall }}
apiVersion: batch/v1
kind: Job
metadata: { name: {{ .Release.Name }}, annotations: { helm.sh/hook: "post-install,post-upgrade", helm.sh/hook-weight: "-1" } }
spec: { template: { spec: { restartPolicy: Never, containers: [{ name: main, image: none }] } } }
{{- end }}`,
};

const crdOf = (kind: string, plural = `${kind.toLowerCase()}s`) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `${plural}.example.com` },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind, plural },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
  },
});

async function deployer(files = {}, environment = {}) {
  const made = await kubernetesStack({
    files: { ...CHART, ...files },
    environment: { KUBECONFIG: cluster.kubeconfig, PATH, ...environment },
  });
  const release = (name: string, args = {}, options = {}) =>
    made.run(() => void new k8s.Release("it", { name, chart: "./chart", ...args }, options));
  return { ...made, release, helm: helmIn(made.directory) };
}

const helmIn =
  (cwd: string) =>
  async (...args: string[]) =>
    (await exec(`${tools}/bin/helm`, args, { cwd, env: { HOME: cwd, KUBECONFIG: cluster.kubeconfig } })).stdout;
const wordOf = async (name: string) => (await cluster.get(`configmap/${name}`))?.data.word;
const passwordOf = async (name: string) => (await cluster.get(`secret/${name}`)).data.password;
const historyOf = (name: string) =>
  cluster.kubectl("get", "secrets", "-l", `owner=helm,name=${name}`, "-o", "jsonpath={..labels.status}");

describe.skipIf(!tools)("with helm", () => {
  beforeAll(async () => {
    cluster = await startCluster(tools as string, { controllers: false });
  });
  afterAll(() => cluster?.stop());

  test("a release of helm's is imported, upgraded with its password intact, rolled back and destroyed", async () => {
    const { release, helm, stack } = await deployer();
    await helm("install", "shop", "./chart", "--set", "word=one");
    const password = await passwordOf("shop");
    const saying = (word: string, more = {}) => ({ values: { word, ...more }, atomic: true, timeout: 2 });
    const adopt = { import: "default/shop" };
    await expect(release("shop", saying("one")).preview()).rejects.toThrow("default/shop exists already");
    const differing = await release("shop", saying("other"), adopt).preview();
    expect(changesIn(differing)).toEqual(["import Release it", "update Release it"]);
    expect(changesIn(await release("shop", saying("one"), adopt).up(fast))).toEqual(["import Release it"]);

    const { steps } = await release("shop", saying("two")).preview();
    const changes = steps.find(({ name }) => name === "it")?.changes ?? [];
    expect(changes.map(({ path }) => path.join("."))).toEqual([
      "values.word",
      "objects.Secret shop.data",
      "objects.ConfigMap shop.data.word",
    ]);
    for (const hidden of [password, btoa("hidden-two")]) expect(JSON.stringify(steps)).not.toContain(hidden);
    await stack.up(fast);
    expect([await wordOf("shop"), await passwordOf("shop")]).toEqual(["two", password]);
    expect(await cluster.get("configmap/shop-pre-upgrade")).toBeDefined();

    await expect(release("shop", saying("three", { stall: true })).up(fast)).rejects.toThrow(/rolled back/);
    expect([await wordOf("shop"), await passwordOf("shop")]).toEqual(["two", password]);
    expect(changesIn(await release("shop", saying("two")).preview({ refresh: true }))).toEqual([]);
    expect(await stack.export()).not.toContain(password);
    await stack.destroy(fast);
    expect([await historyOf("shop"), await wordOf("shop")]).toEqual(["", undefined]);
  });

  test("an edited template and an upgrade by hand are changes, and a random value is not", async () => {
    const random = JSON.stringify(configMap("random", { key: "{{ randAlpha 9 }}" }));
    const { release, helm, stack, write } = await deployer({ "chart/templates/random.yaml": random });
    await release("edit", { values: { word: "one" } }).up();
    expect(await helm("list", "-q")).toContain("edit");
    expect(changesIn(await stack.preview({ refresh: true }))).toEqual([]);
    write("chart/templates/new.yaml", JSON.stringify(configMap("added", { word: "new" })));
    await stack.up();
    expect(await wordOf("added")).toBe("new");
    await helm("upgrade", "edit", "./chart", "--set", "word=hand");
    await stack.up({ ...fast, refresh: true });
    expect(await wordOf("edit")).toBe("one");
    await release("edit").up(fast);
    expect(await wordOf("edit")).toBe("default");
    await helm("uninstall", "edit");
    expect(changesIn(await stack.preview({ refresh: true }))).toContain("create Release it");
  });

  test.each([true, false])("a hand change to an object is found and repaired (server-side: %s)", async (serverSide) => {
    const name = `hand-${serverSide}`;
    const workload = `apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ .Release.Name }}, annotations: null, labels: { tier: web } }
spec:
  replicas: 1
  selector: { matchLabels: { app: a } }
  template:
    metadata: { labels: { app: a } }
    spec: { containers: [{ name: main, image: one, env: [], resources: { limits: { cpu: 0.5 } } }] }`;
    const { release, helm, stack } = await deployer({ "chart/templates/workload.yaml": workload });
    await helm("install", name, "./chart", `--server-side=${serverSide}`);
    const options = { import: `default/${name}` };
    await release(name, { skipAwait: true }, options).up(fast);
    const patch = (...args: string[]) => cluster.kubectl("patch", `deployment/${name}`, ...args);
    await patch("--field-manager=autoscaler", "-p", '{"spec":{"replicas":3}}');
    await cluster.kubectl("label", `configmap/${name}`, "added=1");
    await stack.refresh({ ...fast, expectNoChanges: true });

    await cluster.kubectl("set", "image", `deployment/${name}`, "main=two");
    await cluster.kubectl("label", `deployment/${name}`, "tier-");
    await cluster.kubectl("delete", `configmap/${name}`);
    const { steps } = await stack.refresh(fast);
    expect(steps.find((step) => step.name === "it")?.op).toBe("update");
    expect(JSON.parse(await stack.export()).deployment.resources.at(-1).outputs.drift).toEqual([
      `ConfigMap ${name} was deleted`,
      `Deployment ${name}: spec.template.spec.containers[name="main"].image was changed`,
      `Deployment ${name}: metadata.labels.tier was removed`,
    ]);
    const ignoring = release(name, { skipAwait: true }, { ...options, ignoreChanges: ["drift"] });
    expect(changesIn(await ignoring.preview())).toEqual([]);
    expect(changesIn(await release(name, { skipAwait: true }, options).up(fast))).toEqual(["update Release it"]);
    const { metadata, spec } = await cluster.get(`deployment/${name}`);
    expect([await wordOf(name), metadata.labels.tier, spec.template.spec.containers[0].image]).toEqual([
      "default",
      "web",
      "one",
    ]);
    expect(changesIn(await stack.preview({ refresh: true }))).toEqual([]);
  });

  test("secret values reach helm by no argument or file, and are not shown or stored", async () => {
    const spy = `#!/bin/sh
echo "$@" >> seen; env >> seen
for arg; do case $arg in --kubeconfig=*) cat "\${arg#*=}" >> seen;; esac; done
exec ${tools}/bin/helm "$@"`;
    const { release, stack, directory } = await deployer(
      { "bin/helm": spy },
      { PATH: `bin:${PATH}`, HELM_KUBECONTEXT: "elsewhere" },
    );
    chmodSync(join(directory, "bin/helm"), 0o755);
    const filed = { valueYamlFiles: [secret(new asset.StringAsset("word: sesame-filed"))] };
    const results = [await release("quiet", filed).up(fast)];
    expect(await wordOf("quiet")).toBe("sesame-filed");
    results.push(await release("quiet", { values: { word: secret("sesame-given") } }).up(fast));
    expect(await wordOf("quiet")).toBe("sesame-given");
    results.push(await release("quiet").preview());
    const seen = readFileSync(join(directory, "seen"), "utf8");
    expect(seen).toContain("--values=-");
    expect(seen + JSON.stringify(results) + (await stack.export())).not.toContain("sesame");
  });

  test("a failed install is tried again as an install, with its hooks", async () => {
    const { release } = await deployer();
    await expect(release("retry", { values: { stall: true }, timeout: 1 }).up(fast)).rejects.toThrow(/post-install/);
    expect(changesIn(await release("retry").up(fast))).toEqual(["update Release it"]);
    expect(await cluster.get("configmap/retry-post-install")).toBeDefined();
  });

  test("an install and an upgrade that were killed are recovered, and keep the password", async () => {
    const program = (values: object) => ({
      "plinth.yaml": JSON.stringify({
        name: "app",
        runtime: "yaml",
        resources: {
          it: { type: "kubernetes:helm.sh/v3:Release", properties: { name: "cut", chart: "./chart", values } },
        },
      }),
    });
    const app = testProject(CHART, { KUBECONFIG: cluster.kubeconfig, PATH: `${tools}/bin:${process.env.PATH}` });
    const passwords = new Set();
    for (const word of ["install", "upgrade"]) {
      app.write(program({ word, stall: true }));
      const running = app.start(["up", "--yes", "--skip-preview"]);
      await until(() => cluster.get("job/cut"));
      running.child.kill("SIGKILL");
      await running.done;
      expect(await historyOf("cut")).toContain(`pending-${word}`);
      passwords.add(await passwordOf("cut"));
      await cluster.kubectl("delete", "job/cut");
      app.write(program({ word }));
      await app.ok(["up", "--yes", "--skip-preview"]);
      expect(await historyOf("cut")).toMatch(/^(superseded )?deployed$/);
      expect(await cluster.get("configmap/cut-post-install")).toBeDefined();
    }
    expect(passwords.add(await passwordOf("cut")).size).toBe(1);
  });

  test("the manual's release comes from a repository, and without a version it follows the latest", async () => {
    const { release, helm, directory } = await deployer();
    const publish = async (version: string) => {
      await helm("package", "chart", "--version", version, "-d", "repo");
      await helm("repo", "index", "repo");
    };
    const repo = await serveHttp(({ url = "" }, answer) => answer.end(readFileSync(join(directory, "repo", url))));
    await publish("1.0.0");
    const latest = release("latest", { chart: "demo", repositoryOpts: { repo } });
    await latest.up(fast);
    expect(changesIn(await latest.preview())).toEqual([]);
    await publish("2.0.0");
    expect(changesIn(await latest.preview())).toEqual(["update Release it"]);

    const source = example("kubernetes-release").replace("https://charts.example.com", repo);
    const app = testProject(
      { "plinth.yaml": "name: app", "index.ts": source },
      { KUBECONFIG: cluster.kubeconfig, PATH: `${tools}/bin:${process.env.PATH}` },
    );
    const { output } = await app.ok(["up", "--yes"]);
    expect(output).toContain('+ objects["ConfigMap shop"]');
    expect(output).not.toContain("taken over");
    expect(await app.json(["stack", "output"])).toEqual({ revision: 1 });
  });

  test("a Chart keeps a password by lookup, and its warning names the hooks and points to Release", async () => {
    const { run, stack } = await deployer();
    const { diagnostics } = await run(() => void new k8s.Chart("flat", { chart: "./chart" })).up(fast);
    expect(diagnostics).toMatchObject([
      {
        message: expect.stringContaining('ConfigMap "flat-post-install" (post-install)'),
        hint: expect.stringContaining("Release"),
      },
    ]);
    expect(changesIn(await stack.preview())).toEqual([]);
  });

  test("a Chart keeps its password when a new version brings a CRD and an object of it", async () => {
    const { run, stack, write } = await deployer();
    await run(() => void new k8s.Chart("grown", { chart: "./chart" })).up(fast);
    const password = await passwordOf("grown");
    write("chart/crds/gadgets.yaml", JSON.stringify(crdOf("Gadget")));
    write("chart/templates/gadget.yaml", "apiVersion: example.com/v1\nkind: Gadget\nmetadata: { name: grown }");
    expect(changesIn(await stack.up(fast))).toEqual([
      "create CustomResourceDefinition grown:gadgets.example.com",
      "create Gadget grown:default/grown",
    ]);
    expect([await passwordOf("grown"), changesIn(await stack.preview())]).toEqual([password, []]);
  });

  test("a chart that requires a CRD sees the one that an earlier group plans", async () => {
    const crd = crdOf("Widget");
    const { run, stack } = await deployer({
      "needy/Chart.yaml": CHART["chart/Chart.yaml"],
      "needy/templates/widget.yaml": `{{ if not (.Capabilities.APIVersions.Has "example.com/v1/Widget") }}{{ fail "no CRD" }}{{ end }}
apiVersion: example.com/v1
kind: Widget
metadata: { name: {{ .Release.Name }} }`,
    });
    await expect(run(() => void new k8s.Chart("a", { chart: "./needy" })).preview()).rejects.toThrow("no CRD");
    run(() => {
      const dependsOn = [new k8s.ConfigGroup("crds", { objs: [crd] })];
      new k8s.Chart("a", { chart: "./needy" }, { dependsOn });
      new k8s.Release("b", { name: "b", chart: "./needy" }, { dependsOn });
    });
    expect(changesIn(await stack.preview())).toContain("create Widget a:default/a");
    await stack.up();
    expect(await cluster.kubectl("get", "widgets", "-o", "jsonpath={..metadata.name}")).toBe("a b");
  });
});
