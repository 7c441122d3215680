// What a plugin's failures mean, as the errors that the engine knows.
import { type Diagnostic, PlinthError } from "../../../model/diagnostic.ts";
import { type PropertyPath, parsePath } from "../../../model/property-path.ts";
import { MissingSettings } from "../../../model/provider-error.ts";
import { splitMessage } from "../diagnostic-text.ts";
import type { CheckFailure } from "../gen/common.ts";
import { ConfigureErrorMissingKeys, InputPropertiesError } from "../gen/provider.ts";
import { RpcCode, type RpcError } from "../rpc.ts";

/** The full names of the details that a failed call may carry. */
export const DETAILS = {
  missingKeys: "pulumirpc.ConfigureErrorMissingKeys",
  partialFailure: "pulumirpc.ErrorResourceInitFailed",
  badInputs: "pulumirpc.InputPropertiesError",
} as const;

/** A plugin may name a property by a path or by a key that only looks like one. */
export function pathOf(property: string): PropertyPath {
  try {
    return parsePath(property);
  } catch {
    return [property];
  }
}

/** A plugin's text: its first line as the message, and the rest as the detail. */
export function problemOf(text: string, property = ""): Diagnostic {
  return {
    severity: "error",
    ...splitMessage(withoutErrorCount(text).trim()),
    ...(property !== "" && { path: pathOf(property) }),
  };
}

/** Bridged plugins put "1 error occurred:" on the first line, which is all that state keeps, and the causes below it. */
function withoutErrorCount(text: string): string {
  const causes = text.replace(/\b\d{1,9} errors? occurred:\n\t\* /g, "");
  return causes === text ? text : causes.replaceAll("\n\t* ", "; ");
}

export function refuseFailures(failures: readonly CheckFailure[]): void {
  if (failures.length > 0) throw new PlinthError(failures.map(({ reason, property }) => problemOf(reason, property)));
}

/** `action` completes "the plugin cannot ...". */
export function explainRefusal(error: RpcError, plugin: string, action: string): PlinthError {
  const missing = error.details.get(DETAILS.missingKeys);
  const missingKeys = missing ? ConfigureErrorMissingKeys.decode(missing).missingKeys : [];
  if (missingKeys.length > 0) {
    return new MissingSettings(
      missingKeys.map(({ name, description }) => ({
        name: name.slice(name.lastIndexOf(":") + 1),
        description: description || undefined,
      })),
    );
  }
  const bad = error.details.get(DETAILS.badInputs);
  const badInputs = bad ? InputPropertiesError.decode(bad).errors : [];
  const problems = badInputs.map(({ reason, propertyPath }) => problemOf(reason, propertyPath));
  if (error.code === RpcCode.UNIMPLEMENTED) {
    return new PlinthError(`the plugin ${plugin} cannot ${action}`, { detail: error.message || undefined });
  }
  if (error.message.trim() !== "") problems.unshift(problemOf(error.message));
  return new PlinthError(
    problems.length > 0 ? problems : `the plugin ${plugin} failed to ${action}, and gave no reason`,
  );
}
