// examples/eks, on moto. Only the Python program is deployed, and its `apiServer` aims it at a local API server.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { kubeconfigText } from "../../../examples/eks/component/kubeconfig.ts";
import { awsCli, eksPython } from "../../support/aws-sdks.ts";
import { plinthBin, type Running, repository, TestProject } from "../../support/cli.ts";
import { motoRegion, shownSteps, subnetsIn } from "../../support/eks.ts";
import { type Cluster, installKubernetes, startCluster } from "../../support/kubernetes.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { copyGoModule, goEnvironment, pulumiGo } from "../../support/pulumi.ts";
import { awsMirror } from "../../support/terraform.ts";

const tools = await Promise.all([awsMirror(), installMoto(), installKubernetes(), eksPython(), pulumiGo(), awsCli()]);
const [mirror, motoFolder, kubernetesFolder, virtualenv, goModule, aws] = tools as string[];

const WORKLOADS = ["ConfigMap", "Deployment", "Namespace", "Service"];
const isWorkload = ({ type }: { type: string }) => /^kubernetes:(core|apps)\//.test(type);

/** There is no kubelet, so this says that the Pods run, for as long as the command does. */
async function reportPodsReady(cluster: Cluster, command: Running) {
  const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
  while (!command.ended) {
    const pending = await cluster.kubectl(
      "get",
      "pods",
      "-n",
      "shop",
      "--field-selector=status.phase=Pending",
      "-oname",
    );
    for (const pod of pending.split("\n").filter(Boolean))
      await cluster.kubectl("patch", pod, "-n", "shop", "--subresource=status", "-p", JSON.stringify({ status }));
    await sleep(1000);
  }
}

