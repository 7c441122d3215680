import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { createExclusively, unlessMissing } from "../host/files.ts";
import { parseYaml, readYamlFile } from "../host/yaml-file.ts";
import { diagnosticsOf, messageOf, PlinthError } from "../model/diagnostic.ts";
import { attempts } from "../util/retry.ts";
import { Field } from "./fields.ts";
import { saveYaml } from "./yaml-edit.ts";

export const LOCK_FILE = "plinth.lock";
const FORMAT = 2;
const HEADER = "# Written by Plinth. Commit it, so that everyone installs the same packages.\n";

export const BINDING_LANGUAGES = ["typescript", "python"] as const;
export type BindingLanguage = (typeof BINDING_LANGUAGES)[number];

/** The exact versions that the project's constraints resolved to. The caller may change the maps. */
export interface Lock {
  /** By package name. */
  readonly terraform: Map<string, LockedProvider>;
  /** YAML modules from git, by source and range. */
  readonly modules: Map<string, LockedModule>;
  /** Terraform modules, by source and constraint. Since format 2. */
  readonly terraformModules: Map<string, LockedTerraformModule>;
  /** The languages in which each package has bindings, by package name. */
  readonly bindings: Map<string, readonly BindingLanguage[]>;
}

export interface LockedProvider {
  /** The whole address. */
  readonly source: string;
  readonly version: string;
  /** Of the builds from the registry in `source`. In format 1, from either public registry. */
  readonly hashes: HashesByPlatform;
  /** Of the other public registry's builds of the same version, by its host. Since format 2. */
  readonly otherRegistries?: { readonly [host: string]: HashesByPlatform };
}

/** `h1:` and `zh:` hashes. */
type HashesByPlatform = { readonly [platform: string]: readonly string[] };

export interface LockedModule {
  /** The tag or branch that was chosen. */
  readonly ref: string;
  readonly commit: string;
}

export interface LockedTerraformModule {
  /** Of a module from a registry. */
  readonly version?: string;
  /** Of a git repository. */
  readonly commit?: string;
  /** Of an archive. */
  readonly sha256?: string;
}

const RESTORE = `Restore ${LOCK_FILE} from version control, or delete it and run \`plinth install\`.`;

/** An empty lock if there is no file. */
export async function readLock(directory: string): Promise<Lock> {
  try {
    const file = await readYamlFile(join(directory, LOCK_FILE));
    return file ? Field.read(file.root, parseLock) : emptyLock();
  } catch (error) {
    throw new PlinthError(diagnosticsOf(error).map((problem) => ({ ...problem, hint: problem.hint ?? RESTORE })));
  }
}

const emptyLock = (): Lock => ({
  terraform: new Map(),
  modules: new Map(),
  terraformModules: new Map(),
  bindings: new Map(),
});

function parseLock(root: Field): Lock {
  const format = root.get("format");
  if (Number(format.text()) > FORMAT) {
    format.refuse(`is ${format.text()}, and this Plinth reads up to format ${FORMAT}`, "Upgrade Plinth.");
    return emptyLock();
  }
  matching(format, /^[12]$/, "a format version");
  root.only(["format", "terraform", "modules", "terraformModules", "bindings"]);
  const section = <T>(name: string, read: (field: Field, key: string) => T): Map<string, T> =>
    new Map(
      root
        .get(name)
        .entries()
        .map(([key, field]) => [key, read(field, key)]),
    );
  return {
    terraform: section("terraform", parseProvider),
    modules: section("modules", (field) => ({
      ref: field.only(["ref", "commit"]).get("ref").requiredText(),
      commit: matching(field.get("commit"), /^[0-9a-f]{40,64}$/, "a commit"),
    })),
    terraformModules: section("terraformModules", parseTerraformModule),
    bindings: section("bindings", (field, name) =>
      // The name becomes a folder's.
      !/^[A-Za-z][\w-]*$/.test(name)
        ? (field.refuse("is not a package name") ?? [])
        : field.items().flatMap((item) => item.oneOf(BINDING_LANGUAGES) ?? []),
    ),
  };
}

