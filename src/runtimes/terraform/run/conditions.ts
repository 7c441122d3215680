import type { Condition } from "../config/blocks.ts";
import { evaluate } from "../eval/evaluate.ts";
import type { Scope } from "../eval/scope.ts";
import type { Problems } from "../syntax/problems.ts";
import { aType, boolType, stringType, type TfValue, tryConvert } from "../values/index.ts";

export interface Failure {
  readonly message: string;
  readonly severity?: "warning";
}

export interface Verdict {
  readonly allKnown: boolean;
  /** For each condition that is false, its message, unless that cannot be shown. */
  readonly failures: readonly (string | undefined)[];
}

/** Reports each condition that is false as `failure`, if given, with the author's message. */
export function checkConditions(
  conditions: readonly Condition[],
  failure: Failure | undefined,
  scope: Scope,
  problems: Problems,
): Verdict {
  let allKnown = true;
  const failures: (string | undefined)[] = [];
  for (const { condition, errorMessage } of conditions) {
    const given = evaluate(condition, scope, problems);
    const message = tryConvert(evaluate(errorMessage, scope, problems), stringType);
    const holds = tryConvert(given, boolType);
    allKnown &&= given.whollyKnown;
    if (!message) problems.add(errorMessage.range, "`error_message` must be a string");
    if (failure && holds?.kind === "bool" && !holds.value) {
      const report = failure.severity === "warning" ? problems.warn : problems.add;
      report.call(problems, condition.range, failure.message, textOf(message));
      failures.push(message?.marks ? undefined : textOf(message));
    } else if (!holds || holds.kind === "null") {
      problems.add(condition.range, `a condition must be true or false, not ${holds ? "null" : aType(given.type)}`);
    }
  }
  return { allKnown, failures };
}

function textOf(message: TfValue | undefined): string | undefined {
  if (message?.marks) return "Its `error_message` is not shown, because it holds a sensitive or ephemeral value.";
  return message?.kind === "string" ? message.value.trim() : undefined;
}
