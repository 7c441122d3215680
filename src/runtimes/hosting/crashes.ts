// Each SDK logs an uncaught error as text of its own. This makes a diagnostic of it, with the user's line.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { PACKAGE_ROOT } from "../../host/installation.ts";
import type { Diagnostic, SourcePosition } from "../../model/diagnostic.ts";
import { isInstalledCode } from "../../protocols/pulumi/monitor/source.ts";

const NODE_HEADING = /^Running program '.*' failed with an unhandled exception:$/;
const PYTHON_HEADING = /^Program failed with an unhandled exception:$/;
const GO_HEADING = /^an unhandled error occurred: program failed:\s*$/;

/** Heads the diagnostics, as JSON, with which our own loader failed inside the program's process. */
export const DIAGNOSTICS_HEADING = "Plinth could not load the program:";

/** `undefined` if the log is anything else. */
export function describeCrash({ severity, message, detail = "" }: Diagnostic): readonly Diagnostic[] | undefined {
  if (severity !== "error") return undefined;
  if (message === DIAGNOSTICS_HEADING) return JSON.parse(detail);
  const lines = stripVTControlCharacters(detail).split("\n");
  if (NODE_HEADING.test(message)) return [nodeCrash(lines)];
  // An error that is thrown after the main code has finished has no heading.
  if (lines.some((line) => NODE_FRAME.test(line))) return [nodeCrash([stripVTControlCharacters(message), ...lines])];
  if (PYTHON_HEADING.test(message)) return [pythonCrash(lines)];
  return GO_HEADING.test(message) ? [goCrash(lines)] : undefined;
}

function crash(summary: string | undefined, lines: readonly string[], source?: SourcePosition): Diagnostic {
  const detail = lines.join("\n").trimEnd() || undefined;
  return { severity: "error", message: `the program failed: ${summary?.trim() || "no reason given"}`, detail, source };
}

const NODE_FRAME = /^\s+at (?:async )?(?:.*? \()?((?:file:\/\/)?\/.*?):(\d+):(\d+)\)?(?: \{)?$/;

function nodeCrash([summary, ...rest]: readonly string[]): Diagnostic {
  const lines = rest.filter((line) => !/^\s+at /.test(line) || (NODE_FRAME.test(line) && !isRuntimeFrame(line)));
  const [, file, line, column] =
    lines.map((text) => NODE_FRAME.exec(text)).find((frame) => frame && isOwn(frame[0])) ?? [];
  if (!file) return crash(summary, lines);
  const path = file.startsWith("file:") ? fileURLToPath(file) : file;
  return crash(summary, lines, { file: path, line: Number(line), column: Number(column) });
}

const PYTHON_FRAME = /^ {2}File "(.*)", line (\d+)/;

function pythonCrash(lines: readonly string[]): Diagnostic {
  const lastFrame = lines.findLastIndex((line) => PYTHON_FRAME.test(line));
  const summary = lines.findIndex((line, index) => index > lastFrame && /^\S/.test(line));
  const [, file, line] =
    lines.map((text) => PYTHON_FRAME.exec(text)).findLast((frame) => frame && isOwn(frame[0])) ?? [];
  const source = file?.startsWith("/") ? { file, line: Number(line) } : undefined;
  return crash(lines[summary], lines.toSpliced(summary, 1), source);
}

/** The SDK makes a list of the errors, even of one. */
function goCrash(lines: readonly string[]): Diagnostic {
  const [summary, ...rest] = lines[0]?.trim() === "1 error occurred:" ? lines.slice(1) : lines;
  return crash(summary?.replace(/^\s*\* /, ""), rest);
}

const isRuntimeFrame = (line: string): boolean =>
  /\/node_modules\/@(pulumi|grpc|opentelemetry)\//.test(line) || line.includes(join(PACKAGE_ROOT, "dist"));
const isOwn = (frame: string): boolean => !isInstalledCode(frame) && !frame.includes('"<');
