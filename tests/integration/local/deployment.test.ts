import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { asset, definePackage, interpolate, isUnknown, t } from "plinth";
import * as local from "plinth/local";
import { expect, test } from "vitest";
import type { RunResult } from "../../../src/engine/operations/options.ts";
import { packageFromDefinition } from "../../../src/providers/module/package.ts";
import { inlineProgram } from "../../../src/sdk/program.ts";
import { localStack } from "./local-stack.ts";

const project = () => localStack((_, host) => packageFromDefinition(sites, host));

const changes = ({ steps }: RunResult) =>
  steps
    .filter(({ op, type }) => op !== "same" && type.startsWith("local:"))
    .map(({ op, name }) => `${op} ${name}`)
    .sort();

const sites = definePackage({
  name: "sites",
  components: {
    Site: {
      inputs: { title: t.string(), pages: t.list(t.string()).plain() },
      outputs: { home: t.string(), drafts: t.resource<local.Provider>() },
      construct({ title, pages }, { name, self }) {
        const [home] = pages.map(
          (path) => new local.File(`${name}-${path}`, { path, content: title }, { parent: self }),
        );
        return { home: home!.path, drafts: new local.Provider(`${name}-drafts`, { root: "drafts" }, { parent: self }) };
      },
      methods: {
        link: {
          inputs: { text: t.string() },
          outputs: { link: t.string() },
          call: ({ text }, { self }) => ({ link: interpolate`${text}: ${self.home}` }),
        },
      },
    },
  },
});

test("edited and removed files are repaired after a refresh, also once the project has moved", async () => {
  const app = project();
  const program = inlineProgram(() => {
    const folder = new local.Directory("site", { path: "out/site" });
    new local.File("text", { path: interpolate`${folder.path}/text`, content: "text" });
    new local.File("copy", { path: "out/copy", source: new asset.FileAsset("original") });
    new local.File("gone", { path: "out/gone", content: new local.RandomId("id").hex });
  });
  writeFileSync(app.path("original"), "original");
  await app.up(program);
  const id = app.read("out/gone");
  app.move();
  await app.refresh();
  expect(changes(await app.up(program))).toEqual([]);

  for (const name of ["out/site/text", "out/copy"]) writeFileSync(app.path(name), "edited");
  rmSync(app.path("out/gone"));
  await app.refresh();
  expect(changes(await app.up(program))).toEqual(["create gone", "update copy", "update text"]);
  expect(["out/site/text", "out/copy", "out/gone"].map(app.read)).toEqual(["text", "original", id]);
  writeFileSync(app.path("original"), "newer");
  expect(changes(await app.up(program))).toEqual(["update copy"]);
  await app.destroy();
  expect(app.list()).toEqual(["original"]);
});

test.each([undefined, false])(
  "a file outlives its replacement, with deleteBeforeReplace %s",
  async (deleteBeforeReplace) => {
    const app = project();
    const program = inlineProgram(
      () => void new local.File("a", { path: "x/a", content: "a" }, { deleteBeforeReplace }),
    );
    await app.up(program);
    expect(changes(await app.up(program, { replace: ["a"] }))).toEqual(["delete-replaced a", "replace a"]);
    expect(app.read("x/a")).toBe("a");
    await app.destroy();
    expect(app.list()).toEqual([]);
  },
);

test("another root moves resources there, and takes over nothing that it finds", async () => {
  const app = project();
  const under = (root: string) =>
    inlineProgram(() => {
      const provider = new local.Provider("disk", { root });
      new local.Directory("folder", { path: "folder", forceDestroy: true }, { provider });
      new local.File("file", { path: "file", content: "a" }, { provider });
    });
  await app.up(under("one"));
  expect(changes(await app.up(under("./one/")))).toEqual([]);
  await app.up(under("two"));
  expect(app.list()).toEqual(["two", "two/file", "two/folder"]);
  mkdirSync(app.path("three/folder"), { recursive: true });
  await expect(app.up(under("three"))).rejects.toThrow("already exists");
  expect(existsSync(app.path("two/folder"))).toBe(true);
});

test("a file is adopted with `import`, and only read with `id`", async () => {
  const app = project();
  for (const name of ["adopted", "read"]) writeFileSync(app.path(name), name);
  const program = inlineProgram(() => {
    new local.File("adopted", { path: "adopted", content: "adopted" }, { import: "adopted" });
    return { content: new local.File("read", { path: "read" }, { id: "read" }).content };
  });
  expect((await app.up(program)).summary.outputs).toEqual({ content: "read" });
  await app.destroy();
  expect(app.list()).toEqual(["read"]);
});

test("with an unknown root, a preview knows a file's path and not its hash", async () => {
  const program = inlineProgram(() => {
    const provider = new local.Provider("disk", { root: new local.RandomId("id").hex });
    const { path, sha256 } = new local.File("a", { path: "a", content: "a" }, { provider });
    return { path, sha256 };
  });
  const { outputs } = (await project().preview(program)).summary;
  expect([outputs.path, isUnknown(outputs.sha256)]).toEqual(["a", true]);
});

test("a packaged component passes on its provider, has methods, and hands back a provider of its own", async () => {
  const app = project();
  const program = inlineProgram(() => {
    const provider = new local.Provider("disk", { root: "public" });
    const site = new sites.Site("site", { title: new local.RandomId("id").hex, pages: ["home"] }, { provider });
    site.drafts.apply((drafts) => new local.File("draft", { path: "draft", content: "" }, { provider: drafts }));
    return { link: site.link({ text: "see" }).link };
  });
  expect((await app.up(program)).summary.outputs).toEqual({ link: "see: home" });
  expect(app.list()).toEqual(["drafts", "drafts/draft", "public", "public/home"]);
  expect((await app.up(program)).summary.changed).toBe(false);
  await app.destroy();
  expect(app.list()).toEqual([]);
});
