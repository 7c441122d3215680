import { describeUrn, packageOf, parseUrn, type Urn } from "../model/urn.ts";
import { containsUnknown } from "../model/value-walk.ts";
import { isCurrent, isDeleted } from "./lifecycle.ts";
import { edgesOf, type RecordKey, type ResourceRecord } from "./record.ts";

/** What is wrong with a state whose records are in `dependencyOrder`. A stored state has no problems. */
export function integrityProblems(records: readonly ResourceRecord[]): string[] {
  const earlier = new Map<RecordKey, ResourceRecord>();
  const current = new Set<Urn>();
  const problems: string[] = [];
  for (const record of records) {
    const own = problemsOf(record, earlier);
    if (isCurrent(record) && current.has(record.urn)) own.push("has two current records");
    if (isCurrent(record)) current.add(record.urn);
    for (const problem of own) problems.push(`${describeUrn(record.urn)} ${problem}`);
    earlier.set(record.key, record);
  }
  return problems;
}

function problemsOf(record: ResourceRecord, earlier: ReadonlyMap<RecordKey, ResourceRecord>): string[] {
  const served = record.kind === "custom" || record.kind === "external";
  const provider = record.provider === undefined ? undefined : earlier.get(record.provider);
  const rules: [broken: boolean, problem: string][] = [
    [earlier.has(record.key), "has the key of another record"],
    [parseUrn(record.urn).type !== record.type, `has the type ${record.type}, which its URN does not name`],
    [edgesOf(record).some((key) => !earlier.has(key)), "needs a resource that is missing, or that needs it in turn"],
    [served && record.provider === undefined, "has no provider"],
    [provider !== undefined && provider.kind !== "provider", "is served by something that is not a provider"],
    [
      served && provider !== undefined && packageOf(provider.type) !== packageOf(record.type),
      "has another package's provider",
    ],
    [record.kind === "provider" && record.package === undefined, "does not say which package serves it"],
    [
      record.kind !== "component" && record.id === undefined && record.status !== "creating" && !isDeleted(record),
      "has no ID",
    ],
    [containsUnknown(record.inputs) || containsUnknown(record.outputs), "holds an unknown value"],
  ];
  return rules.filter(([broken]) => broken).map(([, problem]) => problem);
}
