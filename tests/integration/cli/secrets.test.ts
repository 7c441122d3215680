import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { app, UP } from "./programs.ts";

const CANARY = "canary-7f3a9c51";

test("a secret is in no output and no file until it is asked for", async () => {
  const project = app(`
const config = new plinth.Config();
const token = config.requireSecret("token");
const echo = new local.Command("echo", {
  create: config.get("script") ?? 'echo "$TOKEN"; echo "$TOKEN" >&2',
  environment: { TOKEN: token },
});
token.apply((text) => console.log("the program printed", text));
export const nested = { token, list: [plinth.interpolate\`got \${echo.stdout}\`] };`);
  let seen = "";
  const run = async (args: string[], code = 0, input?: string) => {
    const outcome = await project.run([...args, "--verbose"], { input });
    expect(outcome.code, outcome.output).toBe(code);
    seen += outcome.output;
  };

  await run(["config", "set", "--secret", "token"], 0, `${CANARY}-old\n`);
  await run(["up", "--yes", "--json"]);
  await run(["config", "set", "--secret", "token", CANARY]);
  await run(["config", "set", "--secret", "token", `--${CANARY}`], 1);
  await run(["preview", "--json", "--save-plan", "plan.json"]);
  await run(["up", "--yes", "--diff", "--debug", "--plan", "plan.json"]);
  await run([...UP, "--config", 'script=echo "$TOKEN" >&2; exit 3'], 1);
  for (const args of [["config"], ["stack"], ["stack", "output", "--json"], ["stack", "export"]]) await run(args);
  expect(seen).toContain("the program printed [secret]");
  expect(seen).not.toContain(CANARY);

  const shown = await project.ok(["destroy", "--preview-only", "--diff", "--show-secrets", "--verbose"]);
  expect(shown.stdout).toContain(CANARY);
  expect((await project.json(["stack", "output", "nested", "--show-secrets"])).token).toBe(CANARY);

  expect(project.filesContaining("step-finished")).toContainEqual(expect.stringMatching(/^home\/logs\//));
  expect(project.filesContaining(CANARY)).toEqual([]);

  project.write({ "state.json": "an earlier export" });
  await project.ok(["stack", "export", "--show-secrets", "--file", "state.json"]);
  expect(project.read("state.json")).toContain(CANARY);
  expect(statSync(project.path("state.json")).mode & 0o777).toBe(0o600);
});

test("a program that prints a secret with quotes and a backslash, or the passphrase, shows neither", async () => {
  const project = app(`
new plinth.Config().requireSecret("token").apply((v) => console.log({ v }, process.env.PLINTH_CONFIG_PASSPHRASE));`);
  const env = { PLINTH_CONFIG_PASSPHRASE: "open-sesame-91" };
  await project.ok(["config", "set", "--secret", "token", `${CANARY}\\'"\``], { env });
  expect((await project.ok(["preview"], { env })).output).toContain("{ v: '[secret]' } [secret]");
});
