import { PlanRecorder } from "../../../src/cli/report/plan.ts";
import type { EngineEvent, RunSummary, StepView } from "../../../src/model/events.ts";
import { ended, finished, run } from "../cli/events.ts";

/** Text that means something in HTML, Markdown, DOT, Mermaid or a terminal. */
export const AWKWARD = [
  "</script><b>bold</b>",
  '"quoted" & &amp; \\N \\',
  "``` *star* [link](x) @team",
  "</code></summary></details>",
  "style x:#f00; fa:fa-car $$x$$",
  "<!-- café 日本",
];

export function planOf(steps: StepView[], fields: Partial<RunSummary> = {}, others: EngineEvent[] = []) {
  const counts: Record<string, number> = {};
  for (const { op } of steps) counts[op] = (counts[op] ?? 0) + 1;
  const recorder = new PlanRecorder();
  for (const event of [run(true), ...steps.map(finished), ...others, ended({ counts, ...fields })])
    recorder.event(event);
  return recorder.plan()!;
}
