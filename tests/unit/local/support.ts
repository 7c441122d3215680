import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { ValueMap } from "../../../src/model/value.ts";
import { localPackage } from "../../../src/providers/local/package.ts";
import { ProviderDriver } from "../../support/provider-driver.ts";

export const temporaryFolder = () => realpathSync(mkdtempSync(join(tmpdir(), "plinth-local-")));

/** A project folder. Each `run()` ends the one before it, as each run of the engine does. */
export function scratch(environment: Record<string, string> = {}) {
  const directory = temporaryFolder();
  let driver: ProviderDriver | undefined;
  onTestFinished(async () => {
    await driver?.provider.close();
    rmSync(directory, { recursive: true, force: true });
  });
  const path = (name: string) => join(directory, name);
  return {
    path,
    read: (name: string) => readFileSync(path(name), "utf8"),
    write: (name: string, content: string | Uint8Array) => writeFileSync(path(name), content),
    mode: (name: string) => (statSync(path(name)).mode & 0o777).toString(8),
    list: () => readdirSync(directory, { recursive: true }).sort(),
    async run(config: ValueMap = {}) {
      await driver?.provider.close();
      const host = { directory, environment: { PATH: process.env.PATH, ...environment } };
      const current = await new ProviderDriver(localPackage(host)).configure(config);
      driver = current;
      return Object.assign(current, {
        file: (name?: string) => current.resource("local:index:File", name),
        folder: (name?: string) => current.resource("local:index:Directory", name),
        command: (name?: string) => current.resource("local:index:Command", name),
      });
    },
  };
}
