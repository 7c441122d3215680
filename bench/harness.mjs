// What benchmark cases share: scratch projects, timing whole commands, and interleaving the contenders.
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const PLINTH = fileURLToPath(new URL("../dist/bin/plinth.js", import.meta.url));
const GNU_TIME = "/usr/bin/time";

// Node 20 parses these at every start, which is a cost of the machine's set-up and of no contender.
delete process.env.NODE_EXTRA_CA_CERTS;

/** BENCH_SCALE=0.1 shrinks every case, to try one out. */
export const scaled = (count) => Math.max(1, Math.round(count * Number(process.env.BENCH_SCALE ?? 1)));
export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

const scratch = mkdtempSync(join(tmpdir(), "plinth-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Shared by all cases, so that caches are warm as they are for a user. */
const PLINTH_HOME = join(scratch, "home");

/** A new folder that holds `files`, by relative path. */
export function folder(files = {}) {
  const path = mkdtempSync(join(scratch, "case-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), content);
  }
  return path;
}

/** Runs a command to its end. Gives its wall time and, where GNU time is installed, its largest process's peak memory. */
export async function timed(command, args, { cwd, env } = {}) {
  const report = join(scratch, "peak");
  const measures = process.platform === "linux" && existsSync(GNU_TIME);
  const [program, ...rest] = measures ? [GNU_TIME, "-f", "%M", "-o", report, command, ...args] : [command, ...args];
  const started = performance.now();
  const child = spawn(program, rest, { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  const chunks = [];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => chunks.push(chunk));
  const code = await new Promise((resolve, reject) => child.on("close", resolve).on("error", reject));
  const seconds = (performance.now() - started) / 1000;
  const output = Buffer.concat(chunks).toString();
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} exited with ${code}:\n${output.slice(-3000)}`);
  return { seconds, output, megabytes: measures ? Number(readFileSync(report, "utf8")) / 1024 : undefined };
}

export const plinth = (args, { cwd, env } = {}) =>
  timed(process.execPath, [PLINTH, ...args], { cwd, env: { PLINTH_HOME, ...env } });

/**
 * Calls each contender in turn, `rounds` times over, so that a slow spell of the machine hits all alike. A contender
 * does its own set-up and gives a result of `timed`. Gives each one's medians.
 */
export async function interleave(contenders, rounds = ROUNDS) {
  const samples = Object.keys(contenders).map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of Object.values(contenders).entries()) samples[index].push(await contender());
  }
  const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
  const medians = (runs) => ({
    seconds: median(runs.map((run) => run.seconds)),
    megabytes: median(runs.map((run) => run.megabytes)),
  });
  return Object.fromEntries(Object.keys(contenders).map((name, index) => [name, medians(samples[index])]));
}

/** Loads a helper of the tests, by its path in the repository, so that both use the same pinned programs. */
export async function importTypeScript(path) {
  const { runnerImport } = await import("vite");
  const { module } = await runnerImport(fileURLToPath(new URL(`../${path}`, import.meta.url)), { configFile: false });
  return module;
}
