// The annotations through which an object says how it is to be deployed.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { ValueMap } from "../../../model/value.ts";
import { annotationOf } from "../object.ts";
import { parseWaitFor } from "./wait-for.ts";

export const AUTONAMED = "pulumi.com/autonamed";
export const SKIP_AWAIT = "pulumi.com/skipAwait";
export const WAIT_FOR = "pulumi.com/waitFor";
export const TIMEOUT = "pulumi.com/timeoutSeconds";
export const PATCH_FORCE = "pulumi.com/patchForce";
export const FIELD_MANAGER = "pulumi.com/patchFieldManager";
export const PROPAGATION = "pulumi.com/deletionPropagationPolicy";
/** kubectl's copy of the whole object, a Secret's data too. */
export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

const FORMS: readonly (readonly [string, RegExp, string])[] = [
  [SKIP_AWAIT, /^(true|false|ready)$/, 'must be "true" or "false"'],
  [PATCH_FORCE, /^(true|false)$/, 'must be "true" or "false"'],
  [TIMEOUT, /^\d{1,6}$/, "must be a number of seconds"],
  [PROPAGATION, /^(foreground|background|orphan)$/i, 'must be "foreground", "background" or "orphan"'],
  ["pulumi.com/replaceUnready", /^false$/, "is not supported: use --replace"],
];

export function checkAnnotations(object: ValueMap): void {
  for (const [name, form, problem] of FORMS) {
    const value = annotationOf(object, name);
    if (value !== undefined && !form.test(value))
      throw new PlinthError(`the annotation ${name} ${problem}`, { path: ["metadata", "annotations", name] });
  }
  const waitFor = annotationOf(object, WAIT_FOR);
  if (waitFor !== undefined) parseWaitFor(waitFor);
}
