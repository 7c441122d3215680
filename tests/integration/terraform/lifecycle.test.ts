import { X509Certificate } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asset, CustomResource, ProviderResource } from "plinth";
import { isSecret, reveal } from "plinth/api";
import { describe, expect, it, onTestFinished } from "vitest";
import { installPostgres, startPostgres } from "../../support/postgres.ts";
import { startRestServer } from "../../support/rest-server.ts";
import { providerMirror } from "../../support/terraform.ts";
import { failureOf, temporaryFolder } from "../../support/terraform-driver.ts";
import { actionsOf, declare, PlinthTwin, type Resources, type Setting } from "../../support/terraform-twins.ts";

const [mirror, postgres] = [(await providerMirror())!, (await installPostgres())!];

async function open(providers: Setting["providers"]) {
  const directory = temporaryFolder();
  const setting = { mirror, providers, directory };
  const twin = await PlinthTwin.open(setting);
  return {
    twin,
    directory,
    /** Adopts objects into a second stack, which only succeeds if the program matches them. */
    async adopts(resources: Resources, ids: Record<string, string>) {
      const other = await PlinthTwin.open(setting, "other");
      const options = Object.fromEntries(Object.entries(ids).map(([name, id]) => [name, { import: id }]));
      other.program = () => declare(resources, options);
      const imports = Object.fromEntries(Object.keys(ids).map((name) => [name, "import"]));
      expect(actionsOf(await other.stack.up({ skipPreview: true }))).toEqual(imports);
      expect(await other.up(resources)).toEqual({});
    },
    async destroys() {
      await twin.stack.destroy();
      expect(await twin.names()).toEqual([]);
    },
  };
}

