import type { Diagnostic } from "../../model/diagnostic.ts";
import type { Diagnostic as WireDiagnostic } from "./gen/calls.ts";
import type { ObjectType } from "./type.ts";
import { fromWirePath, toPropertyPath } from "./values/paths.ts";

const WARNING = 2;

export const PROVIDER_FAULT = "This is a fault in the provider. Report it to its maintainers.";

export const isError = (diagnostic: WireDiagnostic): boolean => diagnostic.severity !== WARNING;

/** A provider's report in Plinth's manner, with its attribute named as the program names it. */
export function toDiagnostic(
  diagnostic: WireDiagnostic,
  type?: ObjectType,
  scrub = (text: string): string => text,
): Diagnostic {
  const [summary = "", ...rest] = scrub(diagnostic.summary).trim().split("\n");
  const detail = [...rest, scrub(diagnostic.detail)].join("\n").trim();
  const path = type ? toPropertyPath(type, fromWirePath(diagnostic.path)) : [];
  return {
    severity: isError(diagnostic) ? "error" : "warning",
    message: inSentenceCase(summary.replace(/\.$/, "")) || "the provider reported a problem",
    ...(detail && { detail }),
    ...(path.length > 0 && { path }),
  };
}

/** Providers often write summaries In Title Case. */
function inSentenceCase(text: string): string {
  const isTitle = text.split(" ").every((word) => /^[A-Z][A-Za-z]*$|^[a-z]{1,3}$/.test(word));
  return text.replace(isTitle ? /\b[A-Z][a-z]+\b/g : /^[A-Z][a-z]+\b/, (word) => word.toLowerCase());
}
