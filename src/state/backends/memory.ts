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
  #history: { entry: HistoryEntry; snapshot: string }[] = [];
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
    return this.#history.find(({ entry }) => entry.version === version)?.snapshot;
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
          fenced(() => this.#reset(snapshot, [{ entry, snapshot }, ...this.#history].slice(0, HISTORY_LIMIT))),
        remember: (snapshot, entry) =>
          fenced(() => {
            this.#history = [...this.#history, { entry, snapshot }].sort((a, b) => b.entry.version - a.entry.version);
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

  #reset(snapshot: string | undefined, history: { entry: HistoryEntry; snapshot: string }[]): void {
    this.#snapshot = snapshot;
    this.#journal = "";
    this.#history = history;
  }
}