describe.skipIf(!mirror)("a whole lifecycle", () => {
  it("random", async () => {
    const { twin, adopts, destroys } = await open({ random: {} });
    const resources = (byte_length: number) => ({
      "random_id.id": { byte_length },
      "random_integer.big": { min: 7227701560655103597n, max: 7227701560655103598n },
      "random_password.word": { length: 12 },
    });
    expect(await twin.up(resources(4))).toEqual({ id: "create", big: "create", word: "create" });
    expect([7227701560655103597n, 7227701560655103598n]).toContain((await twin.resource("big")).outputs.result);
    expect(isSecret((await twin.resource("word")).outputs.result)).toBe(true);
    expect(await twin.up(resources(4), { refresh: true })).toEqual({});
    expect(await twin.up(resources(8))).toEqual({ id: "replace" });
    await adopts({ "random_id.id": { byte_length: 8 } }, { id: (await twin.resource("id")).id! });
    await destroys();
  });

  it("tls", async () => {
    const { twin, destroys } = await open({ tls: {} });
    const resources = (algorithm: string, early_renewal_hours: number) => ({
      "tls_private_key.key": { algorithm },
      "tls_self_signed_cert.cert": {
        private_key_pem: "${tls_private_key.key.private_key_pem}",
        subject: { common_name: "example.test" },
        validity_period_hours: 12,
        allowed_uses: ["server_auth"],
        early_renewal_hours,
      },
    });
    expect(await twin.up(resources("ED25519", 1))).toEqual({ key: "create", cert: "create" });
    const { certPem } = reveal((await twin.resource("cert")).outputs);
    expect(new X509Certificate(String(certPem)).subject).toBe("CN=example.test");
    expect(await twin.up(resources("ED25519", 1), { refresh: true })).toEqual({});
    expect(await twin.up(resources("ED25519", 2))).toEqual({ cert: "update" });
    expect(await twin.up(resources("ECDSA", 2))).toEqual({ key: "replace", cert: "replace" });

    // A certificate drifts by coming close to its end.
    await twin.up(resources("ECDSA", 13));
    await twin.stack.refresh();
    expect((await twin.resource("cert")).outputs.readyForRenewal).toBe(true);
    expect(await twin.up(resources("ECDSA", 13))).toEqual({ cert: "replace" });
    await destroys();
  });

  it("local, whose file is still there after it is replaced at the same path", async () => {
    const { twin, directory, destroys } = await open({ local: {} });
    const path = join(directory, "a note.txt");
    const resources = (content: string) => ({ "local_file.note": { filename: "a note.txt", content } });
    expect(await twin.up(resources("one"))).toEqual({ note: "create" });
    expect(await twin.up(resources("one"))).toEqual({});
    expect(await twin.up(resources("twö"))).toEqual({ note: "replace" });
    expect(readFileSync(path, "utf8")).toBe("twö");

    writeFileSync(path, "edited");
    expect(await twin.up(resources("twö"), { refresh: true })).toEqual({ note: "create" });
    expect(readFileSync(path, "utf8")).toBe("twö");
    await destroys();
    expect(existsSync(path)).toBe(false);
  });

  it("time", async () => {
    const { twin, adopts, destroys } = await open({ time: {} });
    const resources = (offset_days: number, triggers?: object) => ({
      "time_offset.later": { base_rfc3339: "2020-01-01T00:00:00Z", offset_days, triggers },
    });
    expect(await twin.up(resources(1))).toEqual({ later: "create" });
    expect(await twin.up(resources(1), { refresh: true })).toEqual({});
    expect(await twin.up(resources(2))).toEqual({ later: "update" });
    expect((await twin.resource("later")).outputs.rfc3339).toBe("2020-01-03T00:00:00Z");
    expect(await twin.up(resources(2, { again: "yes" }))).toEqual({ later: "replace" });
    await adopts(
      { "time_static.past": { rfc3339: "2020-01-01T00:00:00Z", triggers: {} } },
      { past: "2020-01-01T00:00:00Z" },
    );

    // A rotation drifts by falling due.
    const rotating = { "time_rotating.due": { rfc3339: "2020-01-01T00:00:00Z", rotation_days: 1 } };
    expect(await twin.up(rotating)).toEqual({ due: "create", later: "delete" });
    expect(await twin.up(rotating, { refresh: true })).toEqual({ due: "create" });
    await destroys();
  });

  it("restapi, on protocol 6", async () => {
    const server = await startRestServer();
    onTestFinished(server.stop);
    const { twin, adopts, destroys } = await open({ restapi: { uri: server.uri } });
    const resources = (size: number, force_new?: string[]) => ({
      "restapi_object.thing": { path: "/things", data: JSON.stringify({ id: "1", size }), force_new },
    });
    expect(await twin.up(resources(1, ["size"]))).toEqual({ thing: "create" });
    expect(await twin.up(resources(1, ["size"]), { refresh: true })).toEqual({});
    expect(await twin.up(resources(2, ["size"]))).toEqual({ thing: "replace" });
    expect(await twin.up(resources(3))).toEqual({ thing: "update" });
    expect(server.objects.get("/things/1")).toEqual({ id: "1", size: 3 });

    server.objects.set("/things/1", { id: "1", size: 9 });
    expect(await twin.up(resources(3), { refresh: true })).toEqual({ thing: "update" });
    expect(server.objects.get("/things/1")).toEqual({ id: "1", size: 3 });
    // This provider's import sets these two.
    const imported = { ...resources(3)["restapi_object.thing"], debug: true, object_id: "1" };
    await adopts({ "restapi_object.thing": imported }, { thing: "/things/1" });
    await destroys();
    expect(server.objects.size).toBe(0);
  });

  it.skipIf(!postgres)("postgresql", async () => {
    const server = await startPostgres(postgres);
    onTestFinished(server.stop);
    const settings = { host: "127.0.0.1", port: server.port, username: "postgres", sslmode: "disable" };
    const { twin, adopts, destroys } = await open({ postgresql: settings });
    const resources = (connection_limit: number, encoding: string) => ({
      "postgresql_role.owner": { name: "app", connection_limit },
      "postgresql_database.data": { name: "app", owner: "${postgresql_role.owner.name}", encoding },
    });
    const limit = () => server.sql("select rolconnlimit from pg_roles where rolname = 'app'");
    expect(await twin.up(resources(5, "UTF8"))).toEqual({ owner: "create", data: "create" });
    await twin.stack.refresh({ previewOnly: true, expectNoChanges: true });
    expect(await twin.up(resources(5, "UTF8"))).toEqual({});
    expect(await twin.up(resources(6, "UTF8"))).toEqual({ owner: "update" });
    expect(await limit()).toBe("6");
    expect(await twin.up(resources(6, "LATIN1"))).toEqual({ data: "replace" });

    await server.sql("alter role app connection limit 1");
    expect(await twin.up(resources(6, "LATIN1"), { refresh: true })).toEqual({ owner: "update" });
    expect(await limit()).toBe("6");
    await adopts(resources(6, "LATIN1"), { owner: "app", data: "app" });

    const writeOnly = { "postgresql_role.user": { name: "user", password_wo: "write-only", password_wo_version: "1" } };
    await twin.up(writeOnly);
    expect(await server.sql("select rolpassword from pg_authid where rolname = 'user'")).toMatch(/^SCRAM/);
    expect(await twin.stack.export({ showSecrets: true })).not.toContain("write-only");
    expect(await twin.up(writeOnly)).toEqual({});
    await destroys();
    expect(await server.sql("select count(*) from pg_roles where rolname in ('app', 'user')")).toBe("0");
  });
});

