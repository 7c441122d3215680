import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plinthBin, testProject } from "../../support/cli.ts";

const PLUGIN = `import { definePackage, t } from "plinth";
export default definePackage({
  name: "vault",
  version: "2.0.0",
  resources: {
    Box: {
      inputs: { color: t.string().default("grey"), code: t.string().secret() },
      outputs: { label: t.string() },
      create: ({ color }) => ({ id: "b-1", outputs: { label: color + " box" } }),
    },
  },
});
`;

test("a Pulumi plugin is added at the version found, and its bindings fill in defaults and mark secrets", async () => {
  const project = testProject({
    "plinth.yaml": "name: app\n",
    "vault.ts": PLUGIN,
    "index.ts": `import { isSecret } from "plinth";
import { Box } from "#vault/Box";
export const label = new Box("box", { code: "1234" }, { transformations: [({ props }) => void (seen = props)] }).label;
var seen;
export const sent = [seen.color, await isSecret(seen.code)];
`,
  });
  const folder = join(project.env.PULUMI_HOME!, "plugins", "resource-vault-v2.0.0");
  const script = `#!/bin/sh\nexec '${process.execPath}' '${plinthBin}' package serve '${project.path("vault.ts")}' -- "$@"\n`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "pulumi-resource-vault"), script, { mode: 0o755 });

  expect(await project.json(["plugin", "ls"])).toMatchObject([{ name: "vault", kind: "pulumi", origin: "cache" }]);
  expect((await project.run(["add", "pulumi:vault", "--name", "safe"])).stderr).toMatch(/calls itself vault/);
  await project.ok(["add", "pulumi:vault"]);
  expect(project.read("plinth.yaml")).toBe("name: app\npackages:\n  vault: { pulumi: vault, version: 2.0.0 }\n");
  await project.ok(["up", "--yes", "--skip-preview"]);
  expect(await project.json(["stack", "output"])).toEqual({ label: "grey box", sent: ["grey", true] });
});
