// The manual's pages and code blocks, for the tests that check them. CONTRIBUTING.md says which block gets which check.
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { globSync } from "tinyglobby";
import { expect } from "vitest";
import { type Env, plinthBin, repository, type TestProject } from "./cli.ts";

export interface Block {
  /** `PAGE:LINE` */
  place: string;
  language: string;
  /** The word after the language, by which a test takes the block. */
  name: string | undefined;
  code: string;
}

const FENCE = /^( *)```(\S*) ?(.*)\n([\s\S]*?)^\1```$/gm;

function readPage(path: string) {
  const text = readFileSync(join(repository, path), "utf8");
  const blocks = [...text.matchAll(FENCE)].map(
    ({ 1: indent, 2: language, 3: name, 4: code, index }): Block => ({
      place: `${path}:${text.slice(0, index).split("\n").length}`,
      language: language!,
      name: name || undefined,
      code: code!.replace(new RegExp(`^${indent}`, "gm"), ""),
    }),
  );
  return { path, blocks, prose: text.replace(FENCE, "") };
}

export const pages = globSync(["*.md", "docs/**/*.md", "examples/*/README.md"], { cwd: repository })
  .sort()
  .map(readPage);
export const blocks = pages.flatMap((page) => page.blocks);

/** The code of the block that has this name. Write the name out in the call: that is how a block counts as tested. */
export function example(name: string) {
  const found = blocks.filter((block) => block.name === name);
  if (found.length !== 1) throw new Error(`the manual has ${found.length} blocks named ${name}`);
  return found[0]!.code;
}

/** Whether a block is TypeScript that needs no bindings, no file beside it and no package but Plinth. */
export const standsAlone = ({ language, code }: Block) =>
  language === "ts" && !/(from |import\(|require\()"(?!plinth["/]|node:)/.test(code);

/** Checks the project's `.ts` files against Plinth's sources, with the settings that `plinth new` writes. */
export async function expectTypesToCheck(project: TestProject) {
  const source = (path: string) => [join(repository, "src", path, "index.ts")];
  const compilerOptions = {
    types: ["node"],
    typeRoots: [join(repository, "node_modules/@types")],
    moduleDetection: "force",
    paths: {
      plinth: source("sdk"),
      "plinth/*": [...source("*"), ...source("providers/*")],
    },
  };
  const base = join(repository, "templates/typescript/tsconfig.json");
  project.write({ "tsconfig.json": JSON.stringify({ extends: base, compilerOptions }) });
  const { code, output } = await project.spawn(join(repository, "node_modules/.bin/tsc"), []).done;
  expect({ code, output }).toEqual({ code: 0, output: "" });
}

/** Expects `output` to hold the lines of a sample, in which a line of `...` stands for any others. */
export function expectToShow(output: string, sample: string) {
  let rest = output;
  for (const part of sample.split(/^\.\.\.\n/m)) {
    expect(rest).toContain(part);
    rest = rest.slice(rest.indexOf(part) + part.length);
  }
}

/** Puts `plinth`, and other commands given as shell scripts, on the project's PATH. */
export function putOnPath(project: TestProject, others: Record<string, string> = {}) {
  const bin = join(project.root, "bin");
  mkdirSync(bin);
  for (const [name, body] of Object.entries({ plinth: `exec "${process.execPath}" "${plinthBin}" "$@"`, ...others })) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`);
    chmodSync(join(bin, name), 0o755);
  }
  project.env.PATH = bin + delimiter + project.env.PATH;
}

/** Runs an `sh` block in a project that has had {@link putOnPath}, expects its exit code, and gives what it printed. */
export async function runShell(project: TestProject, script: string, settings: ShellSettings = {}) {
  const running = project.spawn("sh", ["-ec", script], settings.env);
  running.child.stdin.end(settings.input);
  const { code, output } = await running.done;
  expect(code, output).toBe(settings.code ?? 0);
  return output;
}

interface ShellSettings {
  env?: Env;
  input?: string;
  code?: number;
}

/**
 * Runs each `$ ` line of a `console` block, and expects the lines under it to be all that it prints, apart from durations and
 * from what `...` stands for.
 */
export async function runSession(project: TestProject, session: string) {
  const comparable = (text: string) => `<start>\n${text.replace(/\d+\.\ds\b/g, "0.0s").trimEnd()}\n<end>`;
  for (const part of session.split(/^\$ /m).slice(1)) {
    const [command, ...shown] = part.split("\n");
    expectToShow(comparable(await runShell(project, `${command} 2>&1`)), comparable(shown.join("\n")));
  }
}
