// Corrects what Pulumi's SDK would get wrong.

/** With these the SDK finds where a resource is declared. */
export interface PositionPatterns {
  /** For one frame of a stack trace. */
  framePositionRegExp?: RegExp;
  /** In older SDKs, for the whole trace: the constructors of a resource's classes, and then their caller. */
  sourcePositionRegExp?: RegExp;
}

/** The SDK's own patterns miss code that is in no named function. */
export function findTopLevelDeclarations(patterns: PositionPatterns): void {
  patterns.framePositionRegExp &&= /^\s*at (?:async )?(?:.* \()?(?<file>.*):(?<line>\d+):(?<column>\d+)\)?$/;
  patterns.sourcePositionRegExp &&=
    /(?:\n +at new .*){2,3}\n +at (?:async )?(?:.* \()?(?<file>.*):(?<line>\d+):(?<col>\d+)\)?$/m;
}

/**
 * The SDK's source maps put its files directly under node_modules/@pulumi. On such a frame Node's `inspect`, with which
 * the SDK formats an uncaught error, loops until it runs out of memory.
 */
export function fixScopedFrames(): void {
  const format = Error.prepareStackTrace;
  if (!format) return;
  Error.prepareStackTrace = (error, sites) =>
    String(format(error, sites)).replace(/(\/node_modules\/@[^/\n]+\/)(?=[^/\n]*$)/gm, "$1./");
}

/**
 * The SDK says that the program has finished when the event loop is empty, and only on exit looks for promises that never
 * settled. A program with hooks exits after the deletes, which would remove the resources that wait for such a promise.
 */
export function signalOnlySuccess(require: NodeJS.Require): void {
  const settings: { signalAndWaitForShutdown?(): Promise<void> } = require("@pulumi/pulumi/runtime/settings");
  const signal = settings.signalAndWaitForShutdown;
  if (!signal) return;
  const state: { getStore(): { leakCandidates?: Set<unknown> } } = require("@pulumi/pulumi/runtime/state");
  settings.signalAndWaitForShutdown = async () => {
    if (!process.exitCode && !state.getStore().leakCandidates?.size) await signal();
  };
}
