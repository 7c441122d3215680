// Bundles src/ into dist/. A few chunks load much faster than hundreds of modules, and each `import()` in the source
// stays a chunk of its own, so heavy code is still loaded on first use only.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** Each file of dist/ that is imported or started by name, and its source. */
const entries = {
  "bin/plinth": "src/cli/main.ts",
  sdk: "src/sdk/index.ts",
  "program-host": "src/runtimes/plinth/child.ts",
  local: "src/providers/local/index.ts",
  kubernetes: "src/providers/kubernetes/index.ts",
  api: "src/api/index.ts",
  testing: "src/testing/index.ts",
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

// A library in `dependencies` is loaded from node_modules. The small ones on every command's way are in
// `devDependencies` instead, and so are bundled: as dozens of files each, they took longer to load than to use.
const external = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies);

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: entries,
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.20",
  external,
  mainFields: ["module", "main"],
  // Bundled CommonJS code requires Node's own modules.
  banner: { js: "const require = (name) => process.getBuiltinModule(name);" },
  metafile: true,
  logLevel: "warning",
});

const bundled = Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
const notices = [...new Set(bundled)].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`${name} would be bundled without its licence text: move it to "dependencies"`);
  return `${name} ${version} (${license})\n\n${readFileSync(join(folder, file), "utf8")}`;
});
writeFileSync("dist/BUNDLED-LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n`));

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
