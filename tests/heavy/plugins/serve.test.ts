// `plinth package serve`, under the real Pulumi CLI.
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { plinthBin, repository, type TestProject, testProject } from "../../support/cli.ts";
import { expectRegions, fixtures } from "../../support/components.ts";
import { pulumiCli, pulumiEnvironment, pulumiPython } from "../../support/pulumi.ts";

const [cli, python] = await Promise.all([pulumiCli(), pulumiPython()]);

const wirePlugin = join(repository, "tests/integration/plugins/fixtures/wire-plugin.cjs");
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

  test("a component may add a stack transform, read a resource by its ID, and rename a child with an alias", async () => {
    const project = testProject({
      "shelf.ts": shelf,
      "old.jar": "quince",
      "yard.ts": `import { CustomResource, definePackage, outputsOf, runtime, t } from "plinth";
        import cloud from "./cloud.ts";
        export default definePackage({ name: "yard", components: { Yard: {
          outputs: { weight: t.integer() },
          construct(_inputs, { self }) {
            runtime.registerResourceTransform(({ type, props, opts }) =>
              type.endsWith("Bucket") ? { props: { ...props, size: 9 }, opts } : undefined);
            new cloud.Bucket("box", {}, { parent: self });
            return { weight: outputsOf(new CustomResource("shelf:index:Jar", "jar", {}, { parent: self, id: "old" })).weight };
          },
        } } });`,
      "__main__.py": `import pulumi
pulumi.export("weight", pulumi.ComponentResource("yard:index:Yard", "yard", {"weight": None}, None, True).weight)`,
    });
    cpSync(join(fixtures, "cloud.ts"), project.path("cloud.ts"));
    const config = { "cloud:region": { value: "east" }, "shelf:room": { value: "pantry" } };
    const { pulumi } = await underPulumi(project, ["cloud", "shelf", "yard"], config);
    const deploy = async () => {
      await pulumi("up", "--yes", "--skip-preview");
      const { resources } = JSON.parse(await pulumi("stack", "export")).deployment;
      return { outputs: resources[0].outputs, box: resources.find(({ type }) => type.endsWith("Bucket")) };
    };
    const first = await deploy();
    expect(first).toMatchObject({ outputs: { weight: 6 }, box: { inputs: { size: 9 } } });

    const renamed = '"crate", {}, { aliases: [{ name: "box" }],';
    project.write({ "yard.ts": project.read("yard.ts").replace('"box", {}, {', renamed) });
    const { id, created } = first.box;
    expect((await deploy()).box).toMatchObject({ urn: expect.stringMatching(/::crate$/), id, created });
  });
});

test("served to Plinth itself, a component may transform invokes", async () => {
  const project = testProject({
    "plinth.yaml": "name: app\npackages: { yard: { pulumi: ./bin/yard } }\n",
    "bin/yard": `#!/bin/sh\nexec "${process.execPath}" "${plinthBin}" package serve yard.ts -- "$@"\n`,
    "bin/pulumi-resource-wire": `#!/bin/sh\nexec "${process.execPath}" "${wirePlugin}" "$@"\n`,
    "yard.ts": `import { definePackage, runtime, t } from "plinth";
      export default definePackage({ name: "yard", components: { Yard: {
        outputs: { said: t.string() },
        construct(_inputs, { self }) {
          runtime.registerInvokeTransform(({ args, opts }) => ({ args: { say: args.say + "!" }, opts }));
          const { said } = runtime.invokeOutput("wire:index:echo", { say: "hello" }, { parent: self });
          return { said };
        },
      } } });`,
    "index.ts": `import { ComponentResource, outputsOf } from "plinth";
      export const { said } = outputsOf(new ComponentResource("yard:index:Yard", "yard", {}, {}, true));`,
  });
  for (const name of ["yard", "pulumi-resource-wire"]) chmodSync(project.path(`bin/${name}`), 0o755);
  await project.ok(["up", "--yes", "--skip-preview"], { env: { PATH: `${project.path("bin")}:${process.env.PATH}` } });
  expect(await project.json(["stack", "output"])).toEqual({ said: "hello!" });
});
