import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { PACKAGE_ROOT } from "../../../src/host/installation.ts";

it("the SDK's types are exact, and accept a component written for Pulumi", () => {
  const flags =
    "--ignoreConfig --noEmit --strict --skipLibCheck --allowImportingTsExtensions --module nodenext --target es2023 --types node";
  const tsc = join(PACKAGE_ROOT, "node_modules/.bin/tsc");
  const { stdout, status } = spawnSync(tsc, [...flags.split(" "), "tests/fixtures/sdk/types.ts"], {
    cwd: PACKAGE_ROOT,
    encoding: "utf8",
  });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
