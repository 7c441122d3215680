// Builds dist/. All of src/ becomes one file, which V8 can load from a code cache, and in which a module behind an
// `import()` still runs on first use only. The files that are imported or started by name are a few lines each.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { init, parse } from "es-module-lexer";
import { build } from "esbuild";
import { licences } from "./licences.mjs";
import { buildVendor, vendorPlugin } from "./vendor.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** What users import: dist/NAME.js, and dist/NAME.cjs. */
const libraries = {
  sdk: "src/sdk/index.ts",
  local: "src/providers/local/index.ts",
  kubernetes: "src/providers/kubernetes/index.ts",
  api: "src/api/index.ts",
  testing: "src/testing/index.ts",
};

/** What runs as a process: dist/bin/NAME.js. */
const executables = {
  plinth: "src/cli/main.ts",
  shim: "src/cli/shim/main.ts",
  "program-host": "src/runtimes/plinth/child.ts",
};

/** What runs inside a Pulumi program or plugin, and needs little of ours: dist/NAME.js, a bundle of its own. */
const guests = {
  "nodejs-program": "src/runtimes/nodejs/child/program.ts",
  "nodejs-plugin": "src/runtimes/nodejs/child/plugin.ts",
};

/** A folder with a buf.gen.yaml holds .proto files, whose codecs are generated into gen/ beside it. */
for (const template of readdirSync("src", { recursive: true }).filter((name) => name.endsWith("buf.gen.yaml"))) {
  const protos = join("src", dirname(template));
  const generated = join(protos, "..", "gen");
  const newest = Math.max(...readdirSync(protos).map((name) => statSync(join(protos, name)).mtimeMs));
  if (existsSync(generated) && statSync(generated).mtimeMs > newest) continue;
  rmSync(generated, { recursive: true, force: true });
  const args = ["generate", protos, "--template", join("src", template), "--output", generated];
  execFileSync("node_modules/.bin/buf", args, { stdio: "inherit" });
}

// A library in `dependencies` is loaded from node_modules. All others are bundled: the heavy ones by vendor.mjs, and the
// small ones with our own code.
const external = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies);

const forNode = {
  bundle: true,
  platform: "node",
  target: "node20.20",
  external,
  mainFields: ["module", "main"],
  logLevel: "warning",
};
const withVendor = { ...forNode, plugins: [vendorPlugin] };
const PRELUDE = [
  '"use strict";',
  'const __fileUrl = require("node:url").pathToFileURL(__filename).href;',
  'const __import = (name) => require("./import.cjs")(name);',
];

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/bin", { recursive: true });

await init;

/** Writes dist/FILE, which exports a function for each name that loads it. */
async function writeBundle(file, names) {
  const sources = { ...libraries, ...executables };
  const table = names.map((name) => `exports["${name}"] = () => require("./${sources[name]}");`).join("\n");
  const { metafile, outputFiles } = await build({
    ...withVendor,
    format: "cjs",
    stdin: { contents: table, resolveDir: "." },
    banner: { js: PRELUDE.join("\n") },
    define: { "import.meta.url": "__fileUrl" },
    metafile: true,
    write: false,
  });
  // Cached code cannot use `import()`, so a file that Node loads in the usual way does that for it.
  const code = parse(outputFiles[0].text)[0].reduceRight(
    (text, { ss: start }) => `${text.slice(0, start)}__${text.slice(start)}`,
    outputFiles[0].text,
  );
  // The launcher reads it as Latin-1. esbuild escapes strings, but not patterns or comments.
  const asEscape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(`dist/${file}`, code.replace(/[\x80-\uffff]/g, asEscape));
  return { file, hash: createHash("sha256").update(code).digest("hex").slice(0, 16), metafile };
}

// A program's process starts sooner from a smaller file, which holds only what a program usually imports.
const FOR_PROGRAMS = ["program-host", "sdk", "local", "kubernetes"];
const [whole, forPrograms] = await Promise.all([
  writeBundle("bundle.cjs", Object.keys({ ...libraries, ...executables })),
  writeBundle("program.cjs", FOR_PROGRAMS),
]);
writeFileSync("dist/import.cjs", "module.exports = (name) => import(name);\n");

for (const name of Object.keys(libraries)) {
  const loaded = FOR_PROGRAMS.includes(name)
    ? `require.cache[require.resolve("./${forPrograms.file}")]?.exports ?? `
    : "";
  writeFileSync(`dist/${name}.cjs`, `module.exports = (${loaded}require("./${whole.file}")).${name}();\n`);
  const names = Object.keys(createRequire(import.meta.url)(`../dist/${name}.cjs`));
  writeFileSync(`dist/${name}.js`, `import $ from "./${name}.cjs";\nexport const { ${names.join(", ")} } = $;\n`);
}

// Node starts CommonJS sooner than an ES module.
writeFileSync("dist/bin/package.json", '{ "type": "commonjs" }\n');
for (const name of Object.keys(executables)) {
  const { file, hash } = FOR_PROGRAMS.includes(name) ? forPrograms : whole;
  await build({
    ...forNode,
    format: "cjs",
    entryPoints: ["src/host/launcher.ts"],
    outfile: `dist/bin/${name}.js`,
    banner: { js: "#!/usr/bin/env node" },
    define: { ENTRY: JSON.stringify(name), BUNDLE: JSON.stringify(file), BUNDLE_HASH: JSON.stringify(hash) },
  });
}

await build({ ...withVendor, format: "esm", entryPoints: guests, outdir: "dist" });
await buildVendor(forNode);

writeFileSync("dist/BUNDLED-LICENSES.txt", licences(Object.keys(whole.metafile.inputs)));

// What `preview --html` puts inside its page.
await build({
  entryPoints: ["src/cli/report/page/page.ts", "src/cli/report/page/page.css"],
  outdir: "dist/report",
  bundle: true,
  minify: true,
  target: "es2022",
  logLevel: "warning",
});

if (process.argv.includes("--types")) execFileSync("node_modules/.bin/tsc", { stdio: "inherit" });
