// Finds the component that the source of a module call names, among the project's packages.
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { PlinthError } from "../../model/diagnostic.ts";
import type { PackageSchema, ResourceSchema } from "../../model/schema.ts";
import { terraformSource } from "../../model/terraform.ts";
import { packageOf } from "../../model/urn.ts";
import type { ProjectContext } from "../../project/context.ts";
import { hasConfigurationFiles } from "../../project/terraform-folder.ts";
import type { LoadOptions } from "../../runtimes/terraform/config/index.ts";
import { isLocalSource } from "../../runtimes/terraform/config/module-source.ts";
import { didYouMean } from "../../util/suggest.ts";
import { listedProviders } from "./listed-providers.ts";

const BY_TOKEN = "plinth::";

export function componentFinder(context: ProjectContext): NonNullable<LoadOptions["findComponent"]> {
  const providers = new Map(
    [...listedProviders(context.project)].map(([name, short]) => [name, terraformSource(short)]),
  );
  const schemas = new Map<string, Promise<PackageSchema | undefined>>();
  return async (source, callerDirectory) => {
    const token = source.startsWith(BY_TOKEN) ? source.slice(BY_TOKEN.length) : undefined;
    const [path = "", member] = source.split("//");
    const name = token ? packageOf(token) : isLocalSource(source) && listedAt(resolve(callerDirectory, path), context);
    if (!name) return undefined;
    const schema = schemas.get(name) ?? schemaOf(name, context);
    schemas.set(name, schema);
    return { schema: chooseComponent(name, await schema, token ?? member), providers };
  };
}

/** `undefined` for a path that is neither a YAML module nor a `definePackage` module. */
function listedAt(path: string, { project }: ProjectContext): string | undefined {
  const isPackage = /\.[cm]?[jt]s$/.test(path) || existsSync(join(path, "module.yaml"));
  if (!isPackage || hasConfigurationFiles(path)) return undefined;
  for (const entry of project.packages.values())
    if ("path" in entry && entry.path !== undefined && resolve(project.directory, entry.path) === path)
      return entry.name;
  throw new PlinthError("this is one of Plinth's packages, and the project does not list it", {
    hint: `Add this under \`packages\` in plinth.yaml: NAME: ./${relative(project.directory, path)}`,
  });
}

async function schemaOf(name: string, context: ProjectContext): Promise<PackageSchema | undefined> {
  const { ProjectPackages } = await import("../source.ts");
  const found = await new ProjectPackages(context, async () => undefined).resolve(name, {});
  const provider = found.instantiate(context.notify);
  return provider.schema().finally(() => provider.close());
}

/** `wanted` is a token, or its last part. */
function chooseComponent(name: string, schema: PackageSchema | undefined, wanted: string | undefined): ResourceSchema {
  const byToken = wanted?.includes(":") ? schema?.resource(wanted) : undefined;
  if (byToken?.component) return byToken;
  const all = (schema?.resourceTokens() ?? []).flatMap((token) => schema?.resource(token) ?? []);
  const components = new Map(
    all.filter(({ component }) => component).map((each) => [each.token.replace(/.*:/, ""), each]),
  );
  const [only, ...others] = components.values();
  const found = wanted === undefined ? others.length === 0 && only : components.get(wanted);
  if (found) return found;
  if (!only) throw new PlinthError(`the package "${name}" has no components`);
  const problem = wanted === undefined ? "several components" : `no component ${wanted}`;
  throw new PlinthError(`the package "${name}" has ${problem}`, {
    hint: didYouMean(wanted ?? "", components.keys()) ?? `Name one after //: ${[...components.keys()].join(", ")}.`,
  });
}
