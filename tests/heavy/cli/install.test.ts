import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { repository, TestProject, testProject } from "../../support/cli.ts";
import { example, runShell } from "../../support/manual.ts";
import { exec } from "../../support/tools.ts";

// Packing builds, so it is done in a copy: other tests are running the repository's own dist/.
let source: TestProject;

beforeAll(async () => {
  source = new TestProject();
  const { stdout } = await exec("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: repository,
  });
  for (const name of stdout.split("\0").filter((name) => name && existsSync(join(repository, name)))) {
    cpSync(join(repository, name), source.path(name));
  }
  const git = (...args: string[]) =>
    exec("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], { cwd: source.dir });
  await git("init", "-q");
  await git("add", ".");
  await git("commit", "-q", "--no-gpg-sign", "-m", "Snapshot");
});
afterAll(() => source.remove());

/** Follows the README, with `--yes` in place of the answers that a terminal would ask for. */
async function deploysOnceInstalled(spec: string) {
  // With `yes` off, npx never falls back to a package of this name from the registry.
  const env = { npm_config_yes: "false", npm_config_audit: "false", SPEC: spec };
  const project = testProject({ "package.json": "{}" }, env);
  const [install, create, up, destroy, ...others] = example("readme-start").trim().replace(/ *#.*/g, "").split("\n");
  expect(others).toEqual([]);
  await runShell(project, `${install!.replace(/PATH\/TO\S+/, '"$SPEC"')}\n${create}`);
  expect(await runShell(project, `${up} --yes`)).toContain('"greeting": created');
  expect(project.read("out/dev.txt")).toContain("Hello, world!");
  expect(project.read(".gitignore")).toContain("node_modules");
  expect(await runShell(project, `${up} --yes`)).toContain("with no changes");

  project.write({ "index.ts": example("readme-program") });
  await runShell(project, `"${join(repository, "node_modules/.bin/tsc")}" && ${up} --yes`);
  const password = project.read("out/settings.ini").slice("password=".length, -1);
  expect([password.length, project.read(".plinth/stacks/app/dev/state.json").includes(password)]).toEqual([24, false]);
  await runShell(project, `${destroy} --yes`);
  expect(project.exists("out/settings.ini")).toBe(false);
  return project;
}

test("installed from a packed tarball, a new project deploys, type-checks, and then changes nothing", async () => {
  await exec("npm", ["ci", "--ignore-scripts", "--include=dev"], { cwd: source.dir });
  const { stdout } = await exec("npm", ["pack", "--silent", "--pack-destination", source.root], { cwd: source.dir });
  const project = await deploysOnceInstalled(join(source.root, stdout.trim().split("\n").at(-1)!));

  const installed = (await exec("du", ["-sk", project.path("node_modules")])).stdout;
  expect(Number.parseInt(installed, 10)).toBeLessThan(50_000);
  // Here no library can lean on the repository's node_modules.
  const vendor = project.path("node_modules/plinth/dist/vendor");
  const libraries = readdirSync(vendor).filter((name) => name.endsWith(".cjs"));
  expect(libraries).toContain("openpgp.cjs");
  await exec(process.execPath, ["-e", libraries.map((name) => `require("./${name}")`).join()], { cwd: vendor });
});

test("installed from a git URL, it does the same", async () => {
  await deploysOnceInstalled(`git+file://${source.dir}`);
});