function parseProvider(field: Field): LockedProvider {
  field.only(["source", "version", "hashes", "otherRegistries"]);
  const hash = (item: Field): string =>
    matching(item, /^(h1:[A-Za-z0-9+/]{43}=|zh:[0-9a-f]{64})$/, "an h1: or zh: hash");
  const byPlatform = (map: Field): HashesByPlatform =>
    Object.fromEntries(map.entries().map(([platform, list]) => [platform, list.items().map(hash)]));
  const others = field.get("otherRegistries").entries();
  return {
    source: field.get("source").requiredText(),
    version: matching(field.get("version"), /^\d+\.\d+\.\d+([-+][\w.+-]+)?$/, "an exact version"),
    hashes: byPlatform(field.get("hashes")),
    otherRegistries: Object.fromEntries(others.map(([host, map]) => [host, byPlatform(map)])),
  };
}

function parseTerraformModule(field: Field): LockedTerraformModule {
  field.only(["version", "commit", "sha256"]);
  const optional = (name: string, pattern: RegExp, what: string): string | undefined =>
    field.get(name).node && matching(field.get(name), pattern, what);
  return {
    version: optional("version", /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/, "an exact version"),
    commit: optional("commit", /^[0-9a-f]{40,64}$/, "a commit"),
    sha256: optional("sha256", /^[0-9a-f]{64}$/, "a SHA-256 hash"),
  };
}

function matching(field: Field, pattern: RegExp, what: string): string {
  const text = field.requiredText();
  if (text !== "" && !pattern.test(text)) field.refuse(`is not ${what}`);
  return text;
}

/** Format 1 is a part of format 2. It is kept while it suffices, so that an older Plinth can still read the file. */
function formatOf({ terraform, terraformModules }: Lock): number {
  if (terraformModules.size > 0) return 2;
  return [...terraform.values()].some(({ otherRegistries = {} }) => Object.keys(otherRegistries).length > 0) ? 2 : 1;
}

/** Sorted, so that equal locks are equal files. */
function formatLock(lock: Lock): string {
  const sorted = <T>(entries: Iterable<[string, T]>): Map<string, T> =>
    new Map([...entries].sort(([a], [b]) => (a < b ? -1 : 1)));
  const filledIn = <T>(map: Map<string, T>): Map<string, T> | undefined => (map.size > 0 ? map : undefined);
  const byPlatform = (hashes: HashesByPlatform): unknown => filledIn(sorted(Object.entries(hashes)));
  const providers = [...lock.terraform].map(
    ([name, { source, version, hashes, otherRegistries = {} }]): [string, object] => {
      const others = sorted(Object.entries(otherRegistries).map(([host, each]) => [host, byPlatform(each)]));
      return [name, { source, version, hashes: byPlatform(hashes), otherRegistries: filledIn(others) }];
    },
  );
  const sections = {
    terraform: sorted(providers),
    modules: sorted(lock.modules),
    terraformModules: sorted(lock.terraformModules),
    bindings: sorted(lock.bindings),
  };
  const filled = Object.entries(sections).filter(([, entries]) => entries.size > 0);
  return (
    HEADER +
    stringify({ format: formatOf(lock), ...Object.fromEntries(filled) }, { lineWidth: 0, aliasDuplicateObjects: false })
  );
}

/** Lets `change` change the lock as it is now, with other writers kept out. If nothing changes, nothing is written. */
export async function updateLock(directory: string, change: (lock: Lock) => void): Promise<void> {
  const edited = async (): Promise<string | undefined> => {
    const lock = await readLock(directory);
    const before = formatLock(lock);
    change(lock);
    return formatLock(lock) === before ? undefined : formatLock(lock);
  };
  if ((await edited()) === undefined) return;
  await editingProject(directory, async () => {
    const text = await edited();
    if (text !== undefined) await saveYaml(parseYaml(text, join(directory, LOCK_FILE)));
  });
}

const ABANDONED_AFTER_MS = 15_000;

/** Runs a quick read and write of the project's files while no other process does. It cannot be nested. */
export async function editingProject<T>(directory: string, edit: () => Promise<T>): Promise<T> {
  const guard = join(directory, `.${LOCK_FILE}.busy`);
  const unwritable = (error: unknown): never => {
    throw new PlinthError(`the project's folder cannot be written to: ${messageOf(error)}`);
  };
  for await (const _ of attempts({ firstMs: 10, longestMs: 10, limitMs: 4 * ABANDONED_AFTER_MS })) {
    if (await createExclusively(guard, "", { durable: false }).catch(unwritable))
      return edit().finally(() => rm(guard, { force: true }));
    const since = (await unlessMissing(stat(guard)))?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - since) > ABANDONED_AFTER_MS) await rm(guard, { force: true });
  }
  throw new PlinthError("other commands keep changing the project's files", {
    hint: "Try again when they have ended.",
  });
}
