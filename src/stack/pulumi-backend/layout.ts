// Reads the files of Pulumi's own file:// and s3:// backends. Nothing here can write.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { unlessMissing } from "../../host/files.ts";
import { decodeText } from "../../host/text.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { tryParseJson } from "../../model/json-text.ts";
import type { ProjectContext } from "../../project/context.ts";
import { isValidName, ORGANIZATION } from "../../project/names.ts";
import { folderOf, schemeOf } from "../backends.ts";

interface Files {
  readonly url: string;
  list(folder: string): Promise<string[]>;
  getBytes(path: string): Promise<Uint8Array | undefined>;
  close(): void;
}

export interface PulumiStack {
  /** As `pulumi stack export` would print it. */
  readonly deployment: string;
  readonly tags: Record<string, string> | undefined;
  readonly locked: boolean;
  readonly resources: number;
}

interface Checkpoint {
  readonly version?: number;
  readonly checkpoint?: { readonly latest?: { readonly manifest?: { time?: string }; resources?: { urn?: string }[] } };
}

const STACKS = ".pulumi/stacks";
const CHECKPOINT = /^([^/]+)\.json(?:\.gz|\.zst)?$/;

export const isReadableBackend = (url: string): boolean => ["file", "s3"].includes(schemeOf(url) ?? "");

/** One project's stacks in a backend of Pulumi's. */
export class PulumiBackend {
  readonly #files: Files;
  readonly #project: string;
  /** Before Pulumi 3.61 all projects' stacks shared one folder. Such a backend has no meta.yaml. */
  readonly #isFlat: boolean;

  private constructor(files: Files, project: string, isFlat: boolean) {
    this.#files = files;
    this.#project = project;
    this.#isFlat = isFlat;
  }

  static async with<T>(url: string, context: ProjectContext, use: (backend: PulumiBackend) => Promise<T>): Promise<T> {
    const files = await openFiles(url, context);
    try {
      const meta = await files.getBytes(".pulumi/meta.yaml");
      const isFlat = meta === undefined || /^version: *0\b/m.test(decodeText(meta, "meta.yaml"));
      return await use(new PulumiBackend(files, context.project.name, isFlat));
    } finally {
      files.close();
    }
  }

  /** Safe to print. */
  get url(): string {
    return this.#files.url;
  }

  async listStacks(): Promise<string[]> {
    const stacks: string[] = [];
    for (const [name, paths] of await this.#checkpoints()) if (await this.#isOwn(paths)) stacks.push(name);
    return stacks.sort();
  }

  async has(stack: string): Promise<boolean> {
    const paths = (await this.#checkpoints()).get(stack);
    return paths !== undefined && this.#isOwn(paths);
  }

  async read(stack: string): Promise<PulumiStack> {
    const paths = (await this.#checkpoints()).get(stack) ?? [];
    const { version, checkpoint } = await this.#newest(paths);
    const tags = await this.#text(paths[0]?.replace(/\.json(\.\w+)?$/, ".pulumi-tags") ?? "");
    const locks = this.#isFlat ? stack : `${ORGANIZATION}/${this.#project}/${stack}`;
    return {
      deployment: JSON.stringify({ version, deployment: checkpoint?.latest ?? {} }),
      resources: checkpoint?.latest?.resources?.length ?? 0,
      tags: tryParseJson<{ tags?: Record<string, string> }>(tags)?.tags,
      locked: (await this.#files.list(`.pulumi/locks/${locks}`)).some((name) => name.endsWith(".json")),
    };
  }

  /** The files of each stack. The project's folder always counts, since a copy of a backend may lack meta.yaml. */
  async #checkpoints(): Promise<Map<string, string[]>> {
    const found = new Map<string, string[]>();
    for (const folder of [`${STACKS}/${this.#project}`, ...(this.#isFlat ? [STACKS] : [])]) {
      for (const file of await this.#files.list(folder)) {
        const name = CHECKPOINT.exec(file)?.[1];
        if (name && isValidName(name)) found.set(name, [...(found.get(name) ?? []), `${folder}/${file}`]);
      }
    }
    return found;
  }

  async #isOwn(paths: readonly string[]): Promise<boolean> {
    if (paths[0]?.startsWith(`${STACKS}/${this.#project}/`)) return true;
    const urn = (await this.#newest(paths)).checkpoint?.latest?.resources?.[0]?.urn;
    return urn === undefined || urn.split("::")[1] === this.#project;
  }

  /** A change of compression may leave more than one file. */
  async #newest(paths: readonly string[]): Promise<Checkpoint> {
    const timeOf = ({ checkpoint }: Checkpoint): number => Date.parse(checkpoint?.latest?.manifest?.time ?? "") || 0;
    const parsed = await Promise.all(paths.map((path) => this.#checkpoint(path)));
    return parsed.sort((a, b) => timeOf(b) - timeOf(a))[0] ?? {};
  }

  async #checkpoint(path: string): Promise<Checkpoint> {
    const parsed = tryParseJson<Checkpoint>(await this.#text(path));
    if (parsed?.checkpoint) return parsed;
    throw this.#unreadable(path, "it is not a checkpoint of Pulumi's");
  }

  async #text(path: string): Promise<string> {
    if (path.endsWith(".zst")) throw this.#unreadable(path, "Zstandard compression is not supported");
    const bytes = (await this.#files.getBytes(path)) ?? new Uint8Array();
    try {
      return decodeText(path.endsWith(".gz") ? await promisify(gunzip)(bytes) : bytes, path);
    } catch (error) {
      throw this.#unreadable(path, messageOf(error));
    }
  }

  #unreadable(path: string, reason: string): PlinthError {
    return new PlinthError(`${this.url}/${path} cannot be read: ${reason}`, {
      hint: "Let Pulumi read it: pulumi stack export --stack NAME | plinth stack import --stack NAME",
    });
  }
}

async function openFiles(url: string, { project, environment }: ProjectContext): Promise<Files> {
  if (schemeOf(url) === "s3")
    return (await import("../../state/backends/s3/index.ts")).openBucket(url, environment).bucket;
  if (schemeOf(url) !== "file") {
    throw new PlinthError("Plinth reads only Pulumi's file:// and s3:// backends", {
      hint: "From any other, run: pulumi stack export --stack NAME | plinth stack import --stack NAME",
    });
  }
  // Pulumi's parameters for a folder say only how it is written.
  const root = folderOf(url.replace(/\?.*/s, ""), project.directory, environment);
  return {
    url: `file://${root}`,
    list: async (folder) => (await unlessMissing(readdir(join(root, folder)))) ?? [],
    getBytes: (path) => unlessMissing(readFile(join(root, path))),
    close() {},
  };
}
