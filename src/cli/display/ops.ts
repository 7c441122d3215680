import type { StepOp } from "../../model/events.ts";
import type { Color } from "./style.ts";

export interface OpLook {
  readonly symbol: string;
  readonly color: Color;
  readonly planned: string;
  readonly running: string;
  readonly done: string;
}

const look = (symbol: string, color: Color, planned: string, running: string, done: string): OpLook => ({
  symbol,
  color,
  planned,
  running,
  done,
});

/** In the order of the summary. */
export const OPS: Readonly<Record<StepOp, OpLook>> = {
  create: look("+", "green", "create", "creating", "created"),
  import: look("=", "cyan", "import", "importing", "imported"),
  update: look("~", "yellow", "update", "updating", "updated"),
  replace: look("+-", "magenta", "replace", "replacing", "replaced"),
  delete: look("-", "red", "delete", "deleting", "deleted"),
  "delete-replaced": look("-", "red", "delete old copy", "deleting old copy", "deleted old copy"),
  read: look(">", "cyan", "read", "reading", "read"),
  discard: look("<", "cyan", "discard", "discarding", "discarded"),
  refresh: look("~", "blue", "refresh", "refreshing", "drifted"),
  undecided: look("?", "blue", "undecided", "undecided", "undecided"),
  same: look("", "plain", "unchanged", "checking", "unchanged"),
};

/** A refresh changes no resource: it finds that one has changed. */
export const DRIFT: Partial<Record<StepOp, string>> = { update: "drifted", delete: "gone" };
