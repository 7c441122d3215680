import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { unlessMissing } from "../../host/files.ts";
import type { Environment } from "../../host/installation.ts";
import { PlinthError, type SourcePosition } from "../../model/diagnostic.ts";
import { didYouMean } from "../../util/suggest.ts";

/** Code that is written on one of Pulumi's SDKs: a program, or a plugin that is run from source. */
export interface HostedProject {
  readonly runtime: string;
  /** `runtime.options`, as written. */
  readonly options: { readonly [name: string]: unknown };
  readonly optionSources?: ReadonlyMap<string, SourcePosition>;
  /** The folder of the project file, absolute. */
  readonly directory: string;
  /** A file or folder, relative to `directory`. */
  readonly main?: string;
  readonly environment: Environment;
}

export interface EntryPoint {
  /** Where the program runs. */
  readonly directory: string;
  /** A file's name, or `.` for the folder itself. */
  readonly name: string;
}

export async function entryPointOf({
  directory,
  main = ".",
}: Pick<HostedProject, "directory" | "main">): Promise<EntryPoint> {
  const path = resolve(directory, main);
  const found = await unlessMissing(stat(path));
  if (!found) throw new PlinthError(`\`main\` in the project file is ${main}, but ${path} does not exist`);
  return found.isDirectory() ? { directory: path, name: "." } : { directory: dirname(path), name: basename(path) };
}

/** For each option, its type or the values that it may have. */
type OptionTypes = { readonly [name: string]: "string" | "boolean" | readonly string[] };
type OptionValue<Type> = Type extends readonly (infer Choice)[] ? Choice : Type extends "boolean" ? boolean : string;

export function readOptions<const Types extends OptionTypes>(
  { runtime, options, optionSources }: HostedProject,
  types: Types,
): { readonly [Name in keyof Types]?: OptionValue<Types[Name]> } {
  const given = Object.entries(options).filter(([, value]) => value !== null && value !== "");
  for (const [name, value] of given) {
    const type = Object.hasOwn(types, name) ? types[name] : undefined;
    const source = optionSources?.get(name);
    if (!type) {
      const names = Object.keys(types);
      throw new PlinthError(`the ${runtime} runtime has no option \`${name}\``, {
        source,
        hint: didYouMean(name, names) ?? `Its options are ${names.join(", ")}.`,
      });
    }
    if (typeof type === "string" ? typeof value === type : type.includes(value as string)) continue;
    const expected = typeof type === "string" ? `a ${type}` : `one of ${type.join(", ")}`;
    throw new PlinthError(`\`runtime.options.${name}\` must be ${expected}, not ${JSON.stringify(value)}`, { source });
  }
  return Object.fromEntries(given) as never;
}

/** The nearest folder, from `start` upwards, that holds `name`. */
export function folderHolding(name: string, start: string): string | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(join(folder, name))) return folder;
    if (dirname(folder) === folder) return undefined;
  }
}
