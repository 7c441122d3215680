import { inspect, types } from "node:util";
import { type Diagnostic, type DiagnosticContext, diagnosticsOf, isPlinthError } from "../model/diagnostic.ts";
import { bestPosition, userFrames } from "./source.ts";

/** Thrown by work that cannot go on because of a failure that has been reported already. */
export class Abandoned extends Error {
  override name = "PlinthAbandoned";

  constructor() {
    super("an output that this needs has failed");
  }
}

/** Thrown where a promise would have to deliver a value that is not known yet. It ends that code, but not the run. */
export class NotKnownYet extends Error {
  override name = "PlinthNotKnownYet";
}

// By name, so that errors from a second installed copy of the package are known too.
export const isAbandoned = (error: unknown): boolean => types.isNativeError(error) && error.name === "PlinthAbandoned";
export const isNotKnownYet = (error: unknown): boolean =>
  types.isNativeError(error) && error.name === "PlinthNotKnownYet";

/** An error that is shown by its message alone, without a stack trace. */
export class RunError extends Error {
  override name = "RunError";

  static isInstance(value: unknown): value is RunError {
    return types.isNativeError(value) && value.name === "RunError";
  }
}

const MAX_CAUSES = 5;
/** The TypeScript loader reads an imported name from a variable such as `lib$0$`, which Node quotes in its errors. */
const LOADER_VARIABLE = /(?:\(0 ?, )?\b(\w+)\$\d+\$\.([\w$]+)(?:\)(?= is not))?/g;

/** What to tell the user about something that their code threw: its message, and only their own frames. */
export function describeFailure(error: unknown, context: DiagnosticContext = {}): Diagnostic[] {
  if (!types.isNativeError(error) && !(error instanceof Error)) {
    const message = `the program threw ${inspect(error, { depth: 2, breakLength: Number.POSITIVE_INFINITY })}`;
    return [{ severity: "error", message, ...context }];
  }
  const frames = userFrames(error.stack ?? "");
  const located = { ...context, source: bestPosition(frames) ?? context.source };
  if (isPlinthError(error)) return diagnosticsOf(error, located);
  if (error.name === "RunError" || (error as { hideStack?: unknown }).hideStack === true) {
    return [{ severity: "error", message: error.message, ...located }];
  }
  // A lone frame would only repeat the source position.
  const lines = frames.length > 1 ? frames.map(({ text }) => text) : [];
  let cause = error.cause;
  for (let count = 0; cause instanceof Error && count < MAX_CAUSES; count++, cause = cause.cause) {
    lines.push(`caused by ${cause.name}: ${cause.message}`);
  }
  const text = String(error.message).replace(LOADER_VARIABLE, (_, module: string, name: string) =>
    name === "default" ? module : name,
  );
  const message = error.name === "Error" && text ? text : `${error.name}: ${text}`;
  return [{ severity: "error", message, ...(lines.length > 0 && { detail: lines.join("\n") }), ...located }];
}
