import { mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { importModule } from "../../../src/host/typescript/import-module.ts";
import { describeFailure } from "../../../src/sdk/failure.ts";
import { environment, project, write } from "./project.ts";

const load = async (directory: string) => ({ ...(await importModule(directory, { environment })) });
const failure = (directory: string) => load(directory).then(() => expect.unreachable(), describeFailure);

describe("the TypeScript loader", () => {
  it.each([
    ["module", { import: "./src/index.ts" }],
    ["commonjs", { import: "./src/index.ts" }],
    ["module", { node: { import: "./src/index.ts" }, require: "./old.cjs" }],
  ])("runs, for a project of the type %s, a workspace package that exports %j", async (type, exports) => {
    const directory = project({
      "package.json": JSON.stringify({ type }),
      "index.ts": 'export { size } from "@shop/lib";',
      "lib/package.json": JSON.stringify({ name: "@shop/lib", type: "module", exports }),
      "lib/src/index.ts": 'export { size } from "./size.js";',
      "lib/src/size.ts": "enum Size { Small, Large } export const size: Size = Size.Large;",
      "lib/old.cjs": "exports.size = 0;",
    });
    mkdirSync(join(directory, "node_modules/@shop"), { recursive: true });
    symlinkSync(join(directory, "lib"), join(directory, "node_modules/@shop/lib"));
    expect(await load(directory)).toEqual({ size: 1 });
  });

  it("runs every form of import and export", async () => {
    const directory = project({
      "index.ts": `
        import answer, { count, bump as up, type Shape } from "./lib.js";
        import * as lib from "./lib";
        import legacy, { half } from "./legacy.cjs";
        import data from "./data.json" with { type: "json" };
        import old = require("./old");
        import "./effect";
        export * from "./more";
        export * as more from "./more/";
        export { count as live } from "./lib.ts";
        enum Size { Small, Large }
        up();
        const shadow = (count: number) => ({ count });
        export const { a, b: [c] } = { a: shadow(7), b: [{ count }] };
        export const text = \`
import x from "nothing";
export { y };
\`;
        export default [answer(), lib.count, lib["odd name"], legacy.half, half, data.n, old(), Size.Large, globalThis.effect];`,
      "lib.ts": `export let count = 0; export function bump() { count++; } export interface Shape {}
        const o = "o"; export { o as "odd name" }; export default function () { return 42; }`,
      "legacy.cjs": "#!/usr/bin/env node\nexports.half = 0.5;",
      "old.ts": 'import { sep } from "node:path"; export = () => sep;',
      "effect.ts": 'globalThis.effect = "ran"; export {};',
      "data.json": '\uFEFF{"n": 3}',
      "more/index.ts": "export const extra = 1;",
    });
    expect(await load(directory)).toEqual({
      default: [42, 1, "o", 0.5, 0.5, 3, "/", 1, "ran"],
      a: { count: 7 },
      c: { count: 1 },
      text: '\nimport x from "nothing";\nexport { y };\n',
      extra: 1,
      more: { extra: 1 },
      live: 1,
    });
  });

  it("allows top-level await anywhere, dynamic imports and circles", async () => {
    const directory = project({
      "index.ts": `import { slow } from "./slow"; import { viaB } from "./a";
        const name = "slow";
        const [x, y] = await Promise.all([import(\`./\${name}.ts\`), import("./slow")]);
        export const result = [slow, x === y, viaB];`,
      "slow.ts": "export const slow = await new Promise((done) => setTimeout(done, 1, 5));",
      "a.ts": 'export { viaB } from "./b"; export function hoisted() { return "h"; }',
      "b.ts": 'import { hoisted } from "./a"; export const viaB = hoisted();',
    });
    expect(await load(directory)).toEqual({ result: [5, true, "h"] });
  });

  it("gives each file its own place, and lets it declare those names itself", async () => {
    const directory = project({
      "index.ts": 'export * from "./sub/a"; export * from "./sub/b";',
      "sub/a.ts": 'export const a = [__dirname, import.meta.url, require("./c" + ".ts").c, require.resolve("./c")];',
      "sub/b.mts": "const __dirname = import.meta.dirname; const require = 1; export const b = [__dirname, require];",
      "sub/c.ts": "export const c = 1;",
    });
    const sub = join(directory, "sub");
    expect(await load(directory)).toEqual({
      a: [sub, pathToFileURL(`${sub}/a.ts`).href, 1, `${sub}/c.ts`],
      b: [sub, 1],
    });
  });

  it.each(["module", "commonjs"])("finds paths, subpath imports, packages and plinth in a %s project", async (type) => {
    const directory = project({
      "package.json": JSON.stringify({ type, imports: { "#gen/*": "./.gen/*.js" } }),
      "tsconfig.json": '{ "extends": "./config/base.json", /* comment */ }',
      "config/base.json": '{ "compilerOptions": { "target": "es2022", "paths": { "@lib/*": ["../lib/*"] } } }',
      "lib/one.ts":
        "class A { constructor() { this.n = 1; } } class B extends A { n!: number; } export const one = new B().n;",
      ".gen/two.js": 'import { Output } from "plinth"; export const two = typeof Output.create;',
      "node_modules/only-esm/package.json": '{ "type": "module", "exports": { "import": "./main.js" } }',
      "node_modules/only-esm/main.js": "export default await 3;",
      "node_modules/classic/index.js": "module.exports = () => 4;",
      "index.ts": `import { one } from "@lib/one"; import { two } from "#gen/two";
        import three from "only-esm"; import four from "classic";
        export const all = [one, two, three, four()];`,
    });
    expect(await load(directory)).toEqual({ all: [1, "function", 3, 4] });
  });

  it("goes by a named tsconfig file in place of the nearest", async () => {
    const directory = project({
      "tsconfig.json": "{}",
      "other.json": '{ "compilerOptions": { "baseUrl": "lib" } }',
      "lib/one.ts": "export const one = 1;",
      "index.ts": 'export { one } from "one";',
    });
    expect((await importModule(directory, { environment, tsconfig: join(directory, "other.json") })).one).toBe(1);
  });

  it("sees edits between two loads, and survives a damaged cache", async () => {
    const directory = project({ "index.ts": 'export { n } from "./n";', "n.ts": "export const n = 1;" });
    expect(await load(directory)).toEqual({ n: 1 });
    write(directory, { "n.ts": "export const n = 2;" });
    expect(await load(directory)).toEqual({ n: 2 });
    const cache = join(environment.PLINTH_HOME, "cache", "typescript");
    for (const name of readdirSync(cache)) writeFileSync(join(cache, name), "{");
    expect(await load(directory)).toEqual({ n: 2 });
  });

  it("clears old entries out of its cache when it adds one", async () => {
    const home = project({ "cache/typescript/old.json": "{}", "cache/typescript/recent.json": "{}" });
    const cache = join(home, "cache", "typescript");
    utimesSync(join(cache, "old.json"), 0, 0);
    await importModule(project({ "index.ts": "export const n = 1;" }), { environment: { PLINTH_HOME: home } });
    expect(readdirSync(cache).sort()).toEqual([expect.stringMatching(/^[0-9a-f]{64}\.json$/), "recent.json"]);
  });

  it.each([
    ["a BOM and CRLF", Buffer.from('\uFEFFexport const s =\r\n"é";\r\n')],
    ["UTF-16", Buffer.from('\uFEFFexport const s = "é";', "utf16le")],
  ])("reads a file with %s", async (_, bytes) => {
    expect(await load(project({ "index.ts": bytes }))).toEqual({ s: "é" });
  });

  it("shows an error's frames in the user's lines", async () => {
    const directory = project({
      "index.ts": 'import { fail } from "./lib";\n\ninterface Gone {\n  x: 1;\n}\n\nfail();',
      "lib.ts": "type A = 1;\n\n\nexport function fail(): never {\n\n      throw new Error('boom');\n}",
    });
    const [diagnostic] = await failure(directory);
    expect(diagnostic).toMatchObject({ message: "boom", source: { file: `${directory}/lib.ts`, line: 6, column: 13 } });
    expect(diagnostic!.detail).toContain(`${directory}/index.ts:7:1`);
  });

  it("leaves its own wrapper out of a trace", async () => {
    const directory = project({
      "index.js": 'import "./a";\nlet x;',
      "a.ts": 'require("./b");\nlet x;',
      "b.js": "null.x;\nlet y;",
    });
    const [diagnostic] = await failure(directory);
    expect(diagnostic!.detail!.match(/\w+\.[jt]s:\d+/g)).toEqual(["b.js:1", "a.ts:1"]);
  });

  it("shows a syntax error with its file, line and snippet", async () => {
    const directory = project({ "index.ts": 'import "./bad";', "bad.ts": '\nconst é = "é" +;' });
    expect(await failure(directory)).toMatchObject([
      {
        message: 'syntax error: unexpected ";"',
        detail: '2 | const é = "é" +;\n  |                ^',
        source: { file: `${directory}/bad.ts`, line: 2, column: 16 },
      },
    ]);
  });

  it.each([
    [{ "index.ts": '\nimport "./gone";' }, /cannot find the module "\.\/gone"/, "index.ts"],
    [{ "index.mts": 'import "gone";' }, /cannot find the module "gone"/, "index.mts"],
    [{ "index.js": 'require("./a");', "a.ts": "await 1;" }, /top-level `await`/, "a.ts"],
    [{ "index.ts": "", "tsconfig.json": '{"extends": "./gone.json"}' }, /gone\.json/, "tsconfig.json"],
    [{ "index.ts": Buffer.from('const s = "é";', "latin1") }, /not UTF-8/, "index.ts"],
  ])("names the file that cannot be loaded (%#)", async (files, message, file) => {
    const directory = project(files);
    const [diagnostic] = await failure(directory);
    expect(diagnostic!.message).toMatch(message);
    expect(diagnostic!.source!.file).toBe(join(directory, file));
  });

  it.each([
    ["index.ts", "#aws", "plinth add"],
    ["index.mts", "#aws/Vpc", "plinth add"],
    ["index.ts", "#tls/PrivatKey", 'Did you mean "#tls/PrivateKey"?'],
    ["index.ts", "kit/hidden", "`exports`"],
  ])("gives the line and the way out when %s imports %s", async (file, specifier, hint) => {
    const directory = project({
      [file]: `\nimport "${specifier}";`,
      "package.json": JSON.stringify({ imports: { "#tls": "./tls/index.js", "#tls/*": "./tls/*.js" } }),
      "tls/index.js": "",
      "tls/PrivateKey.js": "",
      "node_modules/kit/package.json": '{ "exports": "./index.js" }',
    });
    expect(await failure(directory)).toMatchObject([
      { message: `cannot find the module "${specifier}"`, hint: expect.stringContaining(hint), source: { line: 2 } },
    ]);
  });
});

describe("an imported name that is not exported", () => {
  const lib = "export const protect = true; export interface Shape {}";

  it.each([
    ["a file", '\nimport { protekt } from "./lib"; export const a = [protekt];', "protekt", "protect"],
    ["a built-in module", '\nimport { readFil as read } from "node:fs"; read;', "readFil", "readFile"],
    ["a package", '\nimport { Fille } from "plinth/local"; new Fille();', "Fille", "File"],
  ])("by %s is an error with its line", async (_, source, wrong, right) => {
    expect(await failure(project({ "index.ts": source, "lib.ts": lib }))).toMatchObject([
      {
        message: expect.stringContaining(`has no export \`${wrong}\``),
        hint: `Did you mean "${right}"?`,
        source: { line: 2 },
      },
    ]);
  });

  it("is allowed for a type that is passed on, in a circle, and from plain CommonJS", async () => {
    const directory = project({
      "index.ts": `export * from "./early"; export * from "./lib"; export { Shape } from "./lib";
        import { later, set } from "./legacy.cjs"; set(); export const value = later;`,
      "early.ts": 'import { protect } from "./index"; export const read = () => protect;',
      "legacy.cjs": "exports.set = () => { exports.later = 1; };",
      "lib.ts": lib,
    });
    const { read, value } = await load(directory);
    expect([(read as () => unknown)(), value]).toEqual([true, 1]);
  });
});

it.each([
  ["one()", "TypeError: one is not a function"],
  ["lib.run()", "TypeError: lib.run is not a function"],
])("an error in %s names what the user wrote", async (call, message) => {
  const files = {
    "index.ts": `import lib, { one } from "./lib"; ${call};`,
    "lib.ts": "export const one = 1; export default {};",
  };
  expect(await failure(project(files))).toMatchObject([{ message }]);
});
