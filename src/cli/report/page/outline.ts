import { groupBy } from "../../../util/group.ts";
import type { Resource } from "./model.ts";

/** A row of a list: a resource, or the heading of a group. Those below it follow it, with a greater depth. */
export interface Item {
  readonly subject: Resource | string;
  readonly depth: number;
  /** Shown only because something below it matches. */
  readonly context?: boolean;
  readonly members?: readonly Resource[];
}

export function byParent(all: readonly Resource[], matches: readonly Resource[]): Item[] {
  const matching = new Set(matches);
  const shown = new Set<Resource>();
  for (const match of matches) {
    for (let next: Resource | undefined = match; next && !shown.has(next); next = next.parent) shown.add(next);
  }
  return all
    .filter((resource) => shown.has(resource))
    .map((resource) => ({ subject: resource, depth: resource.depth, context: !matching.has(resource) }));
}

export function byProvider(matches: readonly Resource[]): Item[] {
  return [...groupBy(matches, ({ data }) => [data.provider])]
    .sort(([a], [b]) => (a === undefined ? 1 : b === undefined ? -1 : a.localeCompare(b)))
    .flatMap(([provider, members]) => [
      { subject: provider ?? "No provider", depth: 0, members },
      ...members.map((subject) => ({ subject, depth: 1 })),
    ]);
}
