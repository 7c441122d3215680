// A preview's steps as the changes of a Terraform plan.

import type { StepView } from "../../../model/events.ts";
import type { PropertyPath } from "../../../model/property-path.ts";
import { terraformSource } from "../../../model/terraform.ts";
import type { Urn } from "../../../model/urn.ts";
import type { Value, ValueMap } from "../../../model/value.ts";
import type { ResourceAddress } from "../../../protocols/terraform/address.ts";
import { shownType, type Type } from "../../../protocols/terraform/type.ts";
import { memberType } from "../../../protocols/terraform/values/equality.ts";
import type { Member } from "../../../providers/terraform/schema/catalog.ts";
import { toPlinthValue } from "../../../runtimes/terraform/boundary/index.ts";
import type { DataSourceRead } from "../../../runtimes/terraform/run/data-source-read.ts";
import { isCurrent, isDeposed } from "../../../state/lifecycle.ts";
import type { ResourceRecord } from "../../../state/record.ts";
import { deposedKey } from "../deposed-key.ts";
import type { ProviderSources } from "../provider-sources.ts";
import { type Addresses, ownAddress } from "./addresses.ts";
import type { PlanSchemas } from "./schemas.ts";
import { masked, toAttributes } from "./values.ts";

export interface PlannedChange {
  readonly address: ResourceAddress;
  readonly previousAddress?: ResourceAddress;
  readonly provider: string;
  readonly schemaVersion: number;
  /** None if it is undecided. */
  readonly actions: readonly string[];
  readonly before: Value;
  readonly after: Value;
  readonly deposed?: string;
  readonly reason?: string;
  readonly replacePaths: readonly PropertyPath[];
  readonly importId?: string;
}

export interface Preview {
  readonly steps: readonly StepView[];
  /** The state before it, and as it would be after it. Both hold secrets. */
  readonly prior: readonly ResourceRecord[];
  readonly planned: readonly ResourceRecord[];
  readonly showSecrets: boolean;
}

/** Resources on other kinds of provider have no form in a Terraform plan, and are left out. */
export async function plannedChanges(
  preview: Preview,
  addresses: Addresses,
  schemas: PlanSchemas,
): Promise<PlannedChange[]> {
  const planned = new Map(preview.planned.filter(isCurrent).map((record) => [record.urn, record]));
  const prior = new Map(preview.prior.filter(isCurrent).map((record) => [record.urn, record]));
  const deposed = preview.prior.filter(isDeposed);
  const hide = (values: ValueMap): Value => (preview.showSecrets ? values : masked(values));
  const changes: PlannedChange[] = [];
  for (const step of finalSteps(preview.steps)) {
    const served = await schemas.ofResource(step.type, step.provider);
    const oldCopy = step.op === "delete-replaced" ? takeDeposed(deposed, step) : undefined;
    if (!served || (step.op === "delete-replaced" && !oldCopy)) continue;
    const { member, source } = served;
    const record = step.op === "delete" || oldCopy || step.op === "undecided" ? undefined : planned.get(step.urn);
    const before =
      step.op === "create" ? undefined : (step.priorOutputs ?? (step.op === "import" ? record?.outputs : undefined));
    const show = (values: ValueMap | undefined): Value =>
      values ? toAttributes(member.type, hide(values), member.native === true) : null;
    changes.push({
      address: addresses.of(step.urn, member.name),
      previousAddress: step.renamedFrom && ownAddress(step.renamedFrom),
      provider: source,
      schemaVersion: member.version,
      actions: actionsOf(step),
      before: show(before),
      after: show(record?.outputs),
      deposed: oldCopy && deposedKey(oldCopy),
      reason: step.op === "replace" ? replaceReason(step, prior.get(step.renamedFrom ?? step.urn)) : undefined,
      replacePaths: step.changes.filter(({ replaces }) => replaces).map(({ path }) => toAttributePath(member, path)),
      importId:
        record?.adopted && !prior.has(step.renamedFrom ?? step.urn) ? (record.importId ?? record.id) : undefined,
    });
  }
  return changes;
}

/** A data source that the preview has read is part of the prior state. One that has to wait is a change. */
export function dataChange(read: DataSourceRead, sourceOf: ProviderSources, showSecrets: boolean): PlannedChange {
  const { address, packageName, waitsFor } = read;
  const value = showSecrets ? toPlinthValue(read.value) : masked(toPlinthValue(read.value));
  return {
    address,
    provider: sourceOf(packageName) ?? terraformSource(packageName),
    schemaVersion: 0,
    actions: [waitsFor ? "read" : "no-op"],
    before: waitsFor ? null : value,
    after: value,
    reason: waitsFor && (waitsFor === "config" ? "read_because_config_unknown" : "read_because_dependency_pending"),
    replacePaths: [],
  };
}

/** One step for each resource, and those for old copies. They are in one order, so that made-up names stay the same. */
function finalSteps(steps: readonly StepView[]): StepView[] {
  const last = new Map<Urn | number, StepView>();
  for (const step of steps) {
    if (step.kind !== "custom" || ["refresh", "read", "discard"].includes(step.op)) continue;
    last.set(step.op === "delete-replaced" ? step.step : step.urn, step);
  }
  return [...last.values()].sort((a, b) => (a.urn < b.urn ? -1 : a.urn > b.urn ? 1 : a.step - b.step));
}

/** The old copy of this run's replacement is part of that change. One that an earlier run left has a change of its own. */
function takeDeposed(deposed: ResourceRecord[], step: StepView): ResourceRecord | undefined {
  const index = deposed.findIndex(({ urn, id }) => urn === (step.renamedFrom ?? step.urn) && id === step.priorId);
  return index < 0 ? undefined : deposed.splice(index, 1)[0];
}

function actionsOf({ op, deleteBeforeReplace, retained }: StepView): string[] {
  if (op === "replace") return deleteBeforeReplace ? ["delete", "create"] : ["create", "delete"];
  if (op === "delete" || op === "delete-replaced") return [retained ? "forget" : "delete"];
  if (op === "undecided") return [];
  return [op === "create" || op === "update" ? op : "no-op"];
}

function replaceReason({ changes }: StepView, prior: ResourceRecord | undefined): string | undefined {
  if (prior?.tainted?.operation === "create" || prior?.mustReplace) return "replace_because_tainted";
  return changes.some(({ replaces }) => replaces) ? "replace_because_cannot_update" : undefined;
}

function toAttributePath({ type: root }: Member, path: PropertyPath): PropertyPath {
  let type: Type | undefined = root;
  return path.flatMap((step, index) => {
    const field = type?.kind === "object" ? type.byName.get(String(step)) : undefined;
    type = field ? shownType(field) : memberType(type, step);
    return field ? [field.key, ...(field.single && index < path.length - 1 ? [0] : [])] : [step];
  });
}
