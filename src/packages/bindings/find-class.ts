// Finds the class for a type in the bindings that a project has, without starting the provider.
import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { memberName, pascalCase, snakeCase } from "../../codegen/names.ts";
import { readPythonClass } from "../../codegen/python/read-class.ts";
import { unlessMissing } from "../../host/files.ts";
import { packageOf } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { Bindings } from "./bindings.ts";

export interface BoundClass {
  readonly name: string;
  /** What a program imports it from. */
  readonly module: string;
  /** Python only: the inputs under the names that the class takes. */
  keywords?(inputs: ValueMap): ValueMap;
}

/** By type. A type that has no class is left out. */
export async function findClasses(project: ProjectSettings, types: Iterable<string>): Promise<Map<string, BoundClass>> {
  const isPython = project.runtime.name === "python";
  const classes = new Map<string, BoundClass>();
  for (const type of new Set(types)) {
    const { folder, module } = new Bindings(project, packageOf(type), isPython ? "python" : "typescript");
    const files = (await unlessMissing(readdir(folder.path, { recursive: true }))) ?? [];
    // A name that is taken gets an ending, so the token in the file decides.
    const name = pascalCase(memberName(type));
    const [start, end] = isPython ? [`_${snakeCase(name)}`, ".py"] : [name, ".js"];
    for (const file of files.filter((each) => each.endsWith(end) && basename(each).startsWith(start))) {
      const text = await readFile(join(folder.path, file), "utf8");
      const found = (isPython ? inPython : inTypeScript)(text, type, `${module}/${file.slice(0, -end.length)}`);
      if (found) classes.set(type, found);
    }
  }
  return classes;
}

function inTypeScript(text: string, type: string, module: string): BoundClass | undefined {
  const definition = text.split("\n").find((line) => line.includes(`.resourceClass({"token":${JSON.stringify(type)},`));
  const name = /^export const (\w+)/.exec(definition ?? "")?.[1];
  return name ? { name, module } : undefined;
}

function inPython(text: string, type: string, path: string): BoundClass | undefined {
  const found = readPythonClass(text, type);
  return found && { ...found, module: path.split("/").slice(0, -1).join(".") };
}
