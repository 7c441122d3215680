import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { onFirstUse } from "../library.ts";
import type { CompilerOptions } from "./compile.ts";

/** What a tsconfig.json says about running the files under it. */
export interface TypeScriptSettings {
  readonly compilerOptions: CompilerOptions;
  /** Where `paths` and `baseUrl` say to look for a specifier. */
  readonly candidates: (specifier: string) => readonly string[];
}

// A resource's constructor fills its output fields, and a subclass that redefined them would empty them again.
const DEFAULTS: TypeScriptSettings = { compilerOptions: { useDefineForClassFields: false }, candidates: () => [] };

const AFFECT_OUTPUT: ReadonlySet<string> = new Set([
  "experimentalDecorators",
  "importsNotUsedAsValues",
  "jsx",
  "jsxFactory",
  "jsxFragmentFactory",
  "jsxImportSource",
  "preserveValueImports",
  "verbatimModuleSyntax",
]);

/** Makes a function that reads the nearest file called `name` in or above a folder, looking in each folder once. */
export function nearest<T>(name: string, read: (path: string) => T, otherwise: T): (folder: string) => T {
  const found = new Map<string, T>();
  const find = (folder: string): T => {
    if (!found.has(folder)) {
      const [path, above] = [join(folder, name), dirname(folder)];
      found.set(folder, existsSync(path) ? read(path) : above === folder ? otherwise : find(above));
    }
    return found.get(folder) as T;
  };
  return find;
}

export type SettingsFinder = (folder: string) => TypeScriptSettings;

/** Without `tsconfig`, each folder goes by the nearest tsconfig.json. */
export function settingsFinder(tsconfig: string | undefined): SettingsFinder {
  if (tsconfig === undefined) return nearest("tsconfig.json", readSettings, DEFAULTS);
  const settings = readSettings(tsconfig);
  return () => settings;
}

function readSettings(path: string): TypeScriptSettings {
  const library = onFirstUse<typeof import("get-tsconfig")>("get-tsconfig")();
  try {
    const config = library.parseTsconfig(path);
    const options = config.compilerOptions ?? {};
    const entries = Object.entries(options).filter(([name]) => AFFECT_OUTPUT.has(name));
    return {
      compilerOptions: { ...DEFAULTS.compilerOptions, ...Object.fromEntries(entries) },
      candidates: library.createPathsMatcher({ path, config }) ?? DEFAULTS.candidates,
    };
  } catch (error) {
    throw new PlinthError(`tsconfig.json cannot be used: ${messageOf(error)}`, { source: { file: path } });
  }
}
