// Every secret in a history contains the canary, which must never be found in the clear.
import assert from "node:assert/strict";
import type { EngineEvent } from "../../../../../src/model/events.ts";
import type { Value } from "../../../../../src/model/value.ts";
import { someValue } from "../../../../../src/model/value-walk.ts";
import { reverse } from "../../../../support/model-cloud.ts";

const CANARY = "canary-in-the-clear";
/** It is in the stack's config. */
export const PASSWORD = `${CANARY}!`;
/** The cloud has a function that reverses its argument. */
const FORMS = new RegExp(`${CANARY}|${reverse(CANARY)}`);

export function checkNoCanary(text: string, where: string) {
  const at = text.search(FORMS);
  if (at >= 0) assert.fail(`a secret is in the clear in ${where}: ${text.slice(Math.max(0, at - 80), at + 40)}`);
}

/** It looks inside secret marks too: an event keeps the mark and drops the content. */
export function checkEvents(events: readonly EngineEvent[]) {
  for (const event of events) {
    if (someValue(event as unknown as Value, (part) => typeof part === "string" && FORMS.test(part)))
      assert.fail(`a secret is in the clear in an event: ${JSON.stringify(event).slice(0, 600)}`);
  }
}
