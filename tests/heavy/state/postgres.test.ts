// PostgreSQL as it is found in companies: with TLS, behind a pooler, and failing over.
import { randomBytes } from "node:crypto";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { postgresBackend } from "../../../src/state/backends/postgres/index.ts";
import { acquireLock } from "../../../src/state/locking.ts";
import { backendContract } from "../../support/backend-contract.ts";
import { privateAuthority } from "../../support/certificates.ts";
import { testProject, until } from "../../support/cli.ts";
import {
  installPgBouncer,
  installPostgres,
  type PostgresOptions,
  startPgBouncer,
  startPostgres,
} from "../../support/postgres.ts";
import { startRelay } from "../../support/tcp-relay.ts";
import { exec } from "../../support/tools.ts";

const [folder, bouncer] = [await installPostgres(), await installPgBouncer()];
const UPDATE = { operation: "update" };
/** The failover of a minute is run by hand. */
const FAILOVER_SECONDS = Number(process.env.FAILOVER_SECONDS ?? 17);

function open(url: string, environment = {}) {
  const backend = postgresBackend(url, environment);
  onTestFinished(() => backend.close());
  return backend;
}

async function created(url: string) {
  const store = open(url).stack("demo", "dev");
  await store.create("first");
  return store;
}

async function ownServer(options?: PostgresOptions) {
  const server = await startPostgres(folder!, options);
  onTestFinished(() => server.stop());
  return server;
}

describe.skipIf(!folder)("on one server", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    server = await startPostgres(folder!);
  });
  afterAll(() => server?.stop());

  async function newDatabase(port = server.port) {
    const name = `t${randomBytes(6).toString("hex")}`;
    await server.sql(`CREATE DATABASE ${name}`);
    return `postgres://postgres@127.0.0.1:${port}/${name}`;
  }

  async function pooled(settings: Record<string, string>) {
    const pooler = await startPgBouncer(bouncer!, server.port, settings);
    onTestFinished(() => pooler.stop());
    return newDatabase(pooler.port);
  }

  describe.skipIf(!bouncer)("behind PgBouncer", () => {
    backendContract("in session mode", async () => open(await pooled({ pool_mode: "session" })));

    test.each<Record<string, string>>([
      { pool_mode: "transaction" },
      { pool_mode: "transaction", default_pool_size: "1" },
      { pool_mode: "transaction", server_round_robin: "1" },
      { pool_mode: "statement" },
    ])("a stack is not locked with %j", async (settings) => {
      const url = await pooled(settings);
      // So that the pool has several sessions to lend.
      await Promise.all([1, 2, 3].map(() => exec(join(folder!, "bin", "psql"), [url, "-Xc", "SELECT pg_sleep(0.3)"])));
      const store = await created(url);
      await expect(acquireLock(store, UPDATE)).rejects.toThrow(/shares sessions.*\n.*transaction mode/);
      expect(await store.read()).toEqual({ snapshot: "first", journal: "" });
    });
  });

  test("more stacks than the server allows connections are opened and locked at once", async () => {
    const url = await newDatabase();
    const stores = Array.from({ length: 120 }, (_, index) => open(url).stack("demo", `s${index}`));
    await Promise.all(stores.map((store) => store.create("first")));
    expect(await server.sql(`SELECT count(*) FROM pg_stat_activity WHERE datname = '${url.split("/").at(-1)}'`)).toBe(
      "1",
    );
    const write = async (store: (typeof stores)[number]) => {
      const lease = await acquireLock(store, UPDATE);
      await lease.append("one\n");
      await sleep(1000);
      await lease.release();
      return (await store.read())?.journal;
    };
    expect(new Set(await Promise.all(stores.map(write)))).toEqual(new Set(["one\n"]));
  });

  test("an idle holder keeps its lock through a restart, though it is the last to come back", async () => {
    const [url, relay] = [await newDatabase(), await startRelay(server.port)];
    onTestFinished(relay.stop);
    const lease = await acquireLock(await created(url.replace(`:${server.port}`, `:${relay.port}`)), UPDATE);
    const rival = open(url).stack("demo", "dev");
    relay.goDown();
    await server.restart("immediate");
    setTimeout(relay.comeBack, 2000);
    await expect(acquireLock(rival, UPDATE)).rejects.toThrow("is locked by");
    await lease.append("one\n");
    await lease.release();
  });

  test("a holder that does not come back loses its lock, and a signal ends the wait for that", async () => {
    const [url, relay] = [await newDatabase(), await startRelay(server.port)];
    onTestFinished(relay.stop);
    const lost = await acquireLock(await created(url.replace(`:${server.port}`, `:${relay.port}`)), UPDATE);
    const rival = open(url).stack("demo", "dev");
    relay.goDown();
    await until(async () => (await rival.lockHolder()) === undefined);
    await expect(acquireLock(rival, { ...UPDATE, signal: AbortSignal.timeout(100) })).rejects.toThrow("is locked by");
    const lease = await acquireLock(rival, UPDATE);
    relay.comeBack();
    await expect(lost.append("late\n")).rejects.toThrow("no longer holds");
    await Promise.all([lost.release(), lease.release()]);
  });
});

