import { isPlinthError } from "../../../model/diagnostic.ts";
import type { PriorState } from "../../../model/provider.ts";
import { reveal } from "../../../model/secrecy.ts";
import { own, type ValueMap } from "../../../model/value.ts";
import { equivalent, someValue } from "../../../model/value-walk.ts";
import { isBlank } from "../../../protocols/terraform/values/equality.ts";
import { type ResourceExchange, readSnapshot, type Snapshot, toSnapshot } from "./snapshot.ts";

/** Attributes that a service assigns, and that a namesake somewhere else would not share. */
const IDENTIFYING =
  /^(arn|self_link|(unique_|owner_|account_|object_)id|u?uid|guid|creat(e|ed|ion)_(at|on|date|time|timestamp))$/;
/** Shorter IDs may be serial numbers, which every server hands out alike. */
const SHORTEST_UNIQUE_ID = 8;
/** Shorter inputs turn up inside an ID by chance. */
const SHORTEST_PART = 4;

/**
 * Whether this instance certainly sees the very object of a record. Any doubt is a no. `isSamePlace` says that the
 * settings which changed cannot lead anywhere else, and then it is enough that the object is there.
 */
export async function reaches(exchange: ResourceExchange, record: PriorState, isSamePlace: boolean): Promise<boolean> {
  try {
    const prior = await toSnapshot(exchange, record);
    if (!isSamePlace && hasLeftItsSettings(exchange, record, prior.state)) return false;
    const current = await readSnapshot(exchange, prior);
    if (!current || !equivalent(prior.state.id, current.state.id)) return false;
    const marks = exchange.subject.type.fields
      .filter(({ key, computed }) => computed && IDENTIFYING.test(key) && !isBlank(own(prior.state, key)))
      .map(({ key }) => equivalent(own(prior.state, key), own(current.state, key)));
    if (marks.includes(false)) return false;
    return isSamePlace || marks.length > 0 || hasSameAccount(prior, current) || hasAssignedId(record, prior.state);
  } catch (error) {
    if (!isPlinthError(error)) throw error;
    for (const diagnostic of error.diagnostics) exchange.context.log({ ...diagnostic, severity: "warning" });
    return false;
  }
}

/**
 * An attribute such as `region` defaults to the provider's setting of that name. A read goes by the attribute, and so
 * would still find the object, though the program now asks for it somewhere else.
 */
function hasLeftItsSettings(
  { subject, connection }: ResourceExchange,
  { inputs }: PriorState,
  state: ValueMap,
): boolean {
  return subject.type.fields.some(({ key, name, computed, readOnly, type }) => {
    const [setting, value] = [own(connection.settings, name), own(state, key)];
    if (!computed || readOnly || type.kind !== "string" || own(inputs, name) !== undefined) return false;
    return setting !== undefined && !isBlank(value) && !equivalent(setting, value);
  });
}

/** A provider's own identity for an object may be just a name, so it counts only if it also tells the account. */
function hasSameAccount(prior: Snapshot, current: Snapshot): boolean {
  const identity = Buffer.from(prior.identity);
  return identity.includes("account_id") && identity.equals(current.identity);
}

/** An ID that the service made up, as opposed to one that is put together from what the program said. */
function hasAssignedId({ inputs }: PriorState, { id }: ValueMap): boolean {
  if (typeof id !== "string" || id.length < SHORTEST_UNIQUE_ID || !/\d/.test(id)) return false;
  const words = id.split(/\W/);
  const overlaps = (input: string): boolean =>
    input.includes(id) || (input.length < SHORTEST_PART ? input !== "" && words.includes(input) : id.includes(input));
  return !someValue(reveal(inputs), (input) => typeof input !== "object" && overlaps(String(input)));
}
