import { PlinthError } from "../../../../model/diagnostic.ts";
import { ValueError } from "../../values/index.ts";

/** Turns a `ValueError` from the boundary, as for an ephemeral value that would be stored, into an error for the user. */
export function reportingValueErrors<T>(work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => {
    throw error instanceof ValueError ? new PlinthError(error.message) : error;
  });
}
