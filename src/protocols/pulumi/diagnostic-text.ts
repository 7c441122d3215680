// Pulumi's protocol carries a message or an error as one text.
import type { Diagnostic } from "../../model/diagnostic.ts";
import { formatPath } from "../../model/property-path.ts";

export function diagnosticText({ message, path, detail, hint }: Diagnostic): string {
  const property = path?.length ? formatPath(path) : "";
  const subject = property && !message.includes(property) ? `${property}: ` : "";
  return [subject + message, detail, hint].filter(Boolean).join("\n");
}

/** The first line is the message, and the rest is the detail. */
export function splitMessage(text: string): Pick<Diagnostic, "message" | "detail"> {
  const [message = "", ...rest] = text.split(/\r?\n/);
  return { message, ...(rest.length > 0 && { detail: rest.join("\n") }) };
}
