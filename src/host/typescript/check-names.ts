import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import { didYouMean } from "../../util/suggest.ts";
import type { Link } from "./compile.ts";

/** Refuses a misspelled import. It would read as `undefined`, which for an input or an option means "unset". */
export function checkImportedNames(
  { specifier, reads = [] }: Link,
  exports: object,
  importer: { readonly file: string; readonly text: string },
): void {
  const missing = reads.filter((name) => !(name in exports));
  if (missing.length === 0) return;
  const lines = importer.text.split("\n");
  throw new PlinthError(
    missing.map(
      (name): Diagnostic => ({
        severity: "error",
        message: `${JSON.stringify(specifier)} has no export \`${name}\``,
        hint: didYouMean(name, Object.keys(exports)),
        source: {
          file: importer.file,
          line: lines.findIndex((line) => line.split(/[^\p{ID_Continue}$]+/u).includes(name)) + 1 || undefined,
        },
      }),
    ),
  );
}
