// The client of the provider registry protocol: https://opentofu.org/docs/internals/provider-registry-protocol/

import { displayUrl, type FetchOptions, fetchBytes, fetchToFile, HttpStatusError } from "../../host/http/download.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { DEFAULT_HOST, PLATFORM, type ProviderAddress, shortAddress } from "./address.ts";
import { CONTENT_HASH, mergeHashes, type PlatformHashes } from "./hashes.ts";
import { PLATFORM_NAME, parseArchiveName } from "./mirror.ts";

export interface Release {
  readonly url: URL;
  readonly sha256: string;
  /** What the registry publishes, for every platform. */
  readonly hashes: PlatformHashes;
  /** The ID of the key that signed the checksums. */
  readonly signedBy: string | undefined;
}

/** A JSON object from the registry, and where it came from. */
interface Answer {
  readonly body: Readonly<Record<string, unknown>>;
  readonly url: URL;
}

const fieldsOf = (value: unknown): Answer["body"] => (typeof value === "object" && value ? { ...value } : {});
const itemsOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
const isLoopback = (url: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);

/** One provider in its registry. */
export class Registry {
  readonly #address: ProviderAddress;
  readonly #options: FetchOptions;
  readonly #origin: URL;
  #base: Promise<URL> | undefined;

  constructor(address: ProviderAddress, options: FetchOptions) {
    this.#address = address;
    this.#options = options;
    this.#origin = originOf(address, options.environment.PLINTH_PROVIDER_REGISTRY);
  }

  /** Those that speak a protocol of ours, and what the registry has to say about the provider. */
  async versions(): Promise<{ versions: string[]; warnings: string[] }> {
    const { body, url } = await this.#ask("versions", `has no provider ${shortAddress(this.#address)}`);
    if (!Array.isArray(body.versions)) throw malformed(url, "it lists no versions");
    const usable = body.versions.map(fieldsOf).filter(({ protocols }) => speaksOurProtocol(protocols));
    return {
      versions: usable.map(({ version }) => String(version).replace(/^v/, "")),
      warnings: itemsOf(body.warnings).map(String),
    };
  }

  /** This platform's package, with its checksum and the signature on it verified. */
  async release(version: string): Promise<Release> {
    const what = `${shortAddress(this.#address)} ${version}`;
    const answer = await this.#ask(
      `${version}/download/${PLATFORM.replace("_", "/")}`,
      `has no ${what} for ${PLATFORM}`,
    );
    if (!speaksOurProtocol(answer.body.protocols))
      throw new PlinthError(`${what} speaks neither plugin protocol 5 nor 6`, { hint: "Choose another version." });
    const { bytes: document } = await this.#fetch(linkIn(answer, "shasums_url"));
    const signedBy = await this.#verify(answer, document, what);

    const sums = parseChecksums(document);
    const sha256 = String(answer.body.shasum).toLowerCase();
    if (sums.get(String(answer.body.filename)) !== sha256) {
      throw new PlinthError(`the registry's checksum for ${what} is not the one in its publisher's list`, {
        hint: "Nothing was installed.",
      });
    }
    const hashes = mergeHashes(this.#published(sums, answer, version), { [PLATFORM]: [`zh:${sha256}`] });
    return { url: linkIn(answer, "download_url"), sha256, hashes, signedBy };
  }

