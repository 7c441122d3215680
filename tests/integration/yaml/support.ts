// YAML projects on the real engine, over the small cloud of the API's tests.
import { Stack } from "plinth/api";
import { mockStack } from "plinth/testing";
import { type Env, testProject } from "../../support/cli.ts";
import { failureOf, world } from "../api/world.ts";

type Settings = Partial<Pick<Parameters<typeof mockStack>[0], "config" | "mocks">>;

const HEAD = "name: shop\nruntime: yaml\n";

/** Takes the indentation of the first line off all. */
export function dedent(text: string) {
  const [, indent = ""] = /^\n( *)/.exec(text) ?? [];
  return text.replace(/^\n/, "").replace(new RegExp(`^${indent}`, "gm"), "");
}

/** `program` is the project file after its first two lines. */
export function yamlStack(program: string, files: Record<string, string> = {}, settings: Settings = {}) {
  const cloud = world();
  // A stack reads its project file once, so a program that changes is kept in Main.yaml.
  const write = (text: string, more: Record<string, string> = {}, file = "Main.yaml") => {
    cloud.write(file, HEAD + dedent(text));
    for (const [name, content] of Object.entries(more)) cloud.write(name, dedent(content));
  };
  write(program, files, "plinth.yaml");
  const stack = mockStack({ project: cloud.directory, packages: [cloud.cloud, cloud.dns, cloud.kit], ...settings });
  return {
    ...cloud,
    stack,
    write,
    /** Deploys, and gives the calls that changed something. */
    async change(text: string, more: Record<string, string> = {}) {
      write(text, more);
      cloud.calls.length = 0;
      await stack.up();
      return [...cloud.calls].sort();
    },
    errors: async () => (await failureOf(stack.up())).diagnostics,
    /** Each as `LINE: MESSAGE HINT`. */
    async refusals() {
      const { diagnostics } = await failureOf(stack.up());
      return diagnostics.map(({ source, message, hint }) => `${source?.line}: ${message}${hint ? ` ${hint}` : ""}`);
    },
  };
}

/** A project for the command or the library, with real packages. */
export function realProject(settings: string, files: Record<string, string>, env: Env = {}) {
  const project = testProject({ "plinth.yaml": HEAD + dedent(settings) }, env);
  const write = (more: Record<string, string>) =>
    project.write(Object.fromEntries(Object.entries(more).map(([name, text]) => [name, dedent(text)])));
  write(files);
  return { project, write, open: () => Stack.open({ cwd: project.dir, environment: project.env }) };
}
