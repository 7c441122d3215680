import { copySecretMarks } from "../../model/secrecy.ts";
import { own, type ValueMap } from "../../model/value.ts";
import { containsSecret, equivalent, identical } from "../../model/value-walk.ts";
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
  const marked = copySecretMarks(before, after);
  return Object.keys(before).filter((name) => {
    const [was, is] = [own(before, name) ?? null, own(after, name)];
    return was !== null && equivalent(was, is) && !identical(was, is) && !identical(was, own(marked, name));
  });
}
