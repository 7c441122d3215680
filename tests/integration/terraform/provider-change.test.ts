import { describe, expect, it, onTestFinished } from "vitest";
import { installPostgres, startPostgres } from "../../support/postgres.ts";
import { startRestServer } from "../../support/rest-server.ts";
import { providerMirror } from "../../support/terraform.ts";
import { failureOf, temporaryFolder } from "../../support/terraform-driver.ts";
import { PlinthTwin } from "../../support/terraform-twins.ts";

const [mirror, postgres] = [(await providerMirror())!, (await installPostgres())!];

async function twoServers(data: object) {
  const [first, second] = [await startRestServer(), await startRestServer()];
  onTestFinished(() => [first, second].forEach((server) => void server.stop()));
  const providers = { restapi: { uri: first.uri, write_returns_object: true } };
  const twin = await PlinthTwin.open({ mirror, providers, directory: temporaryFolder() });
  const resources = {
    "restapi_object.thing": { path: "/things", data: JSON.stringify(data), ignore_all_server_changes: true },
  };
  await twin.up(resources);
  return { first, second, twin, resources };
}

describe.skipIf(!mirror)("a changed provider config", () => {
  it("keeps an object that it still reaches under an ID which the service assigned", async () => {
    const { first, twin, resources } = await twoServers({ size: 1 });
    expect(await twin.up(resources, { config: { "restapi:bearerToken": "rotated" } })).toEqual({});
    expect(first.objects.size).toBe(1);
  });

  it("stops where the object is not there, names the setting, and on request creates before it deletes", async () => {
    const { first, second, twin, resources } = await twoServers({ size: 1 });
    const config = { "restapi:uri": second.uri };
    const { message } = await failureOf(twin.up(resources, { config }));
    expect(message).toMatch(/`uri` changed.*--provider-change keep/s);
    expect([first.objects.size, second.objects.size]).toEqual([1, 0]);

    const atDelete: number[] = [];
    first.hooks.before = (method) => void (method === "DELETE" && atDelete.push(second.objects.size));
    expect(await twin.up(resources, { config, providerChange: "replace" })).toEqual({ thing: "replace" });
    expect([atDelete, first.objects.size, second.objects.size]).toEqual([[1], 0, 1]);
  });

  it("does not take a namesake for the same object, unless told to", async () => {
    const { first, second, twin, resources } = await twoServers({ id: "customer-1234" });
    second.objects.set("/things/customer-1234", { id: "customer-1234" });
    const config = { "restapi:uri": second.uri };
    await failureOf(twin.up(resources, { config }));
    expect(await twin.up(resources, { config, providerChange: "keep" })).toEqual({});
    await twin.stack.destroy({ config });
    expect([first.objects.size, second.objects.size]).toEqual([1, 0]);
  });

  it("is not used to destroy what it does not reach", async () => {
    const { first, second, twin } = await twoServers({ id: "customer-1234" });
    second.objects.set("/things/customer-1234", { id: "customer-1234" });
    await twin.stack.destroy({ config: { "restapi:uri": second.uri } });
    expect([first.objects.size, second.objects.size]).toEqual([0, 1]);
  });

  it.skipIf(!postgres)("keeps an object that has only a name if just the password changed", async () => {
    const server = await startPostgres(postgres);
    onTestFinished(server.stop);
    const postgresql = {
      host: "127.0.0.1",
      port: server.port,
      username: "postgres",
      sslmode: "disable",
      password: "old",
    };
    const twin = await PlinthTwin.open({ mirror, providers: { postgresql }, directory: temporaryFolder() });
    const resources = { "postgresql_role.app": { name: "app" } };
    await twin.up(resources);
    expect(await twin.up(resources, { config: { "postgresql:password": "new" } })).toEqual({});
    const { message } = await failureOf(twin.up(resources, { config: { "postgresql:database": "template1" } }));
    expect(message).toContain("`database`");
  });
});
