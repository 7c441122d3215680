import { describe, expect, test } from "vitest";
import type { Monitor } from "../../../src/model/monitor.ts";
import { goProgram } from "../../../src/runtimes/go/program.ts";
import { languagePluginProgram } from "../../../src/runtimes/language-plugin/program.ts";
import { nodeProgram } from "../../../src/runtimes/nodejs/program.ts";
import { pythonProgram } from "../../../src/runtimes/python/program.ts";
import { type Files, testProject } from "../../support/cli.ts";
import { exec } from "../../support/tools.ts";

const programs = { nodejs: nodeProgram, python: pythonProgram, go: goProgram };
const monitor = { run: { project: "app", parallel: 1, config: new Map() } } as unknown as Monitor;

function run(runtime: string, options: Record<string, unknown>, directory: string) {
  const make = programs[runtime as keyof typeof programs] ?? languagePluginProgram;
  return make({ runtime, options, directory, environment: { PATH: "", HOME: directory } })(
    monitor,
    new AbortController().signal,
  );
}

describe("what is missing is named, with the way to get it", () => {
  const main = { "__main__.py": "" };
  test.each<[string, Record<string, unknown>, Files, string]>([
    ["nodejs", {}, {}, "npm install"],
    ["nodejs", {}, { "pnpm-lock.yaml": "" }, "pnpm install"],
    ["nodejs", { nodearg: "-v" }, {}, 'Did you mean "nodeargs"?'],
    ["nodejs", { typescript: "no" }, {}, "must be a boolean"],
    ["python", {}, {}, "there is no __main__.py"],
    ["python", {}, main, "python3 is not on PATH"],
    [
      "python",
      { virtualenv: "my env" },
      { ...main, "requirements.txt": "" },
      "'my env/bin/pip' install -r requirements.txt",
    ],
    ["python", {}, { ...main, "uv.lock": "" }, "uv sync"],
    ["python", { toolchain: "poetry" }, main, "pipx install poetry"],
    ["python", { toolchain: "conda" }, main, "one of auto, pip, uv, poetry"],
    ["go", {}, { "main.go": "" }, "go is not on PATH"],
    ["go", {}, {}, "and no app on PATH"],
    ["go", { binary: "bin/app" }, {}, "go build -o bin/app"],
    ["dotnet", {}, {}, "pulumi-language-dotnet is not on PATH"],
    ["pyton", {}, {}, 'Did you mean "python"?'],
  ])("%s with %j and %j: %s", async (runtime, options, files, message) => {
    await expect(run(runtime, options, testProject(files).dir)).rejects.toThrow(message);
  });

  test("a virtualenv without the SDK", async () => {
    const project = testProject(main);
    await exec("python3", ["-m", "venv", "--without-pip", project.path("venv")]);
    await expect(run("python", { virtualenv: "venv" }, project.dir)).rejects.toThrow("venv/bin/pip install pulumi");
  });
});
