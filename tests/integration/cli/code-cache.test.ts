import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { plinthBin } from "../../support/cli.ts";

function newHome() {
  const home = mkdtempSync(join(tmpdir(), "plinth-code-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return { home, folder: join(home, "cache", "code") };
}

const version = (home: string) =>
  execFileSync(process.execPath, [plinthBin, "version"], { env: { PLINTH_HOME: home }, encoding: "utf8" });

test("a command's compiled code is kept, used as it is, and made again when it is damaged", () => {
  const { home, folder } = newHome();
  const printed = version(home);
  const cache = join(folder, readdirSync(folder)[0]!);
  const written = statSync(cache).ino;
  expect(version(home)).toBe(printed);
  expect(statSync(cache).ino).toBe(written);

  const damaged = readFileSync(cache).fill(0xff, 5000, 50_000);
  writeFileSync(cache, damaged);
  expect(version(home)).toBe(printed);
  expect(readFileSync(cache).equals(damaged)).toBe(false);
});

test("caches of other builds are removed once they are old", () => {
  const { home, folder } = newHome();
  version(home);
  const [name] = readdirSync(folder);
  rmSync(join(folder, name!));
  for (const other of ["old", "recent"]) writeFileSync(join(folder, other), "");
  utimesSync(join(folder, "old"), 0, 0);
  version(home);
  expect(readdirSync(folder).sort()).toEqual([name, "recent"]);
});

test("a home that cannot hold a cache stops nothing", () => {
  const { home } = newHome();
  writeFileSync(join(home, "cache"), "");
  expect(version(home)).toMatch(/\d+\.\d+\.\d+/);
});