describe.skipIf(tools.includes(undefined))("the EKS example", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  let example: TestProject;
  const region = (name: string) => motoRegion(moto.url, name);
  const start = (folder: string, ...args: string[]) =>
    example.spawn(process.execPath, [plinthBin, ...args, "--cwd", folder]);
  async function plinth(folder: string, ...args: string[]) {
    const { code, output, stdout } = await start(folder, ...args).done;
    expect(code, output).toBe(0);
    expect(output).not.toContain("warning");
    return stdout;
  }

  beforeAll(async () => {
    moto = await startMoto(motoFolder!);
    const settings = { ...moto.environment, KUBECONFIG: "/dev/null", PLINTH_PROVIDER_MIRROR: mirror };
    example = new TestProject({}, { ...settings, ...(await goEnvironment()) }).copy("examples/eks");
    symlinkSync(virtualenv!, example.path("python/venv"));
    copyGoModule(goModule!, example.path("go"));
    await plinth("component", "install");
  });
  afterAll(async () => {
    example.remove();
    await moto.stop();
  });

  test.each(["typescript", "python", "go", "yaml"])(
    "the first preview from %s has the cluster in the program's region, and lists the workloads",
    async (language) => {
      const text = await plinth(language, "preview", "--diff");
      const steps = shownSteps(text);
      const onAws = steps.filter(({ type }) => type.startsWith("aws:"));
      expect(onAws.map(({ provider }) => provider)).toEqual(Array(12).fill("uswest2"));
      const cluster = onAws.find(({ type }) => type === "aws:index:EksCluster")!;
      expect(subnetsIn(cluster.details)).toEqual(await region("us-west-2").subnets());

      const workloads = steps
        .filter(isWorkload)
        .map(({ type, op, provider }) => `${op} ${type.split(":")[2]} ${provider}`);
      expect(workloads.sort()).toEqual(WORKLOADS.map((kind) => `create ${kind} demo-kubernetes`));
      expect(text).toMatch(/kubeconfig: \[unknown\]/);
      if (language !== "go") expect(text).toContain("namespaceUid: [unknown]");
    },
  );

  test("the component and the TypeScript program type-check", async () => {
    await plinth("typescript", "install");
    mkdirSync(example.path("node_modules"));
    symlinkSync(repository, example.path("node_modules/plinth"));
    const checked = await example.spawn(join(repository, "node_modules/.bin/tsc"), ["-p", "typescript"]).done;
    expect(checked).toMatchObject({ code: 0, output: "" });
  });

  test("the component takes given subnets, and refuses a single one", async () => {
    const subnetIds = (await region("us-west-2").subnets()).slice(0, 2);
    const withSubnets = (ids: string[]) => {
      const properties = `type: eks:Cluster\n    properties: ${JSON.stringify({ subnetIds: ids })}`;
      example.write({ "given/plinth.yaml": example.read("yaml/plinth.yaml").replace("type: eks:Cluster", properties) });
    };
    withSubnets(subnetIds);
    expect(subnetsIn(await plinth("given", "preview", "--diff"))).toEqual(subnetIds);
    withSubnets(subnetIds.slice(1));
    expect(await start("given", "preview").done).toMatchObject({
      code: 1,
      output: expect.stringContaining("must name subnets in at least two zones"),
    });
  });

  test("the kubeconfig's command gets a token from the real AWS CLI, with a profile and a role", async () => {
    const credentials = { profile: "ops", roleArn: "arn:aws:iam::123456789012:role/admin" };
    const access = { clusterName: "shop", region: "us-west-2", endpoint: "", certificateData: "", credentials };
    const { command, args, apiVersion } = JSON.parse(kubeconfigText(access)).users[0].user.exec;
    example.write({ credentials: "[ops]\naws_access_key_id = ops\naws_secret_access_key = ops\n" });
    const environment = { AWS_SHARED_CREDENTIALS_FILE: example.path("credentials"), HOME: example.root };
    const { stdout, stderr } = await example.spawn(join(aws!, "bin", command), args, environment).done;
    expect(stderr).toBe("");
    const answer = JSON.parse(stdout);
    expect(answer).toMatchObject({ apiVersion, kind: "ExecCredential" });
    // The token is a signed URL. A temporary key shows that the role was assumed.
    const signed = Buffer.from(answer.status.token.replace("k8s-aws-v1.", ""), "base64url").toString();
    expect(new URL(signed).searchParams.get("X-Amz-Credential")).toMatch(/^ASIA\w+\/\d+\/us-west-2\//);
  });

  test("from Python, one `up` makes the cluster and its workloads, and `destroy` removes the workloads first", async () => {
    const cluster = await startCluster(kubernetesFolder!);
    onTestFinished(() => cluster.stop());
    const [west, east] = [region("us-west-2"), region("us-east-1")];
    const [token] = cluster.tokens;
    const apiServer = JSON.stringify({ endpoint: cluster.server, certificate_authority: cluster.ca, token });
    await plinth("python", "config", "set", "--secret", "apiServer", apiServer);
    // Moto reports this key on every node group.
    await plinth("python", "config", "set", "sshKeyName", "eksKeypair");

    const up = start("python", "up", "--yes");
    await reportPodsReady(cluster, up);
    expect((await up.done).code, up.output).toBe(0);

    expect(await west.clusters()).toEqual(["shop-dev-demo"]);
    expect((await west.eks("clusters/shop-dev-demo/node-groups")).nodegroups).toHaveLength(1);
    expect(await west.securityGroups()).toEqual(["Operators of EKS", "The private endpoint of EKS"]);
    expect([await east.clusters(), await east.securityGroups()]).toEqual([[], []]);
    expect((await cluster.get("deployment", "web", "-n", "shop")).status.readyReplicas).toBe(2);
    expect(JSON.parse(await plinth("python", "stack", "output", "--json"))).toEqual({
      clusterArn: "arn:aws:eks:us-west-2:123456789012:cluster/shop-dev-demo",
      kubeconfig: "[secret]",
      namespaceUid: (await cluster.get("namespace", "shop")).metadata.uid,
    });
    expect(up.output).not.toContain(token);
    expect(example.filesContaining(token)).toEqual([]);

    await plinth("python", "up", "--yes", "--expect-no-changes");

    const lines = (await plinth("python", "destroy", "--yes", "--json")).trim().split("\n");
    const events = lines.map((line) => JSON.parse(line));
    const positions = (event: string, test: (step: { type: string }) => boolean) =>
      events.flatMap((each, index) => (each[event] && test(each[event].metadata) ? [index] : []));
    const workloadsGone = positions("resOutputsEvent", isWorkload);
    const clusterGoing = positions("resourcePreEvent", ({ type }) => /^aws:index:(Eks|.*IngressRule)/.test(type));
    expect([workloadsGone.length, clusterGoing.length]).toEqual([4, 3]);
    expect(Math.max(...workloadsGone)).toBeLessThan(Math.min(...clusterGoing));
    expect(await cluster.get("namespace", "shop")).toBeUndefined();
    expect([await west.clusters(), await west.securityGroups(), await west.roles()]).toEqual([[], [], []]);
  });
});
