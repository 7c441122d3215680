import type { PropertyPath } from "./property-path.ts";
import type { Urn } from "./urn.ts";
import type { ValueMap } from "./value.ts";

/** A place in the user's files. `file` is absolute; lines and columns count from 1. */
export interface SourcePosition {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

export type Severity = "debug" | "info" | "warning" | "error";

/** Something to tell the user, as data. Whoever shows it adds the resource, property and position to the message. */
export interface Diagnostic {
  readonly severity: Severity;
  /** What happened: one sentence, starting in lower case, with no full stop. */
  readonly message: string;
  /** Preformatted lines: a snippet, the user's own stack frames, a command's output. */
  readonly detail?: string;
  /** The way out, in whole sentences. */
  readonly hint?: string;
  readonly urn?: Urn;
  readonly path?: PropertyPath;
  readonly source?: SourcePosition;
  /** For the few failures that scripts act on. `stack-not-found` means that creating the stack duplicates nothing. */
  readonly code?: "stack-not-found" | "stack-exists" | "stack-locked" | "config-not-set";
  /** For a violation or a remediation: the policy that it comes from. */
  readonly policy?: PolicyNote;
}

export interface PolicyNote {
  readonly name: string;
  readonly pack: string;
  readonly version: string;
  /** `remediate` means that it has changed the resource's inputs, from `before` to `after`. */
  readonly level: "advisory" | "mandatory" | "remediate";
  readonly severity?: "low" | "medium" | "high" | "critical";
  readonly before?: ValueMap;
  readonly after?: ValueMap;
}

export type DiagnosticContext = Omit<Diagnostic, "severity" | "message">;

const BRAND: unique symbol = Symbol.for("plinth.error");

/** A failure that the user can act on. It is shown as its diagnostics, never with a stack trace. */
export class PlinthError extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(problem: string | readonly Diagnostic[], context: DiagnosticContext = {}) {
    const diagnostics: readonly Diagnostic[] =
      typeof problem === "string"
        ? [{ severity: "error", message: problem, ...context }]
        : problem.map((diagnostic) => ({ ...context, ...diagnostic }));
    super(diagnostics.map(({ message, hint }) => (hint ? `${message}\n${hint}` : message)).join("\n"));
    this.name = "PlinthError";
    this.diagnostics = diagnostics;
  }

  get [BRAND](): true {
    return true;
  }

  /** In a program's process, `plinth` and `plinth/api` each have a copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass inherits this method, and is known by its prototype.
    const { prototype } = this;
    if (prototype === PlinthError.prototype) return isPlinthError(value);
    return Object.prototype.isPrototypeOf.call(prototype, value as object);
  }
}

/** It also knows errors from a second installed copy of the package. */
export function isPlinthError(error: unknown): error is PlinthError {
  return typeof error === "object" && error !== null && BRAND in error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

export const isDiskFull = (error: unknown): boolean => codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";

function describeFullDisk(error: unknown): Diagnostic {
  const { path } = error as { path?: unknown };
  const cause = codeOf(error) === "EDQUOT" ? "the disk quota is used up" : "the disk is full";
  return {
    severity: "error",
    message: typeof path === "string" ? `${cause}, so ${path} cannot be written` : `${cause} (${messageOf(error)})`,
    hint: "Free some space there, and run the command again.",
  };
}

/** The diagnostics of anything thrown. `context` fills in what they do not say themselves. */
export function diagnosticsOf(error: unknown, context: DiagnosticContext = {}): Diagnostic[] {
  if (isDiskFull(error)) return [{ ...describeFullDisk(error), ...context }];
  if (!isPlinthError(error)) return [{ severity: "error", message: messageOf(error), ...context }];
  return error.diagnostics.map((diagnostic) => ({
    ...context,
    ...diagnostic,
    urn: diagnostic.urn ?? context.urn,
    source: diagnostic.source ?? context.source,
  }));
}

/** Thrown in place of a failure that has been reported already. */
export class Abandoned extends PlinthError {
  constructor() {
    super([]);
  }
}
