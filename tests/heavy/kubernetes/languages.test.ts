// The built command, with programs in each language, and a second cluster.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as k8s from "plinth/kubernetes";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { configMap } from "../../integration/kubernetes/manifests.ts";
import { type Files, type TestProject, testProject } from "../../support/cli.ts";
import {
  type Cluster,
  installKubernetes,
  kubernetesNodeSdk,
  kubernetesPythonSdk,
  startCluster,
} from "../../support/kubernetes.ts";
import { changesIn, kubernetesStack } from "../../support/kubernetes-stack.ts";
import { copyGoModule, goEnvironment, pulumiGo } from "../../support/pulumi.ts";

const [tools, node, python] = await Promise.all([installKubernetes(), kubernetesNodeSdk(), kubernetesPythonSdk()]);
let cluster: Cluster;

function project(runtime: string, files: Files, program = "", env = {}) {
  const made = testProject(
    { "plinth.yaml": `name: app\nruntime: ${runtime}\n${program}`, ...files },
    { KUBECONFIG: cluster.kubeconfig, ...env },
  );
  if (runtime === "nodejs") symlinkSync(join(node as string, "node_modules"), made.path("node_modules"));
  return made;
}

async function deploy(app: TestProject) {
  await app.ok(["up", "--yes"]);
  await app.ok(["preview", "--refresh", "--expect-no-changes"]);
  return app.json(["stack", "output"]);
}

const manifest = (name: string) => ({ "app.yaml": JSON.stringify(configMap(name)) });

