// A project with the stand-in for the `pulumi` command first on its PATH.
import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Env, type Files, testProject } from "./cli.ts";

export async function shimProject(files: Files = {}, env: Env = {}) {
  const project = testProject(files);
  const [folder, backend, scratch] = ["the shim's", "backend", "scratch"].map((name) => join(project.root, name));
  mkdirSync(scratch!);
  await project.ok(["shim", folder!]);
  const PATH = [join(folder!, "bin"), process.env.PATH].join(delimiter);
  Object.assign(project.env, { PATH, TMPDIR: scratch, PULUMI_BACKEND_URL: `file://${backend}` }, env);

  const run = (command: string, args: string[], env?: Env) => {
    const running = project.spawn(command, args, env);
    running.child.stdin.end();
    return running.done;
  };
  /** Gives the standard output, and throws unless the command succeeds. */
  const must = async (command: string, args: string[], env?: Env) => {
    const { code, stdout, output } = await run(command, args, env);
    if (code !== 0) throw new Error(`${command} ${args.join(" ")} ended with ${code}:\n${output}`);
    return stdout;
  };
  return { project, backend: backend!, scratch: scratch!, run, must };
}
