// Deploys a temporary copy of examples/site, changes it, shows the diff, and destroys it.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const bin = fileURLToPath(new URL("../dist/bin/plinth.js", import.meta.url));
const example = fileURLToPath(new URL("../examples/site", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "plinth-demo-"));
const cwd = join(scratch, "site");

// Your own settings, such as a shared backend, must not reach the demo.
const inherited = Object.entries(process.env).filter(([name]) => !/^(PLINTH|PULUMI)_/.test(name));
const env = { ...Object.fromEntries(inherited), PLINTH_HOME: join(scratch, "home") };

const colors = process.stdout.isTTY && !process.env.NO_COLOR;
const paint = (code, text) => (colors ? `\x1b[${code}m${text}\x1b[0m` : text);
const heading = (text) => console.log(`\n${paint("1;36", `# ${text}`)}`);

function plinth(...args) {
  console.log(`\n${paint(1, `$ plinth ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`)}`);
  const { status } = spawnSync(process.execPath, [bin, ...args], { cwd, env, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

function listFiles() {
  const out = join(cwd, "out");
  const names = existsSync(out) ? readdirSync(out, { recursive: true }).sort() : [];
  const files = names.filter((name) => statSync(join(out, name)).isFile());
  console.log(`\nFiles on disk:${files.length > 0 ? files.map((name) => `\n  out/${name}`).join("") : " none"}`);
}

process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
// Ctrl-C is for the running command; this script ends when that has.
process.on("SIGINT", () => {});
// Whatever a run of the example in place has left is no part of it.
const leftover = /^(\.plinth|out|node_modules|plinth\..+\.yaml)$/;
cpSync(example, cwd, { recursive: true, filter: (path) => !leftover.test(relative(example, path)) });

heading("Deploy one component twice, under two providers");
plinth("up", "--yes");
listFiles();

heading("Ask why a file landed where it did");
plinth("explain", "production-page");

heading("Change the title and rename the stylesheet, then see what that would do");
plinth("config", "set", "title", "Hello again");
plinth("config", "set", "stylesheet", "main.css");
plinth("preview");

heading("Make the change; after that there is nothing left to do");
plinth("up", "--yes", "--skip-preview");
plinth("preview", "--expect-no-changes");
listFiles();

heading("Take it all down");
plinth("destroy", "--yes", "--skip-preview");
listFiles();
