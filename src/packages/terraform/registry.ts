// The client of the provider registry protocol: https://opentofu.org/docs/internals/provider-registry-protocol/

import { PlinthError } from "../../model/diagnostic.ts";
import { DEFAULT_HOST, type ProviderAddress, shortAddress } from "../../protocols/terraform/provider-source.ts";
import { PLATFORM } from "./address.ts";
import { CONTENT_HASH, mergeHashes, type PlatformHashes } from "./hashes.ts";
import { PLATFORM_NAME, parseArchiveName } from "./mirror.ts";
import { NotPublishedError, type Release, type Remote } from "./remote.ts";
import {
  type Answer,
  fieldsOf,
  isNotFound,
  itemsOf,
  linkIn,
  malformed,
  type ServiceContext,
  ServiceHost,
} from "./services.ts";

/** One provider in its registry. */
export class Registry implements Remote {
  readonly label = "the registry";
  readonly #address: ProviderAddress;
  readonly #context: ServiceContext;
  readonly #host: ServiceHost;
  #base: Promise<URL> | undefined;

  constructor(address: ProviderAddress, context: ServiceContext) {
    this.#address = address;
    this.#context = context;
    this.#host = new ServiceHost(address.host, context);
  }

  async versions(): ReturnType<Remote["versions"]> {
    const { body, url } = await this.#ask("versions", `has no provider ${shortAddress(this.#address)}`);
    if (!Array.isArray(body.versions)) throw malformed(url, "it lists no versions");
    const usable = body.versions.map(fieldsOf).filter(({ protocols }) => speaksOurProtocol(protocols));
    return {
      versions: usable.map(({ version }) => String(version).replace(/^v/, "")),
      warnings: itemsOf(body.warnings).map(String),
    };
  }

  /** This platform's package, with its checksum and the signature on it verified. */
  async *releases(version: string): AsyncIterable<Release> {
    const what = `${shortAddress(this.#address)} ${version}`;
    const answer = await this.#ask(
      `${version}/download/${PLATFORM.replace("_", "/")}`,
      `has no ${what} for ${PLATFORM}`,
    );
    if (!speaksOurProtocol(answer.body.protocols))
      throw new PlinthError(`${what} speaks neither plugin protocol 5 nor 6`, { hint: "Choose another version." });
    const { bytes: document } = await this.#host.fetch(linkIn(answer, "shasums_url"));
    const signature = await this.#verify(answer, document, what);

    const sums = parseChecksums(document);
    const sha256 = String(answer.body.shasum).toLowerCase();
    if (sums.get(String(answer.body.filename)) !== sha256) {
      throw new PlinthError(`the registry's checksum for ${what} is not the one in its publisher's list`, {
        hint: "Nothing was installed.",
      });
    }
    const hashes = mergeHashes(this.#published(sums, answer, version), { [PLATFORM]: [`zh:${sha256}`] });
    const url = linkIn(answer, "download_url");
    const fetchOptions = await this.#host.optionsFor(url);
    yield { registry: this.#address.host, direct: true, url, fetchOptions, sha256, hashes, ...signature };
  }

  async #verify(answer: Answer, document: Buffer, what: string): Promise<Pick<Release, "signedBy" | "warnings">> {
    const { OPENTOFU_ENFORCE_GPG_VALIDATION, OPENTOFU_ENFORCE_GPG_EXPIRATION } = this.#context.environment;
    const keys = itemsOf(fieldsOf(answer.body.signing_keys).gpg_public_keys);
    if (keys.length === 0) {
      // The public registry lists providers whose keys it has never been given, and OpenTofu installs them too.
      if (this.#address.host === DEFAULT_HOST && OPENTOFU_ENFORCE_GPG_VALIDATION !== "true")
        return { warnings: [`the registry has no signing key for ${what}; only checksums vouch for it`] };
      throw new PlinthError(`the registry lists no signing key for ${what}`, { hint: "Nothing was installed." });
    }
    const { bytes: signature } = await this.#host.fetch(linkIn(answer, "shasums_signature_url"));
    const { verifySignature } = await import("./signature.ts");
    const armored = keys.map((key) => String(fieldsOf(key).ascii_armor));
    const { keyId, expired, weakness } = await verifySignature(document, signature, armored, what);
    const expiry = expired && `the key ${keyId} that signed ${what} expired on ${expired.toISOString().slice(0, 10)}`;
    if (expiry && OPENTOFU_ENFORCE_GPG_EXPIRATION === "true")
      throw new PlinthError(expiry, { hint: "Nothing was installed, since OPENTOFU_ENFORCE_GPG_EXPIRATION is set." });
    const weak = weakness && `the signature on ${what} is valid, but made with ${weakness}`;
    return { signedBy: keyId, warnings: [expiry, weak].flatMap((warning) => warning || []) };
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
    this.#base ??= this.#host.discover("providers.v1");
    try {
      return await this.#host.json(new URL(`${namespace}/${type}/${path}`, await this.#base));
    } catch (error) {
      if (!isNotFound(error)) throw error;
      throw new NotPublishedError(`${host} ${ifMissing}`, { hint: "Check the address and the version." });
    }
  }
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
