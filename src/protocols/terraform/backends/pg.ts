import { codeOf, messageOf, PlinthError } from "../../../model/diagnostic.ts";
import type { ValueMap } from "../../../model/value.ts";
import { type BackendContext, missingSetting, type StateLocation, textOf } from "./location.ts";

const UNDEFINED_TABLE = "42P01";

/** The variables that libpq reads, by the parameter that each stands for. */
const VARIABLES = { host: "PGHOST", port: "PGPORT", user: "PGUSER", password: "PGPASSWORD", sslmode: "PGSSLMODE" };

export function locateInPostgres(settings: ValueMap, workspace: string, context: BackendContext): StateLocation {
  const { environment } = context;
  const schema = textOf(settings, "schema_name") ?? environment.PG_SCHEMA_NAME ?? "terraform_remote_state";
  const table = textOf(settings, "table_name") ?? environment.PG_TABLE_NAME ?? "states";
  const url = connectionUrl(textOf(settings, "conn_str") ?? environment.PG_CONN_STR, context);
  const description = `the row "${workspace}" of ${schema}.${table} in postgres://${url.host}${url.pathname}`;
  return {
    description,
    async read() {
      const { default: pg } = await import("pg");
      const client = new pg.Client({ connectionString: url.href, connectionTimeoutMillis: 10_000 });
      try {
        await client.on("error", () => {}).connect();
        const source = `${client.escapeIdentifier(schema)}.${client.escapeIdentifier(table)}`;
        const { rows } = await client.query<{ data: string }>(`SELECT data FROM ${source} WHERE name = $1`, [
          workspace,
        ]);
        return rows[0]?.data || undefined;
      } catch (error) {
        if (codeOf(error) === UNDEFINED_TABLE) return undefined;
        throw new PlinthError(`cannot read Terraform's state in ${description}: ${messageOf(error) || codeOf(error)}`);
      } finally {
        await client.end().catch(() => {});
      }
    },
  };
}

function connectionUrl(given: string | undefined, { environment }: BackendContext): URL {
  if (given === undefined && !environment.PGHOST && !environment.PGDATABASE) throw missingSetting("pg", "conn_str");
  const text = given ?? "postgres://";
  const url = /^postgres(ql)?:\/\//.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  // An unescaped `/` or `#` in a password makes the rest of it look like something that is safe to print.
  if (!url || `${url.pathname}${url.hash}`.includes("@")) {
    throw new PlinthError("the pg backend's `conn_str` is not of the form postgres://USER:PASSWORD@HOST/DATABASE", {
      hint: "Write it as a URL, and percent-encode special characters in the password.",
    });
  }
  const inUrl = { host: url.hostname, port: url.port, user: url.username, password: url.password, sslmode: "" };
  for (const [name, variable] of Object.entries(VARIABLES)) {
    const value = environment[variable];
    if (value && !inUrl[name as keyof typeof VARIABLES] && !url.searchParams.has(name))
      url.searchParams.set(name, value);
  }
  if (url.pathname.length <= 1 && environment.PGDATABASE) url.pathname = `/${environment.PGDATABASE}`;
  // Terraform's driver asks for TLS unless it is told otherwise, and gives each mode libpq's meaning.
  if (!url.searchParams.has("sslmode")) url.searchParams.set("sslmode", "require");
  url.searchParams.set("uselibpqcompat", "true");
  return url;
}
