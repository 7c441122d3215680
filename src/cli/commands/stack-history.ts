import type { Command } from "commander";
import type { HistoryEntry } from "../../api/index.ts";
import type { StepCounts, StepOp } from "../../model/events.ts";
import { action, jsonOption, positiveInteger, type StackFlag, subcommand } from "../define.ts";
import { OPS } from "../display/ops.ts";
import { ago } from "../display/stored.ts";
import { tableLines } from "../display/table.ts";
import { formatElapsed } from "../display/text.ts";
import type { Session } from "../session.ts";

interface Flags extends StackFlag {
  readonly json?: boolean;
  readonly pageSize?: number;
  readonly page?: number;
}

const PAGE_SIZE = 10;

export function defineHistory(stack: Command, session: Session): void {
  const command = subcommand(stack, "history", "list the stack's runs, newest first", ["plinth stack history"])
    .addOption(jsonOption())
    .option("--page-size <count>", `list this many (by default all, or ${PAGE_SIZE} with --page)`, positiveInteger)
    .option("--page <number>", "list this page", positiveInteger);

  action<Flags>(command, async ({ stack: name, json, page, pageSize }) => {
    const stack = await session.openStack(name);
    const all = await stack.history();
    const size = pageSize ?? (page ? PAGE_SIZE : all.length);
    const entries = all.slice(((page ?? 1) - 1) * size, (page ?? 1) * size);
    if (json) return session.json(entries.map(toJson));
    if (all.length === 0) return session.say(`Stack ${stack.name} has had no runs.`);
    const rows = entries.map(({ version, kind, result, startTime, endTime, counts, message }) => [
      String(version),
      kind,
      result,
      ago(startTime),
      formatElapsed(Date.parse(endTime) - Date.parse(startTime)),
      describeCounts(counts),
      message ?? "",
    ]);
    const header = ["VERSION", "KIND", "RESULT", "STARTED", "TOOK", "CHANGES", "MESSAGE"];
    session.out.lines(tableLines(header, rows, session.out.paint));
  });
}

function describeCounts(counts: StepCounts = {}): string {
  const changes = (Object.keys(OPS) as StepOp[]).filter((op) => op !== "same" && op !== "refresh" && counts[op]);
  return changes.map((op) => `${OPS[op].symbol}${counts[op]}`).join(" ");
}

/** Pulumi's names for the kinds that it also has. */
const PULUMI_KINDS: Partial<Record<HistoryEntry["kind"], string>> = {
  import: "resource-import",
  "stack-import": "import",
};

/** Pulumi's shape. Plinth's history keeps no config or environment. */
function toJson({ version, kind, result, startTime, endTime, counts, message }: HistoryEntry): object {
  return {
    version,
    kind: PULUMI_KINDS[kind] ?? kind,
    startTime,
    message: message ?? "",
    environment: {},
    config: {},
    result: result === "succeeded" ? result : "failed",
    endTime,
    resourceChanges: counts,
  };
}
