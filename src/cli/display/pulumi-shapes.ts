import type { Diagnostic, PolicyNote } from "../../model/diagnostic.ts";
import type { PropertyChange } from "../../model/diff.ts";
import type { EngineEvent, RunSummary, StepView } from "../../model/events.ts";
import { formatPath } from "../../model/property-path.ts";
import { reveal } from "../../model/secrecy.ts";
import { STACK_TYPE, type Urn } from "../../model/urn.ts";
import { isSecret, SECRET_TEXT, type ValueMap } from "../../model/value.ts";
import { encodeMap, type JsonObject, TRANSIT, UNKNOWN_SENTINEL } from "../../model/value-json.ts";
import { rewriteMap } from "../../model/value-walk.ts";
import { diagnosticLines } from "./diagnostics.ts";
import type { DisplayOptions } from "./display.ts";
import { type Style, uncolored } from "./style.ts";

/** Puts a run's events in the shapes of Pulumi's `--json`. */
export class PulumiShapes {
  readonly #style: Style;
  readonly #providerIds = new Map<Urn, string>();
  readonly #started = new Set<number>();
  #planning = false;

  constructor(style: Style) {
    this.#style = { ...style, paint: uncolored };
  }

  /** Engine events, without their sequence numbers and times. */
  events(event: EngineEvent): object[] {
    const planning = this.#planning || undefined;
    switch (event.type) {
      case "run-started":
        this.#planning = event.preview;
        this.#started.clear();
        return [{ preludeEvent: { config: {} } }];
      case "step-started":
        this.#started.add(event.step.step);
        return [{ resourcePreEvent: { metadata: this.#metadata(event.step), planning } }];
      case "step-finished":
      case "step-failed": {
        const metadata = this.#metadata(event.step);
        const before = this.#started.delete(event.step.step) ? [] : [{ resourcePreEvent: { metadata, planning } }];
        if (event.type === "step-failed") return [...before, { resOpFailedEvent: { metadata, status: 0, steps: 1 } }];
        return [...before, { resOutputsEvent: { metadata, planning } }];
      }
      case "step-status": {
        const { urn, message } = event;
        return [{ diagnosticEvent: { urn, message, color: "never", severity: "info", ephemeral: true } }];
      }
      case "diagnostic":
        if (event.diagnostic.policy) return [this.#policyEvent(event.diagnostic, event.diagnostic.policy)];
        return [{ diagnosticEvent: { ...this.#diagnostic(event.diagnostic), color: "never" } }];
      case "run-finished": {
        const { durationMs, counts, preview, status } = event.summary;
        const summaryEvent = {
          maybeCorrupt: false,
          durationSeconds: Math.ceil(durationMs / 1000),
          resourceChanges: counts,
          PolicyPacks: {},
          isPreview: preview,
          result: status === "cancelled" ? "canceled" : status,
        };
        return [{ summaryEvent }, { cancelEvent: {} }];
      }
    }
  }

  /** A whole preview as one document. */
  digest(events: readonly EngineEvent[], { showSames, suppressOutputs }: DisplayOptions): object {
    const summary = events.findLast((event) => event.type === "run-finished")?.summary;
    const views = events.flatMap((event) => (event.type === "step-finished" ? [event.step] : []));
    for (const view of views) this.#noteProvider(view);
    const steps = views
      .filter((view) => !view.internal && (showSames || view.op !== "same" || view.type === STACK_TYPE))
      .map((view) => (view.type === STACK_TYPE ? withStackOutputs(view, summary, suppressOutputs) : view))
      .map((view) => {
        const { op, urn, provider, old, new: now, diffs, keys, detailedDiff, ...own } = this.#metadata(view, "kind");
        const state = (side: object | null): object | undefined =>
          side ? { ...side, dependencies: view.dependencies } : undefined;
        return {
          op,
          urn,
          provider: provider || undefined,
          oldState: state(old),
          newState: state(now),
          diffReasons: diffs,
          replaceReasons: keys,
          detailedDiff,
          reason: own.reason,
        };
      });
    const diagnostics = events.flatMap((event) =>
      event.type === "diagnostic" && event.diagnostic.severity !== "debug" ? [this.#diagnostic(event.diagnostic)] : [],
    );
    return {
      steps,
      diagnostics: diagnostics.length > 0 ? diagnostics : undefined,
      duration: summary && Math.round(summary.durationMs * 1e6),
      changeSummary: summary?.counts,
    };
  }

  #diagnostic(diagnostic: Diagnostic): object {
    const { urn, severity, policy } = diagnostic;
    const message = `${diagnosticLines(diagnostic, this.#style).join("\n")}\n`;
    return { urn, message, severity, ...(policy && this.#policyEvent(diagnostic, policy)) };
  }

  #policyEvent(
    { urn, detail }: Diagnostic,
    { name, pack, version, level, severity, before, after }: PolicyNote,
  ): object {
    const common = {
      resourceUrn: urn,
      color: "never",
      policyName: name,
      policyPackName: pack,
      policyPackVersion: version,
      policyPackVersionTag: version,
    };
    return level === "remediate"
      ? { policyRemediationEvent: { ...common, before: this.#properties(before), after: this.#properties(after) } }
      : { policyEvent: { ...common, message: `${detail}\n`, enforcementLevel: level, severity } };
  }

  #noteProvider({ kind, urn, id }: StepView): void {
    if (kind === "provider" && id) this.#providerIds.set(urn, id);
  }

  /** Events and digests name the kind of a difference differently. */
  #metadata(view: StepView, kindField: "diffKind" | "kind" = "diffKind"): Metadata {
    this.#noteProvider(view);
    const { op, urn, type, changes } = view;
    const provider = view.provider
      ? `${view.provider}::${this.#providerIds.get(view.provider) ?? UNKNOWN_SENTINEL}`
      : "";
    const state = (inputs: ValueMap | undefined, outputs: ValueMap | undefined, at: Urn, id = ""): object | null => {
      if (!inputs && !outputs) return null;
      const [parent, custom] = [view.parent ?? "", view.kind !== "component"];
      const properties = { inputs: this.#properties(inputs), outputs: this.#properties(outputs) };
      return { type, urn: at, custom, id, parent, protect: view.protect, provider, ...properties };
    };
    const detailed = changes.map((change) => [
      formatPath(change.path),
      { [kindField]: kindOf(change), inputDiff: false },
    ]);
    return {
      op,
      urn,
      type,
      old: state(view.priorInputs, view.priorOutputs, view.renamedFrom ?? urn, view.priorId),
      new: state(view.inputs, view.outputs, urn, view.id),
      keys: topKeys(changes.filter(({ replaces }) => replaces)),
      diffs: topKeys(changes),
      detailedDiff: changes.length > 0 ? Object.fromEntries(detailed) : null,
      logical: op !== "delete-replaced",
      provider,
      reason: view.reason,
    };
  }

  #properties(map: ValueMap = {}): JsonObject {
    const shown = this.#style.showSecrets
      ? reveal(map)
      : rewriteMap(map, (value) => (isSecret(value) ? SECRET_TEXT : undefined));
    return encodeMap(shown, { ...TRANSIT, pulumi: true });
  }
}

interface Metadata extends Pick<StepView, "op" | "urn" | "type" | "reason"> {
  readonly old: object | null;
  readonly new: object | null;
  readonly keys: string[] | undefined;
  readonly diffs: string[] | undefined;
  readonly detailedDiff: object | null;
  readonly logical: boolean;
  readonly provider: string;
}

/** The stack's step comes first, before the program has exported anything. */
function withStackOutputs(view: StepView, summary: RunSummary | undefined, suppress = false): StepView {
  if (suppress) return { ...view, priorOutputs: view.priorOutputs && {}, outputs: view.outputs && {} };
  if (summary?.status !== "succeeded" || view.op === "delete") return view;
  return { ...view, priorOutputs: view.priorOutputs && summary.priorOutputs, outputs: summary.outputs };
}

function kindOf({ before, after, replaces }: PropertyChange): string {
  const kind = (before === undefined) === (after === undefined) ? "update" : before === undefined ? "add" : "delete";
  return replaces ? `${kind}-replace` : kind;
}

function topKeys(changes: readonly PropertyChange[]): string[] | undefined {
  return changes.length > 0 ? [...new Set(changes.map(({ path }) => String(path[0])))] : undefined;
}
