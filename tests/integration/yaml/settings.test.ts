import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { conda } from "../../support/tools.ts";
import { realProject } from "./support.ts";

// Later versions of this provider no longer declare `address` as required.
const installed = await conda("terraform-vault", ["terraform-provider-vault=3.0.1"]);

/** Answers every request as Vault answers one for a token or a policy. */
async function vault() {
  const written: string[] = [];
  const server = createServer((request, response) => {
    if (request.method === "PUT") written.push(request.url!.split("/").at(-1)!);
    request.resume();
    response
      .setHeader("content-type", "application/json")
      .end('{"auth":{"client_token":"t"},"data":{"policy":"none"}}');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { address: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, written };
}

const policy = (name: string, options = "") =>
  `${name}: { type: "vault:Policy", properties: { name: ${name}, policy: none }, options: { ${options} } }`;

describe.skipIf(!installed)("a required setting of a real Terraform provider that has no value", () => {
  const vaultProject = (program: string) =>
    realProject(
      "packages: { vault: { terraform: hashicorp/vault } }",
      { "Main.yaml": program },
      {
        ...{ PLINTH_PROVIDER_MIRROR: join(installed!, "plugins"), NO_COLOR: "1" },
        ...{ VAULT_ADDR: undefined, VAULT_TOKEN: "test" },
      },
    ).project;

  test("fails without a terminal, with a command that fixes it", async () => {
    const { address, written } = await vault();
    const project = vaultProject(`resources: { ${policy("a")} }`);
    const { code, output } = await project.run(["up", "--yes"]);
    expect([code, output]).toEqual([1, expect.stringContaining("plinth config set vault:address VALUE")]);
    await project.ok(["config", "set", "vault:address", address]);
    await project.ok(["up", "--yes"]);
    expect(written).toEqual(["a"]);
  });

  test("is asked for once on a terminal, and the answer reaches that provider alone", async () => {
    const [first, second, third] = [await vault(), await vault(), await vault()];
    const project = vaultProject(`
      resources:
        ${policy("a")}
        asked: { type: "pulumi:providers:vault", options: { dependsOn: ["\${a}"] } }
        given: { type: "pulumi:providers:vault", properties: { address: "${third.address}" } }
        ${policy("b", 'provider: "${asked}"')}
        ${policy("c", 'provider: "${given}"')}`);
    const running = project.startInTerminal(["up", "--yes"]);
    await running.sees("address:");
    running.type(`${first.address}\r`);
    await running.sees("Save this");
    running.type("yes\r");
    await running.sees("needs settings");
    await running.sees("address:");
    running.type(`${second.address}\r`);
    const { code, output } = await running.done;
    expect(code, output).toBe(0);
    expect([first.written, second.written, third.written]).toEqual([["a"], ["b"], ["c"]]);
    expect(await project.json(["config", "list"])).toEqual({
      "vault:address": expect.objectContaining({ value: first.address }),
    });
  });
});

test("a secret setting is asked for without echo, and saved encrypted", async () => {
  const { project } = realProject('packages: { acme: ./acme.ts }\nresources: { a: { type: "acme:Thing" } }', {
    "acme.ts": `
      import { definePackage, t } from "plinth";
      export default definePackage({
        name: "acme",
        config: { token: t.string().secret() },
        resources: { Thing: { create: () => ({}) } },
      });`,
  });
  expect((await project.run(["preview"])).output).toContain("plinth config set --secret acme:token VALUE");
  const running = project.startInTerminal(["up", "--yes"], { NO_COLOR: "1" });
  await running.sees("token:");
  running.type("canary\r");
  await running.sees("Save this");
  running.type("yes\r");
  expect(await running.done).toMatchObject({ code: 0, output: expect.not.stringContaining("canary") });
  expect(project.filesContaining("canary")).toEqual([]);
  expect((await project.ok(["config", "get", "acme:token"])).stdout).toBe("canary\n");
});
