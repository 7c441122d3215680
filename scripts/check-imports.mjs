// Enforces the import directions between the folders of src/ that docs/architecture.md describes.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const libraries = ["model", "host", "state", "engine", "sdk", "pulumi", "providers", "runtimes", "project", "codegen"];
const mayImport = {
  model: [],
  host: ["model"],
  state: ["model", "host"],
  engine: ["model", "state"],
  sdk: ["model"],
  pulumi: ["model", "host"],
  providers: ["model", "host", "sdk", "pulumi"],
  runtimes: ["model", "host", "sdk", "pulumi"],
  project: ["model", "host"],
  codegen: ["model"],
  api: libraries,
  testing: ["api", "sdk", "model"],
  cli: ["api", "model"],
};

const root = process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url));
const folderOf = (path) => relative(root, path).split(sep)[0];
const specifiers = /(?:^(?:import|export)\s[^;"'`]*?\bfrom\s*|^import\s*|\bimport\(\s*)"([^"]+)"/gm;

function* violations(file) {
  const folder = folderOf(file);
  const allowed = mayImport[folder];
  if (!allowed) return yield "is in a folder that has no rule";
  for (const [, specifier] of readFileSync(file, "utf8").matchAll(specifiers)) {
    if (specifier.startsWith(".")) {
      const target = folderOf(resolve(dirname(file), specifier));
      if (target !== folder && !allowed.includes(target))
        yield `imports ${specifier}: ${folder}/ may not use ${target}/`;
    } else if (folder === "model") {
      yield `imports ${specifier}: model/ depends on nothing`;
    }
  }
}

for (const name of readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".ts"))) {
  for (const violation of violations(join(root, name))) {
    console.error(`src/${name} ${violation}`);
    process.exitCode = 1;
  }
}
