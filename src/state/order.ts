import { topologicalOrder } from "../util/graph.ts";
import { edgesOf, type RecordKey, type ResourceRecord } from "./record.ts";

/**
 * The records with each after everything it needs, and otherwise in the order given. Edges to absent records, and edges
 * that close a cycle, are skipped: `integrityProblems` reports those.
 */
export function dependencyOrder(
  records: Iterable<ResourceRecord>,
  needs: (record: ResourceRecord) => readonly RecordKey[] = edgesOf,
): ResourceRecord[] {
  const byKey = new Map<RecordKey, ResourceRecord>();
  for (const record of records) byKey.set(record.key, record);
  return topologicalOrder(byKey.values(), (record) =>
    needs(record)
      .map((key) => byKey.get(key))
      .filter((needed) => needed !== undefined),
  );
}
