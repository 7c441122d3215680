import { edgesOf, type RecordKey, type ResourceRecord } from "./record.ts";

/**
 * The records with each after everything it needs, and otherwise in the order given. Edges to absent records, and edges
 * that close a cycle, are passed over: `integrityProblems` reports those. It does not recurse, so chains may be long.
 */
export function dependencyOrder(
  records: Iterable<ResourceRecord>,
  needs: (record: ResourceRecord) => RecordKey[] = edgesOf,
): ResourceRecord[] {
  const unvisited = new Map<RecordKey, ResourceRecord>();
  for (const record of records) unvisited.set(record.key, record);
  const ordered: ResourceRecord[] = [];
  const path: { record: ResourceRecord; remaining: RecordKey[] }[] = [];
  const enter = (record: ResourceRecord): void => {
    unvisited.delete(record.key);
    path.push({ record, remaining: needs(record).reverse() });
  };

  for (const start of unvisited.values()) {
    enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const key = top.remaining.pop();
      const needed = key === undefined ? undefined : unvisited.get(key);
      if (needed) enter(needed);
      if (key !== undefined) continue;
      ordered.push(top.record);
      path.pop();
    }
  }
  return ordered;
}
