import { expect, it } from "vitest";
import { postgresBackend } from "../../../src/state/backends/postgres/index.ts";
import { s3Backend } from "../../../src/state/backends/s3/index.ts";

// A recovery file is named by both, and must never be applied to another backend's stack.
it.each([
  [postgresBackend, "postgres://u:one@127.0.0.1/db?options=-csearch_path=a", ["path=a", "path=b"], [":one@", ":two@"]],
  [s3Backend, "s3://state?region=x&endpoint=http://127.0.0.1:1&lease=5s", [":1&", ":2&"], ["5s", "9s"]],
] as const)("backends that print alike are told apart by where they are alone (%#)", (open, url, elsewhere, same) => {
  const [first, other, again] = [url, url.replace(...elsewhere), url.replace(...same)].map((each) => open(each, {}));
  expect(other.url).toBe(first.url);
  expect(other.site).not.toBe(first.site);
  expect(again.site).toBe(first.site);
});
