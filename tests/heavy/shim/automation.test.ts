import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { repository } from "../../support/cli.ts";
import { goBuild, linkNodeSdk, pulumiGo, pulumiPython } from "../../support/pulumi.ts";
import { shimProject } from "../../support/shim.ts";

const FIXTURES = "tests/fixtures/pulumi/automation";
const KINDS = ["inline", "local"];
const [python, goModule] = [await pulumiPython(), await pulumiGo()];

/** What each language's driver has to see. */
const SEEN = {
  missing: "StackNotFoundError",
  duplicate: "StackAlreadyExistsError",
  keys: ["app:scratch", "app:text", "app:token", "local:root"],
  token: ["hunter2-canary", true],
  tags: { owner: "platform" },
  preview: { create: 2 },
  created: ["create"],
  outputs: ["--one", "hunter2-canary", true],
  up: ["update", "succeeded"],
  refresh: 1,
  imported: 1,
  failed: true,
  file: "--one",
  locked: "ConcurrentUpdateError",
  cancelled: true,
  destroy: "succeeded",
  stacks: 0,
};

async function drive(language: string, runtime: string, [command, ...args]: string[], kind: string, env = {}) {
  const files: Record<string, string> = kind === "local" ? { "Pulumi.yaml": `name: app\nruntime: ${runtime}\n` } : {};
  const { project, scratch, must } = await shimProject(files, env);
  project.copy(`${FIXTURES}/${language}`);
  if (language === "nodejs") linkNodeSdk(project.dir);
  const hooks = kind === "inline" ? ["afterCreate", "afterDelete", "afterCreate", "afterDelete"] : undefined;
  expect(JSON.parse(await must(command!, [...args, kind, scratch]))).toEqual({ ...SEEN, hooks });
  expect(["note.txt", "found.txt"].filter((name) => existsSync(join(scratch, name)))).toEqual([]);
}

describe("Node's Automation API", () => {
  test.each(KINDS)("takes a stack with its %s program through its life", (kind) =>
    drive("nodejs", "nodejs", [process.execPath, "driver.js"], kind),
  );
});

describe.skipIf(!python)("Python's Automation API", () => {
  test.each(KINDS)("takes a stack with its %s program through its life", (kind) => {
    const interpreter = join(python!, "bin", "python");
    return drive("python", "python", [interpreter, "driver.py"], kind, { PULUMI_PYTHON_CMD: interpreter });
  });
});

describe.skipIf(!goModule)("Go's Automation API", () => {
  let binary = "";
  beforeAll(async () => {
    binary = join(mkdtempSync(join(tmpdir(), "plinth-driver-")), "driver");
    await goBuild(goModule!, join(repository, FIXTURES, "go"), binary);
  });
  afterAll(() => rmSync(join(binary, ".."), { recursive: true }));

  test.each(KINDS)("takes a stack with its %s program through its life", (kind) =>
    drive("go", `{ name: go, options: { binary: ${JSON.stringify(binary)} } }`, [binary], kind),
  );
});
