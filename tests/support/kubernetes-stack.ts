// An inline stack whose environment has no kubeconfig but the one that a test gives it.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type RunResult, Stack } from "plinth/api";
import { onTestFinished } from "vitest";

interface Setup {
  config?: Record<string, string>;
  files?: Record<string, string | Uint8Array>;
  environment?: Record<string, string>;
}

export async function kubernetesStack({ config, files = {}, environment }: Setup = {}) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "plinth-kubernetes-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const write = (name: string, content: string | Uint8Array) => {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  let current = (): unknown => undefined;
  const stack = await Stack.inline({
    name: "test",
    directory,
    config,
    environment: { HOME: directory, PLINTH_HOME: join(directory, "home"), ...environment },
    program: () => current(),
  });
  const run = (program: () => unknown) => {
    current = program;
    return stack;
  };
  return { stack, directory, write, run };
}

/** The steps of Kubernetes objects that do something, as `op Kind name`, in order. */
export function changesIn({ steps }: RunResult) {
  return steps
    .filter(({ kind, type, op }) => kind === "custom" && type.startsWith("kubernetes:") && op !== "same")
    .map(({ op, type, name }) => `${op} ${type.split(":")[2]} ${name}`);
}
