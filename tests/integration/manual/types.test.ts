import { test } from "vitest";
import { testProject } from "../../support/cli.ts";
import { blocks, expectTypesToCheck, standsAlone } from "../../support/manual.ts";

test("every TypeScript block of the manual that stands alone type-checks", async () => {
  const files = blocks.filter(standsAlone).map(({ place, code }) => [`${place.replace(":", "-line-")}.ts`, code]);
  await expectTypesToCheck(testProject(Object.fromEntries(files)));
});
