import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { findExecutable } from "../../host/executable.ts";
import { plinthHome } from "../../host/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { runTool } from "../hosting/child.ts";
import { type HostedProject, readOptions } from "../hosting/project.ts";

const GO_OPTIONS = { binary: "string", buildTarget: "string" } as const;

export interface GoSource {
  readonly folder: string;
  /** The executable to look for on `PATH` if the folder holds no Go files. */
  readonly fallback?: string;
  readonly signal?: AbortSignal;
}

/** The `binary` option, or else the folder built, or else the fallback. */
export async function goExecutable(project: HostedProject, { folder, fallback, signal }: GoSource): Promise<string> {
  const { directory, environment } = project;
  const { binary, buildTarget } = readOptions(project, GO_OPTIONS);
  if (binary && buildTarget) throw new PlinthError("the go runtime takes `binary` or `buildTarget`, not both");
  if (binary) return findBinary(project, folder, binary);
  if ((await readdir(folder)).some((name) => name.endsWith(".go"))) {
    // The same path each time, so that Go need not link what has not changed.
    const cached = join(plinthHome(environment), "go", createHash("sha256").update(folder).digest("hex").slice(0, 16));
    return build(project, folder, buildTarget ? resolve(directory, buildTarget) : cached, signal);
  }
  const installed = fallback && (await findExecutable(fallback, environment, directory));
  if (installed) return installed;
  throw new PlinthError(`there are no Go files in ${folder}${fallback ? `, and no ${fallback} on PATH` : ""}`, {
    hint: "Put the source there, or name a built program with `runtime.options.binary`.",
  });
}

async function findBinary({ directory, environment }: HostedProject, folder: string, binary: string): Promise<string> {
  for (const candidate of [resolve(folder, binary), resolve(directory, binary), binary]) {
    const found = await findExecutable(candidate, environment, directory);
    if (found) return found;
  }
  throw new PlinthError(`\`runtime.options.binary\` is ${binary}, but there is no such executable here or on PATH`, {
    hint: `To build it, run: go build -o ${binary}`,
  });
}

async function build(project: HostedProject, directory: string, output: string, signal?: AbortSignal): Promise<string> {
  const { environment } = project;
  const command = await findExecutable("go", environment, directory);
  if (!command) {
    throw new PlinthError("this project is written in Go, and go is not on PATH", {
      hint: "Install it (apt install golang, or brew install go), or name a built program with `runtime.options.binary`.",
    });
  }
  // Stamping would run git, which fails in a checkout that another user owns, as is usual in CI.
  const args = ["build", "-buildvcs=false", "-o", output, "."];
  await runTool({ command, args, environment }, { directory, signal }, (printed) => ({
    message: `the Go code in ${directory} does not build`,
    hint: /go\.sum|no required module|go\.mod/.test(printed)
      ? `To get its dependencies, run: ${existsSync(join(directory, "go.mod")) ? "" : "go mod init program && "}go mod tidy`
      : undefined,
  }));
  return output;
}
