// The guides for moving from Pulumi, and from Helm and kubectl, beside the real programs.
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { testProject } from "../../support/cli.ts";
import { installKubernetes, startCluster } from "../../support/kubernetes.ts";
import { example, putOnPath, runSession, runShell } from "../../support/manual.ts";
import { pulumiTools } from "../../support/probe.ts";
import { pulumiEnvironment } from "../../support/pulumi.ts";

const [pulumi, kubernetes] = [await pulumiTools(), await installKubernetes()];

test.skipIf(!pulumi)("a stack that Pulumi keeps in the home folder is imported without changes", async () => {
  const project = testProject({
    "Pulumi.yaml": "name: shop\nruntime: python\n",
    "__main__.py": 'import pulumi\npulumi.ComponentResource("acme:index:Site", "www").register_outputs({})',
  });
  const path = join(pulumi!.python, "bin") + delimiter + process.env.PATH;
  Object.assign(project.env, pulumiEnvironment(pulumi!.cli, project.root, path), { PULUMI_BACKEND_URL: undefined });
  putOnPath(project);
  const env = { PULUMI_BACKEND_URL: `file://${project.root}` };
  await runShell(project, "pulumi stack init dev; pulumi up --yes --skip-preview", { env });
  await runSession(project, example("from-pulumi"));
});

test.skipIf(!kubernetes)("what kubectl and helm deployed is taken over in place, and then changed", async () => {
  const cluster = await startCluster(kubernetes!, { controllers: false });
  onTestFinished(() => cluster.stop());
  const configMap = (name: string, word: string) =>
    JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data: { word } });
  const project = testProject({
    "plinth.yaml": example("from-kubectl-project"),
    "manifests/settings.yaml": configMap("settings", "blue"),
    "chart/Chart.yaml": "apiVersion: v2\nname: demo\nversion: 1.0.0\n",
    "chart/templates/map.yaml": configMap("web", "{{ .Values.word }}"),
  });
  const PATH = join(kubernetes!, "bin") + delimiter + process.env.PATH;
  Object.assign(project.env, { PATH, HOME: project.root, KUBECONFIG: cluster.kubeconfig });
  putOnPath(project);
  await runShell(project, "kubectl apply -f manifests; helm install web ./chart --set word=hello");
  const uids = () => cluster.kubectl("get", "configmap", "settings", "web", "-o", "jsonpath={..uid}");
  const before = await uids();

  await runSession(project, example("from-kubectl"));
  const withRelease = example("from-kubectl-project") + example("from-helm-project").replace("resources:\n", "");
  project.write({ "plinth.yaml": withRelease });
  await runSession(project, example("from-helm"));
  expect(JSON.parse(await runShell(project, "helm history web -o json"))).toHaveLength(1);
  project.write({ "plinth.yaml": withRelease.replace("hello", "goodbye") });
  await runSession(project, example("from-helm-upgrade"));
  expect([(await cluster.get("configmap/web")).data.word, await uids()]).toEqual(["goodbye", before]);
  await runSession(project, example("from-helm-drift"));
  expect((await cluster.get("configmap/web")).data.word).toBe("goodbye");
});
