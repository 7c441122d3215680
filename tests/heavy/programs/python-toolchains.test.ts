import { readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { type TestProject, testProject } from "../../support/cli.ts";
import { pulumiPython } from "../../support/pulumi.ts";
import { virtualenv } from "../../support/tools.ts";

const [python, mypy, tools] = await Promise.all([
  pulumiPython(),
  virtualenv("mypy", ["mypy==2.5.0"]),
  virtualenv("python-toolchains", ["uv==0.9.9", "poetry==2.2.1"]),
]);

const sitePackages = (venv: string) => join(venv, "lib", readdirSync(join(venv, "lib"))[0]!, "site-packages");

function toolchainProject() {
  const project = testProject({
    "plinth.yaml": "name: app\nruntime: python\n",
    "pyproject.toml": '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\n',
    "__main__.py": 'import pulumi, sys\npulumi.export("prefix", sys.prefix)\n',
  });
  const PATH = [process.env.PATH, join(tools!, "bin")].join(delimiter);
  Object.assign(project.env, {
    PATH,
    UV_OFFLINE: "1",
    UV_NO_CACHE: "1",
    POETRY_CACHE_DIR: join(project.root, "poetry"),
  });
  return project;
}

async function tool(project: TestProject, command: string, ...args: string[]) {
  const { code, stdout, output } = await project.spawn(command, args).done;
  expect(code, output).toBe(0);
  return stdout.trim();
}

/** Lends the SDK to the environment that a tool made, and gives the one in which the program ran. */
async function deployIn(project: TestProject, venv: string) {
  writeFileSync(join(sitePackages(venv), "sdk.pth"), sitePackages(python!));
  await project.ok(["up", "--yes", "--skip-preview"]);
  return (await project.json(["stack", "output"])).prefix;
}

describe.skipIf(!python || !tools)("a Python program runs in the environment of", () => {
  test("uv, found by its lock file", async () => {
    const project = toolchainProject();
    await tool(project, "uv", "sync", "--python", "python3");
    expect(await deployIn(project, project.path(".venv"))).toBe(project.path(".venv"));
  });

  test("Poetry, found by its lock file", async () => {
    const project = toolchainProject();
    await tool(project, "poetry", "install", "--no-root");
    const venv = await tool(project, "poetry", "env", "info", "--path");
    expect(await deployIn(project, venv)).toBe(venv);
  });
});

test.skipIf(!python || !mypy)("a `typechecker` keeps a program with a type error from running", async () => {
  const runtime = (virtualenv: string) =>
    JSON.stringify({ name: "app", runtime: { name: "python", options: { virtualenv, typechecker: "mypy" } } });
  const project = testProject({
    "plinth.yaml": runtime(python!),
    "__main__.py": 'size: int = "large"\nprint("it ran")\n',
  });
  expect((await project.run(["preview"])).output).toContain("Add mypy to the project's dependencies");

  await tool(project, join(python!, "bin", "python"), "-m", "venv", "--without-pip", "../venv");
  const venv = join(project.root, "venv");
  writeFileSync(join(sitePackages(venv), "lent.pth"), [python!, mypy!].map(sitePackages).join("\n"));
  project.write({ "plinth.yaml": runtime(venv) });
  const { output } = await project.run(["preview"]);
  expect(output).toMatch(/mypy did not accept the program[\s\S]*__main__\.py:1/);
  expect(output).not.toContain("it ran");

  project.write({ "__main__.py": 'print("it ran")\n' });
  expect((await project.ok(["preview"])).output).toContain("it ran");
});
