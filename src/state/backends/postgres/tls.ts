// libpq's TLS settings: https://www.postgresql.org/docs/current/libpq-ssl.html
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { secureContext, trustedAuthorities } from "../../../host/http/trust.ts";
import type { Environment } from "../../../host/installation.ts";
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";

const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full", "no-verify"] as const;
type Mode = (typeof MODES)[number];

/** The files, and where libpq looks for each under ~/.postgresql. */
const FILES = { sslrootcert: "root.crt", sslcert: "postgresql.crt", sslkey: "postgresql.key", sslcrl: "root.crl" };

export interface TlsSettings {
  /** `no-verify` is the `pg` library's own. */
  readonly mode: Mode;
  readonly files: Readonly<Record<string, string | undefined>>;
  readonly keyPassword: string | undefined;
  readonly negotiation: string | undefined;
  readonly requireChannelBinding: boolean;
  readonly environment: Environment;
}

/** Removes them from `parameters`, where the library would give them another meaning. */
export function takeTlsSettings(parameters: URLSearchParams, environment: Environment): TlsSettings {
  const take = (name: string): string | undefined => {
    const value = parameters.get(name);
    parameters.delete(name);
    return value || environment[`PG${name.replace("_", "").toUpperCase()}`] || undefined;
  };
  // The library's own ways to ask for TLS, which have always meant that the server is verified.
  const asked = Object.keys(FILES).some((name) => parameters.has(name)) || parameters.has("sslnegotiation");
  const legacy = { true: "verify-full", 1: "verify-full", 0: "disable", false: "disable", "no-verify": "no-verify" }[
    take("ssl") ?? ""
  ];
  const files = Object.fromEntries(Object.keys(FILES).map((name) => [name, take(name)]));
  const named = parameters.get("sslmode") || legacy;
  const fromEnvironment = take("sslmode");
  const wanted = named ?? fromEnvironment ?? (asked || files.sslrootcert === "system" ? "verify-full" : "prefer");
  const mode = MODES.find((each) => each === wanted);
  if (!mode)
    throw new PlinthError(`sslmode cannot be ${JSON.stringify(wanted)}`, {
      hint: `It is one of ${MODES.slice(0, -1).join(", ")}.`,
    });
  const { HOME, SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS } = environment;
  return {
    // Whoever names the system's authorities wants the server verified, so there is no falling back to plain text.
    mode: files.sslrootcert === "system" && (mode === "allow" || mode === "prefer") ? "verify-full" : mode,
    files,
    negotiation: take("sslnegotiation"),
    keyPassword: take("sslpassword"),
    requireChannelBinding: take("channel_binding") === "require",
    environment: { HOME, SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS },
  };
}

/** Whether to use TLS, for the first attempt to connect and for a second if the server turns the first away. */
export function tlsAttempts({ mode }: TlsSettings): boolean[] {
  return { disable: [false], allow: [false, true], prefer: [true, false] }[mode as string] ?? [true];
}

export async function tlsOptions(settings: TlsSettings): Promise<ConnectionOptions> {
  const { mode, files, keyPassword: passphrase, environment } = settings;
  const read = async (name: keyof typeof FILES): Promise<string | undefined> => {
    const usual = environment.HOME && join(environment.HOME, ".postgresql", FILES[name]);
    // A home folder that cannot be entered, as under another user in a container, holds nothing.
    const file = files[name] ?? (usual && existsSync(usual) ? usual : undefined);
    if (file === undefined) return undefined;
    return readFile(file, "utf8").catch((error: unknown) => {
      throw new PlinthError(`the backend's ${name} cannot be read: ${messageOf(error)}`);
    });
  };
  const root = files.sslrootcert === "system" || mode === "no-verify" ? undefined : await read("sslrootcert");
  // Anyone can get a certificate from a public authority, so the machine's list proves nothing without the host name.
  const checksName = mode === "verify-full" || (!root && (mode === "verify-ca" || files.sslrootcert === "system"));
  const ca = root ?? (checksName ? await trustedAuthorities(environment) : undefined);
  const cert = await read("sslcert");
  const [key, crl] = [cert && (await read("sslkey")), root && (await read("sslcrl"))];
  try {
    return {
      secureContext: secureContext({ ca, cert, key, passphrase, crl }),
      rejectUnauthorized: ca !== undefined,
      ...(!checksName && { checkServerIdentity: () => undefined }),
    };
  } catch (error) {
    throw new PlinthError(`the backend's sslcert, sslkey or sslcrl is not usable: ${messageOf(error)}`);
  }
}
