import { existsSync, lstatSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { fromBufferPromise } from "yauzl";
import { hashAssets } from "../../../src/engine/resolve/assets.ts";
import { ArchiveValue, AssetValue, secretOf, type Value } from "../../../src/model/value.ts";
import { usingFiles, withPaths } from "../../../src/providers/terraform/resource/files.ts";
import { temporaryFolder } from "../../support/terraform-driver.ts";
import { catalogOf } from "../../support/terraform-schema.ts";

const { resources } = catalogOf("aws", { resources: { aws_lambda_function: { filename: { type: "string" } } } });
const lambda = resources.find("aws:lambda/function:Function");

async function written(code: Value, directory: string) {
  const inputs = await hashAssets({ code }, directory);
  const path = join(directory, String(withPaths(lambda, inputs).code));
  expect(existsSync(path)).toBe(false);
  await usingFiles(lambda, inputs, directory, async () => {});
  return path;
}

describe("an asset where the provider wants a path", () => {
  it("becomes a zip of its texts and folders, written only when it is applied", async () => {
    const directory = temporaryFolder();
    mkdirSync(join(directory, "src", "a é"), { recursive: true });
    writeFileSync(join(directory, "src", "a é", "b.js"), "b");
    const assets = { "main.js": new AssetValue({ text: "main" }), ".": new ArchiveValue({ path: "src" }) };
    const zip = await fromBufferPromise(readFileSync(await written(new ArchiveValue({ assets }), directory)));
    const files: Record<string, string> = {};
    for await (const entry of zip.eachEntry()) {
      files[entry.fileName] = String(await buffer(await zip.openReadStreamPromise(entry)));
    }
    expect(files).toEqual({ "a é/b.js": "b", "main.js": "main" });
  });

  it("is copied if it is a zip already, and is cleared away after a day", async () => {
    const directory = temporaryFolder();
    writeFileSync(join(directory, "code.zip"), "packed");
    const old = await written(new ArchiveValue({ path: "code.zip" }), directory);
    expect(readFileSync(old, "utf8")).toBe("packed");
    utimesSync(old, 0, 0);
    await written(new AssetValue({ text: "new" }), directory);
    expect(existsSync(old)).toBe(false);
  });

  it("is on disk only while it is in use if it is secret, however that ends", async () => {
    const directory = temporaryFolder();
    const inputs = await hashAssets({ code: secretOf(new AssetValue({ text: "canary" })) }, directory);
    const path = join(directory, String(withPaths(lambda, inputs).code));
    const failing = usingFiles(lambda, inputs, directory, async () => {
      await usingFiles(lambda, inputs, directory, async () => {});
      // So a kill leaves nothing but the link in the project.
      expect(lstatSync(path).isSymbolicLink()).toBe(true);
      throw new Error(readFileSync(path, "utf8"));
    });
    await expect(failing).rejects.toThrow(/^canary$/);
    expect(existsSync(path)).toBe(false);
  });

  it("is refused if it is remote or a tar file", () => {
    expect(() => withPaths(lambda, { code: new ArchiveValue({ uri: "s3://a/b" }) })).toThrow("not supported");
    expect(() => withPaths(lambda, { code: new ArchiveValue({ path: "a.tgz" }, "00") })).toThrow("not supported");
  });
});
