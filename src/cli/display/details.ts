import { withoutBookkeeping } from "../../model/bookkeeping.ts";
import type { StepView } from "../../model/events.ts";
import { formatPath } from "../../model/property-path.ts";
import { isNamedByAddress } from "../../model/terraform.ts";
import { describeUrn, isDefaultProvider, packageOf, parseUrn, type Urn } from "../../model/urn.ts";
import { plural } from "../../util/text.ts";
import { changeLines, markedLines } from "./changes.ts";
import { formatPosition } from "./diagnostics.ts";
import { type Progress, stepsToShow, type TrackedStep, verdictOf } from "./progress.ts";
import type { Style } from "./style.ts";
import { indent, printable } from "./text.ts";
import { arrange, withAncestors } from "./tree.ts";
import { BRIEF, FULL, keyLabel } from "./values.ts";

/** `brief` says what changes and why; `full` adds providers, positions, and the inputs of what comes and goes. */
export type Detail = "brief" | "full";

const BRIEF_CHANGES = 10;
const BODY = "     ";

/** `+  local:index:File "index": create` */
export function stepHeading(step: TrackedStep, preview: boolean, { paint }: Style): string {
  const { symbol, color, word } = verdictOf(step, preview);
  return `${paint(color, symbol.padEnd(2))} ${printable(describeUrn(step.view.urn))}: ${paint(color, word)}`;
}

/** What there is to say about a step below its heading. */
export function stepBody(step: TrackedStep, detail: Detail, style: Style): string[] {
  const { view } = step;
  const notes = notesOn(view).map(printable);
  // A Terraform run always refreshes, and attributes that other resources fill in would bury its plan.
  if (detail === "brief" && view.op === "refresh" && isNamedByAddress(view.type) && view.changes.length > 0) {
    const names = new Set(view.changes.map(({ path }) => `\`${formatPath(path.slice(0, 1))}\``));
    return indent([...notes, printable(`in ${[...names].join(", ")} (see --diff)`)], BODY);
  }
  if (detail === "brief") {
    // What forces a replacement must not be among the changes that are left out.
    const changes = view.changes.toSorted((a, b) => Number(b.replaces ?? false) - Number(a.replaces ?? false));
    const left = changes.length - BRIEF_CHANGES;
    const lines = changes.slice(0, BRIEF_CHANGES).flatMap((change) => changeLines(change, BRIEF, style));
    return indent([...notes, ...lines, ...(left > 0 ? [`… ${plural(left, "more change")} (see --diff)`] : [])], BODY);
  }
  const facts = factsOn(view, style).map((fact) => style.paint("dim", printable(fact)));
  return indent([...notes, ...facts, ...fullDiff(step, style)], BODY);
}

/** Every change of a step, or the inputs of what comes or goes. */
export function fullDiff({ view, refresh }: TrackedStep, style: Style): string[] {
  const changes = view.changes.flatMap((change) => changeLines(change, FULL, style));
  return changes.length > 0 || refresh ? changes : wholeInputs(view, style);
}

/** Every notable step, nested under its ancestors. */
export function nestedDetails(progress: Progress, detail: Detail, style: Style): string[] {
  return arrange(withAncestors(progress.notable)).flatMap(({ node: row, depth }) => {
    const lines = stepsToShow(row).flatMap((step) => [
      stepHeading(step, progress.run.preview, style),
      ...stepBody(step, detail, style),
    ]);
    return indent(lines.length > 0 ? lines : [`   ${printable(describeUrn(row.urn))}`], "  ".repeat(depth));
  });
}

/** To go below a tree: only the steps about which there is more to say than the tree does. */
export function briefDetails(progress: Progress, style: Style): string[] {
  return arrange(withAncestors(progress.notable))
    .flatMap(({ node }) => stepsToShow(node))
    .flatMap((step) => {
      const body = stepBody(step, "brief", style);
      return body.length > 0 ? indent([stepHeading(step, progress.run.preview, style), ...body], " ") : [];
    });
}

export function failedSteps(progress: Progress, style: Style): string[] {
  const failed = progress.notable.flatMap(({ steps }) => steps.filter(({ state }) => state === "failed"));
  return failed.map((step) => stepHeading(step, progress.run.preview, style));
}

export function describeProvider(urn: Urn): string {
  const { type, name } = parseUrn(urn);
  if (isNamedByAddress(type)) return name;
  return isDefaultProvider(urn) ? `${name} (the default ${packageOf(type)} provider)` : `${name} (${packageOf(type)})`;
}

export function notesOn(view: StepView): string[] {
  const replacingPaths = view.changes.filter(({ replaces }) => replaces).map(({ path }) => `\`${formatPath(path)}\``);
  const named =
    replacingPaths.length > 3 ? [...replacingPaths.slice(0, 3), `${replacingPaths.length - 3} more`] : replacingPaths;
  const reason = view.reason ?? (named.length > 0 && `${named.join(", ")} ${named.length > 1 ? "change" : "changes"}`);
  return [
    view.renamedFrom && `was ${formerName(view.renamedFrom, view.urn)}`,
    reason && `because ${reason}`,
    view.op === "replace" && view.deleteBeforeReplace && "the old one is deleted first",
    view.retained && "the object is kept, and no longer tracked",
  ].filter((note) => typeof note === "string");
}

/** A move to another parent changes neither type nor name. */
function formerName(from: Urn, to: Urn): string {
  return describeUrn(from) === describeUrn(to) ? from : describeUrn(from);
}

function factsOn(view: StepView, style: Style): string[] {
  const id = view.id || view.priorId;
  return [
    view.provider && `provider: ${describeProvider(view.provider)}`,
    id && view.kind === "custom" ? `id: ${id}` : undefined,
    view.protect && "protected",
    view.source && `at ${formatPosition(view.source, style.cwd)}`,
  ].filter((fact) => typeof fact === "string");
}

function wholeInputs({ op, inputs, priorInputs }: StepView, style: Style): string[] {
  const going = op === "delete" || op === "delete-replaced";
  if (!going && op !== "create" && op !== "import" && op !== "read") return [];
  const mark = going ? "-" : op === "create" ? "+" : " ";
  return Object.entries(withoutBookkeeping((going ? priorInputs : inputs) ?? {})).flatMap(([key, value]) =>
    value === null ? [] : markedLines(mark, keyLabel(key), value, FULL, style),
  );
}
