import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { repository } from "../../support/cli.ts";

test("importing plinth/kubernetes loads no library, only Node's own modules", () => {
  const script = 'require("plinth/kubernetes"); console.log(JSON.stringify(Object.keys(require.cache)))';
  const loaded: string[] = JSON.parse(execFileSync(process.execPath, ["-e", script], { cwd: repository }).toString());
  expect(loaded.map((file) => file.slice(repository.length).replace(/^\//, ""))).toEqual([
    "dist/kubernetes.cjs",
    "dist/bundle.cjs",
  ]);
});
