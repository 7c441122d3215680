// TypeScript bindings are imported as `#NAME`, which Node and TypeScript both look up in package.json.
import { dirname, join } from "node:path";
import { readTextIfPresent, writeAtomically } from "../../host/files.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { editingProject } from "../../project/lock-file.ts";

/** Being hidden, it is left out by a tsconfig.json that includes everything, so only what is imported is loaded. */
export const BINDINGS_FOLDER = ".plinth/bindings";

interface Manifest {
  type?: string;
  imports?: Record<string, unknown>;
}

function mappings(name: string): [string, string][] {
  return [
    [`#${name}`, `./${BINDINGS_FOLDER}/${name}/index.js`],
    [`#${name}/*`, `./${BINDINGS_FOLDER}/${name}/*.js`],
  ];
}

/** Makes package.json if there is none. */
export function addSubpathImports(directory: string, name: string): Promise<void> {
  return editImports(directory, (imports) => {
    for (const [specifier, target] of mappings(name)) {
      imports[specifier] ??= target;
      if (imports[specifier] === target) continue;
      throw new PlinthError(`"imports" already maps ${specifier}, which the bindings of ${name} need`, {
        source: { file: join(directory, "package.json") },
        hint: "Remove that line, or give the package another name.",
      });
    }
  });
}

export function removeSubpathImports(directory: string, name: string): Promise<void> {
  return editImports(directory, (imports) => {
    for (const [specifier, target] of mappings(name)) if (imports[specifier] === target) delete imports[specifier];
  });
}

/** Keeps the file's indentation and line endings. */
async function editImports(directory: string, change: (imports: Record<string, unknown>) => void): Promise<void> {
  const path = join(directory, "package.json");
  const edited = async (): Promise<string | undefined> => {
    const text = await readTextIfPresent(path);
    const manifest = text === undefined ? { private: true, type: await typeAbove(directory) } : parse(text, path);
    const imports = { ...(manifest as Manifest).imports };
    const before = JSON.stringify(imports);
    change(imports);
    if (JSON.stringify(imports) === before) return undefined;
    const indentation = /^[ \t]+(?=")/m.exec(text ?? "")?.[0] ?? "  ";
    const json = JSON.stringify({ ...manifest, imports }, null, indentation);
    return `${json}\n`.replaceAll("\n", text?.includes("\r\n") ? "\r\n" : "\n");
  };
  if ((await edited()) === undefined) return;
  await editingProject(directory, async () => {
    const text = await edited();
    if (text !== undefined) await writeAtomically(path, text);
  });
}

/** A new package.json must not change whether the files beside it are ESM or CommonJS. */
async function typeAbove(directory: string): Promise<string | undefined> {
  for (let folder = directory; folder !== dirname(folder); folder = dirname(folder)) {
    const path = join(dirname(folder), "package.json");
    const text = await readTextIfPresent(path);
    if (text !== undefined) return parse(text, path).type;
  }
  return undefined;
}

function parse(text: string, file: string): Manifest {
  try {
    const manifest: unknown = JSON.parse(text.replace(/^\uFEFF/, ""));
    if (typeof manifest === "object" && manifest !== null && !Array.isArray(manifest)) return manifest;
    throw new Error("it is not an object");
  } catch (error) {
    throw new PlinthError(`the file is not a valid package.json: ${messageOf(error)}`, { source: { file } });
  }
}