describe.skipIf(!mirror)("a replacement", () => {
  it.each([
    ["restapi:index:Object", undefined, ["DELETE", "POST"]],
    ["restapi:index:Object", false, ["POST", "DELETE"]],
    ["restapi:index/object:Object", undefined, ["POST", "DELETE"]],
  ])("of %s with deleteBeforeReplace %s goes %s", async (type, deleteBeforeReplace, order) => {
    const server = await startRestServer();
    onTestFinished(server.stop);
    const { twin } = await open({ restapi: { uri: server.uri } });
    for (const id of ["1", "2"]) {
      server.requests.length = 0;
      const inputs = { path: "/things", data: JSON.stringify({ id }), forceNews: ["id"] };
      twin.program = () => void new CustomResource(type, "thing", inputs, { deleteBeforeReplace });
      await twin.stack.up({ skipPreview: true });
    }
    expect(server.requests.map((request) => request.split(" ")[0]).filter((verb) => verb !== "GET")).toEqual(order);
    expect([...server.objects.keys()]).toEqual(["/things/2"]);
  });
});

describe.skipIf(!mirror)("a preview with a provider whose config is unknown", () => {
  it("shows an input that is certain to be an output, and leaves the rest unknown", async () => {
    const { twin } = await open({ random: {}, restapi: {} });
    twin.program = () => {
      const provider = new ProviderResource("restapi", "api", {
        uri: new CustomResource("random:index:Pet", "host", {}).id,
      });
      const { outputs } = new CustomResource(
        "restapi:index:Object",
        "thing",
        { path: "/things", data: "{}" },
        { provider },
      );
      return { path: outputs.path, response: outputs.apiResponse };
    };
    const { outputs } = await twin.stack.preview();
    expect(JSON.parse(JSON.stringify(outputs))).toEqual({ path: "/things", response: "[unknown]" });
  });
});

describe.skipIf(!mirror)("a create that takes too long", () => {
  it("is stopped by customTimeouts", async () => {
    const { twin } = await open({ time: {} });
    const options = { customTimeouts: { create: "100ms" } };
    twin.program = () => void new CustomResource("time:index:Sleep", "nap", { createDuration: "1h" }, options);
    expect((await failureOf(twin.stack.up({ skipPreview: true }))).message).toContain("timed out after 100ms");
  });
});

describe.skipIf(!mirror)("an asset in an input that names a file", () => {
  it("is a change when its content changes, and is refused in an input that takes text", async () => {
    const { twin, directory } = await open({ local: {} });
    const deploy = (inputs: object) => {
      twin.program = () => void new CustomResource("local:index:File", "copy", { filename: "copy", ...inputs });
      return twin.stack.up();
    };
    for (const [text, actions] of [
      ["a", { copy: "create" }],
      ["a", {}],
      ["b", { copy: "replace" }],
    ] as const) {
      writeFileSync(join(directory, "original"), text);
      expect(actionsOf(await deploy({ source: new asset.FileAsset("original") }))).toEqual(actions);
      expect(readFileSync(join(directory, "copy"), "utf8")).toBe(text);
    }
    expect((await failureOf(deploy({ content: new asset.StringAsset("c") }))).message).toContain("takes no asset");
  });
});