  async download({ url, sha256 }: Release, path: string, onProgress: FetchOptions["onProgress"]): Promise<void> {
    const received = await fetchToFile(url, path, { ...this.#optionsFor(url), onProgress });
    if (received.sha256 === sha256) return;
    throw new PlinthError(`${displayUrl(url)} does not have the checksum that its publisher lists`, {
      detail: `expected ${sha256}\nreceived ${received.sha256}`,
      hint: "Nothing was installed. Try again; if it happens again, the file was changed after its release.",
    });
  }

  async #verify(answer: Answer, document: Buffer, what: string): Promise<string | undefined> {
    const keys = itemsOf(fieldsOf(answer.body.signing_keys).gpg_public_keys);
    if (keys.length === 0) {
      // The public registry lists providers whose keys it has never been given, and OpenTofu installs them too.
      if (this.#address.host === DEFAULT_HOST && this.#options.environment.OPENTOFU_ENFORCE_GPG_VALIDATION !== "true")
        return undefined;
      throw new PlinthError(`the registry lists no signing key for ${what}`, { hint: "Nothing was installed." });
    }
    const { bytes: signature } = await this.#fetch(linkIn(answer, "shasums_signature_url"));
    const { verifySignature } = await import("./signature.ts");
    const armored = keys.map((key) => String(fieldsOf(key).ascii_armor));
    return verifySignature(document, signature, armored, what);
  }

  /** The registry's `h1:` hashes are not signed, so one is taken only beside the `zh:` hash that is. */
  #published(sums: ReadonlyMap<string, string>, answer: Answer, version: string): PlatformHashes {
    const packages = fieldsOf(answer.body.packages);
    const entries = [...sums].flatMap(([file, sum]): [string, string[]][] => {
      const archive = parseArchiveName(file, this.#address.type);
      if (archive?.version !== version || !PLATFORM_NAME.test(archive.platform)) return [];
      const listed = itemsOf(fieldsOf(packages[archive.platform]).hashes).map(String);
      const content = listed.includes(`zh:${sum}`) ? listed.filter((hash) => CONTENT_HASH.test(hash)) : [];
      return [[archive.platform, [...content, `zh:${sum}`]]];
    });
    return Object.fromEntries(entries);
  }

  async #ask(path: string, ifMissing: string): Promise<Answer> {
    const { host, namespace, type } = this.#address;
    this.#base ??= this.#discover();
    try {
      return await this.#json(new URL(`${namespace}/${type}/${path}`, await this.#base));
    } catch (error) {
      if (!(error instanceof HttpStatusError)) throw error;
      if (error.status === 404)
        throw new PlinthError(`${host} ${ifMissing}`, { hint: "Check the address and the version." });
      if (error.status !== 401 && error.status !== 403) throw error;
      throw new PlinthError(error.diagnostics, { hint: `Put a token for it in ${tokenVariable(this.#origin)}.` });
    }
  }

  async #discover(): Promise<URL> {
    const answer = await this.#json(new URL("/.well-known/terraform.json", this.#origin)).catch((error: unknown) => {
      if (error instanceof HttpStatusError && error.status === 404) return undefined;
      throw error;
    });
    if (answer?.body["providers.v1"] === undefined)
      throw new PlinthError(`${this.#origin.host} is not a registry of providers`, { hint: "Check the address." });
    const base = linkIn(answer, "providers.v1");
    if (!base.pathname.endsWith("/")) base.pathname += "/";
    return base;
  }

  async #json(address: URL): Promise<Answer> {
    const { bytes, url } = await this.#fetch(address);
    try {
      return { body: fieldsOf(JSON.parse(bytes.toString())), url };
    } catch {
      throw malformed(url, "it is not JSON");
    }
  }

  #fetch(url: URL): ReturnType<typeof fetchBytes> {
    return fetchBytes(url, this.#optionsFor(url));
  }

  /** A token goes to its own host only, not to wherever the registry keeps its files. */
  #optionsFor(url: URL): FetchOptions {
    const { environment } = this.#options;
    const name = tokenVariable(this.#origin);
    const token = environment[name] ?? environment[name.replaceAll("__", "-")];
    const send = token && url.origin === this.#origin.origin;
    return { ...this.#options, headers: send ? { authorization: `Bearer ${token}` } : undefined };
  }
}

function originOf(address: ProviderAddress, override: string | undefined): URL {
  if (override && address.host === DEFAULT_HOST) {
    const url = URL.canParse(override) ? new URL(override) : undefined;
    if (url && isProtected(url)) return url;
    throw new PlinthError('PLINTH_PROVIDER_REGISTRY is neither an https URL nor "off"');
  }
  if (!URL.canParse(`https://${address.host}`)) throw new PlinthError(`${address.host} is not a host name`);
  const url = new URL(`https://${address.host}`);
  if (isLoopback(url)) url.protocol = "http:";
  return url;
}

/** The registry says which keys to trust, so its answers must not cross a network in the clear. */
function isProtected(url: URL): boolean {
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url));
}

function linkIn({ body, url }: Answer, field: string): URL {
  const link = body[field];
  if (typeof link !== "string" || !URL.canParse(link, url.href)) throw malformed(url, `it has no URL in "${field}"`);
  const target = new URL(link, url);
  if (!isProtected(target)) throw malformed(url, `its "${field}" is not an https URL`);
  return target;
}

/** Terraform's name for it. */
function tokenVariable({ hostname }: URL): string {
  return `TF_TOKEN_${hostname.replaceAll("-", "__").replaceAll(".", "_")}`;
}

function speaksOurProtocol(protocols: unknown): boolean {
  const listed = itemsOf(protocols);
  return listed.length === 0 || listed.some((protocol) => /^[56](\.|$)/.test(String(protocol)));
}

/** The output of `sha256sum`, by file name. */
function parseChecksums(document: Buffer): Map<string, string> {
  const lines = document.toString().matchAll(/^([0-9a-f]{64}) [ *]?(.+?)\r?$/gim);
  return new Map([...lines].map(([, sum = "", file = ""]) => [file, sum.toLowerCase()]));
}

function malformed(url: URL, problem: string): PlinthError {
  return new PlinthError(`the registry's answer at ${displayUrl(url)} cannot be used: ${problem}`);
}
