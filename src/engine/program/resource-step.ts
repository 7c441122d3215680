import { PlinthError } from "../../model/diagnostic.ts";
import { describeUrn, packageOf } from "../../model/urn.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import { edgesOf, type ResourceRecord } from "../../state/record.ts";
import { renameReferences } from "../../state/rename.ts";
import { markNamed } from "../apply/run-step.ts";
import { Halted } from "../operations/run.ts";
import { settleComponent } from "../plan/component.ts";
import { settleCustom } from "../plan/custom.ts";
import { settleRead } from "../plan/existing.ts";
import { settleProvider } from "../plan/provider.ts";
import type { Request } from "../plan/request.ts";
import { hashAssets } from "../resolve/assets.ts";
import { type Declaration, kindOf, type Settlement, unsettled } from "../resolve/declaration.ts";
import { allNeeds, desiredRecord, findNeeds, type Needs } from "../resolve/needs.ts";
import type { Deployment } from "./deployment.ts";

type ProviderUse = Pick<typeof import("./declare.ts"), "noteProviderUse" | "providerFor">;

const SETTLERS: { readonly [Kind in ResourceRecord["kind"]]: (request: Request) => Promise<Settlement> } = {
  component: settleComponent,
  provider: settleProvider,
  custom: settleCustom,
  external: settleRead,
};

/** Takes a declared resource through its step, once everything that it needs has been through theirs. */
export async function settle(deployment: Deployment, declaration: Declaration, use: ProviderUse): Promise<Settlement> {
  const { urn, goal } = declaration;
  try {
    return await settleWhenReady(deployment, declaration, use);
  } catch (error) {
    deployment.run.fail(error, { urn, source: goal.source });
    return unsettled(error instanceof Halted ? "skipped" : "failed", goal);
  }
}

async function settleWhenReady(
  deployment: Deployment,
  declaration: Declaration,
  { noteProviderUse, providerFor }: ProviderUse,
): Promise<Settlement> {
  const { run, selection } = deployment;
  const { urn, goal, inherited } = declaration;
  const kind = kindOf(goal);
  const served = kind === "custom" || kind === "external";
  const packageName = packageOf(goal.type);
  if (served)
    noteProviderUse(deployment, inherited.providers, packageName, { what: describeUrn(urn), under: declaration });

  let needs = findNeeds(deployment, declaration);
  if (await wentWrong(allNeeds(needs))) return unsettled("skipped", goal);
  if (run.halted) throw new Halted();
  const selected = selection.includes(declaration, allNeeds(needs));
  if ((!selected || kind !== "custom") && selection.forcesReplacement(declaration) === "by name") {
    throw new PlinthError(
      `--replace names it, but it ${selected ? "has no object of its own to replace" : "is not targeted"}`,
    );
  }
  if (!selected) return leave(deployment, declaration);
  if (deployment.claims.interrupted(declaration) && !deployment.adoptAsFound.has(urn)) {
    deployment.waiting.push(declaration);
    return unsettled("skipped", goal);
  }
  // Only now, so that a resource which is left alone starts no default provider.
  if (served && !needs.provider) {
    const provider = providerFor(deployment, inherited.providers, packageName, goal.options);
    if (await wentWrong([provider])) return unsettled("skipped", goal);
    needs = { ...needs, provider };
  }
  checkAllExist(needs);

  // Marked before the provider sees them, so that it keeps them out of its ID and its other outputs too.
  const given = markNamed(goal.inputs, served ? goal.options.additionalSecretOutputs : undefined);
  const inputs = await hashAssets(given, run.info.directory);
  await run.admit(inputs, goal.options.replacementTrigger);
  if (
    !run.preview &&
    kind !== "component" &&
    containsUnknown([inputs, goal.options.id ?? null, goal.options.replacementTrigger ?? null])
  ) {
    throw new PlinthError("an input is unknown, because it comes from a resource that this run did not make");
  }
  const keys = declaration.prior ? [declaration.prior.key] : [];
  return run.locks.holding(keys, async () => {
    const stored = run.ledger.tryGet(keys[0]);
    const { renames } = deployment.claims;
    const prior = stored && renames.size > 0 ? renameReferences(stored, (old) => renames.get(old)) : stored;
    if (prior && !canBecome(prior, kind)) throw kindChanged(prior, kind);
    const desired = desiredRecord(declaration, needs, inputs);
    const anchored = allNeeds(needs).some(({ settlement }) => settlement?.anchored);
    if (anchored && prior) checkNoCycle(deployment, prior, allNeeds(needs));
    const settlement = await SETTLERS[kind]({ deployment, run, declaration, needs, desired, prior });
    return anchored ? { ...settlement, anchored } : settlement;
  });
}

export async function wentWrong(needs: readonly Declaration[]): Promise<boolean> {
  let wrong = false;
  for (const need of needs) {
    const { status } = need.settlement ?? (await need.settled);
    wrong ||= status === "failed" || status === "skipped";
  }
  return wrong;
}

/** A resource outside the selection keeps its record, edges and all. */
function leave({ run }: Deployment, { goal, prior: claimed }: Declaration): Settlement {
  const prior = run.ledger.tryGet(claimed?.key);
  if (!prior || prior.vacant) return unsettled("absent", goal);
  run.report.step({ op: "same", record: prior, prior, source: goal.source }).finish();
  return {
    status: "left",
    key: prior.key,
    anchored: true,
    result: { id: prior.id, outputs: prior.outputs, complete: true },
  };
}

function checkAllExist(needs: Needs): void {
  const missing = allNeeds(needs).find(({ settlement }) => settlement?.key === undefined);
  if (!missing) return;
  throw new PlinthError(`it needs ${describeUrn(missing.urn)}, which does not exist yet and is not targeted`, {
    hint: "Target that one too, or leave this one out.",
  });
}

/** Say that B needed A, the program turned that round, and only A is targeted. B keeps its edge, so A cannot get its own. */
function checkNoCycle({ run }: Deployment, prior: ResourceRecord, needs: readonly Declaration[]): void {
  const known = new Set(edgesOf(prior));
  for (const { urn, settlement } of needs) {
    if (settlement?.key === undefined || !settlement.anchored || known.has(settlement.key)) continue;
    if (!run.ledger.withDependencies([settlement.key]).has(prior.key)) continue;
    throw new PlinthError(
      `it now needs ${describeUrn(urn)}, which still needs it through a resource that is not targeted`,
      {
        hint: "Add --target-dependents, or deploy the whole stack.",
      },
    );
  }
}

function canBecome({ kind: was }: ResourceRecord, is: ResourceRecord["kind"]): boolean {
  const served = (kind: ResourceRecord["kind"]): boolean => kind === "custom" || kind === "external";
  return was === is || (served(was) && served(is));
}

function kindChanged(prior: ResourceRecord, kind: ResourceRecord["kind"]): PlinthError {
  return new PlinthError(
    `it is a ${kind} resource, but the state has ${describeUrn(prior.urn)} as a ${prior.kind} one`,
    {
      hint: "Give it another name, or remove the alias, so that the old one is deleted and this one is made.",
    },
  );
}
