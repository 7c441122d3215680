// Reads a postgres:// URL as libpq does, where the `pg` library alone would differ: TLS, and lists of hosts.
import type { Environment } from "../../../host/installation.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import { parseDuration } from "../../../model/duration.ts";
import { type TlsSettings, takeTlsSettings } from "./tls.ts";

export interface Server {
  /** Without password or parameters. */
  readonly url: string;
  /** The parameters that choose a socket or a schema. */
  readonly site: string;
  /** For the library, one for each host, in the order to try them. They hold the password. */
  readonly addresses: readonly string[];
  readonly tls: TlsSettings;
  /** How long a server that has answered before may be away. */
  readonly failoverMs: number;
}

const DEFAULT_FAILOVER_TIMEOUT = "2m";

/** libpq's `postgres://USER@/DATABASE?host=FOLDER`, which is no valid URL until a host is put in. `host=` overrides it. */
const WITHOUT_HOST = /^(\w+:\/\/[^/?#]*@)(\/[^?#]*\?(?:.*&)?host=)/;
const HOST_LIST = /^(\w+:\/\/(?:[^/?#]*@)?)([^/?#@]*,[^/?#@]*)((?:[/?].*)?)$/s;

export function describeServer(given: string, environment: Environment): Server {
  const [, before, hosts, after] = HOST_LIST.exec(given) ?? [];
  const urls = (hosts?.split(",").map((host) => `${before}${host}${after}`) ?? [given]).map(parseUrl);
  const [first] = urls as [URL];
  const { username, pathname, searchParams } = first;
  const site = ["host", "port", "options"].flatMap((name) => searchParams.getAll(name)).join(" ");
  const failoverMs = parseDuration(searchParams.get("failover_timeout") ?? DEFAULT_FAILOVER_TIMEOUT);
  const tls = takeTlsSettings(searchParams, environment);
  if (!first.password && !searchParams.has("password") && environment.PGPASSWORD)
    searchParams.set("password", environment.PGPASSWORD);
  return {
    url: `postgres://${username && `${username}@`}${urls.map(({ host }) => host).join()}${pathname}`,
    site,
    addresses: urls.map((url) => Object.assign(url, { search: first.search }).href),
    tls,
    failoverMs,
  };
}

function parseUrl(given: string): URL {
  const text = given.replace(WITHOUT_HOST, "$1localhost$2");
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An unescaped `/`, `?` or `#` in a password makes the rest of it look like something that is safe to print.
  if (url && !`${url.pathname}${url.hash}`.includes("@") && !(url.search.includes("@") && url.pathname === ""))
    return url;
  throw new PlinthError("the backend URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE", {
    hint: "Percent-encode special characters in the password, or put it in PGPASSWORD.",
  });
}
