import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { repository, TestProject, testProject } from "../../support/cli.ts";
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

async function deploysOnceInstalled(spec: string) {
  const project = testProject();
  const run = async (command: string, ...args: string[]) => {
    const { code, output } = await project.spawn(command, args).done;
    expect(code, output).toBe(0);
    return output;
  };
  await run("npm", "install", "--no-audit", "--no-fund", "--prefix", ".", spec);
  // With --no, npx never falls back to a package of this name from the registry.
  const plinth = (...args: string[]) => run("npx", "--no", "--", "plinth", ...args);
  await plinth("new", "--yes");
  expect(await plinth("up", "--yes")).toContain('"greeting": created');
  expect(project.read("out/dev.txt")).toContain("Hello, world!");
  expect(project.read(".gitignore")).toContain("node_modules");
  expect(await plinth("up", "--yes")).toContain("with no changes");
  await run(join(repository, "node_modules", ".bin", "tsc"), "--project", ".");
}

test("installed from a packed tarball, a new project deploys, type-checks, and then changes nothing", async () => {
  await exec("npm", ["ci", "--ignore-scripts", "--include=dev"], { cwd: source.dir });
  const { stdout } = await exec("npm", ["pack", "--silent", "--pack-destination", source.root], { cwd: source.dir });
  await deploysOnceInstalled(join(source.root, stdout.trim().split("\n").at(-1)!));
});

test("installed from a git URL, it does the same", async () => {
  await deploysOnceInstalled(`git+file://${source.dir}`);
});
