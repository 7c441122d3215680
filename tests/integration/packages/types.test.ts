import { expect, test } from "vitest";
import { exec } from "../../support/tools.ts";

test("handlers and programs get exactly the types that a definition declares", async () => {
  const { stdout } = await exec("node_modules/.bin/tsc", ["-p", "tests/fixtures/package-types"]).catch(
    (error) => error,
  );
  expect(stdout).toBe("");
});
