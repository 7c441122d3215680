import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { repository, testProject } from "../../support/cli.ts";

const plugin = join(repository, "tests/integration/plugins/fixtures/wire-plugin.cjs");

/** Deploys one box after the other, and gives the state. */
async function deploy(...boxes: object[]) {
  const project = testProject({
    "plinth.yaml": "name: app\npackages: { wire: { pulumi: ./wire } }\n",
    "wire/PulumiPlugin.yaml": "runtime: nodejs\n",
    "wire/index.js": `require(${JSON.stringify(plugin)});`,
    "index.ts": `import { CustomResource } from "plinth";
      ${JSON.stringify(boxes)}.forEach((inputs, index) => new CustomResource("wire:index:Box", "box-" + index, inputs));`,
  });
  await project.run(["up", "--yes", "--skip-preview", "--parallel", "1", "--continue-on-error"]);
  const { resources, pending_operations = [] } = JSON.parse((await project.ok(["stack", "export"])).stdout).deployment;
  return { made: resources.filter(({ type }) => type === "wire:index:Box"), interrupted: pending_operations };
}

describe("a plugin's connection that goes quiet", () => {
  test("over a partial failure too large for HTTP/2's headers interrupts that create, and is made anew", async () => {
    const unhealthy = (size: number) => ({ mode: "unhealthy", text: "Z".repeat(size) });
    expect(await deploy(unhealthy(40_000), unhealthy(200_000), {})).toMatchObject({
      made: [{ id: "half" }, { id: "box-1" }],
      interrupted: [{ type: "creating" }],
    });
  });

  test("because the plugin is busy is kept", async () => {
    expect(await deploy({ mode: "busy" })).toMatchObject({ made: [{ id: "box-1" }], interrupted: [] });
  });
});
