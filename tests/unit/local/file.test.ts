import { chmodSync, lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { AssetValue, isSecret, secretOf } from "../../../src/model/value.ts";
import { serveHttp } from "../../support/http-server.ts";
import { scratch } from "./support.ts";

const hello = { path: "a.txt", content: "hello" };

describe("content", () => {
  test("text, bytes and assets are written exactly", async () => {
    const disk = scratch();
    disk.write("from é.txt", "\uFEFFa\r\n");
    const run = await disk.run();
    await run.file("1").apply({ path: "1", content: "\uFEFFé\r\n" });
    await run.file("2").apply({ path: "2", contentBase64: "AP8=" });
    await run.file("3").apply({ path: "3", source: new AssetValue({ path: "from é.txt" }) });
    await run.file("4").apply({ path: "4", source: new AssetValue({ uri: pathToFileURL(disk.path("1")).href }) });
    await run.file("5").apply({ path: "5", content: "" });
    expect(["1", "3", "4", "5"].map(disk.read)).toEqual(["\uFEFFé\r\n", "\uFEFFa\r\n", "\uFEFFé\r\n", ""]);
    expect([...readFileSync(disk.path("2"))]).toEqual([0, 255]);
  });

  test("a remote asset comes through the proxy, and a failure shows no credentials", async () => {
    const origin = await serveHttp((_, response) => response.end("direct"));
    const proxy = await serveHttp(({ url }, response) =>
      response.writeHead(url?.endsWith("/logo") ? 200 : 404).end("by proxy"),
    );
    const disk = scratch({ HTTP_PROXY: proxy });
    const run = await disk.run();
    await run.file("1").apply({ path: "1", source: new AssetValue({ uri: `${origin}/logo` }) });
    expect(disk.read("1")).toBe("by proxy");

    const source = new AssetValue({ uri: `${origin.replace("//", "//me:hunter2@")}/gone?token=hunter2` });
    const failure = run.file("2").apply({ path: "2", source });
    await expect(failure).rejects.toThrow("answered 404");
    await expect(failure).rejects.not.toThrow("hunter2");
  });

  test("exactly one source of content is needed, and it has to be readable", async () => {
    const file = (await scratch().run()).file();
    await expect(file.preview({ path: "a" })).rejects.toThrow("`content` is required");
    await expect(file.preview({ ...hello, contentBase64: "AA" })).rejects.toThrow("together with `content`");
    await expect(file.preview({ path: "a", contentBase64: "$$" })).rejects.toThrow("must be base64");
    await expect(file.preview({ path: "a", source: new AssetValue({ path: "no" }) })).rejects.toThrow("no such file");
  });

  test("a mode is set whatever the umask, and secret content is private, as is its hash", async () => {
    const disk = scratch();
    const run = await disk.run();
    await run.file("open").apply({ ...hello, mode: "0777" });
    const state = await run.file("key").apply({ path: "key", content: secretOf("1234") });
    expect([disk.mode("a.txt"), disk.mode("key")]).toEqual(["777", "600"]);
    expect([state.outputs.sha256, state.outputs.size].map(isSecret)).toEqual([true, true]);
  });
});

describe("drift", () => {
  test("a refresh sees edited text and a changed mode, and the next update repairs both", async () => {
    const disk = scratch();
    const inputs = { ...hello, mode: "644" };
    const made = await (await disk.run()).file().apply(inputs);
    disk.write("a.txt", "edited");
    chmodSync(disk.path("a.txt"), 0o600);
    const file = (await disk.run()).file();
    const seen = await file.read(made);
    expect(seen?.inputs).toMatchObject({ content: "edited", mode: "0600" });
    await file.apply(inputs, seen);
    expect([disk.read("a.txt"), disk.mode("a.txt")]).toEqual(["hello", "644"]);
  });

  test.each([
    ["bytes that are no text", Buffer.from([255, 254])],
    ["more text than the state should hold", Buffer.alloc(1024 * 1024 + 1, "a")],
  ])("an edit to %s shows in the hash", async (_, bytes) => {
    const disk = scratch();
    const file = (await disk.run()).file();
    const made = await file.apply(hello);
    disk.write("a.txt", bytes);
    const seen = await file.read(made);
    expect(await file.plan(hello, seen)).toMatchObject({ action: "update", changes: [{ path: ["sha256"] }] });
    await file.apply(hello, seen);
    expect(disk.read("a.txt")).toBe("hello");
  });

  test("edited secret content stays secret", async () => {
    const disk = scratch();
    const file = (await disk.run()).file();
    const made = await file.apply({ path: "a", content: secretOf("first secret") });
    disk.write("a", "second secret");
    expect(JSON.stringify(await file.read(made))).not.toContain("second");
  });
});

describe("files that it did not make", () => {
  test("one that exists is a warning in a preview and an error in an update, unless `overwrite` is set", async () => {
    const disk = scratch();
    disk.write("a.txt", "theirs");
    const run = await disk.run();
    await run.file().preview(hello);
    expect(run.logs).toMatchObject([{ severity: "warning", message: expect.stringContaining("already exists") }]);
    await expect(run.file().plan(hello)).rejects.toThrow("already exists");
    expect(disk.read("a.txt")).toBe("theirs");
    await run.file().apply({ ...hello, overwrite: true });
    expect(disk.read("a.txt")).toBe("hello");
  });

  test("one that appears between the plan and the create is not overwritten", async () => {
    const disk = scratch();
    const run = await disk.run();
    const file = run.file();
    const plan = await file.plan(hello);
    disk.write("a.txt", "theirs");
    await expect(run.provider.apply(file.request(hello), plan, run.context())).rejects.toThrow("already exists");
    expect(disk.read("a.txt")).toBe("theirs");
  });

  test("one that was changed since it was last seen is neither updated nor deleted", async () => {
    const disk = scratch();
    const made = await (await disk.run()).file().apply(hello);
    disk.write("a.txt", "theirs");
    const run = await disk.run();
    await expect(run.file().apply({ ...hello, content: "new" }, made)).rejects.toThrow("--refresh");
    await run.file().delete(made);
    expect(disk.read("a.txt")).toBe("theirs");
    expect(run.logs.at(-1)?.message).toContain("left in place");
  });

  test("a link in its place is never followed", async () => {
    const disk = scratch();
    const made = await (await disk.run()).file().apply(hello);
    disk.write("target", "hello");
    rmSync(disk.path("a.txt"));
    symlinkSync("target", disk.path("a.txt"));
    const file = (await disk.run()).file();
    expect(await file.read(made)).toBeUndefined();
    await file.delete(made);
    await expect(file.apply(hello)).rejects.toThrow("is a symbolic link");
    await file.apply({ path: "a.txt", content: "new", overwrite: true });
    expect([lstatSync(disk.path("a.txt")).isFile(), disk.read("target")]).toEqual([true, "hello"]);
  });

  test("a folder in its place is refused even with `overwrite`", async () => {
    const disk = scratch();
    mkdirSync(disk.path("a.txt"));
    await expect((await disk.run()).file().apply({ ...hello, overwrite: true })).rejects.toThrow("is a folder");
  });
});

describe("paths", () => {
  test("a path cannot leave the root, by `..`, by being absolute or through a link", async () => {
    const disk = scratch();
    mkdirSync(disk.path("root"));
    mkdirSync(disk.path("beside"));
    symlinkSync("../beside", disk.path("root/link"));
    const file = (await disk.run({ root: "root" })).file();
    await expect(file.apply({ ...hello, path: "../a" })).rejects.toThrow("is outside");
    await expect(file.apply({ ...hello, path: disk.path("a") })).rejects.toThrow("is outside");
    await expect(file.apply({ ...hello, path: "link/new/a" })).rejects.toThrow("through a link");
    await expect(file.apply({ ...hello, path: "." })).rejects.toThrow("is the provider's root");
    expect((await file.apply({ ...hello, path: "..a" })).id).toBe("..a");
  });

  test("a file or a broken link where a folder is needed is refused", async () => {
    const disk = scratch();
    disk.write("file", "");
    symlinkSync("missing", disk.path("link"));
    const file = (await disk.run()).file();
    for (const path of ["file/a", "file/b/a", "link/a", "link/b/a"])
      await expect(file.apply({ ...hello, path })).rejects.toThrow("is not a folder");
    expect(disk.list()).toEqual(["file", "link"]);
  });

  test("two resources cannot share a path, however it is spelled", async () => {
    const run = await scratch().run();
    await run.file("one").preview(hello);
    await expect(run.file("two").preview({ ...hello, path: "./b/../a.txt" })).rejects.toThrow('File "one"');
  });

  test("another spelling of the path is an update, and another spelling of the root is the same place", async () => {
    const run = await scratch().run();
    const made = await run.file().apply(hello);
    expect((await run.file().plan({ ...hello, path: "./a.txt" }, made)).action).toBe("update");
    expect(await run.diffConfig({ root: "out" }, { root: "./out/" })).toBe("same");
    expect(await run.diffConfig({}, { root: "out" })).toBe("different");
  });

  test("a replacement at the same path deletes first, and survives if it is told to create first", async () => {
    const disk = scratch();
    const old = await (await disk.run()).file().apply(hello);
    const file = (await disk.run()).file();
    expect((await file.plan(hello, old)).deleteBeforeReplace).toBe(true);
    await file.apply(hello);
    await file.delete(old);
    expect(disk.read("a.txt")).toBe("hello");
  });

  test("deleting a resource spares a file that another has taken over", async () => {
    const disk = scratch();
    const old = await (await disk.run()).file("old").apply(hello);
    const run = await disk.run();
    await run.file("new").apply({ ...hello, overwrite: true });
    await run.file("old").delete(old);
    expect(disk.read("a.txt")).toBe("hello");
  });

  test("folders made on the way go with the last file in them, and those that were there stay", async () => {
    const disk = scratch();
    mkdirSync(disk.path("theirs"));
    const first = await disk.run();
    const a = await first.file("a").apply({ ...hello, path: "theirs/x/y/a" });
    const b = await first.file("b").apply({ ...hello, path: "theirs/x/b" });
    await (await disk.run()).file("a").delete(a);
    expect(disk.list()).toEqual(["theirs", "theirs/x", "theirs/x/b"]);
    await (await disk.run()).file("b").delete(b);
    expect(disk.list()).toEqual(["theirs"]);
  });
});

describe("import and recovery", () => {
  test("an import describes text as text and other bytes as base64", async () => {
    const disk = scratch();
    disk.write("text", "héllo");
    disk.write("bytes", Buffer.from([0, 255]));
    const file = (await disk.run()).file();
    expect((await file.import("./text"))?.inputs).toEqual({ path: "text", content: "héllo" });
    expect((await file.import("bytes"))?.inputs).toEqual({ path: "bytes", contentBase64: "AP8=" });
  });

  test("an interrupted create is resolved by what is on disk", async () => {
    const disk = scratch();
    const file = (await disk.run()).file();
    expect(await file.recover(hello)).toEqual({ found: "nothing" });
    disk.write("a.txt", "hello");
    expect(await file.recover(hello)).toMatchObject({ found: "ours", state: { id: "a.txt", outputs: { size: 5 } } });
    disk.write("a.txt", "theirs");
    expect(await file.recover(hello)).toEqual({ found: "unsure" });
  });
});
