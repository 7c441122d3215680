// The certificate authorities that outgoing TLS trusts. Node alone knows only its built-in list, while OpenTofu and
// kubectl use the machine's, where a company installs its own.
import { readdir, readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import tls, { type SecureContext, type SecureContextOptions } from "node:tls";
import type { Environment } from "../installation.ts";

/** Debian and Alpine, Red Hat, SUSE, and macOS. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** As in Go's programs, a trusted certificate need not be a root: an intermediate authority will do. */
export function secureContext(options: SecureContextOptions): SecureContext {
  return tls.createSecureContext({ ...options, allowPartialTrustChain: true });
}

/** Node's authorities, the machine's, and those in the files that the environment names. Missing files add nothing. */
export async function trustedAuthorities(environment: Environment): Promise<string[]> {
  const { SSL_CERT_FILE, SSL_CERT_DIR = "", NODE_EXTRA_CA_CERTS } = environment;
  const folders = await Promise.all(SSL_CERT_DIR.split(delimiter).filter(Boolean).map(filesIn));
  // Node would have added the process's own extra file to its list.
  const named = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, process.env.NODE_EXTRA_CA_CERTS].flatMap((file) => file || []);
  const files = new Set([...SYSTEM_BUNDLES, ...named, ...folders.flat()]);
  const texts = await Promise.all([...files].map((file) => readFile(file, "utf8").catch(() => "")));
  const all = [...tls.rootCertificates, ...keychain(), ...texts].flatMap((text) => text.match(CERTIFICATE) ?? []);
  // The lists overlap almost wholly, and parsing a certificate is the costly part.
  return [...new Map(all.map((pem) => [pem.replace(/\s/g, ""), pem])).values()];
}

async function filesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}

/** Node can read the macOS keychain from version 22.15. */
function keychain(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: (store: "system") => string[] };
  return process.platform === "darwin" ? (getCACertificates?.("system") ?? []) : [];
}
