import { fileURLToPath } from "node:url";
import type { SourcePosition } from "../model/diagnostic.ts";

/** A function or class of ours that the user called. Its frame, and those above it, are left out of a trace. */
export type Boundary = ((...args: never[]) => unknown) | (abstract new (...args: never[]) => unknown);

export interface Frame {
  readonly text: string;
  readonly position: SourcePosition;
}

const OWN_FOLDER = fileURLToPath(import.meta.url).replace(/(?:sdk\/)?[^/]*$/, "");
const FRAME = /^\s+at (?:async )?(?:.*? \()?((?:file:\/\/)?\/.*):(\d+):(\d+)\)?$/;
const FRAMES_SEARCHED = 6;

const isLibrary = (file: string): boolean => file.includes("/node_modules/") || file.includes("/.plinth/bindings/");

/** The frames of a stack trace that are neither ours nor Node's. */
export function userFrames(stack: string): Frame[] {
  return stack.split("\n").flatMap((text) => {
    const [, location, line, column] = FRAME.exec(text) ?? [];
    if (location === undefined) return [];
    const file = location.startsWith("file:") ? fileURLToPath(location) : location;
    if (file.startsWith(OWN_FOLDER) || file.includes("/node_modules/plinth/")) return [];
    return [{ text: text.trim(), position: { file, line: Number(line), column: Number(column) } }];
  });
}

/** The first frame in the project's own files, or else the first in a library. */
export function bestPosition(frames: readonly Frame[]): SourcePosition | undefined {
  return (frames.find(({ position }) => !isLibrary(position.file)) ?? frames[0])?.position;
}

const positions = new Map<string, SourcePosition | undefined>();
const MAX_REMEMBERED = 10_000;

/**
 * Where the user called `boundary`. Formatting a trace applies whichever source maps the process has, but is slow, so
 * it is done once for each place; the raw call sites say which place this is.
 */
export function callerOf(boundary: Boundary): SourcePosition | undefined {
  const key = trace(boundary, describeSites);
  if (positions.has(key)) return positions.get(key);
  if (positions.size >= MAX_REMEMBERED) positions.clear();
  const position = bestPosition(userFrames(trace(boundary, Error.prepareStackTrace)));
  positions.set(key, position);
  return position;
}

function describeSites(_: Error, sites: NodeJS.CallSite[]): string {
  let key = "";
  for (const site of sites) {
    const file = site.getFileName() ?? "";
    key += `${file}:${site.getLineNumber()}:${site.getColumnNumber()}\n`;
    if (file.includes("/") && !file.startsWith("node:") && !isLibrary(file) && !file.includes(OWN_FOLDER)) break;
  }
  return key;
}

function trace(boundary: Boundary, format: typeof Error.prepareStackTrace): string {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: unknown } = {};
  try {
    Error.prepareStackTrace = format;
    Error.stackTraceLimit = FRAMES_SEARCHED;
    Error.captureStackTrace(holder, boundary);
    return String(holder.stack);
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}
