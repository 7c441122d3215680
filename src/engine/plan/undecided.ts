import type { DeferredScope } from "../../model/monitor.ts";
import { parseUrn, type Urn } from "../../model/urn.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { dependencyOrder } from "../../state/order.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { Claims } from "../resolve/claims.ts";
import { lineage } from "../resolve/declaration.ts";
import type { Registry } from "../resolve/registry.ts";

type DeferredChildren = DeferredScope & { readonly kind: "children" };

/** The places where a program might have declared more, had it known more. */
export class DeferredScopes {
  readonly selectors = new Set<string>();
  #skippedApply: DeferredScope | undefined;
  readonly #byParent = new Map<Urn, DeferredChildren[]>();
  readonly #byUrn = new Map<Urn, DeferredScope>();

  get isEmpty(): boolean {
    return !this.#skippedApply && this.#byUrn.size + this.#byParent.size + this.selectors.size === 0;
  }

  get skippedApply(): DeferredScope | undefined {
    return this.#skippedApply;
  }

  add(scope: DeferredScope): void {
    if (scope.kind === "resources" && scope.selector !== undefined) this.selectors.add(scope.selector);
    if (scope.kind === "apply") this.#skippedApply ??= scope;
    else if (scope.kind === "resources") for (const urn of scope.urns) this.#byUrn.set(urn, scope);
    else if (this.#byParent.has(scope.parent)) this.#byParent.get(scope.parent)?.push(scope);
    else this.#byParent.set(scope.parent, [scope]);
  }

  naming(urn: Urn): DeferredScope | undefined {
    return this.#byUrn.get(urn);
  }

  under(parent: Urn): readonly DeferredChildren[] {
    return this.#byParent.get(parent) ?? [];
  }
}

/** Of the records that the program did not declare, those that it might have. */
export function findUndecided(
  ledger: LedgerView,
  { deferred, claims, registry }: { deferred: DeferredScopes; claims: Claims; registry: Registry },
  absent: readonly ResourceRecord[],
): Map<RecordKey, DeferredScope> {
  const undecided = new Map<RecordKey, DeferredScope>();
  if (deferred.isEmpty) return undecided;

  /** A scope for all of a component's children also covers what is missing further down. */
  const scopeFor = (record: ResourceRecord, parent: Urn): DeferredScope | undefined => {
    const child = parseUrn(record.urn);
    const direct = deferred.under(parent).find((scope) => scope.matches?.(child) ?? true);
    const ancestors = [...lineage(registry.tryFind(parent)?.parent)];
    const above = ancestors.flatMap(({ urn }) => deferred.under(urn)).find((scope) => !scope.matches);
    return direct ?? above ?? (record.insideApply ? deferred.skippedApply : undefined);
  };

  for (const record of dependencyOrder(absent)) {
    const parent = ledger.tryGet(record.parent);
    if (!parent) continue;
    // If its parent is gone for certain, so is it.
    const declaredParent = claims.claimantOf(parent.key) ?? registry.tryFind(parent.urn)?.urn;
    const scope =
      undecided.get(parent.key) ?? deferred.naming(parent.urn) ?? (declaredParent && scopeFor(record, declaredParent));
    if (scope) undecided.set(record.key, scope);
  }
  // Only now, since a parent that stays for a named resource says nothing about its other children.
  const absentKeys = new Set(absent.map(({ key }) => key));
  for (const { key: named, urn } of absent) {
    const scope = deferred.naming(urn);
    let key: RecordKey | undefined = named;
    for (; scope && key !== undefined && absentKeys.delete(key); key = ledger.get(key).parent)
      undecided.set(key, scope);
  }
  return undecided;
}
