// The parts of the protocol that Plinth refuses by name.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { CustomTimeouts } from "../gen/common.ts";

const WAYS_OUT = {
  envVarMappings: "Give the provider its settings as arguments.",
  Stash: "Keep the value in the stack's config, or in a resource with `ignoreChanges`.",
  "customTimeouts.read": "Remove it. Timeouts for create, update and delete work.",
  stateMigrations: "Move the state with aliases or the `plinth state` commands.",
  existsResource: "Look the object up with a function of its provider, or read it with the resource's `get`.",
  snippetId: "Declare the resource in the program.",
  extension: "Use a package that is a plugin of its own, or a parameterization of one.",
} as const;

export function unsupported(option: keyof typeof WAYS_OUT): PlinthError {
  return new PlinthError(`Plinth does not support \`${option}\``, { hint: WAYS_OUT[option] });
}

/** The fields of any request that may ask for something unsupported. */
export interface RefusableFields {
  readonly envVarMappings?: ReadonlyMap<string, string>;
  readonly customTimeouts?: CustomTimeouts;
  readonly stateMigrations?: readonly unknown[];
  readonly snippetId?: string;
}

export function refuseUnsupported(fields: RefusableFields): void {
  if (fields.envVarMappings?.size) throw unsupported("envVarMappings");
  if (fields.customTimeouts?.read) throw unsupported("customTimeouts.read");
  if (fields.stateMigrations?.length) throw unsupported("stateMigrations");
  if (fields.snippetId) throw unsupported("snippetId");
}
