// One description of some resources, deployed by Plinth or by OpenTofu.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CustomResource, type CustomResourceOptions } from "plinth";
import { type ConfigInputs, type RunResult, Stack, type UpOptions } from "plinth/api";
import { camelCase, pascalCase } from "../../src/providers/terraform/schema/names.ts";
import { mirroredProvider } from "./terraform.ts";
import { exec } from "./tools.ts";

/**
 * By `TYPE.NAME`, in Terraform's JSON syntax, each after those that it uses. A value may be a whole reference, such as
 * `${tls_private_key.key.id}`. The keys of maps must be single words. Names must differ across types.
 */
export type Resources = Record<string, Record<string, unknown>>;

export interface Setting {
  mirror: string;
  /** Each provider's settings, in Terraform's names. */
  providers: Record<string, Record<string, unknown>>;
  directory: string;
  environment?: Record<string, string>;
}

const tokenOf = (type: string) => `${type.split("_")[0]}:index:${pascalCase(type.slice(type.indexOf("_") + 1))}`;

/** What a run does to each resource that it does not leave alone, by name. */
export function actionsOf({ steps }: RunResult) {
  const changed = steps.filter(
    ({ kind, op }) => kind === "custom" && !["same", "refresh", "delete-replaced"].includes(op),
  );
  return Object.fromEntries(changed.map(({ name, op }) => [name, op]));
}

function inPlinth(value: unknown, made = new Map<string, CustomResource>()): unknown {
  const [, address = "", output = ""] = /^\$\{(\w+\.\w+)\.(\w+)\}$/.exec(String(value)) ?? [];
  if (typeof value === "string" && address) return made.get(address)!.outputs[camelCase(output)];
  if (Array.isArray(value)) return value.map((item) => inPlinth(item, made));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [camelCase(key), inPlinth(item, made)]));
}

export function declare(resources: Resources, options: Record<string, CustomResourceOptions> = {}) {
  const made = new Map<string, CustomResource>();
  for (const [address, { lifecycle, ...config }] of Object.entries(resources)) {
    const [type = "", name = ""] = address.split(".");
    const ignoreChanges = (lifecycle as { ignore_changes?: string[] })?.ignore_changes?.map(camelCase);
    const inputs = inPlinth(config, made) as object;
    made.set(address, new CustomResource(tokenOf(type), name, inputs, { ignoreChanges, ...options[name] }));
  }
}

export class PlinthTwin {
  program: () => unknown = () => {};
  stack!: Stack;

  static async open({ mirror, providers, directory, environment }: Setting, name = "dev") {
    const twin = new PlinthTwin();
    const settings = Object.entries(providers).flatMap(([provider, config]) =>
      Object.entries(inPlinth(config) as ConfigInputs).map(([key, value]) => [`${provider}:${key}`, value]),
    );
    twin.stack = await Stack.inline({
      name: "twin",
      stack: name,
      directory,
      program: () => twin.program(),
      config: Object.fromEntries(settings),
      packages: Object.fromEntries(Object.keys(providers).map((name) => [name, { terraform: `hashicorp/${name}` }])),
      environment: {
        PLINTH_HOME: join(directory, "home"),
        PLINTH_PROVIDER_MIRROR: mirror,
        PLINTH_PROVIDER_REGISTRY: "off",
        ...environment,
      },
    });
    return twin;
  }

  /** Gives the actions of the preview, and makes sure that the update did no more than those. */
  async up(resources: Resources, options: UpOptions = {}) {
    this.program = () => declare(resources);
    let planned: Record<string, string> = {};
    const confirm = (preview: RunResult) => {
      planned = actionsOf(preview);
      return true;
    };
    const done = actionsOf(await this.stack.up({ ...options, confirm }));
    const unplanned = Object.keys(done).filter((name) => !planned[name]);
    if (unplanned.length > 0) throw new Error(`the preview did not show ${unplanned}`);
    return planned;
  }

  async resource(name: string) {
    return (await this.stack.resources({ showSecrets: true })).find((each) => each.name === name)!;
  }

  /** The names of the objects that the state tracks. */
  async names() {
    return (await this.stack.resources()).filter(({ kind }) => kind === "custom").map(({ name }) => name);
  }
}

export class TofuTwin {
  readonly #tofu: string;
  readonly #setting: Setting;
  #initialized = false;

  constructor(tofu: string, setting: Setting) {
    this.#tofu = tofu;
    this.#setting = setting;
    mkdirSync(setting.directory, { recursive: true });
    const sources = Object.keys(setting.providers).map((name) => [
      name,
      { source: mirroredProvider(setting.mirror, name).address },
    ]);
    this.#write("providers", {
      terraform: { required_providers: Object.fromEntries(sources) },
      provider: setting.providers,
    });
  }

  /** Applies `resources` with whatever else is in the folder, and gives the planned actions by name. */
  async apply(resources: Resources, { refresh = false } = {}) {
    const blocks = Object.entries(resources).map(([address, config]) => {
      const [type = "", name = ""] = address.split(".");
      return { [type]: { [name]: config } };
    });
    this.#write("main", blocks.length > 0 ? { resource: blocks } : {});
    if (!this.#initialized) await this.#run("init", `-plugin-dir=${this.#setting.mirror}`);
    this.#initialized = true;
    const lines = (await this.#run("apply", "-auto-approve", "-json", `-refresh=${refresh}`)).trim().split("\n");
    const changes = lines.map((line) => JSON.parse(line)).filter(({ type }) => type === "planned_change");
    return Object.fromEntries(changes.map(({ change }) => [change.resource.resource_name, change.action]));
  }

  #write(name: string, content: object) {
    writeFileSync(join(this.#setting.directory, `${name}.tf.json`), JSON.stringify(content));
  }

  async #run(...args: string[]) {
    const { directory, environment } = this.#setting;
    const env = { HOME: directory, TF_IN_AUTOMATION: "1", ...environment };
    const { stdout } = await exec(this.#tofu, args, { cwd: directory, env }).catch((error) => {
      throw new Error(`tofu ${args[0]} failed:\n${error.stdout}${error.stderr}`);
    });
    return stdout;
  }
}
