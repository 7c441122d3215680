import { appendFileSync, closeSync, openSync } from "node:fs";
import type { EngineEvent, StepCounts } from "../../model/events.ts";
import { jsonText } from "../display/json-text.ts";
import { PulumiShapes } from "../display/pulumi-shapes.ts";
import type { Style } from "../display/style.ts";
import { unsupported } from "./arguments.ts";

/** The file of `--event-log`, which the SDKs follow as it grows. Its secrets are always masked. */
export class EventLog {
  readonly #shapes: PulumiShapes;
  #file: number | undefined;
  #sequence = 0;

  constructor(path: string, style: Style) {
    if (path.startsWith("tcp://")) throw unsupported("--event-log tcp://", "Give the path of a file.");
    this.#shapes = new PulumiShapes(style);
    this.#file = openSync(path, "w", 0o600);
  }

  write(event: EngineEvent): void {
    if (event.type === "diagnostic" && event.diagnostic.severity === "debug") return;
    // Readers stop at the first `cancelEvent`, and an update may follow a preview.
    for (const shape of this.#shapes.events(withPulumisOps(event))) if (!("cancelEvent" in shape)) this.#append(shape);
  }

  close(): void {
    if (this.#file === undefined) return;
    try {
      this.#append({ cancelEvent: {} });
    } catch {
      // The command is ending, and a log that cannot be written has failed its run already.
    }
    closeSync(this.#file);
    this.#file = undefined;
  }

  #append(shape: object): void {
    const event = { sequence: this.#sequence++, timestamp: Math.floor(Date.now() / 1000), ...shape };
    if (this.#file !== undefined) appendFileSync(this.#file, `${jsonText(event, 0)}\n`);
  }
}

/** Python's SDK stops reading at an operation that it does not know. `undecided` must still count as a change. */
function withPulumisOps(event: EngineEvent): EngineEvent {
  if ("step" in event && event.step.op === "undecided") return { ...event, step: { ...event.step, op: "update" } };
  if (event.type !== "run-finished" || !event.summary.counts.undecided) return event;
  const { undecided = 0, ...others } = event.summary.counts;
  const counts: StepCounts = { ...others, update: (others.update ?? 0) + undecided };
  return { ...event, summary: { ...event.summary, counts } };
}
