import { constants } from "node:buffer";
import { PlinthError } from "../model/diagnostic.ts";

const MIB = 1024 * 1024;

/** A snapshot and a journal are each read as one string, and Node has none longer than this: just under 512 MiB. */
export const MAX_READABLE_BYTES: number = constants.MAX_STRING_LENGTH;

export const describeSize = (bytes: number): string => `${Math.ceil(bytes / MIB)} MiB`;

export function tooLargeToRead(location: string, bytes: number): PlinthError {
  return new PlinthError(
    `${location} has ${describeSize(bytes)}, and Plinth reads up to ${describeSize(MAX_READABLE_BYTES)}`,
    {
      hint: "Nothing was changed. Move the file elsewhere to go back to an earlier state, which will lack what only that file names.",
    },
  );
}
