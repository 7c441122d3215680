import { PlinthError } from "../../model/diagnostic.ts";
import { describeUrn, parseUrn } from "../../model/urn.ts";
import { isSecret, secretOf, UNKNOWN, type ValueMap } from "../../model/value.ts";
import { mapValues } from "../../model/value-walk.ts";
import { holdsObject, type RecordKey, type ResourceRecord } from "../../state/record.ts";
import { Teardown } from "../apply/delete-order.ts";
import { Halted, type Run } from "../operations/run.ts";
import type { Deployment } from "../program/deployment.ts";
import { stateRequest } from "../providers/access.ts";
import { decide } from "./decide.ts";
import { applyIgnoreChanges } from "./ignore-changes.ts";

/**
 * The first half of a delete-before-replace: deletes `root`, whose lock the caller holds, and before it the dependents
 * that would be replaced if what they take from it were unknown. Their records stay, vacant, until they are made again.
 */
export async function takeDown(deployment: Deployment, root: ResourceRecord, reason: string): Promise<void> {
  const { ledger, locks } = deployment.run;
  for (;;) {
    const { members, examined } = await findMembers(deployment.run, root);
    // Other steps ran meanwhile. One that holds a dependent waits only for that one's dependents, never for us.
    const busy = [...examined.keys()].flatMap((key) => locks.released(key) ?? []);
    const dependents = [root, ...members].flatMap(({ key }) => [...ledger.dependentsOf(key)]);
    const unchanged =
      dependents.every((key) => examined.has(key)) &&
      [...examined].every(([key, record]) => ledger.tryGet(key) === record);
    if (busy.length > 0) await Promise.all(busy);
    else if (unchanged)
      return locks.holding(
        members.map(({ key }) => key),
        () => vacate(deployment, root, members, reason),
      );
  }
}

async function findMembers(
  run: Run,
  root: ResourceRecord,
): Promise<{ members: ResourceRecord[]; examined: Map<RecordKey, ResourceRecord> }> {
  const going = new Set([root.key]);
  const members: ResourceRecord[] = [];
  const examined = new Map<RecordKey, ResourceRecord>();
  for (let wave = [root]; wave.length > 0; ) {
    const keys = new Set(wave.flatMap(({ key }) => [...run.ledger.dependentsOf(key)]).filter((key) => !going.has(key)));
    const candidates = [...keys].map((key) => run.ledger.get(key));
    const verdicts = await Promise.all(
      candidates.map((record) => {
        if (!examined.has(record.key)) examined.set(record.key, record);
        // What is in the middle of its own step will be looked at again.
        return !run.locks.released(record.key) && wouldBeReplaced(run, record, going);
      }),
    );
    wave = candidates.filter((_, index) => verdicts[index]);
    for (const record of wave) {
      going.add(record.key);
      members.push(record);
    }
  }
  return { members, examined };
}

async function wouldBeReplaced(run: Run, record: ResourceRecord, going: ReadonlySet<RecordKey>): Promise<boolean> {
  if (record.kind !== "provider" && !holdsObject(record)) return false;
  const tied = [record.provider, record.deletedWith, ...(record.replaceWith ?? [])];
  if (record.kind === "custom" && tied.some((key) => key !== undefined && going.has(key))) return true;

  const taken = Object.entries(record.propertyDependencies ?? {}).filter(([, keys]) =>
    keys.some((key) => going.has(key)),
  );
  if (taken.length === 0) return false;
  if (record.pending === "create") return true;
  const names = new Set(taken.map(([name]) => name));
  const blanked: ValueMap = mapValues(record.inputs, (value, name) =>
    !names.has(name) ? value : isSecret(value) ? secretOf(UNKNOWN) : UNKNOWN,
  );
  const inputs = applyIgnoreChanges(record.inputs, blanked, record.ignoreChanges);
  const { urn } = record;

  return run.inSlot(async () => {
    if (record.kind === "provider") {
      const instance = await run.providers.of(record.key);
      const request = { urn, prior: record.inputs, config: inputs };
      return (
        (await instance.ask({ urn }, (provider, context) => provider.diffConfig(request, context))) === "different"
      );
    }
    const instance = await run.providers.reaching(record);
    const request = {
      ...stateRequest(record),
      inputs,
      ignoreChanges: record.ignoreChanges ?? [],
      seed: run.seedFor(urn),
    };
    const plan = await instance.call({ urn, preview: true }, (provider, context) => provider.plan(request, context));
    return decide({ prior: record, options: { replaceOnChanges: record.replaceOnChanges }, plan }).op === "replace";
  });
}

async function vacate(
  deployment: Deployment,
  root: ResourceRecord,
  members: readonly ResourceRecord[],
  reason: string,
): Promise<void> {
  const { run } = deployment;
  const obstacles = members.flatMap((member) => obstacleTo(deployment, member) ?? []);
  if (obstacles.length > 0) throw new PlinthError(obstacles.map((obstacle) => ({ severity: "error", ...obstacle })));

  const doomed = [root, ...members.filter(holdsObject)];
  const keys = new Set(doomed.map(({ key }) => key));
  const dependents = doomed.length > 1 ? [...run.ledger.withDependents([root.key])] : [];
  const because = `it depends on ${describeUrn(root.urn)}, which is deleted before it is replaced`;
  const teardown = new Teardown(run, {
    doomed,
    between: dependents.filter((key) => !keys.has(key)).map((key) => run.ledger.get(key)),
    describe: ({ key }) => ({ op: "delete-replaced", reason: key === root.key ? reason : because, uncounted: true }),
    forget: (gone) => {
      run.ledger.put(
        ...gone.map(
          (key): ResourceRecord => ({
            ...run.ledger.get(key),
            vacant: true,
            pending: undefined,
            unfinished: undefined,
          }),
        ),
      );
      for (const key of gone) deployment.vacated.set(key, because);
    },
  });
  // The teardown has reported why.
  if (!(await teardown.run())) throw new Halted();
}

function obstacleTo(deployment: Deployment, member: ResourceRecord): { message: string; hint: string } | undefined {
  const name = describeUrn(member.urn);
  const refuse = (problem: string, wayOut: string): { message: string; hint: string } => ({
    message: `deleting it before its replacement would also take down ${name}, which ${problem}`,
    hint: `Nothing was deleted. ${wayOut}`,
  });
  if (member.protect && holdsObject(member)) {
    return refuse(
      "is protected",
      `To allow it, remove \`protect\`, or run: plinth state unprotect ${parseUrn(member.urn).name}`,
    );
  }
  if (member.importId !== undefined && !member.superseded) {
    return refuse(
      "could not be made again, since `import` says which object it is",
      "Deploy it without `import` first.",
    );
  }
  if (member.pending === "create")
    return refuse("was being created when a run was interrupted", "Settle that first: plinth state pending");
  if (!deployment.selection.includesRecord(member))
    return refuse("is not targeted", "Include it, or add --target-dependents.");
  const claimant = member.superseded ? undefined : deployment.claims.claimantOf(member.key);
  if (claimant && deployment.registry.tryFind(claimant)?.settlement)
    return refuse("could not be made again in this run", "Run it again once that is mended.");
  return undefined;
}
