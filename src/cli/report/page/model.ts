import { groupBy } from "../../../util/group.ts";
import { type PageAction, type PageData, type PageResource, UNCHANGED } from "../page-data.ts";

/** A resource, with its indexes turned into references. */
export interface Resource {
  readonly data: PageResource;
  readonly action: PageAction;
  readonly parent: Resource | undefined;
  readonly depth: number;
  readonly dependencies: Resource[];
  readonly dependents: Resource[];
  /** What a search looks in, in lower case. */
  readonly text: string;
}

export const actionAt = ({ actions }: PageData, index: number): PageAction =>
  actions[index] ?? { word: UNCHANGED, symbol: "", color: "plain", critical: false };

export function link(plan: PageData): Resource[] {
  const resources: Resource[] = [];
  for (const data of plan.resources) {
    const parent = resources[data.parent ?? -1];
    const diffs = data.steps.flatMap(({ diff }) => diff.map((line) => line.map(([, text]) => text).join("")));
    const text = [data.name, data.type, data.id, data.provider, ...diffs].join("\n").toLowerCase();
    const depth = parent ? parent.depth + 1 : 0;
    resources.push({
      data,
      action: actionAt(plan, data.action),
      parent,
      depth,
      dependencies: [],
      dependents: [],
      text,
    });
  }
  for (const resource of resources) {
    for (const needed of resource.data.dependencies.flatMap((index) => resources[index] ?? [])) {
      resource.dependencies.push(needed);
      needed.dependents.push(resource);
    }
  }
  return resources;
}

/** Those that hold every word of the query. A URN finds its resource. */
export function search(resources: readonly Resource[], query: string): Resource[] {
  const words = query.toLowerCase().split(/\s+/);
  return resources.filter(({ text, data }) => data.urn === query.trim() || words.every((word) => text.includes(word)));
}

/** How many have each action: the critical ones first, and the unchanged last. */
export function tally(resources: Iterable<Resource>): [PageAction, number][] {
  const rank = ({ critical, word }: PageAction): number => (critical ? 0 : word === UNCHANGED ? 2 : 1);
  return [...groupBy(resources, ({ action }) => [action])]
    .map(([action, group]): [PageAction, number] => [action, group.length])
    .sort(([a], [b]) => rank(a) - rank(b) || a.word.localeCompare(b.word));
}

/** One way to look at the resources. */
export interface View {
  readonly element: HTMLElement;
  /** `matches` are those that pass the search and the filters, in the order of the tree. */
  show(matches: readonly Resource[]): void;
  /** Marks a resource, and brings it into sight. */
  select(resource: Resource | undefined): void;
}
