// The stores that teams share, each able to give any number of empty backends.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { S3 } from "@aws-sdk/client-s3";
import { installMoto, startMoto } from "./moto.ts";
import { installPostgres, startPostgres } from "./postgres.ts";

export interface Store {
  port: number;
  environment: Record<string, string>;
  /** Gives the URL of a new, empty backend, for the port by which the store is reached. */
  newBackend(): Promise<(port?: number) => string>;
  /** Gives the URL of a backend that holds the stack demo/dev as a release of format 1 stored it. */
  restoreFixture(): Promise<string>;
  /** The same for all that the first release left after two updates, and a third that was killed while it had the lock. */
  restoreDump(): Promise<string>;
  /** In the newest backend, damages the note on version 1 of demo/dev, and loses its current state. */
  damage(): Promise<unknown>;
  /** All the text that the store holds. */
  dump(): Promise<string>;
  stop(): Promise<unknown>;
}

const fixture = (name: string) => readFileSync(new URL(`../fixtures/state/format-1/${name}`, import.meta.url), "utf8");
const dumped = (name: string) => fixture(`../format-1-stores/${name}`);
const unique = () => `t${randomBytes(6).toString("hex")}`;

async function startS3(folder: string): Promise<Store> {
  const { url, port, environment, stop } = await startMoto(folder);
  const s3 = new S3({
    endpoint: url,
    region: "us-east-1",
    forcePathStyle: true,
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
  });
  await s3.createBucket({ Bucket: "state" });
  let newest = "";
  return {
    port,
    environment,
    async damage() {
      await s3.putObject({ Bucket: "state", Key: `${newest}/stacks/demo/dev/history/1.json`, Body: "{" });
      await s3.deleteObject({ Bucket: "state", Key: `${newest}/stacks/demo/dev/head.json` });
    },
    async newBackend() {
      const prefix = unique();
      newest = prefix;
      return (via = port) => `s3://state/${prefix}?endpoint=http://127.0.0.1:${via}`;
    },
    async restoreFixture() {
      const [prefix, stack] = [unique(), "stacks/demo/dev"];
      const objects = {
        "head.json": "s3-head.json",
        "snapshots/1-fixture.json": "state.json",
        "journal/fixture/1": "journal",
      };
      for (const [key, file] of Object.entries(objects))
        await s3.putObject({ Bucket: "state", Key: `${prefix}/${stack}/${key}`, Body: fixture(file) });
      return `s3://state/${prefix}?endpoint=${url}`;
    },
    async restoreDump() {
      const prefix = unique();
      for (const [key, Body] of Object.entries<string>(JSON.parse(dumped("bucket.json"))))
        await s3.putObject({ Bucket: "state", Key: `${prefix}/${key}`, Body });
      return `s3://state/${prefix}?endpoint=${url}`;
    },
    async dump() {
      const { Contents = [] } = await s3.listObjectsV2({ Bucket: "state" });
      const objects = await Promise.all(Contents.map(({ Key }) => s3.getObject({ Bucket: "state", Key })));
      return (await Promise.all(objects.map(({ Body }) => Body?.transformToString()))).join("\n");
    },
    stop: () => Promise.all([s3.destroy(), stop()]),
  };
}

async function startDatabase(folder: string): Promise<Store> {
  const { port, sql, stop } = await startPostgres(folder);
  const schemas: string[] = [];
  return {
    port,
    environment: {},
    async newBackend() {
      const schema = unique();
      await sql(`CREATE SCHEMA ${schema}`);
      schemas.push(schema);
      return (via = port) =>
        `postgres://postgres:url-password@127.0.0.1:${via}/postgres?options=-csearch_path%3D${schema}`;
    },
    async restoreFixture() {
      const url = (await this.newBackend())();
      const rows = `
        INSERT INTO plinth_stacks VALUES ('demo', 'dev', $text$${fixture("state.json")}$text$);
        INSERT INTO plinth_journal VALUES ('demo', 'dev', 1, $text$${fixture("journal")}$text$);`;
      await sql(`SET search_path = ${schemas.at(-1)}; ${fixture("postgres-tables.sql")} ${rows}`);
      return url;
    },
    damage: () =>
      sql(`SET search_path = ${schemas.at(-1)};
        UPDATE plinth_history SET run = '{' WHERE version = 1; UPDATE plinth_stacks SET snapshot = ''`),
    async restoreDump() {
      const url = (await this.newBackend())();
      await sql(`SET search_path = ${schemas.at(-1)}; ${dumped("database.sql")}`);
      return url;
    },
    dump: () => sql(schemas.map((schema) => `SELECT schema_to_xml('${schema}', true, false, '')`).join(" UNION ALL ")),
    stop,
  };
}

const [moto, postgres] = await Promise.all([installMoto(), installPostgres()]);

/** A store that cannot be installed has no `start`. */
export const SHARED_STORES = [
  { name: "S3", start: moto && (() => startS3(moto)) },
  { name: "PostgreSQL", start: postgres && (() => startDatabase(postgres)) },
] as { name: string; start?: () => Promise<Store> }[];
