import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../../support/cli.ts";

test("importing plinth/kubernetes loads no library, only Node's own modules", () => {
  const files = new Set([join(repository, "dist", "kubernetes.js")]);
  const outside = new Set<string>();
  for (const file of files) {
    for (const [, name = ""] of readFileSync(file, "utf8").matchAll(/^import\s[^;"]*"([^"]+)";/gm)) {
      if (name.startsWith(".")) files.add(join(dirname(file), name));
      else outside.add(name);
    }
  }
  expect(files.size).toBeGreaterThan(1);
  expect([...outside].filter((name) => !name.startsWith("node:"))).toEqual([]);
});
