import { inspect } from "node:util";
import type { UnawaitedCall } from "../../host/typescript/top-level-calls.ts";
import type { ProgramRun } from "../../sdk/program-run.ts";

/**
 * Makes a run wait for the top-level calls that are still pending when the event loop is empty, so that it reports them
 * as a deadlock. It attaches nothing to them before then, since that would hide an unhandled rejection.
 */
export function watchUnawaited(programRun: ProgramRun): (call: UnawaitedCall) => void {
  const calls: UnawaitedCall[] = [];
  process.prependListener("beforeExit", () => {
    for (const { promise, callee, file } of calls.splice(0).filter(isPending)) {
      const called = callee === "async" ? "an async function" : `\`${callee}\``;
      const work = { label: `the unawaited call of ${called}`, source: { file } };
      void programRun.track(work, programRun.awaitForeign(promise));
    }
  });
  return (call) => void calls.push(call);
}

/** Node tells a promise's state in no other way. */
const isPending = ({ promise }: UnawaitedCall): boolean => /^[^{]*\{\s*<pending>/.test(inspect(promise, { depth: 0 }));
