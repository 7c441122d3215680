import type { Diagnostic } from "../../model/diagnostic.ts";
import type { Diagnostic as WireDiagnostic } from "./gen/calls.ts";
import type { ObjectType, Type } from "./type.ts";
import { memberType } from "./values/equality.ts";
import { type AttributePath, fromWirePath, toPropertyPath } from "./values/paths.ts";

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
  const path = type ? toPropertyPath(type, attributePathOf(diagnostic, type)) : [];
  return {
    severity: isError(diagnostic) ? "error" : "warning",
    message: inSentenceCase(summary.replace(/\.$/, "")) || "the provider reported a problem",
    ...(detail && { detail }),
    ...(path.length > 0 && { path }),
  };
}

/**
 * The attribute that a report is about. Deep inside blocks, the legacy SDK sends the path of whichever neighbour it
 * checked last, and its text has the right one, as in `spec.0.template.0.metadata.0.name`.
 */
export function attributePathOf({ path, summary, detail }: WireDiagnostic, type: ObjectType): AttributePath {
  const sent = fromWirePath(path);
  const written = [...`${summary} ${detail}`.matchAll(/\b\w+(?:\.\d+\.\w+)+/g)].map(([text]) =>
    text.split(".").map((step) => (/^\d+$/.test(step) ? Number(step) : step)),
  );
  const exists = (steps: AttributePath): boolean => steps.reduce<Type | undefined>(memberType, type) !== undefined;
  const [first] = written.filter((steps) => steps[0] === sent[0] && exists(steps));
  return first?.some((step, index) => step !== sent[index]) ? first : sent;
}

/** Providers often write summaries In Title Case. */
function inSentenceCase(text: string): string {
  const isTitle = text.split(" ").every((word) => /^[A-Z][A-Za-z]*$|^[a-z]{1,3}$/.test(word));
  return text.replace(isTitle ? /\b[A-Z][a-z]+\b/g : /^[A-Z][a-z]+\b/, (word) => word.toLowerCase());
}
