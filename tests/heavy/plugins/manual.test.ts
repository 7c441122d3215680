// The examples of docs/reference/components.md.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Files, testProject } from "../../support/cli.ts";
import { fixtures } from "../../support/components.ts";
import { example } from "../../support/manual.ts";
import { copyGoModule, goEnvironment, pulumiGo, pulumiPython } from "../../support/pulumi.ts";

const [virtualenv, go] = await Promise.all([pulumiPython(), pulumiGo()]);

const KIT = `import { definePackage, t } from "plinth";
import cloud from "./cloud.ts";
export default definePackage({ name: "kit", components: { Site: {
  inputs: { label: t.string() },
  outputs: { region: t.string() },
  construct: ({ label }, { name, self }) => ({ region: new cloud.Bucket(name, { label }, { parent: self }).region }),
} } });`;

const inGo = (body: string) => `package main
import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"
func main() {
  pulumi.Run(func(ctx *pulumi.Context) error {
    west := &pulumi.ProviderResourceState{}
    if err := ctx.RegisterResource("pulumi:providers:cloud", "west", pulumi.Map{"region": pulumi.String("west")}, west); err != nil {
      return err
    }
${body}
    return nil
  })
}`;

const programs: Record<string, [runtime: unknown, Files]> = {
  TypeScript: ["plinth", { "index.ts": example("remote-typescript") }],
  Python: [{ name: "python", options: { virtualenv } }, { "__main__.py": example("remote-python") }],
  Go: ["go", { "main.go": inGo(example("remote-go")) }],
};

describe.skipIf(!virtualenv || !go)("the manual's call of a component", () => {
  test.for(Object.entries(programs))("hands down its provider in %s", async ([, [runtime, files]]) => {
    const settings = { name: "app", runtime, packages: { cloud: "./cloud.ts", kit: "./kit.ts" } };
    const project = testProject(
      { "plinth.yaml": JSON.stringify(settings), "kit.ts": KIT, ...files },
      await goEnvironment(),
    );
    cpSync(join(fixtures, "cloud.ts"), project.path("cloud.ts"));
    copyGoModule(go!, project.dir);
    await project.ok(["up", "--yes", "--skip-preview"]);
    expect(await project.json(["stack", "output"])).toEqual({ region: "west" });
  });
});
