import { expect, test } from "vitest";
import { parseImportFile } from "../../../src/cli/import-file.ts";

test.each([
  ['{\n  "resources": [],\n}', "is not valid JSON", 3],
  ['// Buckets\n{ "resources": [] }', "is not valid JSON", undefined],
  [" \n", "is empty", undefined],
])("the import file %j %s", (text, problem, line) => {
  const diagnostic = { message: `the import file ${problem}`, source: { file: "/import.json", line } };
  expect(() => parseImportFile(text, "/import.json")).toThrow(
    expect.objectContaining({ diagnostics: [expect.objectContaining(diagnostic)] }),
  );
});
