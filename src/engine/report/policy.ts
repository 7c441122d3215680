// What a run says about its policy packs' findings.
import type { Diagnostic, DiagnosticContext, PolicyNote } from "../../model/diagnostic.ts";
import type { PolicyViolation } from "../../model/policy.ts";
import { own, type ValueMap } from "../../model/value.ts";
import { equivalent } from "../../model/value-walk.ts";
import type { ResourceRecord } from "../../state/record.ts";

const LISTED_TYPES = 5;

const nameOf = ({ pack, name }: PolicyNote): string => `${pack}/${name}`;

export function describeViolation({ policy, message }: PolicyViolation, where: DiagnosticContext): Diagnostic {
  return {
    severity: policy.level === "advisory" ? "warning" : "error",
    message: `the ${policy.level} policy ${nameOf(policy)} reports a violation`,
    detail: message.trim(),
    policy,
    ...where,
  };
}

export function changedKeys(before: ValueMap, after: ValueMap): string[] {
  return Object.keys({ ...before, ...after }).filter((key) => !equivalent(own(before, key), own(after, key)));
}

export function describeRemediation(policy: PolicyNote, keys: readonly string[], where: DiagnosticContext): Diagnostic {
  const message = `the policy ${nameOf(policy)} remediated ${keys.map((key) => `\`${key}\``).join(", ")}`;
  return { severity: "info", message, policy, ...where };
}

/** A policy that is written for one of Pulumi's types silently passes any other. `others` are among `managed`. */
export function describeOtherTokens(
  others: readonly ResourceRecord[],
  managed: readonly ResourceRecord[],
): Diagnostic | undefined {
  if (others.length === 0) return undefined;
  const types = [...new Set(others.map(({ type }) => type))].sort();
  const rest = types.length - LISTED_TYPES;
  return {
    severity: "warning",
    message: `${others.length} of ${managed.length} resources had type tokens other than Pulumi's`,
    detail: [...types.slice(0, LISTED_TYPES), ...(rest > 0 ? [`and ${rest} more`] : [])].join("\n"),
    hint: "The policy packs saw them, but a policy that is written for one of Pulumi's types does not match them.",
  };
}
