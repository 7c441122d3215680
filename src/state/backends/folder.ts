import { appendFileSync, existsSync } from "node:fs";
import { copyFile, type FileHandle, mkdir, open, readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  createExclusively,
  readTextIfPresent,
  syncDirectory,
  unlessMissing,
  withPath,
  writeAtomically,
} from "../../host/files.ts";
import { readStoredFile } from "../size.ts";
import {
  type Backend,
  type DamagedNote,
  HISTORY_LIMIT,
  type HistoryEntry,
  type Lease,
  type LockHolder,
  lostLock,
  type StackStore,
  toPathSegment,
  tryParseNote,
} from "./backend.ts";
import { FolderLock } from "./folder-lock.ts";

const PRIVATE = 0o600;

/** State in `ROOT/stacks/PROJECT/STACK/`. Nothing is written until a stack is created. */
export function folderBackend(root: string): Backend {
  const projectFolder = (project: string): string => join(root, "stacks", toPathSegment(project));
  return {
    url: pathToFileURL(root).href,
    shared: false,
    async listStacks(project) {
      const names = (await unlessMissing(readdir(projectFolder(project)))) ?? [];
      const stacks = names.filter((name) => holdsStack(join(projectFolder(project), name)));
      return stacks.map((name) => decodeURIComponent(name)).sort();
    },
    stack: (project, stack) => new FolderStore(root, join(projectFolder(project), toPathSegment(stack))),
    async close() {},
  };
}

/** What is left of a stack whose snapshot is lost must not be taken for a free name, and written over. */
const holdsStack = (folder: string): boolean =>
  ["state.json", "history", "journal"].some((name) => existsSync(join(folder, name)));

class FolderStore implements StackStore {
  readonly locations: StackStore["locations"];
  readonly #root: string;
  readonly #folder: string;
  readonly #history: string;
  readonly #lock: FolderLock;

  constructor(root: string, folder: string) {
    this.locations = { snapshot: join(folder, "state.json"), journal: join(folder, "journal") };
    this.#root = root;
    this.#folder = folder;
    this.#history = join(folder, "history");
    this.#lock = new FolderLock(join(folder, "lock"));
  }

  async exists(): Promise<boolean> {
    return holdsStack(this.#folder);
  }

  async create(snapshot: string): Promise<boolean> {
    if (holdsStack(this.#folder)) return false;
    await mkdir(this.#folder, { recursive: true });
    // A root with another name is the user's own folder, and may be meant for version control.
    if (/[\\/]\.plinth$/.test(this.#root))
      await createExclusively(join(this.#root, ".gitignore"), "*\n", { durable: false });
    const created = await createExclusively(this.locations.snapshot, snapshot, { mode: PRIVATE });
    const project = dirname(this.#folder);
    await Promise.all([project, dirname(project), this.#root, dirname(this.#root)].map(syncDirectory));
    return created;
  }

  async read(): ReturnType<StackStore["read"]> {
    if (!holdsStack(this.#folder)) return undefined;
    const journal = (await readStoredFile(this.locations.journal)) ?? "";
    return { snapshot: (await readStoredFile(this.locations.snapshot)) ?? "", journal };
  }

  async history(onDamaged?: (note: DamagedNote) => void): Promise<HistoryEntry[]> {
    const entries: HistoryEntry[] = [];
    for (const version of await this.#versions()) {
      // History is not synced, so a power failure may have left a note empty. The state itself does not depend on it.
      const location = this.#historyFile(version, "run");
      const text = await readTextIfPresent(location);
      const entry = tryParseNote(text ?? "");
      if (entry) entries.push(entry);
      else if (text !== undefined) onDamaged?.({ version, location });
    }
    return entries;
  }

  async readVersion(version: number): Promise<string | undefined> {
    return readStoredFile(this.#historyFile((await this.#sameAs(version)) ?? version, "state"));
  }

  async #sameAs(version: number): Promise<number | undefined> {
    return tryParseNote((await readTextIfPresent(this.#historyFile(version, "run"))) ?? "")?.sameAs;
  }

  async tryLock(holder: LockHolder): ReturnType<StackStore["tryLock"]> {
    const attempt = await this.#lock.tryAcquire(holder);
    return "turn" in attempt ? { lease: this.#lease(attempt.turn) } : attempt;
  }

  lockHolder(): Promise<LockHolder | undefined> {
    return this.#lock.holder();
  }

  breakLock(): Promise<void> {
    return this.#lock.break();
  }

  #lease(turn: number): Lease {
    let journal: FileHandle | undefined;
    const fence = (): void => {
      if (!this.#lock.holds(turn)) throw lostLock();
    };
    const closeJournal = async (): Promise<void> => {
      await journal?.close();
      journal = undefined;
    };
    return {
      append: async (lines) => {
        fence();
        if (!journal) {
          journal = await open(this.locations.journal, "a", PRIVATE);
          await syncDirectory(this.#folder);
        }
        try {
          // It only fills the page cache, which is quicker than handing it to another thread. Steps wait for the sync.
          appendFileSync(journal.fd, lines);
          await journal.datasync();
        } catch (error) {
          throw withPath(error, this.locations.journal);
        }
        // Again, because the caller is about to act on this write, and may have been paused since the first check.
        fence();
      },
      commit: async (snapshot, entry) => {
        await writeAtomically(this.locations.snapshot, snapshot, { mode: PRIVATE, lastCheck: fence });
        await closeJournal();
        await rm(this.locations.journal, { force: true });
        await this.#addToHistory(snapshot, entry);
      },
      remember: (snapshot, entry) => this.#addToHistory(snapshot, entry),
      setAside: async () => {
        for (const file of Object.values(this.locations))
          await unlessMissing(copyFile(file, `${file}.damaged-${Date.now()}`));
      },
      removeStack: async () => {
        fence();
        // The snapshot goes last, so that a removal which is interrupted does not look like a lost state.
        await rm(this.locations.journal, { force: true });
        await rm(this.#history, { recursive: true, force: true });
        await rm(this.#folder, { recursive: true, force: true });
      },
      release: async () => {
        await closeJournal();
        await this.#lock.release(turn);
      },
    };
  }

  async #addToHistory(snapshot: string, entry: HistoryEntry): Promise<void> {
    await mkdir(this.#history, { recursive: true });
    const options = { mode: PRIVATE, durable: false };
    if (entry.sameAs === undefined) await writeAtomically(this.#historyFile(entry.version, "state"), snapshot, options);
    await writeAtomically(this.#historyFile(entry.version, "run"), `${JSON.stringify(entry)}\n`, options);
    const [oldest, ...expired] = (await this.#versions()).slice(HISTORY_LIMIT - 1);
    const needed = oldest && (await this.#sameAs(oldest));
    for (const version of expired.filter((each) => each !== needed)) {
      await rm(this.#historyFile(version, "state"), { force: true });
      await rm(this.#historyFile(version, "run"), { force: true });
    }
  }

  async #versions(): Promise<number[]> {
    const names = (await unlessMissing(readdir(this.#history))) ?? [];
    const versions = names.filter((name) => /^\d+\.run\.json$/.test(name)).map((name) => Number.parseInt(name, 10));
    return versions.sort((a, b) => b - a);
  }

  #historyFile(version: number, part: "state" | "run"): string {
    return join(this.#history, `${version}.${part}.json`);
  }
}
