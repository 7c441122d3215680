// The same manifests through a ConfigGroup and through kubectl, on a real API server.
import { join } from "node:path";
import { folder, importTypeScript, interleave, plinth, scaled, timed } from "../harness.mjs";

export default async function* () {
  const { installKubernetes, startCluster } = await importTypeScript("tests/support/kubernetes.ts");
  const tools = await installKubernetes();
  if (!tools) return;
  const cluster = await startCluster(tools, { controllers: false });
  const env = { KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: folder() };
  let runs = 0;
  const project = (count) => {
    const run = runs++;
    const manifest = (_, i) =>
      `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map-${run}-${i}\ndata:\n  payload: ${"x".repeat(500)}\n`;
    return folder({
      "plinth.yaml": "name: maps\n",
      "index.ts":
        'import { ConfigGroup } from "plinth/kubernetes";\nnew ConfigGroup("maps", { files: ["maps.yaml"] });',
      "maps.yaml": Array.from({ length: count }, manifest).join("---\n"),
    });
  };
  const contenders = (count) => ({
    Plinth: () => plinth(["up", "--yes", "--skip-preview"], { cwd: project(count), env }),
    kubectl: () =>
      timed(join(tools, "bin", "kubectl"), ["apply", "--server-side", "-f", "maps.yaml"], { cwd: project(count), env }),
  });
  try {
    await interleave(contenders(1), 1);
    yield {
      title: `Create ${scaled(500)} ConfigMaps: \`up --yes --skip-preview\` and \`kubectl apply --server-side\``,
      measured: await interleave(contenders(scaled(500))),
      ratio: ["Plinth", "kubectl"],
      atMost: 1,
    };
  } finally {
    await cluster.stop();
  }
}
