// `plinth package serve`, under the real Pulumi CLI.
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { plinthBin, type TestProject, testProject } from "../../support/cli.ts";
import { expectRegions, fixtures } from "../../support/components.ts";
import { pulumiCli, pulumiEnvironment, pulumiPython } from "../../support/pulumi.ts";

const [cli, python] = await Promise.all([pulumiCli(), pulumiPython()]);

const shelf = readFileSync(join(fixtures, "shelf.ts"), "utf8");

/** Gives a function that runs `pulumi` in the project, with each of `packages` served from PACKAGE.ts. */
async function underPulumi(project: TestProject, packages: string[], config: object) {
  for (const name of packages) {
    const script = `bin/pulumi-resource-${name}`;
    project.write({
      [script]: `#!/bin/sh\nexec "${process.execPath}" "${plinthBin}" package serve ${name}.ts -- "$@"\n`,
    });
    chmodSync(project.path(script), 0o755);
  }
  const runtime = { name: "python", options: { virtualenv: python } };
  project.write({ "Pulumi.yaml": JSON.stringify({ name: "scenario", runtime, config }) });
  const env = pulumiEnvironment(cli!, project.root, `${project.path("bin")}:${process.env.PATH}`);
  const attempt = (...args: string[]) =>
    project.spawn(join(cli!, "bin", "pulumi"), [...args, "--non-interactive"], env).done;
  const pulumi = async (...args: string[]) => {
    const outcome = await attempt(...args);
    expect(outcome.code, outcome.output).toBe(0);
    return outcome.stdout;
  };
  await pulumi("stack", "init", "dev");
  return { pulumi, attempt };
}

describe.skipIf(!cli || !python)("under the real Pulumi CLI", () => {
  test("a resource goes through its whole life", async () => {
    const project = testProject({ "shelf.ts": shelf, stuck: "" });
    const { pulumi, attempt } = await underPulumi(project, ["shelf"], {});
    const declare = (inputs: object, options = "") =>
      project.write({
        "__main__.py": `import pulumi
jar = pulumi.CustomResource("shelf:index:Jar", "jam", {"weight": None, "name": None, **${JSON.stringify(inputs)}}, pulumi.ResourceOptions(${options}))
pulumi.export("jar", [jar.name, jar.weight])`,
      });
    const up = ["up", "--yes", "--skip-preview"];
    const jar = async () => JSON.parse(await pulumi("stack", "output", "--json")).jar;

    declare({ content: "plum", recipe: { spice: "grandmother's own", heat: "hot" } });
    expect((await attempt(...up)).output).toContain("pulumi config set shelf:room");
    await pulumi("config", "set", "shelf:room", "pantry");
    expect((await attempt(...up)).output).toContain("the lid is stuck");
    expect(await pulumi(...up)).toContain("1 updated");
    const [name] = await jar();
    expect(name).toMatch(/^jam-[0-9a-f]{7}$/);
    expect(await pulumi("stack", "export")).not.toContain("grandmother");

    project.write({ [`${name}.jar`]: "mould" });
    await pulumi(...up, "--refresh");
    expect(project.read(`${name}.jar`)).toBe("plum");

    declare({ content: "" });
    expect((await attempt("preview")).output).toContain("must not be empty");

    project.write({ "old.jar": "quince" });
    declare({ name: "old", content: "quince" }, 'import_="old"');
    await pulumi(...up);
    expect([await jar(), project.exists(`${name}.jar`)]).toEqual([["old", 6], false]);
    await pulumi("destroy", "--yes", "--skip-preview");
    expect(project.exists("old.jar")).toBe(false);
  });

  test("a component's children and invokes get its providers and options, and its schema binds", async () => {
    const project = testProject().copy("tests/fixtures/components/programs/python");
    for (const name of ["cloud.ts", "kitts.ts"]) cpSync(join(fixtures, name), project.path(name));
    const config = { kits: "kitts", scenario: "regions", "cloud:region": { value: "east" } };
    const { pulumi } = await underPulumi(project, ["cloud", "kitts"], config);
    await pulumi("up", "--yes");
    const { results } = JSON.parse(await pulumi("stack", "output", "--json", "--show-secrets"));
    expectRegions(["kitts"], results, JSON.parse(await pulumi("stack", "export")).deployment.resources);

    project.write({ "schema.json": (await project.ok(["package", "schema", "kitts.ts"])).stdout });
    await pulumi("schema", "check", "schema.json");
  });

  test("what a component declares for itself works too: transforms, providers, dependencies and timeouts", async () => {
    const project = testProject({
      "yard.ts": `import { ComponentResource, definePackage, t } from "plinth";
        import cloud from "./cloud.ts";
        export default definePackage({ name: "yard", components: { Yard: {
          outputs: { regions: t.list(t.string()) },
          construct(_inputs, { self }) {
            const provider = new cloud.Provider("north", { region: "north" }, { parent: self });
            const enlarge = ({ custom, props, opts }) => custom ? { props: { ...props, size: 9 }, opts } : undefined;
            const options = { parent: self, provider, transforms: [enlarge], retainOnDelete: true };
            const shed = new ComponentResource("yard:index:Shed", "shed", {}, options);
            const first = new cloud.Bucket("first", {}, { parent: shed, customTimeouts: { create: "1d" } });
            const second = new cloud.Bucket("second", { label: first.region }, { parent: first });
            new cloud.Bucket("last", {}, { parent: self, provider, dependsOn: [shed] });
            return { regions: [second.region, cloud.getRegion({}, { parent: first }).region] };
          },
        } } });`,
      "__main__.py": `import pulumi
pulumi.export("regions", pulumi.ComponentResource("yard:index:Yard", "yard", {"regions": None}, None, True).regions)`,
    });
    cpSync(join(fixtures, "cloud.ts"), project.path("cloud.ts"));
    const { pulumi } = await underPulumi(project, ["cloud", "yard"], {});
    await pulumi("up", "--yes");
    const { resources } = JSON.parse(await pulumi("stack", "export")).deployment;
    const named = (name: string) => resources.find(({ urn }) => urn.endsWith(`::${name}`));
    expect(resources[0].outputs).toEqual({ regions: ["north", "north"] });
    expect(named("first")).toMatchObject({
      inputs: { size: 9 },
      retainOnDelete: true,
      customTimeouts: { create: 86400 },
    });
    expect(named("second")).toMatchObject({
      inputs: { size: 9 },
      propertyDependencies: { label: [named("first").urn] },
    });
    expect(named("last").dependencies).toEqual(expect.arrayContaining([named("first").urn, named("second").urn]));
  });
});
