import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { Ajv } from "ajv";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { repository } from "../../support/cli.ts";
import { allCommands, parseCall, plinthCalls } from "../../support/command-table.ts";
import { blocks, pages, standsAlone } from "../../support/manual.ts";

const read = (path: string) => readFileSync(join(repository, path), "utf8");
const textOf = (...patterns: string[]) => globSync(patterns, { cwd: repository }).map(read).join("\n");
const spans = pages.flatMap(({ path, prose }) =>
  [...prose.matchAll(/`([^`]+)`/g)].map(([, text]) => ({ path, text: text!.replace(/\s+/g, " ").replace("\\|", "|") })),
);

describe("code blocks", () => {
  test("each has a check: by its language, or by a test that names it", () => {
    const tests = textOf("tests/**/*.test.ts");
    const unchecked = blocks.filter((block) =>
      block.name
        ? !tests.includes(`example("${block.name}")`)
        : !(standsAlone(block) || ["sh", "yaml", "text"].includes(block.language)),
    );
    expect(unchecked.map(({ place }) => place)).toEqual([]);
  });

  test("none is written in a way that these tests do not see", () => {
    expect(pages.filter(({ prose }) => /^[ >]*(```|~~~)|\n\n {4}\S/m.test(prose)).map(({ path }) => path)).toEqual([]);
  });

  test.each(blocks.filter(({ language }) => language === "sh"))("$place is shell that parses", async ({ code }) => {
    expect(spawnSync("sh", ["-n"], { input: code, encoding: "utf8" })).toMatchObject({ status: 0, stderr: "" });
    for (const args of plinthCalls(code)) expect((await parseCall(args)).refusal, args.join(" ")).toBeUndefined();
  });

  const ajv = new Ajv({ allowUnionTypes: true });
  for (const name of ["plinth.schema.json", "module.schema.json"])
    ajv.addSchema(JSON.parse(read(`schemas/${name}`)), name);

  test.each(blocks.filter(({ language }) => language === "yaml"))("$place fits its file's schema", ({ code }) => {
    const valid = /^# \S*module\.yaml/.test(code)
      ? ajv.validate("module.schema.json", parse(code))
      : ajv.validate("plinth.schema.json", { name: "example", ...parse(code) });
    expect(valid, ajv.errorsText()).toBe(true);
  });
});

describe("what the text names exists:", () => {
  const everything = [...spans, ...blocks.map(({ place, code }) => ({ path: place, text: code }))];
  /** Each match of `pattern` that fails `exists`, with its page. */
  const lacking = (pattern: RegExp, exists: (name: string) => boolean, among = everything) =>
    among.flatMap(({ path, text }) =>
      (text.match(pattern) ?? []).filter((name) => !exists(name)).map((name) => `${path}: ${name}`),
    );

  test("commands, though their arguments may be left out", async () => {
    const excused = [
      "commander.missingArgument",
      "commander.missingMandatoryOptionValue",
      "commander.optionMissingArgument",
    ];
    const refused: string[] = [];
    for (const { path, text } of spans) {
      for (const args of plinthCalls(text.replace(/\[[A-Z]+\]|\.\.\./g, ""))) {
        const { refusal } = args[0] === "COMMAND" ? {} : await parseCall(args);
        if (refusal && !excused.includes(refusal.code!)) refused.push(`${path}: ${text}: ${refusal.message}`);
      }
    }
    expect(refused).toEqual([]);
  });

  test("flags", async () => {
    const flags = (await allCommands()).flatMap((command) => command.options.map((option) => option.long));
    const ofOtherPrograms = ["--help", "--list"];
    // The stand-in for the `pulumi` command has flags of its own.
    for (const file of ["arguments.ts", "commands.ts"])
      flags.push(...(read(`src/cli/shim/${file}`).match(/(?<=")--[a-z-]+/g) ?? []));
    expect(lacking(/^--[a-z-]+/g, (flag) => [...flags, ...ofOtherPrograms].includes(flag), spans)).toEqual([]);
  });

  test("environment variables", () => {
    const source = textOf("src/**/*.ts");
    expect(lacking(/(?<=\bPLINTH_)[A-Z_]+/g, (name) => source.includes(name))).toEqual([]);
  });

  test("npm scripts, and files of this repository", () => {
    const { scripts } = JSON.parse(read("package.json"));
    expect(lacking(/(?<=npm run )[\w:]+/g, (name) => name in scripts)).toEqual([]);
    const path = /(?<![\w./])(?:src|tests|scripts|bench|examples)\/[\w./-]*/g;
    expect(lacking(path, (name) => existsSync(join(repository, name)))).toEqual([]);
  });
});

describe("links", () => {
  const anchorsOf = (path: string) =>
    (pages.find((page) => page.path === path)?.prose.match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const links = pages.flatMap(({ path, prose }) =>
    [...prose.replace(/`[^`]*`/g, "").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
      from: path,
      to: file ? normalize(join(dirname(path), file)) : path,
      anchor,
    })),
  );

  test("each leads to a file, and to a heading that it has", () => {
    const broken = links.filter(
      ({ to, anchor }) => !existsSync(join(repository, to)) || (anchor && !anchorsOf(to).includes(anchor)),
    );
    expect(broken).toEqual([]);
  });

  test("the README lists every page", () => {
    const listed = links.filter(({ from }) => from === "README.md").map(({ to }) => to);
    expect(pages.map(({ path }) => path).filter((path) => path.startsWith("docs/") && !listed.includes(path))).toEqual(
      [],
    );
  });
});