describe.skipIf(!folder)("a failover", () => {
  test("to a standby that is read-only for a while is waited for, and the lock moves with it", async () => {
    const primary = await ownServer();
    const standby = await ownServer({ primary: primary.port });
    const url = `postgres://postgres@127.0.0.1:${standby.port},127.0.0.1:${primary.port}/postgres`;
    const store = await created(url);
    const lease = await acquireLock(store, UPDATE);
    await lease.append("one\n");
    await primary.halt("fast");
    const impatient = open(`${standby.url}?failover_timeout=1s`).stack("demo", "other");
    await expect(impatient.create("first")).rejects.toThrow(/read-only transaction\nThe server is read-only/);

    const appended = lease.append("two\n");
    await sleep(FAILOVER_SECONDS * 1000);
    await standby.sql("SELECT pg_promote()");
    await appended;
    await expect(acquireLock(open(standby.url).stack("demo", "dev"), UPDATE)).rejects.toThrow("is locked by");
    await lease.release();
    expect((await store.read())?.journal).toBe("one\ntwo\n");
  });

  test("that leaves a run connected to a standby that is behind does not give it an old state to write on", async () => {
    const primary = await ownServer();
    const lease = await acquireLock(await created(primary.url), UPDATE);
    const standby = await ownServer({ primary: primary.port });
    await standby.sql("SELECT pg_wal_replay_pause()");
    await lease.append("one\n");
    await lease.release();

    const relay = await startRelay(primary.port);
    onTestFinished(relay.stop);
    const url = `postgres://postgres@127.0.0.1:${relay.port},127.0.0.1:${standby.port}/postgres`;
    const store = open(url).stack("demo", "dev");
    relay.goDown();
    expect((await store.read())?.journal).toBe("");
    relay.comeBack();
    const next = await acquireLock(store, UPDATE);
    expect((await store.read())?.journal).toBe("one\n");
    relay.goDown();
    setTimeout(relay.comeBack, 500);
    expect((await store.read())?.journal).toBe("one\n");
    await next.release();
  });
});

