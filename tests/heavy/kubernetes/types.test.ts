// Classes for kinds, from a real API server's OpenAPI and from files, through the real compiler.
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { configMap, crd } from "../../integration/kubernetes/manifests.ts";
import { repository, type TestProject, testProject, until } from "../../support/cli.ts";
import { type Cluster, installKubernetes, startCluster } from "../../support/kubernetes.ts";
import { example } from "../../support/manual.ts";
import { pulumiPython } from "../../support/pulumi.ts";

const [tools, python] = await Promise.all([installKubernetes(), pulumiPython()]);
const text = { type: "string" };
const object = (properties: object, ...required: string[]) => ({ type: "object", properties, required });

function certificates() {
  const spec = object(
    {
      secretName: text,
      dnsNames: { type: "array", items: text },
      issuerRef: object({ name: text }, "name"),
      encoding: { type: "string", enum: ["PKCS1", "PKCS8"], default: "PKCS1" },
      port: { "x-kubernetes-int-or-string": true },
      extra: { ...object({ known: text }), "x-kubernetes-preserve-unknown-fields": true },
    },
    "secretName",
    "issuerRef",
    "encoding",
  );
  const definition = crd("Certificate", "cert-manager.io");
  const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: object({ spec }, "spec") } }];
  return JSON.stringify({ ...definition, spec: { ...definition.spec, versions } });
}

function projectWith(files: Record<string, string>, env = {}) {
  const project = testProject({ "plinth.yaml": "name: app\nruntime: plinth\n", ...files }, env);
  mkdirSync(project.path("node_modules"));
  symlinkSync(repository, project.path("node_modules/plinth"));
  return project;
}

async function compile(project: TestProject, program: string) {
  project.write({ "check.mts": program });
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--pretty", "false", "check.mts"];
  return (await project.spawn(join(repository, "node_modules/.bin/tsc"), flags).done).stdout;
}

const CERTIFICATES = `import { Certificate } from "#kubernetes/certManagerIo/v1";
const spec = { secretName: "a", issuerRef: { name: "b" } };
new Certificate("a", { spec: { ...spec, port: 1, encoding: "PKCS8", extra: { any: [1] } } });
new Certificate("a", { spec: { ...spec, port: "http" } });
// @ts-expect-error
new Certificate("a", { spec: { ...spec, dnsName: [] } });
// @ts-expect-error
new Certificate("a", { spec: { ...spec, encoding: "PEM" } });
// @ts-expect-error
new Certificate("a", { spec: { secretName: "a" } });
// @ts-expect-error
new Certificate("a", { spec, metadata: { lables: {} } });
`;

test("CRD files give classes, which follow the committed file without the CRDs", async () => {
  const project = projectWith({ "all é.yaml": `\uFEFF${JSON.stringify(configMap("a"))}\r\n---\r\n${certificates()}` });
  await project.ok(["add", "kubernetes", "--crds", "*é.yaml"]);
  expect(await compile(project, CERTIFICATES)).toBe("");

  rmSync(project.path("all é.yaml"));
  project.write({
    "index.ts": "",
    "kubernetes-types.json": project.read("kubernetes-types.json").replace('"dnsNames"', '"hostNames"'),
  });
  await project.ok(["stack", "init", "dev"]);
  await project.ok(["preview"]);
  expect(project.read(".plinth/bindings/kubernetes/certManagerIo/v1/Certificate.d.ts")).toContain("hostNames");
});

test("what gives no classes is refused, and nothing is recorded", async () => {
  const project = projectWith({
    "none.yaml": JSON.stringify(configMap("a")),
    "bare.yaml": certificates().replace("openAPIV3Schema", "other"),
  });
  const refusal = async (...args: string[]) => {
    const { code, output } = await project.run(["add", ...args]);
    expect(code).toBe(1);
    expect(project.exists("kubernetes-types.json")).toBe(false);
    return output;
  };
  expect(await refusal("kubernetes", "--crds", "none.yaml")).toContain("hold no CustomResourceDefinition");
  expect(await refusal("kubernetes", "--crds", "bare.yaml")).toContain("bare.yaml:1: the version v1 has no");
  expect(await refusal("local", "--crds", "bare.yaml")).toContain("only for the built-in package kubernetes");
  project.write({ "kubernetes-types.json": "<<<<<<< HEAD" });
  expect((await project.run(["add", "kubernetes"])).output).toContain("kubernetes-types.json is damaged");
});