describe.skipIf(!tools)("on a real API server", () => {
  beforeAll(async () => {
    cluster = await startCluster(tools as string, { controllers: false });
  });
  afterAll(() => cluster?.stop());

  test("a YAML program deploys a group with a Namespace in objs, and a single object", async () => {
    const program = `
resources:
  group:
    type: kubernetes:yaml/v2:ConfigGroup
    properties:
      files: [app.yaml]
      objs: [{ apiVersion: v1, kind: Namespace, metadata: { name: from-yaml } }]
      namespace: from-yaml
  single:
    type: kubernetes:core/v1:Secret
    properties: { stringData: { word: canary-4711 } }
outputs:
  first: \${group.resources[0].metadata.name}
  single: \${single.metadata.name}
`;
    const app = project("yaml", manifest("yaml"), program);
    expect(await deploy(app)).toEqual({ first: "from-yaml", single: expect.stringMatching(/^single-/) });
    expect(await cluster.get("-n", "from-yaml", "configmap/yaml")).toBeDefined();
    expect(app.filesContaining("canary-4711")).toEqual(["app/plinth.yaml"]);
  });

  test("a Plinth program with a callback deploys", async () => {
    const index = `
      import { ConfigFile } from "plinth/kubernetes";
      const file = new ConfigFile("file", { file: "app.yaml", transform: (object) => void (object.data.b = "2") });
      export const data = file.resources[0].apply((first) => first.data);`;
    expect(await deploy(project("plinth", { "index.ts": index, ...manifest("plinth") }))).toEqual({
      data: { a: "1", b: "2" },
    });
  });

  test.skipIf(!node)("a program on @pulumi/kubernetes deploys groups and single objects, with transforms", async () => {
    const index = `
      const pulumi = require("@pulumi/pulumi");
      const k8s = require("@pulumi/kubernetes");
      const provider = new k8s.Provider("p", { namespace: "kube-public", enableServerSideApply: true });
      const label = ({ type, props, opts }) =>
        type.endsWith(":ConfigMap") ? { props: { ...props, metadata: { ...props.metadata, labels: { by: "node" } } }, opts } : undefined;
      const group = new k8s.yaml.v2.ConfigGroup("group", { files: ["*p.yaml"] }, { provider, transforms: [label] });
      exports.first = group.resources[0].apply((r) => pulumi.interpolate\`\${r.metadata.namespace}/\${r.metadata.name}\`);
      exports.type = new k8s.core.v1.Secret("s", { stringData: { word: "canary-4711" } }).type;
      exports.phase = k8s.core.v1.Namespace.get("system", "kube-system").status.phase;`;
    const app = project("nodejs", { "index.js": index, ...manifest("node") });
    expect(await deploy(app)).toEqual({ first: "kube-public/node", type: "Opaque", phase: "Active" });
    expect((await cluster.get("-n", "kube-public", "configmap/node")).metadata.labels).toEqual({ by: "node" });
    await app.ok(["destroy", "--yes"]);
    expect(await cluster.get("-n", "kube-public", "configmap/node")).toBeUndefined();
  });

  test.skipIf(!node)(
    "the manual's recipe moves a stack from the older components to v2 without recreating an object",
    async () => {
      const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "old", namespace: "kube-public" } };
      const older =
        'const k8s = require("@pulumi/kubernetes");\nnew k8s.yaml.ConfigGroup("app", { files: ["app.yaml"] });';
      const app = project("nodejs", {
        "index.js": older,
        "app.yaml": `${JSON.stringify(configMap("old"))}\n---\n${JSON.stringify(account)}`,
      });
      const uids = () =>
        cluster.kubectl(
          "get",
          "configmaps,serviceaccounts",
          "-A",
          "--field-selector=metadata.name=old",
          "-o",
          "jsonpath={..uid}",
        );
      await app.ok(["up", "--yes"]);
      const before = await uids();
      expect(before.split(" ")).toHaveLength(2);

      const manual = readFileSync(new URL("../../../docs/kubernetes.md", import.meta.url), "utf8");
      app.write({ "index.js": /## Moving from the older components.*?```js\n(.*?)```/s.exec(manual)?.[1] ?? "" });
      await app.ok(["up", "--yes"]);
      expect(await uids()).toBe(before);
      app.write({ "index.js": older.replace("yaml.Config", "yaml.v2.Config") });
      await app.ok(["preview", "--expect-no-changes"]);
    },
  );

  test.skipIf(!python)("a program on pulumi_kubernetes deploys a group", async () => {
    const main = `
import pulumi, pulumi_kubernetes as k8s
space = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "from-python"}}
group = k8s.yaml.v2.ConfigGroup("group", files=["app.yaml"], objs=[space])
pulumi.export("first", group.resources[0].apply(lambda r: pulumi.Output.concat(r.metadata.namespace, "/", r.metadata.name)))
`;
    const app = project(`{ name: python, options: { virtualenv: ${python} } }`, {
      "__main__.py": main,
      ...manifest("python"),
    });
    expect(await deploy(app)).toEqual({ first: "default/python" });
    expect(await cluster.get("namespace/from-python")).toBeDefined();
  });

  // It makes the call that the generated SDK makes, because that SDK takes many minutes to compile.
  test("a program on Pulumi's Go SDK deploys a group", async ({ skip }) => {
    const go = await pulumiGo();
    if (!go) return skip();
    const main = `package main
import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"
type Group struct {
  pulumi.ResourceState
  Resources pulumi.ArrayOutput \`pulumi:"resources"\`
}
func main() {
  pulumi.Run(func(ctx *pulumi.Context) error {
    space := pulumi.Any(map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": "from-go"}})
    var group Group
    args := pulumi.Map{"files": pulumi.ToStringArray([]string{"app.yaml"}), "objs": pulumi.Array{space}}
    err := ctx.RegisterRemoteComponentResource("kubernetes:yaml/v2:ConfigGroup", "group", args, &group)
    if err != nil { return err }
    ctx.Export("first", group.Resources.ApplyT(func(all []any) pulumi.IDOutput { return all[0].(pulumi.CustomResource).ID() }))
    return nil
  })
}`;
    const app = project("go", { "main.go": main, ...manifest("go") }, "", await goEnvironment());
    copyGoModule(go, app.dir);
    await app.ok(["up", "--yes", "--skip-preview"]);
    expect(await app.json(["stack", "output"])).toEqual({ first: "default/go" });
    expect(await cluster.get("namespace/from-go")).toBeDefined();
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
    } finally {
      await other.stop();
    }
  });
});
