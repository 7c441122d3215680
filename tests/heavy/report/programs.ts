import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** A program of the system. Without it the result is `undefined`, for `skipIf`; under CI=true that is an error. */
export function onPath(name: string) {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
  if (found) return found;
  if (process.env.CI === "true") throw new Error(`${name} is not on PATH`);
  console.warn(`Skipping the tests that need ${name}, which is not on PATH`);
  return undefined;
}

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export const launch = (executablePath: string) => chromium.launch({ executablePath, args: QUIET });
