import { mkdir, readdir } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import { unlessMissing } from "../host/files.ts";
import { parseYaml, readYamlFile, type YamlFile } from "../host/yaml-file.ts";
import type { SourcePosition } from "../model/diagnostic.ts";
import type { Value } from "../model/value.ts";
import { type ConfigAddress, KEY_RULE, tryQualifyKey } from "./config-key.ts";
import { holdsText } from "./config-schema.ts";
import { configValue, storedValue } from "./config-value.ts";
import { Field } from "./fields.ts";
import { isValidName } from "./names.ts";
import { findYamlFile, isPulumiProject, type ProjectSettings } from "./project-file.ts";
import { editYaml, saveYaml, type YamlEdit } from "./yaml-edit.ts";

/** The entries that say which key a file's secrets are encrypted with. */
export interface KeyEntries {
  readonly encryptionsalt?: string;
  readonly secretsprovider?: string;
  readonly encryptedkey?: string;
}

export interface StackFileEntry {
  /** Its secrets hold their ciphertext. */
  readonly value: Value;
  /** The key as the file spells it. */
  readonly spelling: string;
  readonly source: SourcePosition;
}

const stemOf = (project: ProjectSettings): string => (isPulumiProject(project) ? "Pulumi" : "plinth");

/** A stack's config file, in Pulumi's layout. It is immutable, and holds no secret in the clear. */
export class StackFile {
  /** Whether it was on disk when it was read. */
  readonly exists: boolean;
  readonly keyEntries: KeyEntries;
  /** By `NAMESPACE:KEY`. */
  readonly entries: ReadonlyMap<string, StackFileEntry>;
  readonly #yaml: YamlFile;
  readonly #project: ProjectSettings;

  constructor(yaml: YamlFile, project: ProjectSettings, exists: boolean) {
    this.#yaml = yaml;
    this.#project = project;
    this.exists = exists;
    [this.keyEntries, this.entries] = Field.read(yaml.root, (root) => {
      root.only(["config", "encryptionsalt", "secretsprovider", "encryptedkey"], {
        environment: "Plinth does not read Pulumi ESC environments. Put their values under `config`.",
      });
      const keyEntries = {
        encryptionsalt: root.get("encryptionsalt").text(),
        secretsprovider: root.get("secretsprovider").text(),
        encryptedkey: root.get("encryptedkey").text(),
      };
      return [keyEntries, readEntries(root.get("config"), project)] as const;
    });
  }

  static pathOf(project: ProjectSettings, stack: string): string {
    if (project.stackConfigFile) return project.stackConfigFile;
    const [directory, stem] = [project.stackConfigDirectory, `${stemOf(project)}.${stack}`];
    return findYamlFile(directory, stem) ?? join(directory, stem + extname(project.file?.path ?? "plinth.yaml"));
  }

  /** A file that is not there reads as empty. */
  static async read(project: ProjectSettings, stack: string): Promise<StackFile> {
    const path = StackFile.pathOf(project, stack);
    const yaml = await readYamlFile(path);
    return new StackFile(yaml ?? parseYaml("config: {}\n", path), project, yaml !== undefined);
  }

  /** The stacks that have a config file. */
  static async list(project: ProjectSettings): Promise<string[]> {
    const pattern = new RegExp(`^${stemOf(project)}\\.(.+)\\.ya?ml$`);
    const names = (await unlessMissing(readdir(project.stackConfigDirectory))) ?? [];
    return names.flatMap((name) => pattern.exec(basename(name))?.[1] ?? []).filter(isValidName);
  }

  get path(): string {
    return this.#yaml.path;
  }

  /** The secrets in `value` hold their ciphertext. Without a value, the entry is removed. */
  with({ key, path }: ConfigAddress, value: Value | undefined): StackFile {
    const spelling = this.entries.get(key)?.spelling ?? key;
    return this.#edit([
      { path: ["config", spelling, ...path], value: value === undefined ? value : storedValue(value) },
    ]);
  }

  /** An entry that is `undefined` is removed. */
  withKeyEntries(entries: KeyEntries): StackFile {
    const changed = Object.entries(entries).filter(
      ([name, value]) => value !== this.keyEntries[name as keyof KeyEntries],
    );
    return this.#edit(changed.map(([name, value]) => ({ path: [name], value })));
  }

  async save(): Promise<void> {
    await mkdir(dirname(this.path), { recursive: true });
    await saveYaml(this.#yaml);
  }

  #edit(edits: readonly YamlEdit[]): StackFile {
    return new StackFile(editYaml(this.#yaml, edits), this.#project, this.exists);
  }
}

function readEntries(config: Field, project: ProjectSettings): Map<string, StackFileEntry> {
  const entries = new Map<string, StackFileEntry>();
  for (const [spelling, field] of config.entries()) {
    const key = tryQualifyKey(spelling, project.name);
    if (key === undefined) field.refuse("is not a config key", KEY_RULE);
    else if (entries.has(key)) field.refuse(`is a duplicate of ${entries.get(key)?.spelling}`);
    else {
      const how = { sealed: true, asText: holdsText(project.config.get(key)?.type) };
      entries.set(key, { value: field.node ? configValue(field.node, how) : "", spelling, source: field.source });
    }
  }
  return entries;
}
