// One secret goes down every road at once, and must turn up in the clear nowhere but where the program sent it.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { testProject } from "../../support/cli.ts";
import { type Cluster, installKubernetes, startCluster } from "../../support/kubernetes.ts";
import { SHARED_STORES } from "../../support/shared-backends.ts";
import { providerMirror } from "../../support/terraform.ts";

const [mirror, kubernetes] = await Promise.all([providerMirror(), installKubernetes()]);

const CANARY = "canary-7f3a91c2";
const FORMS = [CANARY, Buffer.from(CANARY).toString("base64")];

const FILES = {
  "plinth.yaml": "name: canary\npackages:\n  random: { terraform: hashicorp/random }\n  acme: ./acme.ts\n",
  "acme.ts": `
    import { definePackage, t } from "plinth";
    export default definePackage({
      name: "acme",
      resources: { Login: { inputs: { password: t.string() }, create({ password }) { throw new Error("rejected: " + password); } } },
    });`,
  "index.ts": `
    import { Config, CustomResource } from "plinth";
    import { ConfigGroup } from "plinth/kubernetes";
    import * as local from "plinth/local";
    import acme from "./acme.ts";

    const token = new Config().requireSecret("token");
    token.apply((text) => console.log("the program prints " + text));
    const echo = new local.Command("echo", { create: 'echo "$TOKEN"; echo "$TOKEN" >&2', environment: { TOKEN: token } });
    const pet = new CustomResource("random:index:Pet", "pet", { prefix: token, keepers: { token } });
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "token" }, stringData: { token } };
    new ConfigGroup("secrets", { objs: [secret] });
    if (process.env.FAIL) {
      new acme.Login("login", { password: token });
      new local.Command("fails", { create: 'echo "$TOKEN" >&2; exit 1', environment: { TOKEN: token } });
    }
    export const outputs = { token, echoed: echo.stdout, prefix: pet.outputs.prefix };`,
};

describe.skipIf(!mirror || !kubernetes)("a canary secret", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster(kubernetes!, { controllers: false });
  });
  afterAll(() => cluster?.stop());

  const stores = [{ name: "a folder", start: async () => undefined }, ...SHARED_STORES.filter(({ start }) => start)];
  it.for(stores)(
    "is in no file, backend, event, plan or screen with state in $name",
    async ({ start }, { onTestFinished }) => {
      const store = await start!();
      onTestFinished(async () => void (await store?.stop()));
      const backend = { ...store?.environment, PLINTH_BACKEND_URL: (await store?.newBackend())?.() };
      const project = testProject(FILES, {
        ...backend,
        KUBECONFIG: cluster.kubeconfig,
        PLINTH_PROVIDER_MIRROR: mirror,
      });
      const screens = [await project.ok(["config", "set", "--secret", "token"], { input: CANARY })];
      screens.push(await project.ok(["preview", "--diff", "--verbose", "--save-plan", "plan.json"]));
      screens.push(await project.ok(["up", "--yes", "--json", "--verbose", "--plan", "plan.json"]));
      const failed = await project.run(["up", "--yes", "--diff", "--verbose", "--continue-on-error"], {
        env: { FAIL: "1" },
      });
      expect(failed.output).toContain("rejected: [secret]");
      screens.push(
        failed,
        await project.ok(["refresh", "--yes", "--json"]),
        await project.ok(["stack", "export"]),
        await project.ok(["stack"]),
      );

      expect((await cluster.get("secret", "token")).data.token).toBe(FORMS[1]);
      const { outputs } = await project.json(["stack", "output", "--show-secrets"]);
      expect([outputs.token, outputs.echoed.trim(), outputs.prefix]).toEqual([CANARY, CANARY, CANARY]);
      screens.push(await project.ok(["destroy", "--yes", "--diff"]));

      const seen = [...screens.map(({ output }) => output), (await store?.dump()) ?? ""].join("\n").split("\n");
      for (const form of FORMS)
        expect([project.filesContaining(form), seen.filter((line) => line.includes(form))]).toEqual([[], []]);
    },
  );
});
