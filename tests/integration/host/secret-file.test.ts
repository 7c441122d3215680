import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeSecretFile } from "../../../src/host/secret-file.ts";
import { testProject, until } from "../../support/cli.ts";

const holder = (named: boolean) => {
  const contents = `import { writeSecretFile } from "../../../src/host/secret-file.ts";
    console.log(writeSecretFile("sesame", { named: ${named} }).path); setInterval(() => {}, 1000);`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  return buildSync({ stdin, bundle: true, platform: "node", write: false }).outputFiles[0]!.text;
};

test.each([false, true])(
  "another program can read a secret file, and a kill leaves none (named: %s)",
  async (named) => {
    const { dir } = testProject({});
    const child = spawn(process.execPath, ["-e", holder(named)], { env: { TMPDIR: dir } });
    onTestFinished(() => void child.kill("SIGKILL"));
    const path = String((await once(child.stdout, "data"))[0]).trim();
    expect(String(execFileSync("cat", [path, path]))).toBe("sesamesesame");
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(readdirSync(dir)).toHaveLength(named || process.platform !== "linux" ? 1 : 0);
    child.kill("SIGKILL");
    await until(() => !existsSync(path));
    expect(readdirSync(dir)).toEqual([]);
  },
);

test("a secret file that a power failure left is removed by the next run, and a running process keeps its own", () => {
  const { dir } = testProject({});
  vi.stubEnv("TMPDIR", dir);
  onTestFinished(() => void vi.unstubAllEnvs());
  const [ended, running] = [spawnSync("true").pid, process.ppid].map((pid) => `plinth-secret-${hostname()}-${pid}-0`);
  for (const name of [ended, running]) writeFileSync(join(dir, name!), "sesame");
  writeSecretFile("sesame", { named: true }).remove();
  expect(readdirSync(dir)).toEqual([running]);
});
