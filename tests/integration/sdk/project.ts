import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";

const root = realpathSync(mkdtempSync(join(tmpdir(), "plinth-sdk-")));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export const environment = { PATH: process.env.PATH, PLINTH_HOME: join(root, "home") };

export function write(directory: string, files: Record<string, string | Uint8Array>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

/** A folder with no packages installed, and with an awkward name. */
export const project = (files: Record<string, string | Uint8Array>) =>
  write(mkdtempSync(join(root, "my café (1) ")), files);
