import { expect, test } from "vitest";
import { app, file, program, UP } from "./programs.ts";

const QUESTION = "[yes/no/details]";

test("the confirmation offers the details, and goes ahead on yes", async () => {
  const project = app(file("a"));
  const running = project.startInTerminal(["up"]);
  await running.sees("└─ ");
  await running.sees(QUESTION);
  running.type("details\r");
  await running.sees('path: "a.txt"');
  await running.sees(QUESTION);
  expect(project.exists("a.txt")).toBe(false);
  running.type("yes\r");
  expect(await running.done).toMatchObject({ code: 0, output: expect.stringContaining("\x1b[32mcreated") });
  expect(project.read("a.txt")).toBe("a");
});

test.each([
  ["Enter", "\r", 1],
  ["Ctrl-D", "\x04", 1],
  ["Ctrl-C", "\x03", 130],
])("%s at the confirmation changes nothing", async (_, keys, code) => {
  const project = app(file("a"));
  const running = project.startInTerminal(["up"], { NO_COLOR: "1" });
  await running.sees(QUESTION);
  running.type(keys);
  const outcome = await running.done;
  expect(outcome.code).toBe(code);
  expect(outcome.output).toContain("nothing was changed");
  expect(outcome.output).not.toContain("running steps");
  expect(outcome.output).not.toContain("\x1b[32m");
  expect(project.exists("a.txt")).toBe(false);
});

test("a secret and a passphrase are asked for without echo", async () => {
  const project = app("");
  const env = { PLINTH_CONFIG_PASSPHRASE: "sésame" };
  await project.ok(["config", "set", "--secret", "first", "1"], { env });
  const running = project.startInTerminal(["config", "set", "--secret", "token"]);
  await running.sees("Value for token:");
  running.type("hunter2\r");
  await running.sees("Passphrase");
  running.type("sésame\r");
  expect(await running.done).toMatchObject({ code: 0, output: expect.not.stringMatching(/hunter2|sésame/) });
  expect((await project.ok(["config", "get", "token"], { env })).stdout).toBe("hunter2\n");
});

test("a provider's missing setting is asked for and saved; without a terminal, the command to set it is given", async () => {
  const project = app('new plinth.CustomResource("acme:index:Thing", "thing", {});', {
    "plinth.yaml": "name: app\npackages:\n  acme: ./acme.ts\n",
    "acme.ts": `import { definePackage, t } from "plinth";
export default definePackage({
  name: "acme",
  config: { apiKey: t.string().secret() },
  resources: { Thing: { inputs: {}, create: () => ({ id: "1" }) } },
});`,
  });
  expect((await project.run(["preview"])).stderr).toMatch(/plinth config set .*acme:apiKey/);
  const running = project.startInTerminal(["preview"]);
  await running.sees("apiKey:");
  running.type("hunter2\r");
  await running.sees("Save this");
  running.type("y\r");
  expect(await running.done).toMatchObject({ code: 0, output: expect.not.stringContaining("hunter2") });
  expect(await project.json(["config"])).toEqual({ "acme:apiKey": { secret: true } });
});

test("a delete that the preview did not show stops a script, and is asked about on a terminal", async () => {
  const project = app(`${file("a")}\n${file("b")}`);
  await project.ok(UP);
  project.write(program(`if (plinth.runtime.isDryRun()) ${file("a")}\n${file("b")}`));
  expect(await project.run(["up", "--yes"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--allow-unplanned"),
  });

  const running = project.startInTerminal(["up", "--yes"]);
  await running.sees("The preview did not show this");
  await running.sees("[yes/no]");
  expect(project.exists("a.txt")).toBe(true);
  running.type("y\r");
  expect((await running.done).code).toBe(0);
  expect(project.exists("a.txt")).toBe(false);

  project.write(program(`if (plinth.runtime.isDryRun()) ${file("b")}`));
  await project.ok(["up", "--yes", "--allow-unplanned"]);
  expect(project.exists("b.txt")).toBe(false);
});
