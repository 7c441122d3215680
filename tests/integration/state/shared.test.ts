import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Project } from "plinth/api";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { reveal } from "../../../src/model/secrecy.ts";
import { postgresBackend } from "../../../src/state/backends/postgres/index.ts";
import { s3Backend } from "../../../src/state/backends/s3/index.ts";
import type { State } from "../../../src/state/load.ts";
import { acquireLock } from "../../../src/state/locking.ts";
import { Keyring } from "../../../src/state/secrets/keyring.ts";
import { StackState } from "../../../src/state/stack-state.ts";
import { backendContract } from "../../support/backend-contract.ts";
import { testProject } from "../../support/cli.ts";
import { SHARED_STORES, type Store } from "../../support/shared-backends.ts";
import { startRelay } from "../../support/tcp-relay.ts";

const SITE = {
  "plinth.yaml": "name: site\n",
  "index.ts": `
    import { Config } from "plinth";
    import * as local from "plinth/local";
    new local.File("page", { path: "page.txt", content: "hello" });
    export const token = new Config().requireSecret("token");`,
};

for (const { name, start } of SHARED_STORES) {
  describe.skipIf(!start)(name, () => {
    let store: Store;
    beforeAll(async () => {
      store = await start!();
    });
    afterAll(() => store?.stop());

    function open(url: string) {
      const backend = (name === "S3" ? s3Backend : postgresBackend)(url, store.environment);
      onTestFinished(() => backend.close());
      return backend;
    }
    backendContract("as a backend", async () => open((await store.newBackend())()));

    it("renames a stack with its history, and moves a resource out of it", async () => {
      const yaml = 'name: site\nruntime: yaml\nresources:\n  id: { type: "local:index:RandomId" }\n';
      const { dir, env } = testProject({ "plinth.yaml": yaml }, store.environment);
      const project = await Project.open({ cwd: dir, environment: env, backendUrl: (await store.newBackend())() });
      onTestFinished(() => project.close());
      const [dev, other] = [await project.createStack("dev"), await project.createStack("other")];
      await dev.up();
      await dev.up({ skipPreview: true });
      const live = await dev.rename("live");
      expect((await live.history()).map(({ kind, sameAs }) => sameAs ?? kind)).toEqual(["rename", "edit", 1, "update"]);
      expect(await live.export({ version: 2 })).toContain("RandomId::id");
      expect((await project.listStacks()).map(({ name }) => name)).toEqual(["live", "other"]);
      await live.state.move(["id"], "other");
      expect([(await other.preview()).counts.create, (await live.preview()).counts.create]).toEqual([undefined, 1]);
    });

    it("keeps the history of a stack whose state is lost, and passes over a damaged note", async () => {
      const state = new StackState(
        open((await store.newBackend())()).stack("demo", "dev"),
        new Keyring({ environment: {} }),
      );
      const commit = (replaceDamaged = false) =>
        state.write({ operation: "test", replaceDamaged }, (writer) =>
          writer.commit([], { kind: "edit", result: "succeeded" }),
        );
      await state.create();
      await commit();
      await commit();
      await store.damage();
      expect(await state.create()).toBe(false);
      await expect(commit()).rejects.toThrow("plinth stack export --version 2");
      await commit(true);
      const damaged: number[] = [];
      const history = await state.store.history(({ version }) => damaged.push(version));
      expect([history.map(({ version }) => version), damaged]).toEqual([[3, 2], [1]]);
    });

    it("opens a stack stored in format 1, whole", async () => {
      const keyring = new Keyring({ environment: { PLINTH_CONFIG_PASSPHRASE: "fixture" } });
      const state = new StackState(open(await store.restoreFixture()).stack("demo", "dev"), keyring);
      const records = await state.write({ operation: "test" }, async (writer) => writer.state.records);
      expect(records.filter(({ kind }) => kind === "custom").map(({ id }) => id)).toEqual([
        "a-1",
        "b-2",
        "a-3",
        undefined,
      ]);
    });

    it("opens all that the first release left, with its history and its journal, and writes on", async () => {
      const stack = open(await store.restoreDump()).stack("demo", "dev");
      const state = new StackState(stack, new Keyring({ environment: { PLINTH_CONFIG_PASSPHRASE: "fixture" } }));
      const inputsIn = ({ records }: State) =>
        records.filter(({ kind }) => kind === "custom").map(({ inputs }) => reveal(inputs));
      const all = ["tökën", "a-1", "b-1", "c-1"].map((after, index) => ({ name: "abcd"[index], after }));
      expect(inputsIn(await state.read({ secrets: "open" }))).toEqual(all);
      expect((await stack.lockHolder())?.host).toBe(name === "S3" ? "laptop" : undefined);

      await stack.breakLock();
      await state.write({ operation: "test" }, async () => {});
      expect((await stack.history()).map(({ kind }) => kind)).toEqual(["recovery", "update", "update"]);
      const versions = await Promise.all([1, 2, 3].map((version) => state.readVersion(version, { secrets: "open" })));
      expect(versions.map(inputsIn)).toEqual([all.slice(0, 1), all.slice(0, 2), all]);
      const unchanged = { kind: "update", result: "succeeded", counts: {} } as const;
      await state.write({ operation: "test" }, (writer) => writer.commit(writer.state.records, unchanged));
      expect((await stack.history())[0]).toMatchObject({ version: 4, sameAs: 3 });
      expect(inputsIn(await state.read({ secrets: "open" }))).toEqual(all);
    });

    it("writes a batch once when the answer to it is lost", async () => {
      const relay = await startRelay(store.port);
      const stack = open((await store.newBackend())(relay.port)).stack("demo", "dev");
      await stack.create("first");
      const lease = await acquireLock(stack, { operation: "update" });
      for (const line of ["one\n", "two\n"]) {
        relay.loseNextAnswers(2);
        await lease.append(line);
      }
      relay.loseNextAnswers(0);
      expect([(await stack.read())?.journal, await stack.lockHolder()]).toMatchObject([
        "one\ntwo\n",
        { operation: "update" },
      ]);
      await lease.release();
      await relay.stop();
    });

    it("takes a stack whole, with a warning about its key and a way out, and serves references to it", async () => {
      const url = (await store.newBackend())();
      const site = testProject(SITE, store.environment);
      await site.ok(["config", "set", "--secret", "token", "canary-token"]);
      await site.ok(["up", "--yes"]);
      const moved = await site.ok(["stack", "migrate", "--to", url]);
      expect(moved.output).toContain("plinth stack change-secrets-provider");
      expect(moved.output).not.toContain("url-password");
      expect((await site.run(["up", "--yes"])).stderr).toContain("would duplicate live infrastructure");

      site.env.PLINTH_BACKEND_URL = url;
      await site.ok(["stack", "change-secrets-provider", "passphrase"], { input: "shared\n" });
      const team = { ...store.environment, PLINTH_BACKEND_URL: url, PLINTH_CONFIG_PASSPHRASE: "shared" };
      const elsewhere = { env: { ...team, PLINTH_HOME: site.path("other home") } };
      expect((await site.ok(["up", "--yes", "--expect-no-changes"], elsewhere)).output).not.toContain("warning");
      expect((await site.json(["stack", "history"])).map(({ version }: { version: number }) => version)).toEqual([
        3, 2, 1,
      ]);
      expect((await site.ok(["stack", "export", "--version", "1"])).stdout).toContain("page.txt");

      const program = `import { StackReference } from "plinth"; export const seen = new StackReference("site/dev").getOutput("token");`;
      const other = testProject({ "plinth.yaml": "name: other\n", "index.ts": program }, team);
      await other.ok(["up", "--yes"]);
      expect(await other.json(["stack", "output", "--show-secrets"])).toEqual({ seen: "canary-token" });
      expect(await store.dump()).toSatisfy(
        (text: string) => text.includes("page.txt") && !text.includes("canary-token"),
      );
    });

    it("moves a stack to a neighbouring place, and not to its own under another URL", async () => {
      const [here, there, relay] = [await store.newBackend(), await store.newBackend(), await startRelay(store.port)];
      const { env: environment, dir: directory } = testProject({}, store.environment);
      const project = Project.inline({ name: "site", program() {}, directory, environment, backendUrl: here() });
      onTestFinished(() => project.close());
      const stack = await project.createStack("dev");
      await expect(stack.migrate(here(relay.port))).rejects.toThrow(/^the stack is in .* already$/);
      await relay.stop();
      await stack.migrate(there());
      expect([await project.listStacks(), await open(there()).listStacks("site")]).toEqual([[], ["dev"]]);
    });

    it.runIf(name === "S3")("keeps a stack's key under KMS, and changes a passphrase", async () => {
      const { KMS } = await import("@aws-sdk/client-kms");
      const kms = new KMS({
        endpoint: store.environment.AWS_ENDPOINT_URL,
        region: "eu-west-1",
        credentials: { accessKeyId: "test", secretAccessKey: "test" },
      });
      const arn = (await kms.createKey({})).KeyMetadata?.Arn;
      const fresh = testProject(SITE, store.environment);
      await fresh.ok(["stack", "init", "dev", "--secrets-provider", `awskms:///${arn}?region=eu-west-1`]);
      expect(fresh.read("plinth.dev.yaml")).toMatch(/secretsprovider: .*awskms:.*\nencryptedkey: /);

      const site = testProject(SITE, store.environment);
      const [before, after] = [{ PLINTH_CONFIG_PASSPHRASE: "before" }, { PLINTH_CONFIG_PASSPHRASE: "after" }];
      await site.ok(["config", "set", "--secret", "token", "canary-token"], { env: before });
      await site.ok(["up", "--yes"], { env: before });

      // As if it had stopped between the state and the config file.
      const config = site.read("plinth.dev.yaml");
      await site.ok(["stack", "change-secrets-provider", "passphrase"], { env: before, input: "after" });
      site.write({ "plinth.dev.yaml": config });
      await site.ok(["stack", "change-secrets-provider", "passphrase"], { env: before, input: "after" });

      const missing = await site.run(["stack", "change-secrets-provider", "awskms://alias/none?region=eu-west-1"], {
        env: after,
      });
      expect(missing.stderr).toContain('the KMS key "alias/none" cannot be used');
      await site.ok(["stack", "change-secrets-provider", `awskms:///${arn}`], { env: after });
      expect(site.read("plinth.dev.yaml")).toSatisfy(
        (text: string) => text.includes("encryptedkey") && !text.includes("encryptionsalt"),
      );
      await site.ok(["stack", "import"], { input: (await site.ok(["stack", "export"])).stdout });
      await site.ok(["up", "--yes", "--expect-no-changes"]);
      expect(await site.json(["stack", "output", "--show-secrets"])).toEqual({ token: "canary-token" });
      expect(site.filesContaining("canary-token")).toEqual([]);
    });
  });
}

