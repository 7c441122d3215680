// A package's code runs in the engine's process, and does what no handler should.
import { expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";

const CANARY = "canary-41d7be02";

/** `bad` misbehaves while `slow` is being created, and `later` depends on `slow`. */
function misbehaving(statement: string, topLevel = "") {
  return testProject(
    {
      "plinth.yaml": "name: stray\npackages:\n  acme: ./acme.ts\n",
      "acme.ts": `import { setTimeout as sleep } from "node:timers/promises";
      import { definePackage, t } from "plinth";
      ${topLevel}
      let started, misbehaved;
      const [slowStarted, badRan] = [new Promise((done) => (started = done)), new Promise((done) => (misbehaved = done))];
      async function create(inputs, { name }) {
        if (name === "slow") { started(); await badRan; await sleep(100); }
        if (name === "bad") { await slowStarted; misbehaved(); ${statement} }
        return { id: name };
      }
      export default definePackage({ name: "acme", resources: { Thing: { inputs: { token: t.string().secret() }, create } } });`,
      "index.ts": `import acme from "./acme.ts";
      const token = process.env.TOKEN;
      new acme.Thing("bad", { token });
      new acme.Thing("later", { token }, { dependsOn: new acme.Thing("slow", { token }) });`,
    },
    { TOKEN: CANARY },
  );
}

const UP = ["up", "--yes", "--skip-preview", "--verbose"];

test.each([
  [
    "leaves a rejection unhandled",
    "Promise.reject(new Error(inputs.token));",
    "left a rejected promise",
    ["bad", "slow"],
  ],
  ["throws in a timer", "setTimeout(() => { throw new Error(inputs.token); });", "threw an error", ["bad", "slow"]],
  ["calls process.exit(0)", "process.exit(0);", "called process.exit(0)", ["bad (create)", "slow"]],
  [
    "throws in the timer that it waits for",
    "await new Promise(() => setTimeout(() => { throw new Error(inputs.token); }));",
    "threw an error",
    ["bad (create)", "slow"],
  ],
])("a handler that %s fails the run by name, and running steps are recorded", async (_, statement, said, stored) => {
  const project = misbehaving(statement);
  const { code, output } = await project.run(UP);
  expect(output).toContain(`the package "acme" ${said}`);
  expect([code, output.includes(CANARY), project.filesContaining(CANARY)]).toEqual([1, false, []]);
  const { records } = JSON.parse(project.read(".plinth/stacks/stray/dev/state.json"));
  const things = records.filter((record: { kind: string }) => record.kind === "custom");
  const describe = ({ urn, id }: { urn: string; id?: string }) => id ?? `${urn.split("::").at(-1)} (create)`;
  expect(things.map(describe).sort()).toEqual(stored);
});

test("what a package prints becomes a redacted message, and never reaches the standard output of --json", async () => {
  const project = misbehaving(
    `console.log(inputs); console.error("stderr", inputs.token);
     process.stdout.write("split " + inputs.token.slice(0, 5)); process.stdout.write(inputs.token.slice(5));`,
    'console.log("loading");',
  );
  const { stdout, output } = await project.ok([...UP, "--json"]);
  for (const line of stdout.trimEnd().split("\n")) expect(JSON.parse(line)).toBeTypeOf("object");
  for (const message of ["{ token: '[secret]' }", "stderr [secret]", "split [secret]"])
    expect(stdout).toContain(message);
  expect([output.includes(CANARY), project.filesContaining(CANARY)]).toEqual([false, []]);
});

test("a package that exits while it loads fails the run", async () => {
  const project = misbehaving("", 'if (!process.argv[1].includes("program-host")) process.exit(0);');
  expect(await project.run(UP)).toMatchObject({ code: 1, output: expect.stringContaining("called process.exit(0)") });
});
