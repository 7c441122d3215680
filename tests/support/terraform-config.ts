// Loads a Terraform configuration from files that are written for the current test.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { loadConfiguration, rootVariables, type VariableSources } from "../../src/runtimes/terraform/config/index.ts";
import { parseRemoteSource } from "../../src/runtimes/terraform/config/module-source.ts";

export function writeFiles(directory: string, files: Record<string, string | Uint8Array>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

export function folderOf(files: Record<string, string | Uint8Array>) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "plinth-tf-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return writeFiles(directory, files);
}

/** Only local modules can be called. */
export function loadFolder(directory: string, sources: Partial<VariableSources> = {}) {
  return loadConfiguration({
    directory,
    workspace: "default",
    variables: async (root, problems) => (await rootVariables(root, { environment: {}, ...sources }, problems)).values,
    install: async ({ source }) => {
      throw new Error(`this test installs no ${parseRemoteSource(source).kind} module`);
    },
  });
}
