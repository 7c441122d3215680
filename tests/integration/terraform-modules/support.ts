// Programs on Plinth's SDK that call Terraform modules, run in this process.
import { ComponentResource, type ComponentResourceOptions, type Inputs, outputsOf } from "plinth";
import { Stack } from "plinth/api";
import { languageMirror } from "../../support/terraform.ts";
import { TerraformStack } from "../../support/terraform-stack.ts";

export const mirror = await languageMirror();

/** The component `net:index:Net`, with its outputs. */
export function net(name: string, inputs: Inputs = {}, options: ComponentResourceOptions = {}) {
  return outputsOf(new ComponentResource("net:index:Net", name, inputs, options, true));
}

export const RANDOM = { random: { terraform: "hashicorp/random" } };

/** Its package `net` is the folder of that name. */
export class CallerStack extends TerraformStack {
  program: () => unknown = () => {};
  packages: Record<string, unknown>;
  config: Record<string, string> = {};

  constructor(files: string | Record<string, string>, packages: Record<string, unknown> = {}) {
    super(typeof files === "string" ? { "net/main.tf": files } : files, mirror);
    this.packages = { net: "./net", ...packages };
  }

  runs(program: () => unknown) {
    this.program = program;
    return this;
  }

  override open() {
    const { program, packages, config, directory, environment } = this;
    return Stack.inline({ name: "project", stack: "default", program, packages, config, directory, environment });
  }

  async ids() {
    return (await this.resources()).map(({ id }) => id).sort();
  }
}
