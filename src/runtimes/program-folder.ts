import type { ProjectSettings } from "../project/project-file.ts";
import { entryPointOf } from "./hosting/project.ts";

/** What a program's relative paths start from, for its assets and its plugins alike. Pulumi's start from `main`. */
export async function programFolder({ directory, main, runtime }: ProjectSettings): Promise<string> {
  if (runtime.name === "plinth") return directory;
  // A destroy needs no program, so it may be gone.
  return (await entryPointOf({ directory, main }).catch(() => undefined))?.directory ?? directory;
}
