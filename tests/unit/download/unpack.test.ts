import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { draftBeside, unpackArchive } from "../../../src/packages/download/unpack.ts";
import { tarballOf, zipOf } from "../../support/archives.ts";

function place(bytes: Buffer) {
  const root = mkdtempSync(join(tmpdir(), "plinth-unpack-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFileSync(join(root, "archive"), bytes);
  return { root, archive: join(root, "archive"), out: join(root, "out") };
}

describe.each([
  ["a zip", zipOf],
  ["a tarball", tarballOf],
])("%s", (_, pack) => {
  test("unpacks with its folders, links and executable bits, and without set-user-ID", async () => {
    const { archive, out } = place(
      await pack([
        { name: "bin/run me", content: "#!/bin/sh", mode: 0o4755 },
        { name: "lib/é.txt", content: "x".repeat(600_000) },
        { name: "bin/data", symlink: "../lib/é.txt" },
      ]),
    );
    await unpackArchive(archive, out);
    expect(readFileSync(join(out, "bin/data"), "utf8")).toHaveLength(600_000);
    expect(statSync(join(out, "bin/run me")).mode & 0o4100).toBe(0o100);
    expect(statSync(join(out, "lib/é.txt")).mode & 0o111).toBe(0);
  });

  test.each([
    ["an entry that climbs out", () => [{ name: "../escaped" }]],
    ["an absolute entry", (root: string) => [{ name: join(root, "escaped") }]],
    ["a link that climbs out", () => [{ name: "a/link", symlink: "../../escaped" }]],
    ["an absolute link", (root: string) => [{ name: "link", symlink: root }]],
    [
      "a link that climbs out through another",
      () => [
        { name: "a/b/top", symlink: "../.." },
        { name: "link", symlink: "a/b/top/../escaped" },
      ],
    ],
    [
      "a link placed inside another",
      () => [
        { name: "a/b/top", symlink: "../.." },
        { name: "a/b/top/link", symlink: "../escaped" },
      ],
    ],
  ])("with %s is refused and leaves nothing", async (_, entries) => {
    const { root, archive, out } = place(Buffer.alloc(0));
    writeFileSync(archive, await pack([{ name: "fine" }, ...entries(root)]));
    await expect(unpackArchive(archive, out)).rejects.toThrow(/could not unpack/);
    expect(readdirSync(root)).toEqual(["archive"]);
  });

  test("past a limit is refused", async () => {
    const { archive, out } = place(await pack([{ name: "a", content: "x".repeat(5000) }, { name: "b" }]));
    await expect(unpackArchive(archive, out, { maxBytes: 1000 })).rejects.toThrow(/limit of 1 kB/);
    await expect(unpackArchive(archive, out, { maxEntries: 1 })).rejects.toThrow(/limit of 1 entries/);
  });

  test("cut short is refused", async () => {
    const { archive, out } = place((await pack([{ name: "a", content: "hello" }])).subarray(0, -12));
    await expect(unpackArchive(archive, out)).rejects.toThrow(/could not unpack/);
    expect(existsSync(out)).toBe(false);
  });

  test("unpacked several times at once gives one whole folder", async () => {
    const { root, archive, out } = place(await pack([{ name: "a", content: "hello" }]));
    await Promise.all([1, 2, 3].map(() => unpackArchive(archive, out)));
    expect(readdirSync(root, { recursive: true })).toEqual(["archive", "out", "out/a"]);
  });

  test("that fails its caller's check is not kept", async () => {
    const { root, archive, out } = place(await pack([{ name: "a" }]));
    await expect(unpackArchive(archive, out, { prepare: () => Promise.reject(new Error("no")) })).rejects.toThrow("no");
    expect(readdirSync(root)).toEqual(["archive"]);
  });
});

test("a hard link is kept inside the folder and refused outside it", async () => {
  const inside = place(
    await tarballOf([
      { name: "./a", content: "hello" },
      { name: "b", hardlink: "a" },
    ]),
  );
  await unpackArchive(inside.archive, inside.out);
  expect(readFileSync(join(inside.out, "b"), "utf8")).toBe("hello");
  const outside = place(await tarballOf([{ name: "b", hardlink: "../archive" }]));
  await expect(unpackArchive(outside.archive, outside.out)).rejects.toThrow(/outside its folder/);
});

test("a zip entry with a flipped byte is refused", async () => {
  const bytes = await zipOf([{ name: "a", content: "hello" }]);
  bytes.write("j", bytes.indexOf("hello"));
  const { archive, out } = place(bytes);
  await expect(unpackArchive(archive, out)).rejects.toThrow(/"a" is damaged/);
});

test("a web page in place of an archive is refused", async () => {
  const { archive, out } = place(Buffer.from("<html>"));
  await expect(unpackArchive(archive, out)).rejects.toThrow(/neither a zip nor a tar.gz/);
});

test("what a killed process left long ago is cleared, and another's work in progress is not", async () => {
  const { archive, out } = place(await zipOf([{ name: "a" }]));
  const [old, fresh] = [draftBeside(out), draftBeside(out)];
  for (const draft of [old, fresh]) writeFileSync(draft, "");
  utimesSync(old, 0, 0);
  await unpackArchive(archive, out);
  expect([existsSync(old), existsSync(fresh)]).toEqual([false, true]);
});
