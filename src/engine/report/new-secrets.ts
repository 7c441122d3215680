import { diffProperties } from "../../model/diff.ts";
import type { PropertyPath } from "../../model/property-path.ts";
import { copySecretMarks } from "../../model/secrecy.ts";
import { isList, isMap, isSecret, own, type Value, type ValueMap } from "../../model/value.ts";
import { containsSecret, equivalent } from "../../model/value-walk.ts";
import type { LedgerView } from "../../state/ledger.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { Reporter } from "./reporter.ts";

/** How many resources get a warning of their own. */
const LISTED = 10;

/**
 * Warns of the values that were stored in the clear and that the program has made secret, and says whether there are
 * any. No step shows them, since no object changes.
 */
export function warnOfNewSecrets(
  { ledger, initial }: { readonly ledger: LedgerView; readonly initial: ReadonlyMap<RecordKey, ResourceRecord> },
  report: Reporter,
): boolean {
  let count = 0;
  for (const before of initial.values()) {
    const record = ledger.tryGet(before.key);
    if (!record || record === before) continue;
    const outputs = newSecrets(before.outputs, record.outputs).filter(
      (name) => record.kind === "component" || record.additionalSecretOutputs?.includes(name),
    );
    const names = [...new Set([...newSecrets(before.inputs, record.inputs), ...outputs])].map((name) => `\`${name}\``);
    if (names.length === 0 || count++ >= LISTED) continue;
    report.warn(`${names.join(", ")} ${names.length > 1 ? "become" : "becomes"} secret`, {
      urn: record.urn,
      hint: "Earlier versions in the stack's history still hold the value in the clear, so consider changing it.",
    });
  }
  return count > 0;
}

function newSecrets(before: ValueMap, after: ValueMap): string[] {
  if (!containsSecret(after)) return [];
  return Object.keys(before).filter((name) => {
    const [was, is] = [own(before, name), own(after, name)];
    return equivalent(was, is) && becomesSecret(was, is);
  });
}

/** A mark that only moves outwards, as from a list's items to the list, or that covers nothing, hides nothing new. */
function becomesSecret(was: Value | undefined, is: Value | undefined): boolean {
  if (!isList(was) && !isMap(was)) return isSecret(is) && !isSecret(was) && (was ?? "") !== "";
  return Object.entries(was).some(([key, part]) => becomesSecret(part, isSecret(is) ? is : (is as ValueMap)?.[key]));
}

/** The paths of the secrets whose values differ. A value that only becomes secret is concealed on both sides too. */
export function changedSecrets(before: ValueMap, after: ValueMap): PropertyPath[] {
  return diffProperties(copySecretMarks(before, after), after)
    .filter((change) => isSecret(change.before) && isSecret(change.after))
    .map(({ path }) => path);
}
