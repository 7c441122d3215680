// The real engine over plinth/local and one other package, in a temporary project folder.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { Task } from "../../../src/engine/operations/options.ts";
import { ProviderPool } from "../../../src/engine/providers/pool.ts";
import { PlinthError } from "../../../src/model/diagnostic.ts";
import type { Program } from "../../../src/model/monitor.ts";
import type { ProviderPackage } from "../../../src/model/provider.ts";
import { localPackage } from "../../../src/providers/local/package.ts";
import type { PackageHost } from "../../../src/sdk/package/context.ts";
import { errorsOf, type TestOptions, TestStack } from "../../support/engine.ts";
import { temporaryFolder } from "../../unit/local/support.ts";

export function localStack(other?: (name: string, host: PackageHost) => ProviderPackage | Promise<ProviderPackage>) {
  const top = temporaryFolder();
  onTestFinished(() => rmSync(top, { recursive: true, force: true }));
  const host = { directory: join(top, "app"), environment: { PATH: process.env.PATH, PLINTH_HOME: join(top, "home") } };
  mkdirSync(host.directory);
  const stack = new TestStack();
  const path = (name: string) => join(host.directory, name);
  const resolve = async (name: string) => (name === "local" ? localPackage(host) : other!(name, host));

  /** As the CLI does it: a preview and then the changes, through one pool of providers. */
  async function run(task: Task, options: TestOptions = {}, previewOnly = false) {
    const providers = new ProviderPool({ resolve, restore: ({ name }) => resolve(name) });
    const info = {
      organization: "o",
      project: "test",
      stack: "dev",
      directory: host.directory,
      parallel: 8,
      config: new Map(),
      legacyPreview: false,
    };
    const once = async (preview: boolean) => {
      const result = await stack.run(task, preview, { ...options, providers, info });
      if (errorsOf(result).length > 0) throw new PlinthError(result.diagnostics);
      return result;
    };
    try {
      const previewed = await once(true);
      return previewOnly ? previewed : await once(false);
    } finally {
      await providers.close();
    }
  }

  return {
    host,
    path,
    read: (name: string) => readFileSync(path(name), "utf8"),
    write(files: Record<string, string>) {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(path(name)), { recursive: true });
        writeFileSync(path(name), text);
      }
    },
    list: () => readdirSync(host.directory, { recursive: true }).sort(),
    move() {
      renameSync(host.directory, join(top, "moved é"));
      host.directory = join(top, "moved é");
    },
    preview: (program: Program) => run({ operation: "update", program }, {}, true),
    up: (program: Program, options?: TestOptions) => run({ operation: "update", program }, options),
    refresh: () => run({ operation: "refresh" }),
    destroy: () => run({ operation: "destroy" }),
  };
}
