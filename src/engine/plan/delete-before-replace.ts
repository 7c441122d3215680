// Finds what has to be deleted along with a resource that is deleted before it is replaced.

import { PlinthError } from "../../model/diagnostic.ts";
import { describeUrn, parseUrn } from "../../model/urn.ts";
import { isSecret, secretOf, UNKNOWN, type ValueMap } from "../../model/value.ts";
import { mapValues } from "../../model/value-walk.ts";
import { holdsObject, isBeingCreated, isDeposed } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { shellWord } from "../../util/shell.ts";
import { stateRequest } from "../providers/access.ts";
import { findContents } from "./containment.ts";
import { decide } from "./decide.ts";
import { planDeleteSteps } from "./delete-steps.ts";
import { applyIgnoreChanges } from "./ignore-changes.ts";
import type { PlanContext } from "./request.ts";
import { findSharedObjects } from "./shared-objects.ts";
import type { DeletePlan } from "./step.ts";

export interface Cascade {
  readonly root: ResourceRecord;
  /** What the root contains, and the dependents that would be replaced if what they take from it were unknown. */
  readonly members: readonly ResourceRecord[];
  /** Every dependent that was looked at, as it was then. */
  readonly examined: ReadonlyMap<RecordKey, ResourceRecord>;
}

/** What the run knows about a record beyond the state. */
export interface RecordFacts {
  /** The records that this and other cascades are about to delete. */
  readonly going: ReadonlySet<RecordKey>;
  isSelected(record: ResourceRecord): boolean;
  /** Its resource has had its step in this run. */
  isFinished(record: ResourceRecord): boolean;
}

/** A record that `isBusy` with its own step is examined and skipped, so the caller has to look again. */
export async function findCascade(
  context: PlanContext,
  root: ResourceRecord,
  isBusy: (key: RecordKey) => boolean,
): Promise<Cascade> {
  const { ledger } = context;
  const going = new Set([root.key]);
  const members: ResourceRecord[] = [];
  const examined = new Map<RecordKey, ResourceRecord>();
  for (let wave = [root]; wave.length > 0; ) {
    const contained = new Set([...(await findContents(context, wave, going)).values()].flat().map(({ key }) => key));
    const reached = [...contained, ...wave.flatMap(({ key }) => [...ledger.dependentsOf(key)])];
    const keys = new Set(reached.filter((key) => !going.has(key)));
    const candidates = [...keys].flatMap((key) => ledger.tryGet(key) ?? []);
    for (const record of candidates) if (!examined.has(record.key)) examined.set(record.key, record);
    const verdicts = await Promise.all(
      candidates.map(
        (record) => !isBusy(record.key) && (contained.has(record.key) || wouldBeReplaced(context, record, going)),
      ),
    );
    wave = candidates.filter((_, index) => verdicts[index]);
    for (const record of wave) {
      going.add(record.key);
      members.push(record);
    }
  }
  return { root, members, examined };
}

/** Whether the state is still as it was when the cascade was found. */
export function isUpToDate({ ledger }: PlanContext, { root, members, examined }: Cascade): boolean {
  const dependents = [root, ...members].flatMap(({ key }) => [...ledger.dependentsOf(key)]);
  return (
    dependents.every((key) => examined.has(key)) &&
    [...examined].every(([key, record]) => ledger.tryGet(key) === record)
  );
}

async function wouldBeReplaced(
  context: PlanContext,
  record: ResourceRecord,
  going: ReadonlySet<RecordKey>,
): Promise<boolean> {
  if (record.kind !== "provider" && !holdsObject(record)) return false;
  const tied = [record.provider, record.deletedWith, ...(record.replaceWith ?? [])];
  if (record.kind === "custom" && tied.some((key) => key !== undefined && going.has(key))) return true;

  const taken = Object.entries(record.propertyDependencies ?? {}).filter(([, keys]) =>
    keys.some((key) => going.has(key)),
  );
  if (taken.length === 0) return false;
  if (isBeingCreated(record)) return true;
  const names = new Set(taken.map(([name]) => name));
  const blanked: ValueMap = mapValues(record.inputs, (value, name) =>
    !names.has(name) ? value : isSecret(value) ? secretOf(UNKNOWN) : UNKNOWN,
  );
  return wouldBeReplacedWith(context, record, blanked);
}

