// The client of the network mirror protocol: https://opentofu.org/docs/internals/provider-network-mirror-protocol/
import { displayUrl } from "../../host/http/download.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { formatAddress, type ProviderAddress, shortAddress } from "../../protocols/terraform/provider-source.ts";
import { mirroredAs, PLATFORM } from "./address.ts";
import type { InstallationMethod } from "./cli-config.ts";
import { ARCHIVE_HASH, CONTENT_HASH } from "./hashes.ts";
import { PLATFORM_NAME } from "./mirror.ts";
import { NotPublishedError, type Release, type Remote } from "./remote.ts";
import {
  type Answer,
  fieldsOf,
  isNotFound,
  isProtected,
  itemsOf,
  linkIn,
  type ServiceContext,
  ServiceHost,
} from "./services.ts";

export class NetworkMirror implements Remote {
  readonly label: string;
  readonly #address: ProviderAddress;
  readonly #host: ServiceHost;

  constructor(address: ProviderAddress, { location, source }: InstallationMethod, context: ServiceContext) {
    const base = URL.canParse(location) ? new URL(location) : undefined;
    if (!base || !isProtected(base)) throw new PlinthError("a network mirror must have an https URL", { source });
    if (!base.pathname.endsWith("/")) base.pathname += "/";
    this.label = `the mirror ${displayUrl(base)}`;
    this.#address = address;
    this.#host = new ServiceHost(base, context);
  }

  async versions(): ReturnType<Remote["versions"]> {
    const versions: string[] = [];
    for await (const { body } of this.#ask("index")) versions.push(...Object.keys(fieldsOf(body.versions)));
    if (versions.length === 0)
      throw new NotPublishedError(`${this.label} has no provider ${shortAddress(this.#address)}`);
    return { versions, warnings: [] };
  }

  async *releases(version: string): AsyncIterable<Release> {
    let found = false;
    for await (const answer of this.#ask(version)) {
      const archives = fieldsOf(answer.body.archives);
      if (archives[PLATFORM] === undefined) continue;
      found = true;
      const url = linkIn({ body: fieldsOf(archives[PLATFORM]), url: answer.url }, "url");
      const listed = Object.entries(archives).map(([platform, archive]) => [platform, hashesOf(archive)] as const);
      const hashes = Object.fromEntries(
        listed.filter(([platform, list]) => PLATFORM_NAME.test(platform) && list.length > 0),
      );
      const fetchOptions = await this.#host.optionsFor(url);
      yield { registry: answer.registry, direct: false, url, fetchOptions, sha256: undefined, hashes, warnings: [] };
    }
    if (!found)
      throw new NotPublishedError(`${this.label} has no ${shortAddress(this.#address)} ${version} for ${PLATFORM}`);
  }

  /**
   * The document under each registry's name that has it. Object stores refuse a request for what they do not have, so
   * a refusal counts only if neither name gave an answer.
   */
  async *#ask(document: string): AsyncIterable<Answer & { readonly registry: string }> {
    let [failure, answered]: [unknown, boolean] = [undefined, false];
    for (const address of mirroredAs(this.#address)) {
      const url = new URL(`./${formatAddress(address)}/${document}.json`, this.#host.origin);
      const answer = await this.#host.json(url).catch((error: unknown) => {
        if (!isNotFound(error)) failure ??= error;
      });
      answered ||= answer !== undefined;
      if (answer) yield { ...answer, registry: address.host };
    }
    if (failure && !answered) throw failure;
  }
}

function hashesOf(archive: unknown): string[] {
  const listed = itemsOf(fieldsOf(archive).hashes).map(String);
  return listed.filter((hash) => CONTENT_HASH.test(hash) || ARCHIVE_HASH.test(hash));
}
