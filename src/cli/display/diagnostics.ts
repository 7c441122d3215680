import { isAbsolute, relative } from "node:path";
import type { Diagnostic, Severity, SourcePosition } from "../../model/diagnostic.ts";
import { formatPath } from "../../model/property-path.ts";
import { describeUrn, STACK_TYPE, tryParseUrn } from "../../model/urn.ts";
import { escapeRegExp } from "../../util/text.ts";
import type { Color, Style } from "./style.ts";
import { indent, printable, printableLines } from "./text.ts";

const COLORS: Readonly<Record<Severity, Color>> = { debug: "dim", info: "plain", warning: "yellow", error: "red" };

export function formatPosition({ file, line }: SourcePosition, cwd: string): string {
  const near = isAbsolute(file) ? relative(cwd, file) : file;
  return `${near === "" || near.startsWith("../../../") ? file : near}${line ? `:${line}` : ""}`;
}

/** What happened, to which resource and property, where, and what to do. */
export function diagnosticLines(diagnostic: Diagnostic, { paint, cwd, columns = Infinity }: Style): string[] {
  const { severity, detail, hint, source } = diagnostic;
  const [first = "", ...rest] = printableLines(subjectOf(diagnostic) + diagnostic.message);
  const label = severity === "info" ? "" : `${paint("bold", paint(COLORS[severity], `${severity}:`))} `;
  const place = source && severity !== "info" ? printable(`at ${formatPosition(source, cwd)}`) : undefined;
  // In stack frames and snippets, only a path that starts with the folder is shortened.
  const shortened = detail && cwd !== "/" ? detail.replace(folderPrefix(cwd), "") : detail;
  const below = [
    ...(place ? [paint("dim", place)] : []),
    ...(shortened ? indent(printableLines(shortened), "  ") : []),
    ...(hint ? printableLines(hint).flatMap((line) => bySentence(line, columns - 2)) : []),
  ];
  return [label + first, ...indent(rest, label && "  "), ...indent(below, "  ")];
}

/** A line that is too long is broken between sentences only, so that a command in it can still be copied. */
function bySentence(line: string, columns: number): string[] {
  return line.length <= columns ? [line] : line.split(/(?<=[a-z`)][.?]) (?=[A-Z])/);
}

function folderPrefix(cwd: string): RegExp {
  return new RegExp(`(?<=^|[\\s("'])(?:file://)?${escapeRegExp(cwd)}/`, "g");
}

/** Names the resource and the property, unless the message does. */
function subjectOf({ urn, path, message }: Diagnostic): string {
  const parts = urn && tryParseUrn(urn);
  const resource = urn && parts && parts.type !== STACK_TYPE ? describeUrn(urn) : undefined;
  const property = path?.length ? `\`${formatPath(path)}\`` : undefined;
  // A message about "it" may name another resource of the same type and name.
  const named = (part: string): boolean => message.includes(part) && !(part === resource && /^its? /.test(message));
  const subject = [resource, property].filter((part) => part && !named(part));
  return subject.length > 0 ? `${printable(subject.join(", "))}: ` : "";
}
