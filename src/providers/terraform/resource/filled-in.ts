// A state does not say who set an optional value. These are the signs that its author did not.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isList, isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import { isCollection, type ObjectType } from "../../../protocols/terraform/type.ts";
import { type Slot, valuesIn } from "./slots.ts";
import type { ResourceExchange } from "./snapshot.ts";

/** Another object that names this one, as a rule names its security group. */
export interface Referrer {
  readonly type: string;
  readonly state: ValueMap;
}

/** They follow from settings or from other attributes. */
const DERIVED = new Set(["tags_all", "region", "etag", "code_sha256", "effective_labels"]);
/** A service hands them out, and a second object could not have the same. */
const ALLOCATED = /^(cluster_ips?|(health_check_)?node_port|volume_name|private_ip(s|_list|s_count|_list_enabled)?)$/;

export function looksFilledIn(exchange: ResourceExchange, slot: Slot, referrers: readonly Referrer[]): boolean {
  const { field, parent, owners } = slot;
  if (field.deprecated || (!parent && isManagedByOthers(exchange.subject, slot, referrers))) return true;
  if (!field.computed) return false;
  if (field.type.kind === "dynamic" || owners.every((owner) => isMadeFromPrefix(owner, field.key))) return true;
  // A headless Service has "None" for an address.
  if (ALLOCATED.test(field.key)) return !valuesIn(slot).flatMap(leavesOf).includes("None");
  if (parent) return false;
  if (exchange.subject.name === "helm_release" && field.key === "version") return hasLocalChart(exchange, owners[0]);
  return DERIVED.has(field.key) || Object.hasOwn(exchange.connection.settings, field.name);
}

function isMadeFromPrefix(owner: ValueMap, key: string): boolean {
  const [value, prefix] = [own(owner, key), own(owner, `${key}_prefix`) || own(owner, `generate_${key}`)];
  return typeof value === "string" && typeof prefix === "string" && prefix !== "" && value.startsWith(prefix);
}

/** A chart in a folder states its own version. One from a repository is chosen by it. */
function hasLocalChart({ connection }: ResourceExchange, release: ValueMap = {}): boolean {
  const chart = String(release.chart);
  return !release.repository && (/^[./]/.test(chart) || existsSync(resolve(connection.options.directory, chart)));
}

/**
 * A group's rules, a table's routes and a queue's policy can each be declared inline or as resources of their own, and
 * a read shows them inline either way. If both were declared, each would undo the other's changes.
 */
function isManagedByOthers(
  { name, type }: { readonly name: string; readonly type: ObjectType },
  slot: Slot,
  referrers: readonly Referrer[],
): boolean {
  const { key } = slot.field;
  if (referrers.some((referrer) => referrer.type === `${name}_${key}`)) return true;
  const [value] = valuesIn(slot);
  if (!isList(value)) return false;
  const otherLists = type.fields.filter((field) => field.key !== key && isCollection(field.type));
  return referrers.some((referrer) => {
    if (!isKin(name, referrer.type)) return false;
    const said = new Set([...wordsOf(referrer.type), ...leavesOf(referrer.state)]);
    // An egress rule may look just like an ingress rule.
    if (!said.has(key) && otherLists.some((field) => said.has(field.key))) return false;
    return value.some((member) => {
      const leaves = [...new Set(leavesOf(member))];
      return leaves.length > 0 && leaves.filter((leaf) => said.has(leaf)).length >= Math.min(2, leaves.length);
    });
  });
}

const wordsOf = (type: string): string[] => type.split("_").slice(1);

const isKin = (type: string, other: string): boolean =>
  /_(attachment|association)$/.test(other) || wordsOf(other).some((word) => wordsOf(type).includes(word));

/** The texts and numbers in a value that are not blank. */
function leavesOf(value: Value): string[] {
  if (isList(value) || isMap(value)) return Object.values(value).flatMap(leavesOf);
  return value && value !== true ? [String(value)] : [];
}
