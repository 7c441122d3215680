// A provider uploads content when its input changes, and never reads it back. What it does read is a digest.
import type { PlanRequest, ResourceState } from "../../../model/provider.ts";
import { own, type ValueMap } from "../../../model/value.ts";
import type { Field } from "../../../protocols/terraform/type.ts";
import type { Member } from "../schema/catalog.ts";
import { isFile } from "./files.ts";
import type { Snapshot } from "./snapshot.ts";

/** In a record's `private`, from the read that finds other content until the next upload. */
const NOTE = "contentChanged";

/** The inputs that hold the content itself. A plain path is left out: nothing says what the file held. */
function contentInputs({ type, content, fileInputs = [] }: Member, inputs: ValueMap): Field[] {
  return type.fields.filter(({ key, name }) => {
    const input = own(inputs, name);
    return input !== undefined && (content?.inline?.includes(key) || (fileInputs.includes(name) && isFile(input)));
  });
}

/** What a read adds to the notes of a record. */
export function contentNotes(member: Member, record: ResourceState, before: ValueMap, after: ValueMap): ValueMap {
  if (!member.content || contentInputs(member, record.inputs).length === 0) return {};
  const [was, is] = [own(before, member.content.digest), own(after, member.content.digest)];
  return record.private?.[NOTE] || (was && is && was !== is) ? { [NOTE]: true } : {};
}

/** The prior state without the content that the object no longer has, so that the provider uploads it again. */
export function withoutLostContent(member: Member, prior: Snapshot, request: PlanRequest): Snapshot {
  if (!request.prior?.private?.[NOTE]) return prior;
  const lost = contentInputs(member, request.prior.inputs).filter(
    ({ name }) => !request.ignoreChanges.some((pattern) => pattern === name || pattern === "*"),
  );
  if (lost.length === 0) return prior;
  const { asStored: _, ...rest } = prior;
  return { ...rest, state: { ...prior.state, ...Object.fromEntries(lost.map(({ key }) => [key, null])) } };
}
