import type { DeferredScope } from "../../model/monitor.ts";
import { parseUrn, type Urn } from "../../model/urn.ts";
import { dependencyOrder } from "../../state/order.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { Deployment } from "../program/deployment.ts";
import { lineage } from "../resolve/declaration.ts";

type ChildrenGap = DeferredScope & { readonly kind: "children" };

/** Of the records that the program did not declare, those that it might have, had it known more. */
export function findUndecided(
  deployment: Deployment,
  absent: readonly ResourceRecord[],
): Map<RecordKey, DeferredScope> {
  const { gaps, claims, registry, run } = deployment;
  const undecided = new Map<RecordKey, DeferredScope>();
  if (gaps.length === 0) return undecided;
  const skippedApply = gaps.find(({ kind }) => kind === "apply");
  const byParent = new Map<Urn, ChildrenGap[]>();
  for (const gap of gaps) {
    if (gap.kind !== "children") continue;
    const siblings = byParent.get(gap.parent) ?? [];
    siblings.push(gap);
    byParent.set(gap.parent, siblings);
  }

  /** A gap for all of a component's children also covers what is missing further down. */
  const gapFor = (record: ResourceRecord, parent: Urn): DeferredScope | undefined => {
    const child = parseUrn(record.urn);
    const direct = byParent.get(parent)?.find((gap) => gap.matches?.(child) ?? true);
    const ancestors = [...lineage(registry.tryFind(parent)?.parent)];
    const above = ancestors.flatMap(({ urn }) => byParent.get(urn) ?? []).find((gap) => !gap.matches);
    return direct ?? above ?? (record.insideApply ? skippedApply : undefined);
  };

  for (const record of dependencyOrder(absent)) {
    const parent = run.ledger.tryGet(record.parent);
    if (!parent) continue;
    // If its parent is gone for certain, so is it.
    const declaredParent = claims.claimantOf(parent.key) ?? registry.tryFind(parent.urn)?.urn;
    const gap = undecided.get(parent.key) ?? (declaredParent && gapFor(record, declaredParent));
    if (gap) undecided.set(record.key, gap);
  }
  return undecided;
}