/** Asks the record's provider, or for a provider itself, whether these inputs would replace it. */
export function wouldBeReplacedWith(
  { calls, providers, seedFor }: PlanContext,
  record: ResourceRecord,
  changed: ValueMap,
): Promise<boolean> {
  const { urn, ignoreChanges = [], replaceOnChanges } = record;
  const inputs = applyIgnoreChanges(record.inputs, changed, ignoreChanges);

  return calls.inSlot(async () => {
    if (record.kind === "provider") {
      const instance = await providers.of(record.key);
      const request = { urn, prior: record.inputs, config: inputs };
      return (await instance.ask({ urn }, (provider, call) => provider.diffConfig(request, call))) === "different";
    }
    const instance = await providers.reaching(record);
    const request = { ...stateRequest(record), inputs, ignoreChanges, seed: seedFor(urn) };
    const plan = await instance.call({ urn, preview: true }, (provider, call) => provider.plan(request, call));
    return decide({ prior: record, options: { replaceOnChanges }, plan }).op === "replace";
  });
}

/** The deletes of a cascade. It throws if one of its members must not go, or could not come back. */
export async function planCascade(
  context: PlanContext,
  { root, members }: Cascade,
  reason: string | undefined,
  facts: RecordFacts,
): Promise<DeletePlan> {
  const obstacles = members.flatMap((member) => obstacleTo(member, facts) ?? []);
  if (obstacles.length > 0) throw new PlinthError(obstacles.map((obstacle) => ({ severity: "error", ...obstacle })));

  for (const member of members) context.deletionRules.checkReplaceable(member, cascadeReason(root));
  const toDelete = [root, ...members.filter(holdsObject)];
  return planDeleteSteps(context.ledger, {
    toDelete,
    beforeReplace: () => true,
    spared: await findSharedObjects(context, toDelete, facts.going),
    describe: (record) => ({
      op: "delete-replaced",
      reason: record === root ? reason : cascadeReason(root),
      uncounted: true,
    }),
  });
}

/** Why a member of the cascade is replaced. */
export function cascadeReason(root: ResourceRecord): string {
  return `it depends on ${describeUrn(root.urn)}, which is deleted before it is replaced`;
}

function obstacleTo(member: ResourceRecord, facts: RecordFacts): { message: string; hint: string } | undefined {
  const refuse = (problem: string, wayOut: string): { message: string; hint: string } => ({
    message: `deleting it before its replacement would also delete ${describeUrn(member.urn)}, which ${problem}`,
    hint: `Nothing was deleted. ${wayOut}`,
  });
  if (member.protect && holdsObject(member)) {
    const { name } = parseUrn(member.urn);
    return refuse("is protected", `To allow it, remove \`protect\`, or run: plinth state unprotect ${shellWord(name)}`);
  }
  if (member.kind === "external")
    return refuse("is only read, so could not be made again", "Deploy without that resource first.");
  if (member.importId !== undefined && !isDeposed(member))
    return refuse(
      "could not be made again, since `import` says which object it is",
      "Deploy it without `import` first.",
    );
  if (isBeingCreated(member))
    return refuse("was being created when a run was interrupted", "Resolve that first: plinth state pending");
  if (!facts.isSelected(member)) return refuse("is not targeted", "Include it, or add --target-dependents.");
  if (!isDeposed(member) && facts.isFinished(member))
    return refuse(
      "could not be made again in this run",
      "If that one failed, fix the error above. Otherwise give it `dependsOn` on this one.",
    );
  return undefined;
}
