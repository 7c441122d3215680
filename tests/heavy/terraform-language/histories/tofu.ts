// OpenTofu's plan, order and state for a folder.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { closure } from "../../../../src/util/graph.ts";
import { folderOf, writeFiles } from "../../../support/terraform-config.ts";
import { UNKNOWN } from "../../../support/terraform-stack.ts";
import { exec } from "../../../support/tools.ts";

export class Tofu {
  readonly directory = folderOf({});
  readonly #program: string;

  constructor(program: string) {
    this.#program = program;
  }

  /** Rejects with OpenTofu's message. */
  async plan(files: Record<string, string>, flags: string[]) {
    writeFiles(this.directory, files);
    await this.#run("get");
    await this.#run("plan", "-out=plan", ...flags);
    const shown = JSON.parse(await this.#run("show", "-json", "plan"));
    const actions: Record<string, string> = {};
    for (const { mode, address, previous_address: before, change } of shown.resource_changes ?? []) {
      const moved = before && before !== address ? [`moved from ${before}`] : [];
      const all = [...change.actions.filter((action: string) => action !== "no-op"), ...moved].join(", ");
      if (mode === "managed" && all) actions[address] = all;
    }
    const outputs = Object.entries<{ after: unknown; after_unknown: unknown }>(shown.output_changes ?? {})
      .map(([name, { after, after_unknown }]) => [name, after_unknown === true ? UNKNOWN : after])
      .filter(([, value]) => value !== null);
    return { actions, outputs: Object.fromEntries(outputs) };
  }

  /** For each call of the plan, such as `delete terraform_data.a`, those that its graph puts before it. */
  async order(actions: Record<string, string>) {
    const edges = new Map<string, string[]>();
    const dot = await this.#run("graph", "-plan=plan");
    for (const [, from = "", to = ""] of dot.matchAll(/"\[root\] (.*)" -> "\[root\] (.*)"/g))
      edges.set(from, [...(edges.get(from) ?? []), to]);
    const callOf = (node: string) => {
      const [, escaped = "", destroys] = /^(\S+)( \(destroy.*\))?$/.exec(node) ?? [];
      const address = escaped.replaceAll("\\", "");
      const call = destroys ? "delete" : /create|update/.exec(actions[address] ?? "")?.[0];
      return call && actions[address]?.includes(call) ? [`${call} ${address}`] : [];
    };
    const before = (node: string) =>
      [...closure(edges.get(node) ?? [], (each) => edges.get(each) ?? [])].flatMap(callOf);
    return new Map([...edges.keys()].flatMap((node) => callOf(node).map((call) => [call, before(node)] as const)));
  }

  /** Gives each resource's `output`, and the outputs of the root module. */
  async apply() {
    await this.#run("apply", "plan");
    const state = JSON.parse(readFileSync(join(this.directory, "terraform.tfstate"), "utf8"));
    const values: Record<string, unknown> = {};
    for (const { mode, module, type, name, instances } of state.resources ?? []) {
      for (const { index_key: key, attributes } of mode === "managed" ? instances : []) {
        const address = `${module ? `${module}.` : ""}${type}.${name}${key === undefined ? "" : `[${JSON.stringify(key)}]`}`;
        values[address] = attributes.output.value;
      }
    }
    const outputs = Object.entries<{ value: unknown }>(state.outputs ?? {}).map(([name, { value }]) => [name, value]);
    return { values, outputs: Object.fromEntries(outputs) };
  }

  async #run(command: string, ...args: string[]) {
    const options = { cwd: this.directory, env: { HOME: this.directory, TF_IN_AUTOMATION: "1" } };
    const { stdout } = await exec(this.#program, [command, "-no-color", ...args], options).catch((error) => {
      throw new Error(`tofu ${command}: ${error.stderr}`);
    });
    return stdout;
  }
}
