// Makes a fresh clone ready to run: installs the locked dependencies if they are missing, then builds.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const cwd = fileURLToPath(new URL("..", import.meta.url));

if (existsSync(new URL("../node_modules/.package-lock.json", import.meta.url))) {
  execFileSync(process.execPath, ["scripts/build.mjs", "--types"], { cwd, stdio: "inherit" });
} else {
  // `npm ci` ends by running the `prepare` script, which builds.
  execFileSync("npm", ["ci", "--include=dev"], { cwd, stdio: "inherit" });
}
