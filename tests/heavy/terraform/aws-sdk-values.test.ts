import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { PAIRS } from "../../support/aws-reach/pairs.ts";
import { testProject } from "../../support/cli.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { awsMirror } from "../../support/terraform.ts";

const installed = await installMoto();
const UP = ["up", "--yes", "--skip-preview"];
const FILES = {
  "Pulumi.yaml": "name: app\nruntime: nodejs\npackages:\n  aws: { terraform: hashicorp/aws }\n",
  "Pulumi.dev.yaml": "config:\n  aws:region: us-east-1\n  aws:s3UsePathStyle: true\n",
  "package.json": "{}",
  "index.js": readFileSync(new URL("aws-sdk-program.cjs", import.meta.url)),
  "lib/helper.js": "// a helper",
};

type Stored = { urn: string; type: string; outputs: object };

/** A policy is given as an object, and comes back as JSON text. */
const withPolicies = (outputs: object) =>
  JSON.parse(JSON.stringify(outputs), (key, value) =>
    /policy$/i.test(key) && value[0] === "{" ? JSON.parse(value) : value,
  );

for (const { sdk, provider, packages } of PAIRS) {
  const [folder, mirror] = [await packages(), await awsMirror(provider)];

  describe.skipIf(!installed || !folder || !mirror)(`a program on @pulumi/aws ${sdk}, on an emulator`, () => {
    it("gets its values back for 34 common types, also after reading them afresh", async () => {
      const moto = await startMoto(installed!);
      onTestFinished(moto.stop);
      const project = testProject(FILES, { ...moto.environment, PLINTH_PROVIDER_MIRROR: mirror, EDITION: "1" });
      symlinkSync(join(folder!, "node_modules"), project.path("node_modules"));
      /** Asks the emulator itself. It checks no signature, and takes the service from it. */
      const ask = (service: string, path: string) => {
        const authorization = `AWS4-HMAC-SHA256 Credential=test/20200101/us-east-1/${service}/aws4_request`;
        return fetch(moto.url + path, { headers: { authorization } });
      };
      const deployed = async () => {
        const { sent, bucket, found } = await project.json(["stack", "output", "--show-secrets"]);
        // The SDK fills in a missing output from its input, so only the state shows what the provider returned.
        const { deployment } = JSON.parse((await project.ok(["stack", "export", "--show-secrets"])).stdout);
        const stored: Stored[] = deployment.resources.filter(({ type }: Stored) => type.startsWith("aws:"));
        const returned = stored.map(({ urn, outputs }) => [urn.split("::").at(-1), withPolicies(outputs)]);
        expect.soft(Object.fromEntries(returned)).toMatchObject(sent);
        expect(new Set(stored.map(({ type }) => type)).size).toBe(34);
        expect(found).toEqual({ cost_center: "42", camelKey: "é" });
        const { Configuration } = await (await ask("lambda", "/2015-03-31/functions/handler")).json();
        return { page: await (await ask("s3", `/${bucket}/page.txt`)).text(), code: Configuration.CodeSha256 };
      };

      await project.ok(["stack", "init", "dev"]);
      await project.ok(UP);
      const first = await deployed();
      expect(first.page).toBe("page 1");

      const { output } = await project.ok([...UP, "--refresh"], { env: { EDITION: "2" } });
      const changed = [...output.matchAll(/"(\S+)": (?:updated|replaced|created)/g)].map(([, name]) => name);
      expect.soft(changed.sort(), output).toEqual(["expiry", "handler", "page.txt"]);
      expect(output).toMatch(/"expiry": deleted old copy.*"expiry": replaced/s);
      const second = await deployed();
      expect(second.page).toBe("page 2");
      expect(second.code).not.toBe(first.code);

      await project.ok(["destroy", "--yes", "--skip-preview"]);
      expect((await ask("lambda", "/2015-03-31/functions/handler")).status).toBe(404);
    });
  });
}
