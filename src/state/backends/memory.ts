import {
  type Backend,
  HISTORY_LIMIT,
  type HistoryEntry,
  type LockHolder,
  lostLock,
  type StackStore,
} from "./backend.ts";

export const MEMORY_URL = "memory:";

/** State that lasts as long as the object does, for unit tests of programs. */
export function memoryBackend(): Backend {
  const projects = new Map<string, Map<string, MemoryStore>>();
  return {
    url: MEMORY_URL,
    shared: false,
    async listStacks(project) {
      return [...(projects.get(project) ?? [])].flatMap(([name, store]) => (store.created ? [name] : [])).sort();
    },
    stack(project, stack) {
      const stacks = projects.get(project) ?? new Map<string, MemoryStore>();
      const store = stacks.get(stack) ?? new MemoryStore();
      projects.set(project, stacks.set(stack, store));
      return store;
    },
    async close() {},
  };
}

class MemoryStore implements StackStore {
  readonly locations = { snapshot: "the snapshot in memory", journal: "the journal in memory" };
  #snapshot: string | undefined;
  #journal = "";
  #history: Version[] = [];
  #holder: LockHolder | undefined;

  get created(): boolean {
    return this.#snapshot !== undefined;
  }

  async exists(): Promise<boolean> {
    return this.created;
  }

  async create(snapshot: string): Promise<boolean> {
    if (this.created) return false;
    this.#snapshot = snapshot;
    return true;
  }

  async read(): ReturnType<StackStore["read"]> {
    return this.#snapshot === undefined ? undefined : { snapshot: this.#snapshot, journal: this.#journal };
  }

  async history(): Promise<HistoryEntry[]> {
    return this.#history.map(({ entry }) => entry);
  }

  async readVersion(version: number): Promise<string | undefined> {
    const find = (wanted: number): Version | undefined => this.#history.find(({ entry }) => entry.version === wanted);
    return find(find(version)?.entry.sameAs ?? version)?.snapshot;
  }

  async tryLock(holder: LockHolder): ReturnType<StackStore["tryLock"]> {
    if (this.#holder) return { heldBy: this.#holder };
    const mine = { ...holder };
    this.#holder = mine;
    const fenced = async (write: () => void): Promise<void> => {
      if (this.#holder !== mine) throw lostLock();
      write();
    };
    return {
      lease: {
        append: (lines) =>
          fenced(() => {
            this.#journal += lines;
          }),
        commit: (snapshot, entry) =>
          fenced(() => this.#reset(snapshot, pruned([versionOf(entry, snapshot), ...this.#history]))),
        remember: (snapshot, entry) =>
          fenced(() => {
            this.#history = [...this.#history, versionOf(entry, snapshot)].sort(
              (a, b) => b.entry.version - a.entry.version,
            );
          }),
        setAside: async () => {},
        removeStack: () => fenced(() => this.#reset(undefined, [])),
        release: async () => {
          if (this.#holder === mine) this.#holder = undefined;
        },
      },
    };
  }

  async lockHolder(): Promise<LockHolder | undefined> {
    return this.#holder;
  }

  async breakLock(): Promise<void> {
    this.#holder = undefined;
  }

  #reset(snapshot: string | undefined, history: Version[]): void {
    this.#snapshot = snapshot;
    this.#journal = "";
    this.#history = history;
  }
}

interface Version {
  readonly entry: HistoryEntry;
  readonly snapshot?: string;
}

const versionOf = (entry: HistoryEntry, snapshot: string): Version =>
  entry.sameAs === undefined ? { entry, snapshot } : { entry };

function pruned(history: readonly Version[]): Version[] {
  const needed = history[HISTORY_LIMIT - 1]?.entry.sameAs;
  return history.filter(({ entry }, index) => index < HISTORY_LIMIT || entry.version === needed);
}
