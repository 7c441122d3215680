// The built command, with programs in each language.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { configMap } from "../../integration/kubernetes/manifests.ts";
import { type Files, type TestProject, testProject } from "../../support/cli.ts";
import {
  type Cluster,
  installKubernetes,
  kubernetesGoSdk,
  kubernetesNodeSdk,
  kubernetesPythonSdk,
  startCluster,
} from "../../support/kubernetes.ts";
import { example } from "../../support/manual.ts";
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

/** The program's group is called "group". It is renamed, and gets `alias` in place of the comment that says so. */
async function expectAliasToReachChildren(app: TestProject, file: string, alias: string) {
  app.write({
    [file]: app
      .read(file)
      .replace('"group"', '"renamed"')
      .replace(/\/\* alias \*\/|# alias/, alias),
  });
  const { output } = await app.ok(["up", "--yes", "--skip-preview"]);
  expect(output).not.toMatch(/created|deleted|updated/);
  expect((await app.ok(["stack", "export"])).stdout).toContain("::renamed:");
}

const labelsOf = async (...object: string[]) => (await cluster.get(...object)).metadata.labels;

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
    name: "group"
    # alias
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
    await expectAliasToReachChildren(app, "plinth.yaml", "options: { aliases: [{ name: group }] }");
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

  test.skipIf(!node)(
    "a program on @pulumi/kubernetes deploys groups and single objects, with transforms and aliases",
    async () => {
      const index = `
      const pulumi = require("@pulumi/pulumi");
      const k8s = require("@pulumi/kubernetes");
      const provider = new k8s.Provider("p", { namespace: "kube-public", enableServerSideApply: true });
      const label = ({ type, props, opts }) =>
        type.endsWith(":ConfigMap") ? { props: { ...props, metadata: { ...props.metadata, labels: { by: "node" } } }, opts } : undefined;
      const group = new k8s.yaml.v2.ConfigGroup("group", { files: ["*p.yaml"] }, { provider, transforms: [label], /* alias */ });
      exports.first = group.resources[0].apply((r) => pulumi.interpolate\`\${r.metadata.namespace}/\${r.metadata.name}\`);
      exports.type = new k8s.core.v1.Secret("s", { stringData: { word: "canary-4711" } }).type;
      const openAPIV3Schema = { type: "object", x_kubernetes_preserve_unknown_fields: true };
      new k8s.apiextensions.v1.CustomResourceDefinition("crd", {
        metadata: { name: "things.example.com" },
        spec: { group: "example.com", scope: "Cluster", names: { kind: "Thing", plural: "things" },
          versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }] },
      });
      exports.phase = k8s.core.v1.Namespace.get("system", "kube-system").status.phase;`;
      const app = project("nodejs", { "index.js": index, ...manifest("node") });
      expect(await deploy(app)).toEqual({ first: "kube-public/node", type: "Opaque", phase: "Active" });
      expect(await labelsOf("-n", "kube-public", "configmap/node")).toEqual({ by: "node" });
      await expectAliasToReachChildren(app, "index.js", 'aliases: [{ name: "group" }]');
      await app.ok(["destroy", "--yes"]);
      expect(await cluster.get("-n", "kube-public", "configmap/node")).toBeUndefined();
    },
  );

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

      app.write({ "index.js": example("kubernetes-older") });
      await app.ok(["up", "--yes"]);
      expect(await uids()).toBe(before);
      app.write({ "index.js": older.replace("yaml.Config", "yaml.v2.Config") });
      await app.ok(["preview", "--expect-no-changes"]);
    },
  );

  test.skipIf(!python)("a program on pulumi_kubernetes deploys a group, with transforms and aliases", async () => {
    const main = `
import pulumi, pulumi_kubernetes as k8s
space = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "from-python"}}
def label(args):
    if args.type_.endswith(":ConfigMap"):
        metadata = {**args.props["metadata"], "labels": {"by": "python"}}
        return pulumi.ResourceTransformResult({**args.props, "metadata": metadata}, args.opts)
options = pulumi.ResourceOptions(
    transforms=[label], # alias
)
group = k8s.yaml.v2.ConfigGroup("group", files=["app.yaml"], objs=[space], opts=options)
pulumi.export("first", group.resources[0].apply(lambda r: pulumi.Output.concat(r.metadata.namespace, "/", r.metadata.name)))
`;
    const app = project(`{ name: python, options: { virtualenv: ${python} } }`, {
      "__main__.py": main,
      ...manifest("python"),
    });
    expect(await deploy(app)).toEqual({ first: "default/python" });
    expect(await cluster.get("namespace/from-python")).toBeDefined();
    expect(await labelsOf("configmap/python")).toEqual({ by: "python" });
    await expectAliasToReachChildren(app, "__main__.py", 'aliases=[pulumi.Alias(name="group")]');
  });

  const GO_ALIAS = 'pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String("group")}}),';

  // It makes the call that the generated SDK makes.
  test("a program on Pulumi's core Go SDK deploys a group, with transforms and aliases", async ({ skip }) => {
    const go = await pulumiGo();
    if (!go) return skip();
    const main = goProgram(
      "",
      `var group struct {
        pulumi.ResourceState
        Resources pulumi.ArrayOutput \`pulumi:"resources"\`
      }
      args := pulumi.Map{"files": files, "objs": objs}
      err := ctx.RegisterRemoteComponentResource("kubernetes:yaml/v2:ConfigGroup", "group", args, &group, options...)`,
      "all[0].(pulumi.CustomResource).ID().ToStringOutput()",
    );
    const app = project("go", { "main.go": main, ...manifest("go") }, "", await goEnvironment());
    copyGoModule(go, app.dir);
    await app.ok(["up", "--yes", "--skip-preview"]);
    expect(await app.json(["stack", "output"])).toEqual({ first: "default/go" });
    expect(await cluster.get("namespace/from-go")).toBeDefined();
    expect(await labelsOf("configmap/go")).toEqual({ by: "go" });
    await expectAliasToReachChildren(app, "main.go", GO_ALIAS);
  });

  // Its `yaml/v2` imports every API group: half a million lines, which take ten CPU-minutes even unoptimised.
  test.runIf(process.env.TEST_KUBERNETES_GO_SDK)(
    "a program on the generated Go SDK does the same, with typed children",
    { timeout: 3_600_000 },
    async ({ skip }) => {
      const core = await pulumiGo();
      const go = core && (await kubernetesGoSdk(core));
      if (!go) return skip();
      const sdk = "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes";
      const main = goProgram(
        `corev1 "${sdk}/core/v1"\nyaml "${sdk}/yaml/v2"`,
        `group, err := yaml.NewConfigGroup(ctx, "group", &yaml.ConfigGroupArgs{Files: files, Objs: objs}, options...)`,
        `pulumi.Sprintf("%s/%s", all[0].(*corev1.ConfigMap).Metadata.Namespace().Elem(), all[0].(*corev1.ConfigMap).Metadata.Name().Elem())`,
      ).replace("from-go", "from-typed-go");
      const GOFLAGS = "'-gcflags=github.com/pulumi/pulumi-kubernetes/...=-N -l -dwarf=false' '-ldflags=-s -w'";
      const app = project("go", { "main.go": main, ...manifest("typed") }, "", { ...(await goEnvironment()), GOFLAGS });
      copyGoModule(go, app.dir);
      await app.ok(["up", "--yes"]);
      expect(await app.json(["stack", "output"])).toEqual({ first: "default/typed" });
      expect(await cluster.get("namespace/from-typed-go")).toBeDefined();
      expect(await labelsOf("configmap/typed")).toEqual({ by: "go" });
      await expectAliasToReachChildren(app, "main.go", GO_ALIAS);
    },
  );
});

/** `declare` makes `group` and `err`, and `first` is a text from the list `all` of its resources. */
function goProgram(imports: string, declare: string, first: string) {
  return `package main
import (
  "context"
  "github.com/pulumi/pulumi/sdk/v3/go/pulumi"
  ${imports}
)
func label(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
  if args.Type != "kubernetes:core/v1:ConfigMap" { return nil }
  args.Props["metadata"].(pulumi.Map)["labels"] = pulumi.StringMap{"by": pulumi.String("go")}
  return &pulumi.ResourceTransformResult{Props: args.Props, Opts: args.Opts}
}
func main() {
  pulumi.Run(func(ctx *pulumi.Context) error {
    files := pulumi.ToStringArray([]string{"app.yaml"})
    objs := pulumi.Array{pulumi.Any(map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": "from-go"}})}
    options := []pulumi.ResourceOption{pulumi.Transforms([]pulumi.ResourceTransform{label}), /* alias */ }
    ${declare}
    if err != nil { return err }
    ctx.Export("first", group.Resources.ApplyT(func(all []any) pulumi.StringOutput { return ${first} }))
    return nil
  })
}`;
}
