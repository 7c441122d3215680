import type { Diagnostic } from "../../model/diagnostic.ts";
import type { Report } from "./protocol/gen/calls.ts";
import type { ObjectType } from "./schema/type.ts";
import { fromWirePath, toPropertyPath } from "./values/paths.ts";

const WARNING = 2;

export const PROVIDER_FAULT = "This is a fault in the provider. Report it to its maintainers.";

export const isError = (report: Report): boolean => report.severity !== WARNING;

/** A provider's report in Plinth's manner, with its attribute named as the program names it. */
export function toDiagnostic(report: Report, type?: ObjectType, scrub = (text: string): string => text): Diagnostic {
  const [summary = "", ...rest] = scrub(report.summary).trim().split("\n");
  const detail = [...rest, scrub(report.detail)].join("\n").trim();
  const path = type ? toPropertyPath(type, fromWirePath(report.path)) : [];
  return {
    severity: isError(report) ? "error" : "warning",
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
