import type { Diagnostic } from "../../model/diagnostic.ts";
import { copySecretMarks } from "../../model/secrecy.ts";
import { isMap, own, secretOf, type Value, type ValueMap } from "../../model/value.ts";
import { containsSecret, mapValues } from "../../model/value-walk.ts";
import { NO_PROPERTIES, type Shaped } from "../../sdk/package/erased.ts";
import { namedProperties, propertyOf } from "../../sdk/package/type.ts";
import { type Conformed, conform } from "./conform.ts";
import { importValue } from "./import-value.ts";
import type { SecretGuard } from "./secret-guard.ts";

const BUG_HINT = "This is a bug in the package, not in the program.";

/** Validates the outputs that a handler returned, and marks those that hold a secret or follow from one. */
export function acceptOutputs(
  member: Shaped,
  returned: unknown,
  source: { readonly inputs: ValueMap; readonly guard: SecretGuard; readonly partial?: boolean },
): Conformed {
  const imported = importValue(returned ?? {});
  if (!isMap(imported))
    return { values: {}, problems: [packageBug("the outputs that were returned are not an object")] };
  // Marked before they are checked too, so that no message quotes a secret.
  const marked = markOutputs(member, imported, source.inputs, source.guard);
  const { values, problems } = conform(marked, member.outputs ?? NO_PROPERTIES, {
    noun: "output",
    partial: source.partial,
  });
  return { values, problems: problems.map((problem) => packageBug(problem.message, problem.hint)) };
}

export function packageBug(message: string, hint?: string): Diagnostic {
  return { severity: "error", message, hint: hint ? `${hint} ${BUG_HINT}` : BUG_HINT };
}

export function markOutputs(member: Shaped, outputs: ValueMap, inputs: ValueMap, guard: SecretGuard): ValueMap {
  if (!containsSecret(inputs)) return guard.mark(outputs);
  const declared = mapValues(copySecretMarks(outputs, inputs), (value, name) => {
    const sources = propertyOf(member.outputs ?? NO_PROPERTIES, name)?.spec.secretWith;
    const follows =
      sources && (sources.length === 0 || sources.some((key) => containsSecret(own(inputs, key) ?? null)));
    return follows ? secretOf(value) : value;
  });
  return guard.mark(declared);
}

/** The inputs that are declared `alsoOutput`, as far as they are set. */
export function repeatedInputs(member: Shaped, inputs: ValueMap): ValueMap {
  const entries: [string, Value][] = [];
  for (const [name, { spec }] of namedProperties(member.inputs ?? NO_PROPERTIES)) {
    const value = spec.alsoOutput ? own(inputs, name) : undefined;
    if (value !== undefined) entries.push([name, value]);
  }
  return Object.fromEntries(entries);
}

/** Returns the same map if every entry is kept. */
export function keepKeys(map: ValueMap, keep: (name: string) => unknown): ValueMap {
  if (Object.keys(map).every(keep)) return map;
  return Object.fromEntries(Object.entries(map).filter(([name]) => keep(name)));
}
