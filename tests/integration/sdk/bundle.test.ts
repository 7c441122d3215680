import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asset } from "plinth";
import { Stack } from "plinth/api";
import { expect, test } from "vitest";
import { exec } from "../../support/tools.ts";
import { environment, project } from "./project.ts";

const FILES = {
  "src/main.ts": 'import name from "old";\nimport { word } from "./word";\nconsole.log(word satisfies string, name);',
  "src/word.ts": 'export const word: string = "hé";',
  "node_modules/old/index.js": 'module.exports = require("node:path").basename("a/b");',
};

async function bundled(files: Record<string, string>, options?: asset.BundleOptions) {
  const directory = project(files);
  const program = () => ({ code: new asset.BundleArchive("src/main.ts", options) });
  const { outputs } = await (await Stack.inline({ name: "app", directory, environment, program })).up();
  const folder = join(directory, ".plinth/bundles");
  return { code: outputs.code, file: join(folder, readdirSync(folder).find((name) => name.endsWith("js"))!) };
}

test.each(["esm", "cjs"] as const)(
  "a bundle in the format %s runs, with the packages that it imports",
  async (format) => {
    expect((await exec(process.execPath, [(await bundled(FILES, { format })).file])).stdout).toBe("hé b\n");
  },
);

test("a bundle is the same in any folder, and changes with a file that it imports", async () => {
  const [first, second] = [await bundled(FILES, { sourcemap: true }), await bundled(FILES, { sourcemap: true })];
  expect(readFileSync(second.file)).toEqual(readFileSync(first.file));
  expect(second.code).toEqual(first.code);
  const edited = await bundled({ ...FILES, "src/word.ts": 'export const word = "ho";' }, { sourcemap: true });
  expect(edited.code).not.toEqual(first.code);
});

test("an import that is missing fails the run at its line, unless it is external", async () => {
  const files = { "src/main.ts": '\nimport "absent";' };
  const error = await bundled(files).catch((failure) => failure);
  expect(JSON.stringify(error.diagnostics)).toContain("src/main.ts:2: Could not resolve");
  expect(readFileSync((await bundled(files, { external: ["absent"] })).file, "utf8")).toContain('import "absent"');
});

test.each([
  [{ externals: ["a"] }, "there is no option `externals`"],
  [{ external: "a" }, "`external` must be a list"],
  [{ format: "iife" }, '`format` must be "esm" or "cjs"'],
])("the bundle options %j are refused", (options, message) => {
  expect(() => new asset.BundleArchive("main.ts", options as never)).toThrow(message);
});
