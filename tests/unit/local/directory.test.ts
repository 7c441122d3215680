import { mkdirSync, rmdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "./support.ts";

test("a folder with foreign files in it stays, unless `forceDestroy` is set", async () => {
  const disk = scratch();
  const first = await disk.run();
  const careful = await first.folder("a").apply({ path: "a" });
  const forced = await first.folder("b").apply({ path: "b", forceDestroy: true });
  disk.write("a/theirs", "");
  symlinkSync("../a", disk.path("b/link"));
  const run = await disk.run();
  await run.folder("a").delete(careful);
  await run.folder("b").delete(forced);
  expect(disk.list()).toEqual(["a", "a/theirs"]);
  expect(run.logs).toMatchObject([{ severity: "warning", message: expect.stringContaining('"a" is not empty') }]);
});

test("`forceDestroy` spares the files of resources that the program still has", async () => {
  const disk = scratch();
  const first = await disk.run();
  const folder = await first.folder().apply({ path: "a", forceDestroy: true });
  const file = await first.file().apply({ path: "a/f", content: "" });
  const run = await disk.run();
  await run.file().plan({ path: "a/f", content: "" }, file);
  await run.folder().delete(folder);
  expect(disk.list()).toEqual(["a", "a/f"]);
});

test("a folder that exists is refused, or with `allowExisting` used and never deleted", async () => {
  const disk = scratch();
  mkdirSync(disk.path("a"));
  const folder = (await disk.run()).folder();
  await expect(folder.apply({ path: "a" })).rejects.toThrow("already exists");
  const state = await folder.apply({ path: "a", allowExisting: true, forceDestroy: true });
  await (await disk.run()).folder().delete(state);
  expect(disk.list()).toEqual(["a"]);
});

test("a file and its folder need no dependency, in either order", async () => {
  const disk = scratch();
  const first = await disk.run();
  const file = await first.file().apply({ path: "x/a/f", content: "" });
  const folder = await first.folder().apply({ path: "x/a", mode: "0700" });
  expect(disk.mode("x/a")).toBe("700");
  const run = await disk.run();
  await run.folder().delete(folder);
  await run.file().delete(file);
  expect(disk.list()).toEqual([]);
});

test("deleting the last file in a folder that is a resource leaves the folder", async () => {
  const disk = scratch();
  const first = await disk.run();
  const file = await first.file().apply({ path: "a/f", content: "" });
  const folder = await first.folder().apply({ path: "a" });
  const run = await disk.run();
  await run.folder().plan({ path: "a" }, folder);
  await run.file().delete(file);
  expect(disk.list()).toEqual(["a"]);
});

test("a link in a folder's place is left alone, with what it leads to", async () => {
  const disk = scratch();
  const state = await (await disk.run()).folder().apply({ path: "a", forceDestroy: true });
  rmdirSync(disk.path("a"));
  mkdirSync(disk.path("b"));
  disk.write("b/theirs", "kept");
  symlinkSync("b", disk.path("a"));
  await (await disk.run()).folder().delete(state);
  expect(disk.read("a/theirs")).toBe("kept");
});

test("an interrupted create is ours only if the folder is empty", async () => {
  const disk = scratch();
  const folder = (await disk.run()).folder();
  expect(await folder.recover({ path: "a" })).toEqual({ found: "nothing" });
  mkdirSync(disk.path("a"));
  expect(await folder.recover({ path: "a" })).toMatchObject({ found: "ours", state: { id: "a" } });
  disk.write("a/theirs", "");
  expect(await folder.recover({ path: "a" })).toEqual({ found: "unsure" });
});
