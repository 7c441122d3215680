import { Writable } from "node:stream";
import { Progress } from "../../../src/cli/display/progress.ts";
import { uncolored } from "../../../src/cli/display/style.ts";
import { Channel } from "../../../src/cli/terminal.ts";
import type { EngineEvent, Operation, RunSummary, StepOp, StepView } from "../../../src/model/events.ts";
import { makeUrn, stackUrn } from "../../../src/model/urn.ts";

export const root = stackUrn("dev", "site");
export const style = { paint: uncolored, cwd: "/home/me/site" };

let steps = 0;
export function step(op: StepOp, name: string, fields: Partial<StepView> = {}): StepView {
  const { type = "local:index:File", parent = root } = fields;
  const urn = makeUrn({ stack: "dev", project: "site", type, name, parent });
  return {
    step: steps++,
    op,
    urn,
    type,
    name,
    parent,
    kind: "custom",
    internal: false,
    dependencies: [],
    changes: [],
    ...fields,
  };
}

export const run = (preview: boolean, operation: Operation = "update") =>
  ({ type: "run-started", operation, preview, project: "site", stack: "dev" }) as const;
export const started = (step: StepView): EngineEvent => ({ type: "step-started", step });
export const finished = (step: StepView): EngineEvent => ({ type: "step-finished", step });

export const summary = (fields: Partial<RunSummary> = {}): RunSummary => ({
  operation: "update",
  preview: true,
  status: "succeeded",
  counts: {},
  changed: true,
  outputs: {},
  priorOutputs: {},
  durationMs: 1200,
  ...fields,
});
export const ended = (fields?: Partial<RunSummary>): EngineEvent => ({
  type: "run-finished",
  summary: summary(fields),
});

/** Each event comes 100 ms after the one before. */
export function progressOf(start: ReturnType<typeof run>, events: EngineEvent[]) {
  const progress = new Progress(start, 0);
  for (const [index, event] of events.entries()) progress.apply(event, index * 100);
  return progress;
}

export function capture(fields: object = {}, environment = {}) {
  const captured = { text: "" };
  const stream = new Writable({
    write(chunk, _encoding, done) {
      captured.text += chunk;
      done();
    },
  });
  return Object.assign(captured, { channel: new Channel(Object.assign(stream, fields), environment) });
}
