// Some servers delete objects along with another, whatever the program says about dependencies.
import { packageOf } from "../../model/urn.ts";
import { holdsObject, isDeleted } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { groupBy } from "../../util/group.ts";
import type { PlanContext } from "./request.ts";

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
    const containment = (await providers.reaching(sample).catch(() => undefined))?.package.containment;
    if (!containment) continue;
    const packageName = packageOf(sample.type);
    const objects = ledger
      .all()
      .filter((each) => each.provider !== undefined && !isDeleted(each) && packageOf(each.type) === packageName);
    const byName = groupBy(objects, containment.namesOf);
    const byContainer = groupBy(objects, containment.containersOf);

    for (const record of group) {
      const beside = async (index: typeof byName): Promise<ResourceRecord[]> => {
        const found = containment.namesOf(record).flatMap((name) => index.get(name) ?? []);
        const apart = await Promise.all(found.map((other) => providers.areApart(record, other)));
        return found.filter((other, at) => !apart[at] && other.key !== record.key);
      };
      const inside = await beside(byContainer);
      // If another resource has taken the object over, it is not deleted.
      if (inside.length > 0 && (await beside(byName)).every(({ key }) => going.has(key)))
        contents.set(record.key, inside);
    }
  }
  return contents;
}
