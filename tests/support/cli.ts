// Temporary projects, and the built `plinth` command run on them. Build first: node scripts/build.mjs
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const plinthBin = join(repository, "dist", "bin", "plinth.js");

export type Files = Record<string, string | Uint8Array>;
export type Env = Record<string, string | undefined>;

export interface Outcome {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** Both, in the order they came. */
  output: string;
}

export interface RunSettings {
  /** Laid over the project's. `undefined` removes a variable. */
  env?: Env;
  /** Standard input. Without it, that is empty. */
  input?: string | Uint8Array;
}

/** Polls until `test` gives something. The test's own timeout ends the wait. */
export async function until<T>(test: () => T | Promise<T>) {
  for (;;) {
    const found = await test();
    if (found) return found;
    await sleep(20);
  }
}

export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    // A container's first process may never collect an orphan that has ended.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** A command that has been started. */
export class Running {
  readonly child: ChildProcessWithoutNullStreams;
  readonly done: Promise<Outcome>;
  output = "";
  ended = false;
  #read = 0;

  constructor(command: string, args: string[], cwd: string, env: Env) {
    this.child = spawn(command, args, { cwd, env });
    this.child.stdin.on("error", () => {});
    const text = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      this.child[name].setEncoding("utf8").on("data", (chunk) => {
        text[name] += chunk;
        this.output += chunk;
      });
    }
    this.done = new Promise((resolve, reject) => {
      this.child.once("error", reject).once("close", (code, signal) => {
        this.ended = true;
        resolve({ code, signal, ...text, output: this.output });
      });
    });
  }

  /** Waits for `text` to be printed, after whatever was waited for last. */
  async sees(text: string) {
    await this.reaches(() => this.output.includes(text, this.#read), `printing ${JSON.stringify(text)}`);
    this.#read = this.output.indexOf(text, this.#read) + text.length;
  }

  /** Waits for `test` to hold, and fails with the output if the command ends first. */
  async reaches(test: () => unknown, what = "the point waited for") {
    await until(() => this.ended || test());
    if (!test()) throw new Error(`the command ended before ${what}:\n${this.output}`);
  }

  /** On a terminal, Enter is `\r` and Ctrl-C is `\x03`. */
  type(keys: string) {
    this.child.stdin.write(keys);
  }
}

const IN_TERMINAL = `
import os, pty, sys
status = pty.spawn(["sh", "-c", 'stty cols 80 rows 24; exec "$@"', "sh"] + sys.argv[1:])
sys.exit(os.waitstatus_to_exitcode(status))`;

/** A project folder with a PLINTH_HOME of its own. Made in `beforeAll`, it needs `remove()` in `afterAll`. */
export class TestProject {
  /** Holds `dir` and `home`. */
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "plinth-test-")));
  readonly dir = join(this.root, "app");
  readonly home = join(this.root, "home");
  readonly env: Env;
  /** The `plinth` command that it runs. */
  bin = plinthBin;
  readonly #started: Running[] = [];

  constructor(files: Files = {}, env: Env = {}) {
    const settings = /^(PLINTH_|PULUMI_|TF_|AWS_|KUBECONFIG$|NO_COLOR$|FORCE_COLOR$|NODE_OPTIONS$|NODE_PATH$)/;
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !settings.test(name))),
      TERM: "xterm-256color",
      PLINTH_HOME: this.home,
      PULUMI_HOME: join(this.root, "pulumi-home"),
      PLINTH_PROVIDER_REGISTRY: "off",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      ...env,
    };
    mkdirSync(this.dir);
    this.write(files);
  }

  path(name: string) {
    return join(this.dir, name);
  }

  write(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  /** Copies a folder of the repository in, such as `examples/site`. */
  copy(folder: string) {
    cpSync(join(repository, folder), this.dir, { recursive: true });
    return this;
  }

  read(name: string) {
    return readFileSync(this.path(name), "utf8");
  }

  exists(name: string) {
    return existsSync(this.path(name));
  }

  /** The files of the project and of its home that hold `text`, relative to `root`. */
  filesContaining(text: string) {
    return readdirSync(this.root, { recursive: true, encoding: "utf8" }).filter((name) => {
      const path = join(this.root, name);
      return statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(text);
    });
  }

  /** Starts any program in the project's folder and environment. */
  spawn(command: string, args: string[], env: Env = {}) {
    const running = new Running(command, args, this.dir, { ...this.env, ...env });
    this.#started.push(running);
    return running;
  }

  start(args: string[], { env, input }: RunSettings = {}) {
    const running = this.spawn(process.execPath, [this.bin, ...args], env);
    running.child.stdin.end(input);
    return running;
  }

  /** Starts it on a pseudo-terminal of 80 by 24, through Python's `pty`. */
  startInTerminal(args: string[], env: Env = {}) {
    return this.spawn("python3", ["-c", IN_TERMINAL, process.execPath, this.bin, ...args], env);
  }

  /** Runs `plinth`, however that ends. */
  run(args: string[], settings?: RunSettings) {
    return this.start(args, settings).done;
  }

  /** Runs `plinth`, and throws its output unless it succeeds. */
  async ok(args: string[], settings?: RunSettings) {
    const outcome = await this.run(args, settings);
    if (outcome.code !== 0) throw new Error(`plinth ${args.join(" ")} ended with ${outcome.code}:\n${outcome.output}`);
    return outcome;
  }

  /** Adds `--json`, and parses the output. Not for `up`, `refresh` and `destroy`, which print a line an event. */
  async json(args: string[], settings?: RunSettings) {
    return JSON.parse((await this.ok([...args, "--json"], settings)).stdout);
  }

  remove() {
    for (const running of this.#started) if (!running.ended) running.child.kill("SIGKILL");
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A project that is removed when the current test ends. */
export function testProject(files: Files = {}, env: Env = {}) {
  const project = new TestProject(files, env);
  onTestFinished(() => project.remove());
  return project;
}
