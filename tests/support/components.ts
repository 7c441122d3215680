// One scenario, run from programs on four SDKs against components written four ways. Its sources are in
// tests/fixtures/components. A "kit" is a package with a Site component, which holds a bucket, an invoke, and a nested
// remote component of the next kit.
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isUnknown, Project } from "plinth/api";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { repository, TestProject } from "./cli.ts";
import { goBuild, linkNodeSdk, pulumiGo, pulumiPython } from "./pulumi.ts";

export const fixtures = join(repository, "tests", "fixtures", "components");
export type Runtime = "plinth" | "nodejs" | "python" | "go";

const WAYS = { provider: "west", providers: "west", ancestor: "west", default: "east" };

let binaries: string | undefined;
afterAll(() => binaries && rmSync(binaries, { recursive: true }));

async function goBinary(source: string, name: string) {
  binaries ??= mkdtempSync(join(tmpdir(), "plinth-kits-"));
  const [folder, binary] = [join(binaries, `${name}-source`), join(binaries, name)];
  if (existsSync(binary)) return binary;
  mkdirSync(folder);
  cpSync(join(fixtures, source, "main.go"), join(folder, "main.go"));
  cpSync(join(fixtures, "bucket.go"), join(folder, "bucket.go"));
  return goBuild((await pulumiGo())!, folder, binary);
}

/** Each kit is found in another way: listed as a module, listed by its folder, and under `plugins.providers`. */
async function componentProject(runtime: Runtime, kits: string[], scenario: "regions" | "unknown") {
  const virtualenv = await pulumiPython();
  const project = new TestProject().copy(`tests/fixtures/components/programs/${runtime}`);
  for (const name of ["cloud.ts", "kitts.ts", "kitnode", "kitpy"])
    cpSync(join(fixtures, name), project.path(name), { recursive: true });
  linkNodeSdk(project.dir);
  const options = {
    python: { virtualenv },
    go: runtime === "go" && { binary: await goBinary("programs/go", "program") },
  };
  const kitgo = kits.includes("kitgo") && { kitgo: { pulumi: await goBinary("kitgo", "pulumi-resource-kitgo") } };
  project.write({
    "kitpy/PulumiPlugin.yaml": JSON.stringify({ runtime: { name: "python", options: { virtualenv } } }),
    "plinth.yaml": JSON.stringify({
      name: "scenario",
      runtime: { name: runtime, options: options[runtime] },
      packages: { cloud: "./cloud.ts", kitts: "./kitts.ts", kitnode: { pulumi: "./kitnode" }, ...kitgo },
      plugins: { providers: [{ name: "kitpy", path: "kitpy" }] },
      config: { kits: kits.join(), scenario, "cloud:region": { value: "east" } },
    }),
  });
  return project;
}

/** What the `regions` scenario must give, under any engine. `state` is an exported deployment's resources. */
export function expectRegions(kits: string[], results, state, rename = "") {
  const named = (name: string) => state.find(({ urn }) => urn.endsWith(`::${name}`));
  for (const kit of kits) {
    for (const [way, region] of Object.entries(WAYS)) {
      const name = `${kit}-${way}`;
      // Its bucket, the nested component's, its invoke, the reference that it returned, its method, and the one it got.
      expect(results[name], name).toEqual([region, region, region, region, `in ${region}`, "east"]);
      expect(results[`${name}-label`], name).toBe(way === "provider" ? "hush-hush" : "plain");

      const [own, nested] = [named(`${rename}${name}-own`), named(`${rename}${name}-shelf-box`)];
      for (const bucket of [own, nested]) {
        expect(bucket.provider, bucket.urn).toContain(way === "default" ? "::default" : "::west::");
        expect(bucket.protect ?? false, bucket.urn).toBe(way === "ancestor");
        expect(bucket.inputs?.size ?? 1, bucket.urn).toBe(way === "providers" ? 7 : 1);
      }
      if (way === "provider") expect(own.inputs.label, name).toHaveProperty("ciphertext");
      else expect(own.propertyDependencies.label, name).toContain(named("source").urn);
    }
  }
}

export function componentScenario(runtime: Runtime, kits: string[]) {
  describe(`a ${runtime} program with the components ${kits.join(", ")}`, () => {
    let project: TestProject;
    let deployed: { urn: string; id?: string }[];
    const state = async () => JSON.parse((await project.ok(["stack", "export"])).stdout).deployment.resources;
    const results = async () => (await project.json(["stack", "output", "--show-secrets"])).results;
    beforeAll(async () => {
      project = await componentProject(runtime, kits, "regions");
      return () => project.remove();
    });

    test("providers, options, transforms, secrets, dependencies and references reach all the way down", async () => {
      const { output } = await project.ok(["up", "--yes"]);
      deployed = await state();
      expectRegions(kits, await results(), deployed);
      expect(output).not.toContain("hush-hush");
      expect(project.filesContaining("hush-hush").filter((file) => file.includes(".plinth"))).toEqual([]);
    });

    test("renaming each component with an alias keeps all its children", async () => {
      await project.ok(["up", "--yes", "--skip-preview", "--config", "renamed=yes"]);
      const renamed = await state();
      const ids = (resources) => resources.flatMap(({ id }) => id ?? []).sort();
      expect(ids(renamed)).toEqual(ids(deployed));
      expectRegions(kits, await results(), renamed, "new-");
    });
  });
}

export function unknownProviderScenario(runtime: Runtime, kits: string[]) {
  describe(`a ${runtime} program whose providers' settings are unknown in preview`, () => {
    let project: TestProject;
    const preview = async (env = {}) => {
      const opened = await Project.open({ cwd: project.dir, environment: { ...project.env, ...env } });
      const { steps, diagnostics, outputs } = await (await opened.stack()).preview().finally(() => opened.close());
      const seen = diagnostics.flatMap(({ message }) => /saw (\S+)/.exec(message)?.[1] ?? []);
      return { steps, seen: seen.sort(), results: outputs.results };
    };
    beforeAll(async () => {
      project = await componentProject(runtime, kits, "unknown");
      return () => project.remove();
    });

    test("sees no input as an output, runs no callback, and still lists the components' children", async () => {
      const { steps, seen, results } = await preview();
      expect(seen).toEqual([]);
      const names = ["direct", ...kits, ...kits.map((kit) => `${kit}-unready`)];
      expect(results).toEqual(Object.fromEntries(names.map((name) => [name, expect.toSatisfy(isUnknown)])));
      for (const kit of kits)
        expect(steps.find(({ name }) => name === `${kit}-shelf-box`)?.provider).toMatch(/::later$/);
    });

    test("gets the inputs as outputs with the legacy switch", async () => {
      const name = runtime === "plinth" ? "PLINTH_LEGACY_PROVIDER_PREVIEW" : "PULUMI_LEGACY_PROVIDER_PREVIEW";
      const { seen } = await preview({ [name]: "true" });
      expect(seen).toEqual(["direct", ...kits].map((label) => `${label}=given`).sort());
    });
  });
}
