// Finds and parses the files of a module.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { decodeText } from "../../../host/text.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import { isConfigurationFile } from "../../../project/terraform-folder.ts";
import type { Body } from "../syntax/body.ts";
import { MAX_FILE_SIZE, parseFile } from "../syntax/parse.ts";
import type { Problems } from "../syntax/problems.ts";
import { compareStrings } from "../values/index.ts";

export interface ModuleFiles {
  readonly primary: readonly Body[];
  /** In the order in which they apply. */
  readonly overrides: readonly Body[];
}

const OVERRIDE = /(^|_)override\.(tf|tofu)(\.json)?$/;

export function parseModuleFiles(directory: string, problems: Problems): ModuleFiles {
  const names = new Set(namesOfFiles(directory).filter(isConfigurationFile));
  const isHidden = (name: string): boolean => {
    const preferred = name.replace(/\.tf(\.json)?$/, ".tofu$1");
    return preferred !== name && names.has(preferred);
  };
  const parse = (isOverride: boolean): Body[] =>
    [...names]
      .filter((name) => !isHidden(name) && OVERRIDE.test(name) === isOverride)
      .map((name) => parsePath(join(directory, name), problems));
  return { primary: parse(false), overrides: parse(true) };
}

/** Sorted, and without folders. */
function namesOfFiles(directory: string): string[] {
  const entries = readdirSync(directory, { withFileTypes: true }).filter((entry) => !entry.isDirectory());
  return entries.map(({ name }) => name).sort(compareStrings);
}

/** Messages show nothing of a `confidential` file. */
export function parsePath(path: string, problems: Problems, { confidential = false } = {}): Body {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found || found.isDirectory()) throw new PlinthError(`${path} ${found ? "is a folder" : "does not exist"}`);
  if (found.size > MAX_FILE_SIZE)
    throw new PlinthError(`the file is larger than the limit of ${MAX_FILE_SIZE} bytes`, { source: { file: path } });
  const text = decodeText(readFileSync(path), path);
  // After a comment on its first line, such a file would read as empty, and its resources would be deleted.
  if (text.includes("\r") && !text.includes("\n") && !path.endsWith(".json")) {
    const hint = "Save it with LF or CRLF line endings.";
    throw new PlinthError("the file's lines end with a carriage return alone", { source: { file: path }, hint });
  }
  return parseFile({ path, text, confidential }, problems);
}
