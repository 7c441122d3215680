// A real PostgreSQL server, on loopback.
import { chownSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, startServer } from "./servers.ts";
import { conda, exec, installed } from "./tools.ts";

/** The folder that {@link startPostgres} takes. */
export const installPostgres = () => conda("postgresql", ["postgresql=17"]);

/**
 * The folder that {@link startPgBouncer} takes. conda-forge lacks it, so the distribution's is unpacked. That cannot be
 * pinned, since the archive drops a version when it has a newer one.
 */
export const installPgBouncer = () =>
  installed("pgbouncer", ["pgbouncer"], async (folder) => {
    mkdirSync(folder);
    // The libraries that a machine may lack have other names in each release.
    const { stdout } = await exec("apt-cache", ["depends", "pgbouncer"]);
    const libraries = stdout.match(/\blib(event|c-?ares)[\w.-]*/g) ?? [];
    await exec("apt-get", ["download", "pgbouncer", ...libraries], { cwd: folder });
    for (const file of readdirSync(folder)) await exec("dpkg-deb", ["-x", file, "."], { cwd: folder });
  });

const NOBODY = 65534;
/** The servers refuse to run as root. */
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

function writeOwned(folder: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content, { mode: 0o600 });
  if (user.uid) for (const name of [".", ...Object.keys(files)]) chownSync(join(folder, name), NOBODY, NOBODY);
}

export interface PostgresOptions {
  /** Put into the data folder. */
  files?: Record<string, string>;
  settings?: Record<string, string>;
  /** The port of the server to be a standby of. */
  primary?: number;
}

/** The user `postgres` needs no password. */
export async function startPostgres(folder: string, { files = {}, settings = {}, primary }: PostgresOptions = {}) {
  const program = (name: string) => join(folder, "bin", name);
  const data = mkdtempSync(join(tmpdir(), "plinth-postgres-"));
  writeOwned(data, {});
  const options = { ...user, cwd: data, env: { LC_ALL: "C" } };
  const at = (port: number) => ["-h", "127.0.0.1", "-p", String(port), "-U", "postgres"];
  if (primary) await exec(program("pg_basebackup"), [...at(primary), "-D", data, "-RN", "-c", "fast"], options);
  else await exec(program("initdb"), ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"], options);
  writeOwned(data, files);

  const port = await freePort();
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const args = ["-D", data, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F", ...flags];
  async function start() {
    const started = await startServer(program("postgres"), args, { ...options, port });
    const starting = (error: { code?: unknown }) => error.code === 1;
    while (await exec(program("pg_isready"), at(port)).then(() => false, starting)) await sleep(50);
    return started;
  }
  let server = await start();
  /** `immediate` is like a crash. */
  async function halt(mode: "fast" | "immediate") {
    process.kill(
      Number.parseInt(readFileSync(join(data, "postmaster.pid"), "utf8"), 10),
      mode === "fast" ? "SIGINT" : "SIGQUIT",
    );
    await server.exited;
  }
  return {
    port,
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    sql: async (query: string) => (await exec(program("psql"), [...at(port), "-XAtc", query])).stdout.trim(),
    halt,
    async restart(mode: "fast" | "immediate", downMs = 0) {
      await halt(mode);
      await sleep(downMs);
      server = await start();
    },
    async stop() {
      await server.stop();
      rmSync(data, { recursive: true, force: true });
    },
  };
}

/** Serves every database of the server on `target`. */
export async function startPgBouncer(folder: string, target: number, settings: Record<string, string>) {
  const [home, port] = [mkdtempSync(join(tmpdir(), "plinth-pgbouncer-")), await freePort()];
  const all = { listen_addr: "127.0.0.1", listen_port: port, unix_socket_dir: "", auth_type: "any", ...settings };
  const lines = Object.entries(all)
    .map(([name, value]) => `${name} = ${value}\n`)
    .join("");
  writeOwned(home, { ini: `[databases]\n* = host=127.0.0.1 port=${target} user=postgres\n[pgbouncer]\n${lines}` });
  const libraries = readdirSync(join(folder, "usr/lib")).map((name) => join(folder, "usr/lib", name));
  const env = { LD_LIBRARY_PATH: libraries.join(":") };
  const server = await startServer(join(folder, "usr/sbin/pgbouncer"), ["ini"], { ...user, cwd: home, env, port });
  return { port, stop: () => server.kill().then(() => rmSync(home, { recursive: true })) };
}
