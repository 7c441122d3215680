// A real PostgreSQL server, on loopback.
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, startServer } from "./servers.ts";
import { conda, exec } from "./tools.ts";

/** The folder that {@link startPostgres} takes. */
export const installPostgres = () => conda("postgresql", ["postgresql=17"]);

const NOBODY = 65534;

/** The user `postgres` needs no password. */
export async function startPostgres(folder: string) {
  const program = (name: string) => join(folder, "bin", name);
  const data = mkdtempSync(join(tmpdir(), "plinth-postgres-"));
  // The server refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(data, NOBODY, NOBODY);
  const options = { ...user, cwd: data, env: { LC_ALL: "C" } };
  await exec(program("initdb"), ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"], options);

  const port = await freePort();
  const args = ["-D", data, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
  const server = await startServer(program("postgres"), args, { ...options, port });
  const client = ["-h", "127.0.0.1", "-p", String(port), "-U", "postgres"];
  const starting = (error: { code?: unknown }) => error.code === 1;
  while (await exec(program("pg_isready"), client).then(() => false, starting)) await sleep(50);
  return {
    port,
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    sql: async (query: string) => (await exec(program("psql"), [...client, "-XAtc", query])).stdout.trim(),
    async stop() {
      await server.stop();
      rmSync(data, { recursive: true, force: true });
    },
  };
}
