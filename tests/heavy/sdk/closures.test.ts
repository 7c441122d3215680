import { spawnSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { testProject } from "../../support/cli.ts";
import { npmPackages } from "../../support/tools.ts";

// Its serializer needs a compiler API, which the TypeScript beside our own copy of it lacks.
const packages = await npmPackages("pulumi-closures", ["@pulumi/pulumi@3.248.0", "semver@7.7.2", "typescript@5.9.3"]);

it.skipIf(!packages).each(["commonjs", "module"])(
  "Pulumi can serialize a closure that the loader compiled, in a %s project",
  async (type) => {
    const project = testProject({
      "plinth.yaml": "name: closures\nruntime: nodejs\n",
      "package.json": JSON.stringify({ type }),
      "lib.ts": "export const double = (n: number) => n * 2; export default class Box { size = 3; }",
      "index.ts": `
      import * as pulumi from "@pulumi/pulumi";
      import * as path from "node:path";
      import os, { EOL } from "os";
      import { valid } from "semver";
      import Box, { double } from "./lib";
      const handler = async () => {
        const { sep } = await import("node:path");
        return [path.join("a", "b"), os.EOL === EOL, valid("1.0.0"), double(new Box().size), sep + require("node:path").sep];
      };
      export const { text } = await pulumi.runtime.serializeFunction(handler);`,
    });
    symlinkSync(join(packages!, "node_modules"), join(project.dir, "node_modules"));
    await project.ok(["up", "--yes", "--skip-preview"]);
    const { text } = await project.json(["stack", "output"]);
    writeFileSync(
      join(project.dir, "run.cjs"),
      `${text}\nexports.handler().then((result) => console.log(JSON.stringify(result)));`,
    );
    const { stdout, stderr } = spawnSync(process.execPath, ["run.cjs"], { cwd: project.dir, encoding: "utf8" });
    expect({ stdout, stderr }).toEqual({ stdout: '["a/b",true,"1.0.0",6,"//"]\n', stderr: "" });
  },
);
