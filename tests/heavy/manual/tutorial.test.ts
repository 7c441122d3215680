import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";
import { example, putOnPath, runSession } from "../../support/manual.ts";

test("the tutorial prints what it shows, from the first command to the last", async () => {
  const project = testProject({ "site/.keep": "" }, { npm_command: undefined });
  putOnPath(project);
  const follow = (session: string) => runSession(project, session.replace(/^\$ /gm, "$ cd site && "));

  await follow(example("tutorial-new"));
  const program = example("tutorial-program");
  project.write({ "site/index.ts": program });
  await follow(example("tutorial-up"));
  const settings = project.read("site/out/dev.env");
  expect(project.filesContaining(settings.trim().slice("PASSWORD=".length))).toEqual(["app/site/out/dev.env"]);
  await follow(example("tutorial-change"));
  await follow(example("tutorial-drift"));

  project.write({ "site/index.ts": program.replace('"admin"', '"root"') });
  await follow(example("tutorial-rename"));
  project.write({ "site/index.ts": program.replace(/^const password.*\n/m, example("tutorial-alias")) });
  await follow(example("tutorial-renamed"));
  expect(project.read("site/out/dev.env")).toBe(settings);

  await follow(example("tutorial-stacks"));
  expect(readdirSync(project.path("site"))).not.toContain("out");
});
