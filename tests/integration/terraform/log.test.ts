import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { providerMirror } from "../../support/terraform.ts";
import { Driver, temporaryFolder } from "../../support/terraform-driver.ts";

const mirror = (await providerMirror())!;

async function runWith(variables: Record<string, string>, directory = temporaryFolder()) {
  const notices: string[] = [];
  const notify = ({ message, hint }: { message: string; hint?: string }) => void notices.push(`${message}\n${hint}`);
  const environment = { PLINTH_HOME: join(directory, "home"), ...variables };
  const driver = await Driver.configured(mirror, "time", {}, { directory, environment, notify });
  await driver.apply("time:index:Static", {});
  await driver.provider.close();
  return { directory, notices };
}

describe.skipIf(!mirror)("a provider's log", () => {
  it("goes to a private file under TF_LOG, with a warning", async () => {
    const { directory, notices } = await runWith({ TF_LOG: "trace" });
    const file = join(directory, "home/logs", readdirSync(join(directory, "home/logs"))[0]!);
    expect(notices).toEqual([expect.stringContaining(`${file}\nIt may hold secrets`)]);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readFileSync(file, "utf8")).toMatch(/hashicorp\/time: .*"trace".*ApplyResourceChange/);
  });

  it("is added to TF_LOG_PATH, at the level that is asked for", async () => {
    const directory = temporaryFolder();
    const file = join(directory, "tf.log");
    writeFileSync(file, "earlier\n", { mode: 0o644 });
    await runWith({ TF_LOG: "TRACE", TF_LOG_PROVIDER: "DEBUG", TF_LOG_PATH: "tf.log" }, directory);
    expect(readFileSync(file, "utf8")).toMatch(/^earlier\n(?!.*"@level":"trace").*"@level":"debug"/s);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  it("is not kept without TF_LOG", async () => {
    const { directory, notices } = await runWith({ TF_LOG_PATH: "tf.log" });
    expect([readdirSync(directory), notices]).toEqual([["schemas"], []]);
  });
});
