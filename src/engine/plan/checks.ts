// Mistakes in a resource that show only against the state, the selection or its provider's answer.
import { PlinthError } from "../../model/diagnostic.ts";
import { describeUrn } from "../../model/urn.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { edgesOf, type ResourceRecord } from "../../state/record.ts";
import { didYouMean } from "../../util/suggest.ts";
import type { Declaration } from "../resolve/declaration.ts";
import { allNeeds, type Needs } from "../resolve/needs.ts";
import type { ResourceRequest } from "./request.ts";

export function checkNeedsExist(needs: Needs): void {
  const missing = allNeeds(needs).find(({ result }) => result?.key === undefined);
  if (!missing) return;
  throw new PlinthError(`it needs ${describeUrn(missing.urn)}, which does not exist yet and is not targeted`, {
    hint: "Target that one too, or leave this one out.",
  });
}

/** A managed resource may become one that is only read, and the reverse. No other kind can change. */
export function checkKind({ prior, desired: { kind } }: ResourceRequest): void {
  const served = (each: ResourceRecord["kind"]): boolean => each === "custom" || each === "external";
  if (!prior || prior.kind === kind || (served(prior.kind) && served(kind))) return;
  throw new PlinthError(
    `it is a ${kind} resource, but the state has ${describeUrn(prior.urn)} as a ${prior.kind} one`,
    {
      hint: "Give it another name, or remove the alias, so that the old one is deleted and this one is made.",
    },
  );
}

/** Say that B needed A, the program turned that round, and only A is targeted. B keeps its edge, so A cannot get its own. */
export function checkNoCycle({ context, prior, needs }: ResourceRequest): void {
  const need = findCyclicNeed(context.ledger, prior, allNeeds(needs));
  if (!need) return;
  const problem = `it now needs ${describeUrn(need.urn)}, which still needs it through a resource that is not targeted`;
  throw new PlinthError(problem, { hint: "Add --target-dependents, or deploy the whole stack." });
}

/** The first of a resource's new needs whose record still depends on `prior`. */
export function findCyclicNeed(
  ledger: LedgerView,
  prior: ResourceRecord | undefined,
  needs: readonly Declaration[],
): Declaration | undefined {
  if (!prior) return undefined;
  const known = new Set(edgesOf(prior));
  return needs.find(
    ({ result }) =>
      result?.key !== undefined &&
      result.anchored &&
      !known.has(result.key) &&
      ledger.withDependencies([result.key]).has(prior.key),
  );
}

/** An output may just be unset, so only a name that is close to another's is taken for a mistake. */
export function warnOfMisspeltSecrets(
  { context, declaration, desired }: ResourceRequest,
  record: ResourceRecord,
): void {
  for (const name of (record.kind === "custom" && desired.additionalSecretOutputs) || []) {
    const known = Object.keys({ ...desired.inputs, ...record.outputs });
    const hint = known.includes(name) ? undefined : didYouMean(name, known);
    const where = { urn: declaration.urn, source: declaration.goal.source, hint };
    if (hint) context.report.warn(`\`additionalSecretOutputs\` names "${name}", which it does not have`, where);
  }
}
