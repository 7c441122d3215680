import { SourceMap, type SourceMapPayload } from "node:module";

interface Script {
  readonly mappings: string;
  map?: SourceMap;
}

const scripts = new Map<string, Script>();
const KEY_LENGTH = 12;
const FRAME = new RegExp(String.raw`\n +at [^\n]*(#[0-9a-f]{${KEY_LENGTH}}):(\d+):(\d+)[^\n]*`, "g");

let installed: typeof Error.prepareStackTrace;

/**
 * The name to run compiled code under, so that stack traces show the lines of its source. The name tells versions of
 * a file apart. Node's own support for source maps would read those of every package too, which is slow.
 */
export function nameScript(file: string, key: string, mappings: string): string {
  const tag = `#${key.slice(0, KEY_LENGTH)}`;
  if (!scripts.has(tag)) scripts.set(tag, { mappings });
  if (!installed || Error.prepareStackTrace !== installed) {
    const earlier = Error.prepareStackTrace;
    installed = (error, sites) => {
      const trace: unknown = earlier ? earlier(error, sites) : [error, ...sites].join("\n    at ");
      return typeof trace === "string" ? trace.replace(FRAME, mapFrame) : trace;
    };
    Error.prepareStackTrace = installed;
  }
  return file + tag;
}

function mapFrame(frame: string, tag: string, line: string, column: string): string {
  const script = scripts.get(tag);
  if (!script) return frame;
  script.map ??= new SourceMap({
    version: 3,
    sources: [""],
    names: [],
    mappings: script.mappings,
  } as unknown as SourceMapPayload);
  const entry = script.map.findEntry(Number(line) - 1, Number(column) - 1);
  // The wrapper, on the first line and past the last that is mapped, means nothing to the user.
  if (!("originalLine" in entry) || Number(line) > script.mappings.split(";").length) return "";
  return frame.replace(`${tag}:${line}:${column}`, `:${entry.originalLine + 1}:${entry.originalColumn + 1}`);
}