it.each([200, 501])("refuses an S3 store that answers %i to a write whose condition is false", async (status) => {
  const server = createServer((request, response) => {
    request.resume().on("end", () => response.writeHead(status, { ETag: '"1"' }).end());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const backend = s3Backend(`s3://state?endpoint=${endpoint}`, {
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
  });
  await expect(backend.stack("demo", "dev").create("first")).rejects.toThrow("does not enforce conditional writes");
  await backend.close();
  server.close();
});

it("reads a long journal from S3 without queueing for sockets, which the SDK counts towards its timeout", async () => {
  const head = { format: 1, snapshot: "snapshot", journal: { folder: "journal", batches: 150, last: "last" } };
  const server = createServer(({ url = "" }, response) => {
    response.end(url.includes("head.json") ? JSON.stringify(head) : `${/(\w+)\?/.exec(url)![1]} `);
  }).listen(0, "127.0.0.1");
  let sockets = 0;
  await once(
    server.on("connection", () => sockets++),
    "listening",
  );
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const backend = s3Backend(`s3://state?endpoint=${endpoint}`, { AWS_ACCESS_KEY_ID: "a", AWS_SECRET_ACCESS_KEY: "b" });
  const batches = Array.from({ length: 149 }, (_, index) => `${index + 1} `);
  expect((await backend.stack("demo", "dev").read())?.journal).toBe(`${batches.join("")}last`);
  expect(sockets).toBeLessThanOrEqual(32);
  await backend.close();
  server.close();
});

it("reaches PostgreSQL by the folder of its socket, written as libpq takes it", async () => {
  const site = testProject(SITE);
  const url = `postgres://user:hunter2@/db?host=${site.path("sockets")}`;
  const { output } = await site.run(["stack", "ls"], { env: { PLINTH_BACKEND_URL: url } });
  expect(output).toContain("sockets/.s.PGSQL.5432");
  expect(output).not.toContain("hunter2");
});

it.each([
  "postgres://user:hunter2@127.0.0.1:1/db",
  "postgres://user@127.0.0.1:1/db?password=hunter2",
  "postgres://user:hunter2/x@127.0.0.1:1/db",
  "postgres://user:12/hunter2@127.0.0.1:1/db",
  "postgres://user:12?hunter2@127.0.0.1:1/db",
  "s3://user:hunter2@bucket",
])("never prints the password in %s", async (url) => {
  const site = testProject(SITE, { PLINTH_BACKEND_URL: url });
  const { code, output } = await site.run(["stack", "ls", "--verbose"]);
  expect([code, output.includes("hunter2"), site.filesContaining("hunter2")]).toEqual([1, false, []]);
});
