// Finds the class for a type in the TypeScript bindings that a project has, without starting the provider.
import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { memberName, pascalCase } from "../../codegen/names.ts";
import { unlessMissing } from "../../host/files.ts";
import { packageOf } from "../../model/urn.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { Bindings } from "./bindings.ts";

export interface BoundClass {
  readonly name: string;
  /** What a program imports it from. */
  readonly module: string;
}

/** By type. A type that has no class is left out. */
export async function findClasses(project: ProjectSettings, types: Iterable<string>): Promise<Map<string, BoundClass>> {
  const classes = new Map<string, BoundClass>();
  for (const type of new Set(types)) {
    const { folder, module } = new Bindings(project, packageOf(type), "typescript");
    const files = (await unlessMissing(readdir(folder.path, { recursive: true }))) ?? [];
    // A name that is taken gets an ending, so the token in the file decides.
    const start = pascalCase(memberName(type));
    for (const file of files.filter((each) => each.endsWith(".js") && basename(each).startsWith(start))) {
      const definitions = (await readFile(join(folder.path, file), "utf8")).split("\n");
      const definition = definitions.find((line) => line.includes(`.resourceClass({"token":${JSON.stringify(type)},`));
      const name = /^export const (\w+)/.exec(definition ?? "")?.[1];
      if (name) classes.set(type, { name, module: `${module}/${file.slice(0, -".js".length)}` });
    }
  }
  return classes;
}
