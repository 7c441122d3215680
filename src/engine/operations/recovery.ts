import { messageOf } from "../../model/diagnostic.ts";
import type { Recovery } from "../../model/provider.ts";
import { parseUrn } from "../../model/urn.ts";
import { toPlainJson } from "../../model/value-json.ts";
import { dismissCreate } from "../../state/edits.ts";
import type { Ledger } from "../../state/ledger.ts";
import { holdsObject, type RecordKey, type ResourceRecord } from "../../state/record.ts";
import { closure } from "../../util/graph.ts";
import { supersede, withValues } from "../apply/run-step.ts";
import { readObject } from "./refresh.ts";
import type { Run } from "./run.ts";

/** Settles the operations that an earlier run started and did not see the end of, as far as providers can tell. */
export async function recover(run: Run): Promise<void> {
  const interrupted = run.ledger.all().filter((record) => record.pending);
  const findings = await Promise.all(interrupted.map((record) => investigate(run, record)));
  // One at a time, since settling a record can change or remove others.
  for (const [index, { key, urn, pending, inputs }] of interrupted.entries()) {
    const finding = findings[index] ?? { found: "unsure" };
    const record = run.ledger.tryGet(key);
    if (!record) continue;
    if (finding.found === "ours") await run.admit(finding.state.inputs, finding.state.outputs, finding.state.private);
    const outcome =
      pending === "create" ? settleCreate(run, record, finding) : settleChange(run.ledger, record, finding);
    const what = `an earlier run was interrupted during its ${pending}`;
    if (outcome) run.report.warn(`${what}: ${outcome}`, { urn });
    else if (pending !== "create")
      run.report.warn(`${what}, and it cannot be read now`, { urn, detail: finding.problem });
    else {
      run.report.warn(`${what}, so the object may or may not exist`, {
        urn,
        detail: [`inputs: ${JSON.stringify(toPlainJson(inputs)).slice(0, 2000)}`, finding.problem]
          .filter(Boolean)
          .join("\n"),
        hint: "Look for it, then import or dismiss it with `plinth state pending`. To create it anew regardless: plinth up --retry-pending",
      });
    }
  }
}

type Finding = Recovery & { readonly problem?: string };

async function investigate(run: Run, record: ResourceRecord): Promise<Finding> {
  const { urn, type, inputs } = record;
  try {
    return await run.inSlot(async (): Promise<Finding> => {
      if (record.pending !== "create") {
        const state = await readObject(run, record);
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
function settleCreate({ ledger, options }: Run, record: ResourceRecord, finding: Finding): string | undefined {
  const current = record.vacant ? undefined : ledger.current(record.urn);
  // While a replacement is being made, the provider may find the old copy.
  const isOldCopy =
    finding.found === "ours" && current?.id === finding.state.id && current.provider === record.provider;
  if (finding.found === "ours" && !isOldCopy) {
    const made = { ...withValues(record, finding.state), id: finding.state.id, pending: undefined, vacant: undefined };
    ledger.put(made, ...(current ? [supersede(current)] : []));
    return "the object was made, and is now in the state";
  }
  if (finding.found === "unsure" && !options.retryPending) return undefined;
  dismissCreate(ledger, record);
  return finding.found === "unsure" ? "it is taken as not made, as --retry-pending asks" : "the object was not made";
}

function settleChange(ledger: Ledger, record: ResourceRecord, finding: Finding): string | undefined {
  if (finding.found === "unsure") return undefined;
  if (finding.found !== "ours") {
    const riders = (key: RecordKey): RecordKey[] =>
      [...ledger.dependentsOf(key)].filter(
        (other) =>
          ledger.get(other).deletedWith === key &&
          holdsObject(ledger.get(other)) &&
          ledger.get(other).pending !== "create",
      );
    ledger.remove([...closure([record.key], record.pending === "delete" ? riders : () => [])]);
    return "the object is gone";
  }
  const found = { ...withValues(record, finding.state), pending: undefined };
  if (record.pending === "delete") {
    ledger.put(found);
    return "the object is still there";
  }
  ledger.put({
    ...found,
    unfinished: record.unfinished ?? { operation: "update", errors: ["the update was interrupted"] },
  });
  return "the update will be made again";
}
