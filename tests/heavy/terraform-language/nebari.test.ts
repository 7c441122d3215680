import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { allNodes } from "../../../src/runtimes/terraform/config/index.ts";
import { typeConstraintOf } from "../../../src/runtimes/terraform/eval/constraint.ts";
import { evaluateConstant } from "../../../src/runtimes/terraform/eval/evaluate.ts";
import { traversalsOf } from "../../../src/runtimes/terraform/eval/references.ts";
import { terraformProgram } from "../../../src/runtimes/terraform/run/program.ts";
import { bodySchema } from "../../../src/runtimes/terraform/syntax/body.ts";
import { parseFile } from "../../../src/runtimes/terraform/syntax/parse.ts";
import { diagnosticOf, Problems } from "../../../src/runtimes/terraform/syntax/problems.ts";
import { loadFolder } from "../../support/terraform-config.ts";
import { exec, installed } from "../../support/tools.ts";

const PIN = "nebari==2025.10.1";
const nebari = await installed("nebari", [PIN], (folder) =>
  exec("python3", [
    "-m",
    "pip",
    "install",
    "-q",
    "--no-deps",
    "--no-compile",
    "--only-binary=:all:",
    "--ignore-requires-python",
    "--target",
    folder,
    PIN,
  ]),
);

const TOP = bodySchema({ blocks: { resource: ["type", "name"], variable: ["name"] } });
const VARIABLE = bodySchema({ optional: ["type", "default"] });

test.skipIf(!nebari)("every .tf file of Nebari is read, with each resource that it declares", () => {
  const names = readdirSync(nebari!, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".tf"));
  expect(names).toHaveLength(185);
  const problems = new Problems();
  for (const path of names) {
    const text = readFileSync(join(nebari!, path), "utf8");
    const body = parseFile({ path, text }, problems);
    traversalsOf(body, problems);
    const { blocks } = body.partialContent(TOP, problems);
    expect(
      blocks.filter(({ type }) => type === "resource"),
      path,
    ).toHaveLength(text.match(/^resource "/gm)?.length ?? 0);
    for (const variable of blocks.filter(({ type }) => type === "variable")) {
      for (const [name, { expression }] of variable.body.partialContent(VARIABLE, problems).attributes) {
        (name === "type" ? typeConstraintOf : evaluateConstant)(expression, problems);
      }
    }
  }
  expect(problems.errors.map(diagnosticOf)).toEqual([]);
});

test.skipIf(!nebari)("each of Nebari's stages loads with all its modules, and passes the static checks", async () => {
  const names = readdirSync(nebari!, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".tf"));
  const folders = new Set(names.map((name) => join(nebari!, dirname(name))));
  const loaded = new Set<string>();
  for (const stage of [...folders].filter((folder) => !folder.includes("/modules/"))) {
    const configuration = await loadFolder(stage, { missing: "unknown" });
    const { root } = configuration;
    // It throws for a reference to what is not declared, and for a cycle.
    terraformProgram({ configuration, environment: {}, validateOnly: true });
    for (const { module } of allNodes(root)) loaded.add(module.directory);
  }
  // A module that no stage calls is loaded as a root.
  const uncalled = [...folders].filter((folder) => !loaded.has(folder));
  for (const folder of uncalled) await loadFolder(folder, { missing: "unknown" });
  expect([folders.size, uncalled.length]).toEqual([55, 1]);
});
