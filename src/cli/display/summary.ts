import { diffProperties } from "../../model/diff.ts";
import type { Operation, RunSummary, StepOp } from "../../model/events.ts";
import { CONCEALED } from "../../model/secrecy.ts";
import { isSecret, own, type Value } from "../../model/value.ts";
import { identical } from "../../model/value-walk.ts";
import { formatNumber } from "../../util/text.ts";
import { changeLines, markedLines, visible } from "./changes.ts";
import type { Detail } from "./details.ts";
import { DRIFT, OPS } from "./ops.ts";
import type { Row, RunStart, TrackedStep } from "./progress.ts";
import type { Style } from "./style.ts";
import { formatElapsed, indent, printable } from "./text.ts";
import { BRIEF, FULL, keyLabel, type Limits } from "./values.ts";

const WORDS: Readonly<Record<Operation, { readonly noun: string; readonly doing: string }>> = {
  update: { noun: "Update", doing: "Updating" },
  refresh: { noun: "Refresh", doing: "Refreshing" },
  destroy: { noun: "Destroy", doing: "Destroying" },
  import: { noun: "Import", doing: "Importing into" },
};

export function titleLine({ operation, preview, project, stack }: RunStart, { paint }: Style): string {
  const doing = preview ? `Previewing ${operation} of` : WORDS[operation].doing;
  return paint("bold", printable(`${doing} ${project}/${stack}`));
}

/** The stack's outputs, marked where they change. A preview lists only those. */
export function outputLines(summary: RunSummary, detail: Detail, style: Style): string[] {
  // An output that a failed run did not set must not be shown as removed.
  if (summary.status !== "succeeded") return [];
  const limits = detail === "full" ? FULL : BRIEF;
  const { outputs, priorOutputs } = summary;
  const concealed = style.showSecrets ? [] : (summary.changedSecrets ?? []);
  const lines = [...new Set([...Object.keys(outputs), ...Object.keys(priorOutputs)])].flatMap((key) => {
    const [before, after] = [own(priorOutputs, key), own(outputs, key)];
    if (after === undefined) return markedLines("-", keyLabel(key), before ?? null, limits, style);
    if (before === undefined) return markedLines("+", keyLabel(key), after, limits, style);
    const secretLines = concealed
      .filter(([name]) => name === key)
      .flatMap((path) => changeLines({ path, before: CONCEALED, after: CONCEALED }, limits, style));
    if (!identical(before, after)) return [...changedOutput(key, before, after, limits, style), ...secretLines];
    if (secretLines.length > 0) return secretLines;
    return summary.preview ? [] : markedLines(" ", keyLabel(key), after, limits, style);
  });
  return lines.length > 0 ? [style.paint("bold", "Outputs:"), ...indent(lines, "  ")] : [];
}

function changedOutput(key: string, before: Value, after: Value, limits: Limits, style: Style): string[] {
  const whole = [{ path: [key], before, after }];
  const parts = diffProperties({ [key]: visible(before, style) }, { [key]: visible(after, style) });
  const changes = parts.length === 0 || isSecret(before) !== isSecret(after) ? whole : parts;
  return changes.flatMap((change) => changeLines(change, limits, style));
}

export function summaryLines(summary: RunSummary, { paint }: Style, rows: readonly Row[] = []): string[] {
  const { operation, preview, status } = summary;
  const isRename = ({ view, state }: TrackedStep): boolean =>
    view.op === "same" && !!view.renamedFrom && state === "done";
  const renames = rows.filter(({ steps }) => steps.some(isRename)).length;
  const counts = { ...summary.counts, same: (summary.counts.same ?? 0) - renames };
  const parts = (Object.keys(OPS) as StepOp[]).flatMap((op) => {
    const count = counts[op];
    const renamed =
      op === "same" && renames > 0
        ? [paint("cyan", `${formatNumber(renames)} ${preview ? "to rename" : "renamed"}`)]
        : [];
    return [...renamed, ...(count ? [paint(OPS[op].color, countPhrase(op, count, summary))] : [])];
  });
  const resources = parts.length > 0 ? [`${paint("bold", "Resources:")} ${parts.join(", ")}`] : [];
  const noun = preview ? "Preview" : WORDS[operation].noun;
  const elapsed = formatElapsed(summary.durationMs);
  if (status === "failed") return [...resources, paint("red", `${noun} failed after ${elapsed}.`)];
  if (status === "cancelled") return [...resources, paint("yellow", `${noun} interrupted after ${elapsed}.`)];
  const changed = summary.changed || renames > 0;
  if (preview) return changed ? resources : [...resources, "No changes."];
  return [...resources, paint("green", `${noun} succeeded in ${elapsed}${changed ? "" : ", with no changes"}.`)];
}

function countPhrase(op: StepOp, count: number, { operation, preview }: RunSummary): string {
  const { planned, done } = OPS[op];
  if (op === "delete-replaced") {
    const copies = count === 1 ? "1 old copy" : `${formatNumber(count)} old copies`;
    return `${copies} ${preview ? "to delete" : "deleted"}`;
  }
  const drift = operation === "refresh" ? DRIFT[op] : undefined;
  return `${formatNumber(count)} ${drift ?? (preview && !["same", "undecided", "refresh"].includes(op) ? `to ${planned}` : done)}`;
}
