import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { example, putOnPath, runShell } from "../../support/manual.ts";
import { app, file, program, UP } from "../cli/programs.ts";

const CANARY = "canary-5d1e8b20";

test("the commands of docs/guides/ci.md take a change from a pull request to a drift check, each job on a new runner", async () => {
  const body = `
const token = new plinth.Config().requireSecret("token");
new local.File("settings", { path: "app.env", content: plinth.interpolate\`TOKEN=\${token}\` });
${file("notes")}
export const shown = "hello";
export const hidden = token;`;
  const project = app(body);
  putOnPath(project, { gh: 'cp "$5" "posted-$3.md"' });
  const env = {
    PLINTH_BACKEND_URL: `file://${join(project.root, "backend")}`,
    PLINTH_CONFIG_PASSPHRASE: "correct horse",
    API_TOKEN: CANARY,
    PULL_REQUEST: "7",
    COMMIT: "abc123",
  };
  const job = async (script: string, code = 0) => {
    for (const folder of [project.home, project.path(".plinth")]) rmSync(folder, { recursive: true, force: true });
    const output = await runShell(project, script, { env, code });
    expect(output).not.toContain(CANARY);
    return output;
  };
  const [pullRequest, deploy, drift] = [example("ci-pull-request"), example("ci-deploy"), example("ci-drift")];
  const keep = example("ci-keep-recovery");

  for (const script of [example("ci-set-up"), example("ci-install"), pullRequest]) await job(script);
  expect(project.read("posted-7.md")).toMatch(/^<h3>Plan for <code>app\/prod[\s\S]*content: \[secret\]/);
  expect(project.read("plan.html")).toContain("content: [secret]");
  await job(deploy);
  expect(JSON.parse(project.read("outputs.json"))).toEqual({ shown: "hello", hidden: "[secret]" });
  expect(project.filesContaining(CANARY)).toEqual(["app/app.env"]);
  expect(await job(deploy, 1)).toContain("state has changed since the plan was saved");

  await job(drift);
  rmSync(project.path("notes.txt"));
  await job(drift, 2);

  project.write(program(`${body}\nthrow new Error("a slip");`));
  await job(pullRequest, 1);
  expect(project.read("posted-7.md")).toMatch(/not the whole plan[\s\S]*a slip/);
  expect(project.read("plan.html")).toContain("a slip");

  await job(`${keep}\nmkdir -p "$PLINTH_HOME/recovery"; touch "$PLINTH_HOME/recovery/left"\n${keep}`);
  expect(project.exists("recovery/left")).toBe(true);
});

test("the commands for reports run, and a preview's JSON has the stack's outputs", async () => {
  const body = `const a = ${file("a")}\n${file("b", '{ dependsOn: [a], provider: new local.Provider("here", {}) }')}`;
  const project = app(`${body}\nexport const size = 1;`);
  putOnPath(project);
  await project.ok(UP);
  const output = await runShell(project, example("reports") + example("reports-graph"));
  expect(project.read("comment.md")).toContain("No changes.");
  expect(output).toContain("flowchart RL");
  const dot = project.read("stack.dot");
  const node = (name: string) => new RegExp(`(r\\d+) \\[label="${name}\\\\n`).exec(dot)![1];
  expect(dot.match(/r\d+ -> r\d+/g)).toEqual([`${node("b")} -> ${node("a")}`, `${node("b")} -> ${node("here")}`]);

  project.write(program(`${body}\nexport const size = 2;\nexport const key = plinth.secret("${CANARY}");`));
  const { steps } = await project.json(["preview", "--html", "plan.html"]);
  expect([steps[0].oldState.outputs, steps[0].newState.outputs]).toEqual([{ size: 1 }, { size: 2, key: "[secret]" }]);
  expect(project.read("plan.html")).not.toContain(CANARY);
});

test.each([
  ["--html plan.html --show-secrets", "--show-secrets cannot be used with --html"],
  ["--format markdown --show-secrets", "--show-secrets cannot be used with --format markdown"],
  ["--format markdown --json", "cannot be used with"],
  ["--html missing/plan.html", "whose folder does not exist"],
  ["--html .", "which is a folder"],
])("`preview %s` is refused before anything runs", async (flags, message) => {
  const { code, stdout, stderr } = await app("").run(["preview", ...flags.split(" ")]);
  expect([code, stdout, stderr]).toEqual([1, "", expect.stringContaining(message)]);
});
