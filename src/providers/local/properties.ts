// The properties that files and folders have in common.
import type { Stats } from "node:fs";
import type { PropertyChange } from "../../model/diff.ts";
import { t } from "../../sdk/package/builder.ts";

export const path = t
  .string()
  .check((text) => (text === "" || text.includes("\0") ? "must not be empty or hold a NUL character" : undefined))
  .replaceOnChange()
  .alsoOutput()
  .describe("Relative to the provider's root. Missing folders on the way are made.");

export const mode = t
  .string()
  .check((text) => (/^[0-7]{3,4}$/.test(text) ? undefined : 'must be octal digits, such as "0644"'))
  .optional();

/** How many of the folders above were made for resources. */
export const madeParents = t.integer().default(0).private();

export const parseMode = (text: string): number => Number.parseInt(text, 8);

/** A mode as it is on disk, in the program's spelling if it is the same. It is not tracked unless the program sets it. */
export function observeMode(stats: Stats, declared: string | undefined): string | undefined {
  const actual = stats.mode & 0o7777;
  return declared === undefined || parseMode(declared) === actual ? declared : actual.toString(8).padStart(4, "0");
}

/** For when the path is only spelled differently. */
export function inPlace(changes: readonly PropertyChange[]): PropertyChange[] {
  return changes.map((change) => ({ ...change, replaces: false }));
}
