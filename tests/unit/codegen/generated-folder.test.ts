import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { snakeCase } from "../../../src/codegen/names.ts";
import { pythonBindings } from "../../../src/codegen/python/index.ts";
import { typescriptBindings } from "../../../src/codegen/typescript/index.ts";
import { GeneratedFolder } from "../../../src/packages/bindings/generated-folder.ts";
import { awkwardSchema, schemaOf } from "../../support/awkward-schema.ts";

const bindings = (...names: string[]) =>
  typescriptBindings(
    schemaOf(
      "p",
      names.map((name) => ({ token: `p:${name}` })),
    ),
  );

function scratch() {
  const path = mkdtempSync(join(tmpdir(), "plinth-generated-"));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return { folder: new GeneratedFolder(path), at: (name: string) => join(path, name) };
}

test("regeneration removes stale files and empty folders, and never a user's file", async () => {
  const { folder, at } = scratch();
  await folder.write(bindings("index:Kept", "gone:Old", "shared:Old", "index:Replaced"), "1");
  writeFileSync(at("shared/notes.txt"), "mine");
  writeFileSync(at("Replaced.js"), "mine");
  await folder.write(bindings("index:Kept"), "2");
  const names = ["Kept.js", "gone", "shared/Old.js", "shared/notes.txt", "Replaced.js", "Replaced.d.ts"];
  expect(names.filter((name) => existsSync(at(name)))).toEqual(["Kept.js", "shared/notes.txt", "Replaced.js"]);
  expect([await folder.stamp(), await folder.isWhole()]).toEqual(["2", true]);
  rmSync(at("Kept.d.ts"));
  expect(await folder.isWhole()).toBe(false);
});

test("a user's file with the name of a binding stops generation before anything is written", async () => {
  const { folder, at } = scratch();
  writeFileSync(at("Thing.js"), "mine");
  await expect(folder.write(bindings("index:Thing"), "1")).rejects.toThrow(/Thing.js is in the way/);
  expect([readFileSync(at("Thing.js"), "utf8"), existsSync(at("Provider.js"))]).toEqual(["mine", false]);
});

test.each([typescriptBindings, pythonBindings])(
  "%o names files that are safe and differ by more than case",
  (generate) => {
    const paths = [...generate(awkwardSchema)].map(({ path }) => path.toLowerCase());
    expect(new Set(paths).size).toBe(paths.length);
    expect(paths.filter((path) => !/^(\w+\/)*\w+(\.\w+)+$/.test(path))).toEqual([]);
  },
);

test("Python names split acronyms and digits as Pulumi's SDKs do", () => {
  const names = ["s3BucketName", "ipv6CidrBlock", "podIPs", "podCIDRSet", "enableDNS", "sha256Hash", "x509"];
  expect(names.map(snakeCase).join(" ")).toBe(
    "s3_bucket_name ipv6_cidr_block pod_ips pod_cidr_set enable_dns sha256_hash x509",
  );
});
