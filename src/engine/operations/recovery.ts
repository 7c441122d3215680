import { type Diagnostic, messageOf } from "../../model/diagnostic.ts";
import type { Recovery } from "../../model/provider.ts";
import { parseUrn } from "../../model/urn.ts";
import { toPlainJson } from "../../model/value-json.ts";
import { dismissOperation } from "../../state/edits.ts";
import type { Ledger } from "../../state/ledger.ts";
import {
  depose,
  finishCreate,
  holdsObject,
  isBeingCreated,
  isDeleted,
  pendingOperation,
  taint,
} from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { withValues } from "../../state/record-values.ts";
import { closure } from "../../util/graph.ts";
import type { Run } from "./run.ts";

/** Resolves the operations that an earlier run started and did not see the end of, as far as providers can tell. */
export async function recover(run: Run): Promise<void> {
  const interrupted = run.ledger.all().filter(pendingOperation);
  const findings = await Promise.all(interrupted.map((record) => investigate(run, record)));
  const unsure: Diagnostic[] = [];
  // One at a time, since resolving a record can change or remove others.
  for (const [index, { key, urn, inputs }] of interrupted.entries()) {
    const finding = findings[index] ?? { found: "unsure" };
    const record = run.ledger.tryGet(key);
    if (!record) continue;
    const pending = pendingOperation(record);
    if (finding.found === "ours") await run.journal.prepareFor(withValues(record, finding.state));
    const outcome =
      pending === "create" ? resolveCreate(run, record, finding) : resolveChange(run.ledger, record, finding);
    const what = `an earlier run was interrupted during its ${pending}`;
    if (outcome) run.report.warn(`${what}: ${outcome}`, { urn });
    else if (pending !== "create")
      run.report.warn(`${what}, and it cannot be read now`, { urn, detail: finding.problem });
    else {
      unsure.push({
        severity: "warning",
        message: `${what}, so the object may or may not exist`,
        urn,
        detail: [`inputs: ${JSON.stringify(toPlainJson(inputs)).slice(0, 2000)}`, finding.problem]
          .filter(Boolean)
          .join("\n"),
        hint: "Look for it, then import or dismiss it with `plinth state pending`. To create it again regardless: plinth up --retry-pending",
      });
    }
  }
  run.report.logAlike(
    unsure,
    (count) => `an earlier run was interrupted during ${count} creates, whose objects may or may not exist`,
  );
}

type Finding = Recovery & { readonly problem?: string };

async function investigate(run: Run, record: ResourceRecord): Promise<Finding> {
  const { urn, type, inputs } = record;
  try {
    return await run.calls.inSlot(async (): Promise<Finding> => {
      if (!isBeingCreated(record)) {
        const state = await run.providers.read(record);
        return state ? { found: "ours", state } : { found: "nothing" };
      }
      const instance = await run.providers.reaching(record);
      const request = { urn, type, name: parseUrn(urn).name, inputs };
      return instance.call(
        { urn },
        async (provider, context) => (await provider.recover?.(request, context)) ?? { found: "unsure" },
      );
    });
  } catch (error) {
    return { found: "unsure", problem: messageOf(error) };
  }
}

/** Each of these two says what it found, or gives `undefined` if the record stays pending. */
function resolveCreate({ ledger, options }: Run, record: ResourceRecord, finding: Finding): string | undefined {
  const current = isDeleted(record) ? undefined : ledger.current(record.urn);
  // While a replacement is being made, the provider may find the old copy.
  const isOldCopy =
    finding.found === "ours" && current?.id === finding.state.id && current.provider === record.provider;
  if (finding.found === "ours" && !isOldCopy) {
    const made = finishCreate(withValues(record, finding.state), finding.state.id);
    ledger.put(made, ...(current ? [depose(current)] : []));
    return "the object was made, and is now in the state";
  }
  if (finding.found === "unsure" && !options.retryPending) return undefined;
  dismissOperation(ledger, record);
  return finding.found === "unsure" ? "it is taken as not made, as --retry-pending asks" : "the object was not made";
}

function resolveChange(ledger: Ledger, record: ResourceRecord, finding: Finding): string | undefined {
  if (finding.found === "unsure") return undefined;
  if (finding.found !== "ours") {
    const deletedWith = (key: RecordKey): RecordKey[] =>
      [...ledger.dependentsOf(key)].filter(
        (other) =>
          ledger.get(other).deletedWith === key && holdsObject(ledger.get(other)) && !isBeingCreated(ledger.get(other)),
      );
    ledger.remove([...closure([record.key], pendingOperation(record) === "delete" ? deletedWith : () => [])]);
    return "the object is gone";
  }
  const found = withValues(record, finding.state);
  if (pendingOperation(record) === "delete") {
    dismissOperation(ledger, found);
    return "the object is still there";
  }
  ledger.put(taint(found, record.tainted ?? { operation: "update", errors: ["the update was interrupted"] }));
  return "the update will be made again";
}
