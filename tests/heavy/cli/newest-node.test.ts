import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { Running, repository } from "../../support/cli.ts";
import { conda, exec } from "../../support/tools.ts";

/** Of the newest line with long-term support. */
const VERSION = "26.10.0";
const folder = await conda("node", [`nodejs=${VERSION}`]);

/** Loading TypeScript, a program's process, a package's stray errors, Pulumi's SDK, signals, the library and the manual's programs. */
const SUITES = [
  "tests/integration/sdk/loader.test.ts",
  "tests/integration/sdk/runtime.test.ts",
  "tests/integration/packages/stray.test.ts",
  "tests/integration/programs/nodejs.test.ts",
  "tests/integration/cli/interrupts.test.ts",
  "tests/integration/cli/code-cache.test.ts",
  "tests/heavy/manual/programs.test.ts",
];

test.skipIf(!folder)(`the main flows pass on Node ${VERSION}`, async () => {
  const node = join(folder!, "bin", "node");
  expect((await exec(node, ["--version"])).stdout).toBe(`v${VERSION}\n`);
  const env = { ...process.env, NO_COLOR: "1", PATH: join(folder!, "bin") + delimiter + process.env.PATH };
  const args = ["node_modules/vitest/vitest.mjs", "run", "--maxWorkers=1", ...SUITES];
  const { code, output } = await new Running(node, args, repository, env).done;
  expect(code, output).toBe(0);
  expect(output).toContain(`Test Files  ${SUITES.length} passed`);
});
