import { existsSync } from "node:fs";
import { mkdir, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { GENERATED_NOTICE } from "../../codegen/documentation.ts";
import type { GeneratedFile } from "../../codegen/layout.ts";
import { readTextIfPresent, writeAtomically } from "../../host/files.ts";
import { PlinthError } from "../../model/diagnostic.ts";

const MANIFEST = ".generated.json";

interface Manifest {
  /** What the files were made from. Absent while they are being written. */
  readonly stamp?: string;
  readonly files: readonly string[];
}

/** A folder of generated files. It keeps a list of them, and changes or removes no others. */
export class GeneratedFolder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  async stamp(): Promise<string | undefined> {
    return (await this.#manifest()).stamp;
  }

  async isWhole(): Promise<boolean> {
    return (await this.#manifest()).files.every((file) => existsSync(join(this.path, file)));
  }

  async write(generated: Iterable<GeneratedFile>, stamp: string): Promise<void> {
    const earlier = new Set((await this.#manifest()).files);
    const files = new Set<string>();
    const changed: GeneratedFile[] = [];
    for (const file of [{ path: ".gitignore", text: `# ${GENERATED_NOTICE}\n*\n` }, ...generated]) {
      files.add(file.path);
      const present = await readTextIfPresent(join(this.path, file.path));
      if (present === file.text) continue;
      if (present !== undefined && !earlier.has(file.path) && !isGenerated(present)) {
        throw new PlinthError(
          `${join(this.path, file.path)} is in the way of the bindings, and Plinth did not make it`,
          {
            hint: "Move it, then run `plinth install`.",
          },
        );
      }
      changed.push(file);
    }
    // The list grows first and shrinks last, so that after a crash it still names every file of ours.
    await this.#put(MANIFEST, JSON.stringify({ files: [...new Set([...earlier, ...files])] }));
    await this.#remove([...earlier].filter((file) => !files.has(file)));
    for (const { path, text } of changed) await this.#put(path, text);
    await this.#put(MANIFEST, JSON.stringify({ stamp, files: [...files] }));
  }

  /** The folder itself stays if anything else is in it. */
  async remove(): Promise<void> {
    await this.#remove((await this.#manifest()).files);
    await rm(join(this.path, MANIFEST), { force: true });
    await removeIfEmpty(this.path);
  }

  async #put(file: string, text: string): Promise<void> {
    const path = join(this.path, file);
    await mkdir(dirname(path), { recursive: true });
    await writeAtomically(path, text, { durable: false });
  }

  async #remove(files: readonly string[]): Promise<void> {
    for (const file of files) {
      const path = join(this.path, file);
      const text = await readTextIfPresent(path);
      // A user may have put a file of their own in the place of one of ours.
      if (text === undefined || !(isGenerated(text) || text === "")) continue;
      await rm(path, { force: true });
      let folder = dirname(path);
      while (folder !== this.path && (await removeIfEmpty(folder))) folder = dirname(folder);
    }
  }

  /** A damaged list counts as an empty one. */
  async #manifest(): Promise<Manifest> {
    const text = await readTextIfPresent(join(this.path, MANIFEST));
    try {
      const { stamp, files } = JSON.parse(text ?? "") as Manifest;
      return { stamp, files: files.filter((file) => !file.split("/").includes("..")) };
    } catch {
      return { files: [] };
    }
  }
}

function isGenerated(text: string): boolean {
  return text.slice(0, 2 * GENERATED_NOTICE.length).includes(GENERATED_NOTICE);
}

function removeIfEmpty(folder: string): Promise<boolean> {
  return rmdir(folder).then(
    () => true,
    () => false,
  );
}
