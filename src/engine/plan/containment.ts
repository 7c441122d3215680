// Some servers delete objects along with another, whatever the program says about dependencies.
import type { Containment, ProviderPackage } from "../../model/provider.ts";
import { packageOf } from "../../model/urn.ts";
import type { RecordIndex } from "../../state/ledger.ts";
import { holdsObject, isDeleted } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { groupBy } from "../../util/group.ts";
import type { PlanContext } from "./request.ts";

/** A ledger knows an index by its identity, and every delete-before-replace asks again. */
const indexes = new WeakMap<ProviderPackage, RecordIndex>();

/** For each of `toDelete` whose object contains others, the records of those. `going` has the keys of all that goes. */
export async function findContents(
  { ledger, providers }: PlanContext,
  toDelete: readonly ResourceRecord[],
  going: ReadonlySet<RecordKey>,
): Promise<Map<RecordKey, ResourceRecord[]>> {
  const contents = new Map<RecordKey, ResourceRecord[]>();
  const candidates = toDelete.filter((record) => holdsObject(record) && !record.retainOnDelete);
  for (const group of groupBy(candidates, ({ provider }) => [provider]).values()) {
    const [sample] = group as [ResourceRecord];
    // A package that cannot be found deletes nothing, and its delete will say why.
    const served = (await providers.reaching(sample).catch(() => undefined))?.package;
    if (!served?.containment) continue;
    const { containment } = served;
    const index = indexes.get(served) ?? indexOf(containment, packageOf(sample.type));
    indexes.set(served, index);

    for (const record of group) {
      const beside = async (relation: "is" | "in"): Promise<ResourceRecord[]> => {
        const keys = containment.namesOf(record).flatMap((name) => [...ledger.lookUp(index, `${relation} ${name}`)]);
        const found = keys.map((key) => ledger.get(key));
        const apart = await Promise.all(found.map((other) => providers.areApart(record, other)));
        return found.filter((other, at) => !apart[at] && other.key !== record.key);
      };
      const inside = await beside("in");
      // If another resource has taken the object over, it is not deleted.
      if (inside.length > 0 && (await beside("is")).every(({ key }) => going.has(key)))
        contents.set(record.key, inside);
    }
  }
  return contents;
}

function indexOf({ namesOf, containersOf }: Containment, packageName: string): RecordIndex {
  return (record) =>
    record.provider === undefined || isDeleted(record) || packageOf(record.type) !== packageName
      ? []
      : [...namesOf(record).map((name) => `is ${name}`), ...containersOf(record).map((name) => `in ${name}`)];
}
