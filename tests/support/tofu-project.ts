// One folder of .tf files in which both OpenTofu and Plinth run, as when somebody moves from one to the other.
import { mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Diagnostic, importTerraformState, Project, type RunResult, type Stack } from "plinth/api";
import { onTestFinished } from "vitest";
import { type Env, type Files, TestProject } from "./cli.ts";

export class TofuProject extends TestProject {
  readonly notices: Diagnostic[] = [];
  readonly #tofu: string | undefined;

  constructor(files: Files, { tofu, mirror, env }: { tofu?: string; mirror?: string; env?: Env } = {}) {
    super(files, { PLINTH_PROVIDER_MIRROR: mirror, ...env });
    onTestFinished(() => this.remove());
    this.#tofu = tofu;
    // The mirror files its providers under Terraform's registry, and OpenTofu looks under its own.
    const own = join(this.root, "mirror");
    mkdirSync(own);
    for (const path of mirror ? readdirSync(mirror, { recursive: true, encoding: "utf8" }) : []) {
      if (!statSync(join(mirror!, path)).isFile()) continue;
      const link = join(own, path.replace("registry.terraform.io", "registry.opentofu.org"));
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(join(mirror!, path), link);
    }
    const settings = join(this.root, "tofurc");
    writeFileSync(settings, `provider_installation {\n  filesystem_mirror { path = ${JSON.stringify(own)} }\n}\n`);
    Object.assign(this.env, { HOME: this.root, TF_CLI_CONFIG_FILE: settings });
  }

  /** Runs `tofu`, and throws its output unless it succeeds. */
  async tofu(args: string, input?: string) {
    const running = this.spawn(this.#tofu!, args.split(" "), { TF_CLI_ARGS: "-no-color" });
    running.child.stdin.end(input);
    const outcome = await running.done;
    if (outcome.code !== 0) throw new Error(`tofu ${args} ended with ${outcome.code}:\n${outcome.output}`);
    return outcome.stdout;
  }

  async tofuPlan(flags = "") {
    await this.tofu(`plan -out=../plan ${flags}`.trim());
    return JSON.parse(await this.tofu("show -json ../plan"));
  }

  get #options() {
    return { cwd: this.dir, environment: this.env, onNotice: (notice: Diagnostic) => void this.notices.push(notice) };
  }

  async withStack<T>(use: (stack: Stack) => Promise<T>, name?: string) {
    const project = await Project.open(this.#options);
    try {
      return await use(await project.stack(name));
    } finally {
      await project.close();
    }
  }

  adopt(options: Parameters<typeof importTerraformState>[0] = {}) {
    return importTerraformState({ ...this.#options, ...options });
  }

  async plinthPlan(options: Parameters<Stack["previewAsTerraformJson"]>[0] = {}, stack?: string) {
    return JSON.parse((await this.withStack((each) => each.previewAsTerraformJson(options), stack)).json);
  }

  up(options: Parameters<Stack["up"]>[0] = {}, stack?: string): Promise<RunResult> {
    return this.withStack((each) => each.up(options), stack);
  }

  exportState(stack?: string) {
    return this.withStack((each) => each.export({ format: "tfstate", showSecrets: true }), stack);
  }
}

/** The actions of a JSON plan that do something, by address. */
export function actionsOf(plan: {
  resource_changes?: { address: string; deposed?: string; change: { actions: string[] } }[];
}) {
  const changes = (plan.resource_changes ?? []).filter(({ change }) => change.actions[0] !== "no-op");
  return Object.fromEntries(
    changes.map(({ address, deposed, change }) => [
      deposed ? `${address} (deposed)` : address,
      change.actions.join(", "),
    ]),
  );
}
