import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { GitHost } from "../../host/git.ts";
import { readYamlFile } from "../../host/yaml-file.ts";
import { Abandoned, PlinthError } from "../../model/diagnostic.ts";
import type { MethodResult, Monitor } from "../../model/monitor.ts";
import { completeProvider } from "../../model/partial-provider.ts";
import type { ConstructRequest, Provider } from "../../model/provider.ts";
import type { PackageSchema, PropertySchema, ResourceSchema } from "../../model/schema.ts";
import { providerType, type Urn } from "../../model/urn.ts";
import { isUnknown, UNKNOWN } from "../../model/value.ts";
import { didYouMean } from "../../util/suggest.ts";
import { type Analysis, analyse } from "./check/analysis.ts";
import { inputSchemas } from "./check/types.ts";
import { ANY } from "./conform.ts";
import { Loader, MODULE_FILE } from "./load/loader.ts";
import { Problems } from "./problems.ts";
import { providerFor, runBody } from "./run/body.ts";
import { bindInputs } from "./run/inputs.ts";
import { type Tracked, YamlRun } from "./run/scope.ts";
import { type Body, slotPackage } from "./syntax/tree.ts";

export interface YamlPackageOptions extends GitHost {
  readonly name: string;
  /** It holds a module.yaml, or the files of a Pulumi YAML component plugin. */
  readonly directory: string;
  /** The folder of the project that lists it. */
  readonly rootDirectory: string;
}

export interface YamlPackage {
  readonly loader: Loader;
  /** By token. */
  readonly components: ReadonlyMap<string, Body>;
}

const camelCase = (name: string): string => name.replace(/[._-]+(\w?)/g, (_, letter: string) => letter.toUpperCase());

export async function loadPackage(options: YamlPackageOptions): Promise<YamlPackage> {
  const loader = new Loader(options);
  const components = await componentsOf(options, loader);
  await loader.link(components.values());
  loader.problems.throwIfAny(loader.snippets);
  return { loader, components };
}

async function componentsOf({ name, directory }: YamlPackageOptions, loader: Loader): Promise<Map<string, Body>> {
  if (existsSync(join(directory, MODULE_FILE)) || !existsSync(join(directory, "PulumiPlugin.yaml"))) {
    const body = await loader.module(directory);
    for (const slot of body.slots.filter((each) => body.declarations.get(camelCase(each))?.kind === "input"))
      loader.problems.add(
        body.source,
        `in a package, the slot "${slot}" takes the place of the input "${camelCase(slot)}"`,
      );
    return new Map([[`${name}:index:${camelCase(`-${name}`)}`, body]]);
  }
  const names = (await readdir(directory)).filter((file) => file.endsWith(".yaml")).sort();
  const files = await Promise.all(names.map((file) => readYamlFile(join(directory, file))));
  const parsed = files.flatMap((file) =>
    file ? loader.parse(file, { kind: "program", directory, shared: true }) : [],
  );
  for (const { body } of parsed.filter(({ body }) => body.declarations.size + body.outputs.size > 0))
    loader.problems.add(body.source, "a plugin's files hold only `components`");
  const sections = parsed.map(({ components }) => components);
  return loader.components(name, sections, parsed[0]?.body as Body);
}

/** Serves modules as components. Files are read on first need, so a stack can be destroyed without them. */
export function yamlProvider(options: YamlPackageOptions): Provider {
  let loading: Promise<YamlPackage> | undefined;
  const load = (): Promise<YamlPackage> => {
    loading ??= loadPackage(options);
    return loading;
  };
  const analyses = new WeakMap<Monitor, Promise<Analysis>>();
  const refuse = async (token: string): Promise<never> => {
    const tokens = [...(await load()).components.keys()];
    const hint = didYouMean(token, tokens) ?? `It has: ${tokens.join(", ")}.`;
    throw new PlinthError(`the package "${options.name}" has only components, and cannot serve ${token}`, { hint });
  };

  return completeProvider(refuse, {
    async construct(request, { signal }) {
      const { monitor, goal } = request;
      const loaded = await load();
      const body = loaded.components.get(goal.type) ?? (await refuse(goal.type));
      const analysis = analyses.get(monitor) ?? check(loaded, monitor);
      analyses.set(monitor, analysis);
      const shared = { monitor, signal, snippets: loaded.loader.snippets, rootDirectory: options.rootDirectory };
      return construct(body, request, new YamlRun({ ...shared, analysis: await analysis }));
    },
    schema: async () => schemaOf(options.name, (await load()).components),
  });
}

async function check({ loader, components }: YamlPackage, monitor: Monitor): Promise<Analysis> {
  const problems = new Problems();
  const analysis = await analyse(components.values(), { monitor, problems, config: new Set() });
  problems.throwIfAny(loader.snippets);
  return analysis;
}

async function construct(body: Body, { goal }: ConstructRequest, run: YamlRun): Promise<MethodResult & { urn: Urn }> {
  const { type, name, parent, source, inputDependencies } = goal;
  const given = new Map<string, Tracked>(
    Object.entries(goal.inputs).map(([key, value]) => [key, { value, uses: new Set(inputDependencies?.get(key)) }]),
  );
  const slots = new Map<string, Urn>();
  for (const slot of body.slots) {
    const value = given.get(camelCase(slot))?.value;
    if (!value)
      throw new PlinthError(`"${name}" needs a provider for the slot "${slot}", as the input "${camelCase(slot)}"`);
    const provider = providerFor(slot, value);
    if (!isUnknown(provider)) slots.set(slot, provider);
    given.delete(camelCase(slot));
  }
  const values = bindInputs(body, given, { name, source });
  // The engine joins this with the caller's goal, and leaves the children undecided if an input is unknown.
  const { urn } = await run.monitor.register({ kind: "component", type, name, parent, inputs: {}, options: {} });
  if (slots.size < body.slots.length)
    return { urn, outputs: Object.fromEntries([...body.outputs.keys()].map((key) => [key, UNKNOWN])) };
  const waitsFor = goal.options.dependsOn ?? [];
  const { ok, ...result } = await runBody({ run, body, parent: urn, prefix: `${name}-`, slots, waitsFor, values });
  if (!ok) throw new Abandoned();
  return { urn, ...result };
}

function schemaOf(name: string, components: YamlPackage["components"]): PackageSchema {
  const describe = (token: string, body: Body): ResourceSchema => {
    const slots = body.slots.map((slot): [string, PropertySchema] => [
      camelCase(slot),
      {
        type: { kind: "resource", token: providerType(slotPackage(slot)) },
        description: `The provider for the slot ${slot}.`,
        required: true,
      },
    ]);
    const inputs = { ...inputSchemas(body), ...Object.fromEntries(slots) };
    const outputs = Object.fromEntries([...body.outputs.keys()].map((key) => [key, { type: ANY }]));
    return { token, description: body.description, component: true, inputs, outputs };
  };
  return {
    name,
    version: undefined,
    config: {},
    resourceTokens: () => [...components.keys()],
    functionTokens: () => [],
    resource(token) {
      const body = components.get(token);
      return body && describe(token, body);
    },
    function: () => undefined,
    type: () => undefined,
  };
}
