// A small cloud in memory, written with definePackage, and stacks that deploy to it through the public API.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ComponentResource, type ComponentResourceOptions, definePackage, t } from "plinth";
import { type Diagnostic, type InlineOptions, type RunError, type RunResult, Stack } from "plinth/api";
import { onTestFinished } from "vitest";

export class Group extends ComponentResource {
  constructor(name: string, opts?: ComponentResourceOptions, type = "test:index:Group") {
    super(type, name, {}, opts);
  }
}

/** The steps that change something, sorted, like `create a`. */
export const changesOf = ({ steps }: RunResult) =>
  steps
    .filter(({ op, kind }) => kind === "custom" && op !== "same" && op !== "delete-replaced")
    .map(({ op, name }) => `${op} ${name}`)
    .sort();

export const failureOf = (operation: Promise<unknown>) =>
  operation.then(
    () => Promise.reject(new Error("the operation succeeded")),
    (error) => error as RunError,
  );

/** A temporary folder with its own PLINTH_HOME, from which nothing is downloaded. */
export function sandbox(files: Record<string, string> = {}) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "plinth api é ")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const path = (name: string) => join(directory, name);
  const write = (name: string, text: string) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text);
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  const read = (name: string) => readFileSync(path(name), "utf8");
  const list = () =>
    readdirSync(directory, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name).slice(directory.length + 1))
      .sort();
  const notices: Diagnostic[] = [];
  const host = (environment: Record<string, string> = {}) => ({
    onNotice: (notice: Diagnostic) => void notices.push(notice),
    environment: {
      PATH: process.env.PATH,
      PLINTH_HOME: path("home"),
      PULUMI_HOME: path("home/pulumi"),
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      ...environment,
    },
  });
  const filesHolding = (text: string) => list().filter((name) => read(name).includes(text));
  return { directory, path, write, read, list, filesHolding, notices, host };
}

interface CloudObject {
  name: string;
  region: string;
  inputs: Record<string, unknown>;
}

export function world() {
  const box = sandbox();
  const objects = new Map<string, CloudObject>();
  /** The calls that changed something in the latest operation, like `create a`. */
  const calls: string[] = [];
  /** Calls that fail, or that end only when they are aborted. */
  const [failing, hanging] = [new Set<string>(), new Set<string>()];
  const state = { token: undefined as string | undefined, serial: 0, lookups: 0, reads: 0, onHang: () => {} };

  const attempt = async (call: string, client: { token?: string }, signal: AbortSignal) => {
    if (state.token !== client.token) throw new Error("the token has expired");
    if (failing.has(call)) throw new Error(`cannot ${call}`);
    if (hanging.has(call)) {
      const aborted = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
      state.onHang();
      await aborted;
    }
    calls.push(call);
  };

  const define = <const Name extends string>(name: Name) => {
    const defined = definePackage({
      name,
      config: { region: t.string().default("home").replaceOnChange(), token: t.string().secret().optional() },
      resources: {
        Thing: {
          inputs: {
            value: t.any().optional(),
            label: t.string().optional().alsoOutput(),
            zone: t.string().optional().replaceOnChange(),
          },
          outputs: { arn: t.string(), echo: t.any().optional() },
          async create(inputs, { client, name, signal }) {
            await attempt(`create ${name}`, client, signal);
            const id = `id-${++state.serial}`;
            objects.set(id, { name, region: client.region, inputs });
            return { id, outputs: { arn: `${client.region}/${id}`, echo: inputs.value } };
          },
          async update(inputs, { id }, { client, name, signal }) {
            await attempt(`update ${name}`, client, signal);
            objects.get(id)!.inputs = inputs;
            return { outputs: { arn: `${client.region}/${id}`, echo: inputs.value } };
          },
          async delete({ id }, { client, name, signal }) {
            await attempt(`delete ${name}`, client, signal);
            if (objects.get(id)?.region === client.region) objects.delete(id);
          },
          read: ({ id }, { client }) => observe(id, client.region),
          import: ({ id }, { client }) => observe(id, client.region),
        },
        Named: {
          inputs: { name: t.string().optional() },
          outputs: { given: t.string() },
          plan: ({ prior, seed }) => ({ inputs: { name: prior?.inputs.name ?? `n-${seed.slice(0, 8)}` } }),
          create: ({ name }) => ({ outputs: { given: name! } }),
        },
      },
      functions: {
        where: {
          outputs: { region: t.string() },
          invoke(_, { client }) {
            state.lookups++;
            return { region: client.region };
          },
        },
      },
    });
    return defined;
  };
  const observe = (id: string, region: string) => {
    state.reads++;
    const found = objects.get(id);
    if (found?.region !== region) return undefined;
    return { id, inputs: found.inputs, outputs: { arn: `${region}/${id}`, echo: found.inputs.value } };
  };

  const [cloud, dns] = [define("cloud"), define("dns")];
  /** A package of remote components, whose children belong to `cloud`. */
  const kit = definePackage({
    name: "kit",
    config: { region: t.string().default("home") },
    components: {
      Site: {
        inputs: { pages: t.list(t.string()).default(["index"]) },
        outputs: { builtIn: t.string(), lookedUpIn: t.string() },
        construct({ pages }, { self, name, config }) {
          pages.apply((list) => list.map((page) => new cloud.Thing(`${name}-${page}`, {}, { parent: self })));
          return { builtIn: config.region, lookedUpIn: cloud.where({}, { parent: self }).region };
        },
      },
    },
  });

  const stack = (program: () => unknown, options: Partial<InlineOptions> & { stack?: string } = {}) => {
    calls.length = 0;
    const { directory, host } = box;
    return Stack.inline({ name: "shop", directory, packages: [cloud, dns, kit], program, ...host(), ...options });
  };
  return {
    ...box,
    ...{ cloud, dns, kit, objects, calls, failing, hanging, state, stack },
    up: async (program: () => unknown, options?: Parameters<Stack["up"]>[0]) => (await stack(program)).up(options),
    preview: async (program: () => unknown, options?: Parameters<Stack["preview"]>[0]) =>
      (await stack(program)).preview(options),
    /** The stack, for what needs no program. */
    stored: () => stack(() => {}),
    /** The region of each object in the cloud, by the name that it was created under. */
    regions: () => Object.fromEntries([...objects.values()].map(({ name, region }) => [name, region])),
    inputsOf: (name: string) => [...objects.values()].find((object) => object.name === name)?.inputs,
  };
}

export const nothing = () => {};
