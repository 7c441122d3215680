import type { Monitor } from "../../../model/monitor.ts";
import type { Urn } from "../../../model/urn.ts";
import { closure } from "../../../util/graph.ts";
import { groupIdentity, MAX_DIRECT_DEPENDENCIES } from "../identity.ts";

/** Deleting a member rewrites its group's record, so a large group is split. */
const MAX_GROUP_SIZE = 64;
const NO_COPIES: ReadonlySet<string> = new Set();

/**
 * The managed resources behind a value. If there are many, whatever uses the value gets one edge to a group of them, so
 * that m instances which use n others cost m + n edges.
 */
export class Dependencies {
  static readonly NONE: Dependencies = new Dependencies("", [], false);

  /** One of them, or something that one of them depends on, is still to be changed. */
  readonly changing: boolean;
  /** The sensitive texts that the value may hold without a mark. */
  readonly secretCopies: ReadonlySet<string>;
  readonly #name: string;
  readonly #parts: readonly (Urn | Dependencies)[];
  #resources: ReadonlySet<Urn> | undefined;
  #registered: Promise<readonly Urn[]> | undefined;

  /** `name` is the group's, and has to be unique in the run. */
  constructor(name: string, parts: readonly (Urn | Dependencies)[], changing: boolean, secretCopies = NO_COPIES) {
    this.secretCopies = secretCopies;
    this.changing = changing;
    this.#name = name;
    this.#parts = parts;
  }

  static union(name: string, parts: readonly Dependencies[]): Dependencies {
    const distinct = new Set(parts);
    distinct.delete(Dependencies.NONE);
    const [only = Dependencies.NONE] = distinct;
    if (distinct.size <= 1) return only;
    return new Dependencies(
      name,
      [...distinct],
      parts.some(({ changing }) => changing),
      Dependencies.secretCopiesOf(parts),
    );
  }

  static secretCopiesOf(parts: readonly Dependencies[]): ReadonlySet<string> {
    const sets = parts.map(({ secretCopies }) => secretCopies).filter(({ size }) => size > 0);
    return sets.length > 1 ? new Set(sets.flatMap((set) => [...set])) : (sets[0] ?? NO_COPIES);
  }

  /** All of them, one by one. */
  resources(): ReadonlySet<Urn> {
    const partsOf = (part: Urn | Dependencies): readonly (Urn | Dependencies)[] =>
      typeof part === "string" ? [] : part.#parts;
    this.#resources ??= new Set([...closure(this.#parts, partsOf)].filter((part) => typeof part === "string"));
    return this.#resources;
  }

  /** A few URNs that stand for all of them. The group is registered on first need. */
  #edges(monitor: Monitor): Promise<readonly Urn[]> {
    // It starts in a later turn, so that a long chain of values cannot overflow the stack.
    this.#registered ??= Promise.resolve().then(async () => {
      let edges = await Dependencies.edgesOf(monitor, this.#parts);
      for (let level = 0; edges.length > MAX_DIRECT_DEPENDENCIES; level++)
        edges = await registerGroups(monitor, level === 0 ? this.#name : `${this.#name} (level ${level})`, edges);
      return edges;
    });
    return this.#registered;
  }

  /** The edges of all the parts, however many. */
  static async edgesOf(monitor: Monitor, parts: readonly (Urn | Dependencies)[]): Promise<Urn[]> {
    const edges = await Promise.all(parts.map((part) => (typeof part === "string" ? [part] : part.#edges(monitor))));
    return [...new Set(edges.flat())];
  }
}

function registerGroups(monitor: Monitor, label: string, members: readonly Urn[]): Promise<Urn[]> {
  const register = async (_: unknown, index: number): Promise<Urn> => {
    const dependsOn = members.slice(index * MAX_GROUP_SIZE, (index + 1) * MAX_GROUP_SIZE);
    const { urn, type, name } = groupIdentity(monitor.run, index === 0 ? label : `${label} (part ${index})`);
    await monitor.register({ kind: "component", type, name, internal: true, inputs: {}, options: { dependsOn } });
    return urn;
  };
  return Promise.all(Array.from({ length: Math.ceil(members.length / MAX_GROUP_SIZE) }, register));
}
