// Terraform's own providers for Kubernetes and Helm, on a real API server.
import { secret as asSecret, CustomResource } from "plinth";
import { Project } from "plinth/api";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { TestProject, testProject } from "../../support/cli.ts";
import { type Cluster, installKubernetes, startCluster } from "../../support/kubernetes.ts";
import { kubernetesMirror, openTofu } from "../../support/terraform.ts";
import { failureOf, temporaryFolder } from "../../support/terraform-driver.ts";
import { actionsOf, PlinthTwin, type Resources, TofuTwin } from "../../support/terraform-twins.ts";

const [mirror, installed, tofu] = [(await kubernetesMirror())!, (await installKubernetes())!, (await openTofu())!];

describe.skipIf(!mirror || !installed || !tofu)("Terraform's providers for Kubernetes", () => {
  let cluster: Cluster;
  let environment: Record<string, string>;
  const shared = new TestProject();
  beforeAll(async () => {
    cluster = await startCluster(installed, { controllers: false });
    environment = {
      HOME: shared.root,
      KUBE_CONFIG_PATH: cluster.kubeconfig,
      PLINTH_HOME: shared.home,
      PLINTH_PROVIDER_MIRROR: mirror,
    };
  });
  afterAll(async () => {
    await cluster.stop();
    shared.remove();
  });
  const open = () =>
    PlinthTwin.open({ mirror, providers: { kubernetes: {} }, directory: temporaryFolder(), environment });

  it("gives a program from a state, which survives a change to each resource and deploys into a fresh stack", async () => {
    const chart = (version: string) => ({ "chart/Chart.yaml": `apiVersion: v2\nname: app\nversion: ${version}\n` });
    const project = testProject(
      {
        "plinth.yaml": "name: app\n",
        "chart/templates/map.yaml":
          "{ apiVersion: v1, kind: ConfigMap, metadata: { name: charted }, data: { v: '{{ .Chart.Version }}' } }",
        ...chart("0.1.0"),
      },
      environment,
    );
    const [namespace, labels] = ["${kubernetes_namespace_v1.space.id}", { app: "web" }];
    const container = {
      name: "web",
      image: "web:one",
      env: [{ name: "A", value: "1" }],
      port: [{ container_port: 80 }],
    };
    const resources: Resources = {
      "kubernetes_namespace_v1.space": { metadata: { name: "imported", labels: { edition: "one" } } },
      "kubernetes_deployment_v1.deployment": {
        metadata: { name: "web", namespace },
        wait_for_rollout: false,
        spec: {
          selector: { match_labels: labels },
          template: { metadata: { labels }, spec: { automount_service_account_token: false, container } },
        },
      },
      "kubernetes_service_v1.service": {
        metadata: { name: "web", namespace },
        spec: { type: "NodePort", selector: labels, port: [{ name: "one", port: 80 }] },
      },
      "kubernetes_config_map_v1.generated": { metadata: { generate_name: "map-", namespace }, data: { a: "one" } },
      "kubernetes_manifest.manifest": {
        manifest: { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "plain", namespace }, data: { a: "one" } },
      },
      "helm_release.release": { name: "app", namespace, chart: "./chart" },
    };
    const providers = { kubernetes: {}, helm: {} };
    await new TofuTwin(tofu, { mirror, providers, directory: project.dir, environment }).apply(resources);
    await project.ok(["stack", "import", "--from-terraform", "terraform.tfstate"]);
    const program = project.read("index.ts");
    expect(program).toContain("automountServiceAccountToken: false");
    const stackOf = async (name: string) =>
      (await Project.open({ cwd: project.dir, environment: project.env })).selectStack(name, { create: true });
    const stack = await stackOf("dev");
    expect.soft(actionsOf(await stack.preview())).toEqual({});

    const edited = program.replace(/\bone\b/g, "two");
    project.write({ "index.ts": edited, ...chart("0.2.0") });
    expect(Object.values(actionsOf(await stack.up()))).toEqual(Array(6).fill("update"));
    expect((await cluster.get("-n", "imported", "configmap", "charted")).data.v).toBe("0.2.0");
    expect((await cluster.get("-n", "imported", "configmap", "plain")).data.a).toBe("two");
    await stack.refresh({ previewOnly: true, expectNoChanges: true });

    project.write({ "index.ts": edited.replaceAll('"imported"', '"fresh"') });
    expect(Object.values(actionsOf(await (await stackOf("fresh")).up()))).toEqual(Array(6).fill("create"));
    const { spec } = (await cluster.get("-n", "fresh", "deployment", "web")).spec.template;
    expect(spec).toMatchObject({ automountServiceAccountToken: false, containers: [{ image: "web:two" }] });
  });

  it("plans a manifest that holds the output of a new resource", async () => {
    const twin = await open();
    twin.program = () => {
      const source = new CustomResource("kubernetes:index:ConfigMapV1", "source", { metadata: { generateName: "a-" } });
      const metadata = { name: "copy", namespace: "default" };
      const manifest = { apiVersion: "v1", kind: "ConfigMap", metadata, data: { fixed: "a", from: source.id } };
      new CustomResource("kubernetes:index:Manifest", "copy", { manifest });
    };
    expect(actionsOf(await twin.stack.up())).toEqual({ source: "create", copy: "create" });
    expect((await cluster.get("configmap", "copy")).data.from).toBe((await twin.resource("source")).id);
  });

  it("hides a manifest's secrets in messages, and none of its other words", async () => {
    const twin = await open();
    const data = { plain: "ordinary", hidden: asSecret("canary-value") };
    const manifest = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "words", namespace: "default" }, data };
    twin.program = () => void new CustomResource("kubernetes:index:Manifest", "words", { manifest });
    await twin.stack.up();
    twin.program = () => {
      throw new Error("an ordinary ConfigMap object in default has the string canary-value");
    };
    const { message } = await failureOf(twin.stack.preview());
    expect(message).toContain("an ordinary ConfigMap object in default has the string [secret]");
  });

  it("plans no change to a Secret with write-only data after a refresh", async () => {
    const twin = await open();
    const secret = (revision: number) => ({
      "kubernetes_secret_v1.secret": {
        metadata: { name: "unstored" },
        data_wo: { a: `v${revision}` },
        data_wo_revision: revision,
      },
    });
    await twin.up(secret(1));
    await twin.stack.refresh({ expectNoChanges: true });
    expect((await twin.stack.preview()).steps.flatMap(({ changes }) => changes)).toEqual([]);
    expect(await twin.up(secret(2))).toEqual({ secret: "update" });
    expect((await cluster.get("secret", "unstored")).data.a).toBe(btoa("v2"));
  });

  it("names the property that is wrong, however deep inside blocks it is", async () => {
    const twin = await open();
    const container = { name: "web", image: "web", port: [{ container_port: 80, protocol: "SMOKE" }] };
    const template = { metadata: { generate_name: "" }, spec: { container, dns_policy: "Nowhere" } };
    const resources = { "kubernetes_deployment_v1.wrong": { metadata: { name: "wrong" }, spec: { template } } };
    const { diagnostics } = await failureOf(twin.up(resources));
    expect(diagnostics.flatMap(({ path }) => path?.join(".") ?? []).sort()).toEqual([
      "spec.template.metadata.generateName",
      "spec.template.spec.containers.0.ports.0.protocol",
      "spec.template.spec.dnsPolicy",
    ]);
  });
});
