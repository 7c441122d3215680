// A refusal to delete or replace a resource is due only if, with the guard lifted, that is what would happen.
import assert from "node:assert/strict";
import type { RunResult } from "../../../../../src/engine/operations/options.ts";
import type { Urn } from "../../../../../src/model/urn.ts";
import { errorsOf } from "../../../../support/engine.ts";
import { nameOf, nodeIdOf } from "../names.ts";

/** The resources that `protect` or `import` kept from being deleted or replaced. */
export const guardedIn = ({ diagnostics }: RunResult): Urn[] =>
  diagnostics.flatMap(({ urn, message }) => (urn && /is protected|`import` says/.test(message) ? [urn] : []));

export function checkGuardsWereNeeded(guarded: Urn[], unguarded: RunResult) {
  // Another refusal may stand behind the first.
  for (const urn of errorsOf(unguarded).length > 0 ? [] : guarded) {
    const harmed = unguarded.steps.some(
      (step) =>
        nodeIdOf(step.urn) === nodeIdOf(urn) &&
        (/replace|delete/.test(step.op) || step.reason?.includes("names another object")),
    );
    assert(harmed, `a refusal guarded against nothing: ${nameOf(urn)}`);
  }
}
