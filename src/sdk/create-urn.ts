import { makeUrn, parseUrn, type Urn } from "../model/urn.ts";
import { all } from "./combinators.ts";
import { getProject, getStack } from "./metadata.ts";
import type { URN } from "./options.ts";
import { mapOutput } from "./output.ts";
import type { Input, Output } from "./output-types.ts";
import type { Resource } from "./resource.ts";
import { isResource } from "./resource-state.ts";

/** The URN that a resource would have. The project and stack default to its parent's, or else to this run's. */
export function createUrn(
  name: Input<string>,
  type: Input<string>,
  parent?: Resource | Input<URN>,
  project?: string,
  stack?: string,
): Output<URN> {
  const parts = all([name, type, isResource(parent) ? parent.urn : parent]);
  return mapOutput(parts, ([ownName, ownType, parentUrn]) => {
    const above = parentUrn ? parseUrn(parentUrn) : undefined;
    return makeUrn({
      name: ownName,
      type: ownType,
      parent: (parentUrn || undefined) as Urn | undefined,
      project: project || above?.project || getProject(),
      stack: stack || above?.stack || getStack(),
    }) as URN;
  });
}
