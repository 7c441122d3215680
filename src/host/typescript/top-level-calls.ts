// A call at a module's top level, such as `main();`, drops its promise. The loader is handed that promise, so that a
// program whose `main` never finishes is not mistaken for one that has declared everything.

export const CALL_RESULTS = "_$calls";

/** In esbuild's output, only top-level statements and the text of templates and comments start in the first column. */
const CALL = /^(void )?(?:([\w$]+(?:\.[\w$]+)*)\(|\(async\b)/gm;
const PROBE = "import.meta;";

/**
 * Assigns the result of each such call to `CALL_RESULTS[callee]`. The assignment goes at the end of the line before, so
 * that the source map holds. `findImports` gives the offsets of `import` keywords, which tells code from text.
 */
export function captureTopLevelCalls(code: string, findImports: (code: string) => readonly number[]): string {
  const calls = [...code.matchAll(CALL)];
  if (calls.length === 0) return code;
  const rewrite = (edit: (call: RegExpExecArray, index: number) => string): string => {
    const pieces = calls.map((call, index) => {
      const next = calls[index + 1];
      return edit(call, index) + code.slice(call.index + call[0].length, next && insertionPoint(next));
    });
    return code.slice(0, insertionPoint(calls[0] as RegExpExecArray)) + pieces.join("");
  };
  const lineBreak = (call: RegExpExecArray): string => (call.index > 0 ? "\n" : "");
  const found = new Set(findImports(rewrite((call) => PROBE + lineBreak(call) + call[0])));
  return rewrite((call, index) => {
    const [text, discard = "", callee = "async"] = call;
    if (!found.has(insertionPoint(call) + index * PROBE.length)) return lineBreak(call) + text;
    const kept = " ".repeat(discard.length) + text.slice(discard.length);
    return `${CALL_RESULTS}[${JSON.stringify(callee)}] = ${lineBreak(call)}${kept}`;
  });
}

const insertionPoint = ({ index }: RegExpExecArray): number => Math.max(0, index - 1);

export interface UnawaitedCall {
  readonly promise: Promise<unknown>;
  /** `async` for a function that is written in place. */
  readonly callee: string;
  readonly file: string;
}

/** The object that the module in `file` assigns to. */
export function callResults(file: string, onUnawaited: ((call: UnawaitedCall) => void) | undefined): object {
  const set = (_: object, callee: string, promise: unknown): boolean => {
    if (promise instanceof Promise) onUnawaited?.({ promise, callee, file });
    return true;
  };
  return new Proxy({}, { set });
}
