import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PACKAGE_ROOT } from "../../../host/installation.ts";
import type { SourcePosition } from "../../../model/diagnostic.ts";
import { StackTrace, type SourcePosition as WirePosition } from "../gen/monitor.ts";

const OUR_FOLDERS = ["dist", "src"].map((folder) => join(PACKAGE_ROOT, folder, "/"));

/** Generated bindings lie beside the program, and call the SDK from this file. The group is their folder. */
const PYTHON_BINDINGS = /^(.*\/plinth_\w+\/)_runtime\.py$/;

/** Whether a path, or a stack frame with one, is in a library of Node, Python or Go, or in Plinth. */
export function isInstalledCode(text: string): boolean {
  return (
    /\/(node_modules|lib\/python[\d.]+|pkg\/mod|go\/src\/runtime)\//.test(text) ||
    OUR_FOLDERS.some((folder) => text.includes(folder))
  );
}

/** The place in the user's own code that a request came from. The SDKs' first guess may lie in a library. */
export function sourceOf(request: {
  readonly sourcePosition?: WirePosition;
  readonly stackTrace?: Uint8Array;
}): SourcePosition | undefined {
  const guess = ownPosition(request.sourcePosition);
  const bindings = guess && PYTHON_BINDINGS.exec(guess.file)?.[1];
  if ((guess && !bindings) || !request.stackTrace) return guess;
  return StackTrace.decode(request.stackTrace)
    .frames.map(({ position }) => ownPosition(position))
    .find((position) => position && !(bindings && position.file.startsWith(bindings)));
}

function ownPosition(position: WirePosition | undefined): SourcePosition | undefined {
  if (!position) return undefined;
  const { uri, line, column } = position;
  try {
    // The Node SDK takes the name of an ES module, which is a URL already, for a relative path.
    const inner = /.\/file:(\/.*)/.exec(uri)?.[1];
    const file = fileURLToPath(inner ? `file://${decodeURIComponent(inner)}` : uri);
    return isInstalledCode(file) ? undefined : { file, ...(line && { line }), ...(column && { column }) };
  } catch {
    return undefined;
  }
}
