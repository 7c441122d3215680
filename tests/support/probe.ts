// A Pulumi project on the probe plugin, which the real Pulumi CLI and Plinth can both deploy.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Env, type Files, plinthBin, repository, TestProject } from "./cli.ts";
import { pulumiCli, pulumiEnvironment, pulumiPython } from "./pulumi.ts";

export type Tool = "pulumi" | "plinth";

export interface PulumiTools {
  cli: string;
  python: string;
}

export async function pulumiTools(): Promise<PulumiTools | undefined> {
  const [cli, python] = await Promise.all([pulumiCli(), pulumiPython()]);
  return cli && python ? { cli, python } : undefined;
}

export interface ProbeCall {
  call: string;
  name: string;
  region: string | null;
  [detail: string]: unknown;
}

export class ProbeProject extends TestProject {
  readonly #log = join(this.root, "calls.jsonl");

  constructor({ cli, python }: PulumiTools, files: Files, env: Env = {}) {
    super(files);
    const bin = join(this.root, "bin");
    const probe = join(repository, "tests/fixtures/pulumi/probe/probe.py");
    mkdirSync(bin);
    writeFileSync(join(bin, "pulumi-resource-probe"), `#!/bin/sh\nexec "${python}/bin/python" "${probe}"\n`, {
      mode: 0o755,
    });
    const path = [bin, join(python, "bin"), process.env.PATH].join(delimiter);
    Object.assign(this.env, pulumiEnvironment(cli, this.root, path), { PROBE_LOG: this.#log }, env);
  }

  /** Runs either tool, which take the same arguments, and gives the calls that the plugin got meanwhile. */
  async tool(tool: Tool, args: string[], env: Env = {}, input?: string) {
    rmSync(this.#log, { force: true });
    const running =
      tool === "pulumi" ? this.spawn(tool, args, env) : this.spawn(process.execPath, [plinthBin, ...args], env);
    running.child.stdin.end(input);
    const outcome = await running.done;
    const lines = existsSync(this.#log) ? readFileSync(this.#log, "utf8").trim().split("\n") : [];
    return { ...outcome, calls: lines.map((line): ProbeCall => JSON.parse(line)) };
  }

  /** The same, but it throws the output unless the tool succeeds. */
  async must(tool: Tool, args: string[], env?: Env, input?: string) {
    const outcome = await this.tool(tool, args, env, input);
    if (outcome.code !== 0) throw new Error(`${tool} ${args.join(" ")} ended with ${outcome.code}:\n${outcome.output}`);
    return outcome;
  }
}

/** A project that declares the scenarios of tests/fixtures/pulumi/scenarios, with its stack made by `tool`. */
export async function scenarioProject(tools: PulumiTools, tool: Tool, scenarios: string[]) {
  const files = { "Pulumi.yaml": "name: scenarios\nruntime: python\n" };
  const project = new ProbeProject(tools, files, { SCENARIOS: scenarios.join() }).copy(
    "tests/fixtures/pulumi/scenarios",
  );
  await project.must(tool, ["stack", "init", "dev"]);
  await project.must(tool, ["config", "set", "probe:region", "east"]);
  if (scenarios.includes("secrets"))
    await project.must(tool, ["config", "set", "--secret", "password", "hunter2-canary"]);
  return project;
}

export const changesOf = (calls: ProbeCall[]) => calls.filter(({ call }) => /^(create|update|delete)$/.test(call));
