import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bodySchema } from "../../../src/runtimes/terraform/syntax/body.ts";
import { isIdentifier, parseFile } from "../../../src/runtimes/terraform/syntax/parse.ts";
import { Problems } from "../../../src/runtimes/terraform/syntax/problems.ts";
import { jsonTexts, nativeTexts } from "../../support/hcl-mutations.ts";
import { openTofu } from "../../support/terraform.ts";
import { exec } from "../../support/tools.ts";

const tofu = await openTofu();
const SEED = Number(process.env.SEED ?? 1);

/** The texts that only one of the two accepts. OpenTofu reads all files of a folder before it looks at any meaning. */
async function disagreements(texts: string[], extension: string, read: (file, problems: Problems) => unknown) {
  const cwd = mkdtempSync(join(tmpdir(), "plinth-syntax-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [index, text] of texts.entries()) writeFileSync(join(cwd, `${index}${extension}`), text);
  const { stdout } = await exec(tofu!, ["validate", "-json"], { cwd }).catch((error) => error);
  const refusals = new Map<string, string>();
  for (const { summary, range } of JSON.parse(stdout).diagnostics) {
    if (!/^Duplicate local value/.test(summary)) refusals.set(range?.filename, summary);
  }
  expect(refusals.size / texts.length).toSatisfy((share: number) => share > 0.2 && share < 0.9);
  return texts.flatMap((text, index) => {
    const [path, problems] = [`${index}${extension}`, new Problems()];
    read({ path, text }, problems);
    const [ours, theirs] = [problems.errors[0]?.message, refusals.get(path)];
    return !ours === !theirs ? [] : `${JSON.stringify(text)}: ours ${ours}; theirs ${theirs}`;
  });
}

const TOP = bodySchema({ blocks: { locals: [], resource: ["type", "name"] } });

describe.skipIf(!tofu)("files are accepted and refused as OpenTofu does", () => {
  test("in the native syntax", async () => {
    // The inside of a resource is not interpreted until its provider is there.
    const texts = nativeTexts(4000, SEED).map((text, index) => `resource "a" "r${index}" {\n${text}\n}\n`);
    expect(
      await disagreements(texts, ".tf", (file, problems) => parseFile(file, problems).content(TOP, problems)),
    ).toEqual([]);
  });

  test("in JSON", async () => {
    const read = (file, problems: Problems) => {
      for (const { body } of parseFile(file, problems).content(TOP, problems).blocks) {
        for (const { name, range } of body.attributes(problems).values())
          if (!isIdentifier(name)) problems.add(range, "name");
      }
    };
    expect(await disagreements(jsonTexts(1000, SEED), ".tf.json", read)).toEqual([]);
  });
});