describe.skipIf(!folder)("a server that takes only TLS, with a private authority", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  let files: Record<string, string>;
  let root: string;
  beforeAll(async () => {
    const [authority, other] = [await privateAuthority(), await privateAuthority()];
    // For the address only, so the name `localhost` does not fit it.
    const { cert, key } = await authority.server("db");
    const client = await authority.server("certified");
    root = authority.root.cert;
    files = { ROOT: authority.root.certFile, OTHER: other.root.certFile, CERT: client.certFile, KEY: client.keyFile };
    const rules = [
      "hostssl all postgres all trust",
      "hostssl all certified all cert",
      "hostssl all app all scram-sha-256",
      "hostnossl all plain all trust",
    ];
    server = await startPostgres(folder!, {
      files: { "server.crt": cert, "server.key": key, "root.crt": root, "pg_hba.conf": rules.join("\n") },
      settings: { ssl: "on", ssl_ca_file: "root.crt" },
    });
    await server.sql(
      "CREATE USER app SUPERUSER PASSWORD 'pw'; CREATE USER certified SUPERUSER; CREATE USER plain SUPERUSER",
    );
    return async () => [await server.stop(), authority.remove(), other.remove()];
  });

  const urlOf = (who: string, query: string) =>
    `postgres://${who}:${server.port}/postgres?${query.replace(/ROOT|OTHER|CERT|KEY/g, (name) => files[name]!)}`;
  const works = (attempt: Promise<unknown>) =>
    attempt.then(
      () => true,
      () => false,
    );
  const APP = "app:pw@127.0.0.1";

  test.each<[string, string, boolean, Record<string, string>?]>([
    [APP, "", true],
    [APP, "sslmode=allow", true],
    [APP, "sslmode=prefer", true],
    [APP, "sslmode=require", true],
    [APP, "sslmode=disable", false],
    [APP, "", false, { PGSSLMODE: "disable" }],
    [APP, "sslmode=require&sslrootcert=OTHER", false],
    [APP, "sslmode=verify-ca", false],
    [APP, "sslmode=verify-full", false],
    [APP, "sslmode=verify-full&sslrootcert=ROOT", true],
    [APP, "sslrootcert=system", false],
    ["plain@127.0.0.1", "sslmode=prefer&sslrootcert=system", false],
    [APP, "sslmode=verify-full&sslrootcert=ROOT&sslnegotiation=direct", true],
    [APP, "sslmode=verify-full&sslrootcert=OTHER&sslnegotiation=direct", false],
    // A name this long fails as a folder without permission does, which root cannot be shown.
    ["plain@127.0.0.1", "", true, { HOME: `/${"x".repeat(300)}` }],
    [APP, "sslmode=require&channel_binding=require", true],
    ["postgres@127.0.0.1", "sslmode=require&channel_binding=require", false],
    ["app@127.0.0.1", "", false],
    ["app:wrong@127.0.0.1", "", false],
    ["app:pw@localhost", "sslmode=verify-ca&sslrootcert=ROOT", true],
    ["app:pw@localhost", "sslmode=verify-full&sslrootcert=ROOT", false],
    ["certified@127.0.0.1", "sslmode=require&sslcert=CERT&sslkey=KEY", true],
    ["certified@127.0.0.1", "sslmode=require", false],
    ["plain@127.0.0.1", "", true],
    ["plain@127.0.0.1", "sslmode=require", false],
  ])("%s with %j connects (%s), as with psql", async (who, query, expected, variables = {}) => {
    const [url, env] = [urlOf(who, query), { HOME: testProject().dir, ...variables }];
    const psql = exec(join(folder!, "bin", "psql"), [url, "-Xwc", "SELECT 1"], { env });
    expect(await Promise.all([works(psql), works(open(url, env).listStacks("demo"))])).toEqual([expected, expected]);
  });

  test("the authority may be in ~/.postgresql, and the error says where it goes", async () => {
    const url = urlOf(APP, "sslmode=verify-full");
    expect(await open(url, { HOME: testProject({ ".postgresql/root.crt": root }).dir }).listStacks("demo")).toEqual([]);
    await expect(open(url).listStacks("demo")).rejects.toThrow(/certificate.*\n.*sslrootcert/);
    await expect(open(urlOf(APP, "ssl=true")).listStacks("demo")).rejects.toThrow("certificate");
  });

  test("the library prints no warning, about TLS or about a password file", async () => {
    const files = { "plinth.yaml": "name: demo\n", "index.ts": "", pgpass: "127.0.0.1:*:*:app:pw\n" };
    const project = testProject(files, { PLINTH_BACKEND_URL: urlOf("app@127.0.0.1", "sslmode=require") });
    chmodSync(project.path("pgpass"), 0o600);
    const { output } = await project.ok(["stack", "init", "dev"], { env: { PGPASSFILE: project.path("pgpass") } });
    expect(output).not.toMatch(/warning/i);
  });
});
