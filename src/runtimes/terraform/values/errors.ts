/** The way from a value to one of its parts: attribute names and map keys, and positions in sequences. */
export type Path = readonly (string | number)[];

/** An operation that cannot be done on these values. The evaluator adds the place in the source. */
export class ValueError extends Error {
  readonly path: Path;
  /** The message without the path. */
  readonly reason: string;

  constructor(reason: string, path: Path = []) {
    // `try` and `can` make these errors routine, and collecting a stack trace costs more than the whole expression.
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = 0;
    super(path.length === 0 ? reason : `at ${formatPath(path)}: ${reason}`);
    Error.stackTraceLimit = limit;
    this.reason = reason;
    this.path = path;
  }
}

/** Runs `action` on the part of a value at `step`, and adds that step to the path of its error. */
export function atStep<T>(step: string | number, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof ValueError ? new ValueError(error.reason, [step, ...error.path]) : error;
  }
}

/** A path as it would follow an expression: `.rules[0]["a b"]`. */
export function formatPath(path: Path): string {
  const isName = (step: string | number): boolean => typeof step === "string" && /^[A-Za-z_][\w-]*$/.test(step);
  return path.map((step) => (isName(step) ? `.${step}` : `[${JSON.stringify(step)}]`)).join("");
}