describe.skipIf(!tools)("from a real API server", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster(tools as string);
  });
  afterAll(() => cluster?.stop());

  test("the manual's program compiles and deploys, and a misspelt field does not compile", async () => {
    const program = `${example("kubernetes-types")}
import { Secret } from "#kubernetes/core/v1/Secret";
new Secret("s", { stringData: { key: "canary" } });\n`;
    const env = { KUBECONFIG: cluster.kubeconfig, PLINTH_PASSPHRASE: "test" };
    const project = projectWith({ "index.ts": program, "crd.json": certificates() }, env);
    await cluster.kubectl("apply", "-f", project.path("crd.json"));
    await until(async () => (await cluster.kubectl("get", "--raw", "/openapi/v3")).includes("cert-manager.io/v1"));
    expect((await project.run(["add", "kubernetes", "--from-cluster", "tset"])).output).toContain("tset");
    await project.ok(["add", "kubernetes", "--from-cluster"]);
    expect(project.read("kubernetes-types.json")).not.toMatch(/"kubernetes:.*:(PodList|TokenReview|Scale)"/);

    const everything = `import * as all from "#kubernetes";
new all.core.v1.Pod("p", { spec: { containers: [{ name: "a", resources: { limits: { cpu: 0.5, memory: "1Gi" } } }] } });
new all.core.v1.Service("s", { spec: { ports: [{ port: 80, targetPort: "http" }, { port: 81, targetPort: 81 }] } });\n`;
    expect(await compile(project, everything + CERTIFICATES)).toBe("");
    const errors = await compile(project, program.replace("image:", "imag:").replace("dnsNames", "dnsName"));
    expect(errors.match(/error TS/g)).toHaveLength(2);
    expect(errors).toMatch(/'imag'.*'dnsName'/s);

    await project.ok(["stack", "init", "dev"]);
    await project.ok(["up", "--yes"]);
    const { secretName } = await project.json(["stack", "output"]);
    expect((await cluster.get(`deployment/${secretName}`)).spec.replicas).toBe(0);
    expect((await cluster.get("certificates")).items[0].spec).toMatchObject({ secretName, encoding: "PKCS1" });
    expect((await project.ok(["stack", "export"])).stdout).not.toMatch(new RegExp(`canary|${btoa("canary")}`));

    const untyped = program
      .replace(/^import.*\n/gm, "")
      .replace('Deployment("web", {', 'KubernetesObject("web", { apiVersion: "apps/v1", kind: "Deployment",')
      .replace(
        'Certificate("web", {',
        'KubernetesObject("web", { apiVersion: "cert-manager.io/v1", kind: "Certificate",',
      )
      .replace('Secret("s", {', 'KubernetesObject("s", { apiVersion: "v1", kind: "Secret",');
    project.write({ "index.ts": `import { KubernetesObject } from "plinth/kubernetes";\n${untyped}` });
    await project.ok(["preview", "--refresh", "--expect-no-changes"]);
  });

  test.skipIf(!python)("a Python program deploys a class's fields under the cluster's names", async () => {
    const program = `from plinth_kubernetes.core.v1 import Service
Service("s", metadata={"name": "snake"}, spec={"cluster_ip": "None", "ports": [{"port": 80, "target_port": "http"}]})
`;
    const settings = `name: app\nruntime: { name: python, options: { virtualenv: ${JSON.stringify(python)} } }\n`;
    const project = testProject(
      { "plinth.yaml": settings, "__main__.py": program },
      { KUBECONFIG: cluster.kubeconfig },
    );
    await project.ok(["add", "kubernetes", "--from-cluster", "test"]);
    await project.ok(["stack", "init", "dev"]);
    await project.ok(["up", "--yes"]);
    expect((await cluster.get("service/snake")).spec).toMatchObject({
      clusterIP: "None",
      ports: [{ targetPort: "http" }],
    });
    project.write({ "__main__.py": program.replace("target_port", "target_prot") });
    expect((await project.run(["preview"])).output).toContain("Did you mean 'target_port'?");
  });
});
