// Converts every schema of a package, and type-checks all its bindings. Build first: node scripts/build.mjs --types
// Usage: node scripts/check-bindings.mjs [PACKAGE], where PACKAGE is what `plinth add` takes: hashicorp/aws by default.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { addPackage } from "../dist/api.js";

const repository = fileURLToPath(new URL("..", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "plinth-bindings-"));
try {
  writeFileSync(join(cwd, "plinth.yaml"), "name: check\n");
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(repository, join(cwd, "node_modules", "plinth"));
  const onNotice = ({ message }) => console.error(message);
  const { name, version, bindings } = await addPackage({ cwd, package: process.argv[2] ?? "hashicorp/aws", onNotice });

  const folder = join(cwd, bindings[0].folder);
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".d.ts"));
  const text = files.map((file) => readFileSync(join(folder, file), "utf8")).join("");
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  const resources = count(/^export declare class /gm) - 1;
  const functions = count(/^export declare function /gm) / 2;
  console.log(
    `${name} ${version}: ${resources} resources, ${functions} functions, ${count(/^export interface /gm)} types`,
  );

  // The index reaches every declaration, and without --skipLibCheck each one is checked.
  writeFileSync(join(cwd, "index.mts"), `export * from "#${name}";\n`);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "index.mts"];
  const checked = spawnSync(join(repository, "node_modules", ".bin", "tsc"), flags, { cwd, stdio: "inherit" });
  const loaded = Object.keys(await import(join(folder, "index.js"))).length;
  console.log(
    `${files.length} declaration files ${checked.status === 0 ? "pass" : "FAIL"}; the index loads ${loaded} exports`,
  );
  process.exitCode = checked.status ?? 1;
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
