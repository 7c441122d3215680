import { cpSync, existsSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { repository, TestProject, testProject } from "../../support/cli.ts";
import { example, runShell } from "../../support/manual.ts";
import { exec } from "../../support/tools.ts";
import { describeInstalledPackage } from "./installed-package.ts";

const LOCAL_INSTALL = 'npm install "$SPEC"';

// Packing builds, so it is done in a copy: other tests are running the repository's own dist/.
let source: TestProject;
let tarball: string;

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

  await exec("npm", ["ci", "--ignore-scripts", "--include=dev"], { cwd: source.dir });
  const packed = await exec("npm", ["pack", "--silent", "--pack-destination", source.root], { cwd: source.dir });
  tarball = join(source.root, packed.stdout.trim().split("\n").at(-1)!);
});
afterAll(() => source.remove());

/** Follows the README and the tutorial's first step, with `--yes` in place of the answers that a terminal would ask for. */
async function deploysOnceInstalled(install: string, spec: string) {
  const project = testProject({ "package.json": "{}" }, { npm_config_audit: "false", SPEC: spec });
  const prefix = join(project.root, "global");
  const PATH = [join(prefix, "bin"), project.path("node_modules/.bin"), project.env.PATH].join(delimiter);
  Object.assign(project.env, { npm_config_prefix: prefix, PATH });
  const [create, up, destroy, ...others] = example("readme-start").trim().replace(/ *#.*/g, "").split("\n");
  expect(others).toEqual([]);
  await runShell(project, `${install}\n${create}`);
  expect(await runShell(project, `${up} --yes`)).toContain('"greeting": created');
  expect(project.read("out/dev.txt")).toContain("Hello, world!");
  expect(project.read(".gitignore")).toContain("node_modules");
  expect(await runShell(project, `${up} --yes`)).toContain("with no changes");

  if (!project.exists("node_modules/plinth")) await runShell(project, LOCAL_INSTALL);
  project.write({ "index.ts": example("tutorial-program") });
  await runShell(project, `"${join(repository, "node_modules/.bin/tsc")}" && ${up} --yes`);
  const password = project.read("out/dev.env").slice("PASSWORD=".length, -1);
  expect([password.length, project.read(".plinth/stacks/app/dev/state.json").includes(password)]).toEqual([24, false]);
  await runShell(project, `${destroy} --yes`);
  expect(project.exists("out/dev.env")).toBe(false);
}

test("installed from a packed tarball, a new project deploys, type-checks, and then changes nothing", async () => {
  const install = example("readme-install").split("\n")[1]!;
  expect(install).toContain(basename(tarball));
  await deploysOnceInstalled(install.replace(/\S+\.tgz/, '"$SPEC"'), tarball);
});

test("installed from a git URL, it does the same", async () => {
  await deploysOnceInstalled(LOCAL_INSTALL, `git+file://${source.dir}`);
});

describeInstalledPackage(() => tarball);
