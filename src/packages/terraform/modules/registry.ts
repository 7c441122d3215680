// The client of the module registry protocol: https://opentofu.org/docs/internals/module-registry-protocol/
import { displayUrl, fetchBytes } from "../../../host/http/download.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import { tryParseJson } from "../../../model/json-text.ts";
import { newestFirst, parseModuleConstraint } from "../../../protocols/terraform/constraint.ts";
import type { RegistrySource } from "../../../runtimes/terraform/config/module-source.ts";
import { fieldsOf, isNotFound, itemsOf, malformed, type ServiceContext, ServiceHost } from "../services.ts";

/** One module in its registry. */
export class ModuleRegistry {
  readonly #name: string;
  readonly #host: ServiceHost;
  #base: Promise<URL> | undefined;

  constructor({ host, name }: RegistrySource, context: ServiceContext) {
    if (context.environment.PLINTH_PROVIDER_REGISTRY === "off") {
      throw new PlinthError(`the module ${name} is not on this machine, and PLINTH_PROVIDER_REGISTRY is "off"`, {
        hint: "Run `plinth install` once with the registry on, or fill .terraform/modules with `tofu get`.",
      });
    }
    this.#name = name;
    this.#host = new ServiceHost(host, context);
  }

  /** The newest that is allowed, as the registry spells it. */
  async chooseVersion(constraint: string | undefined): Promise<string> {
    const { body, url } = await this.#ask("versions", this.#name, (address) => this.#host.json(address));
    const listed = fieldsOf(itemsOf(body.modules)[0]).versions;
    if (!Array.isArray(listed)) throw malformed(url, "it lists no versions");
    const spellings = listed.map((entry) => String(fieldsOf(entry).version));
    const sorted = newestFirst(spellings.map(plainVersion));
    const chosen = sorted.find(parseModuleConstraint(constraint));
    const version = spellings.find((spelling) => plainVersion(spelling) === chosen);
    if (version !== undefined) return version;
    throw new PlinthError(`the registry has no release of the module ${this.#name} ${constraint ?? ""}`.trimEnd(), {
      hint: sorted.length > 0 ? `Its newest versions are: ${sorted.slice(0, 8).join(", ")}.` : undefined,
    });
  }

  /** The source that the version's files come from. */
  async location(version: string): Promise<string> {
    const what = `${this.#name} ${version}`;
    const { bytes, url, headers } = await this.#ask(`${version}/download`, what, (address) =>
      this.#host.fetch(address),
    );
    const location = fieldsOf(tryParseJson(bytes.toString())).location ?? headers["x-terraform-get"];
    if (typeof location !== "string" || location === "") throw malformed(url, "it has no location");
    return absolute(location, url);
  }

  async #ask<T>(path: string, what: string, fetch: (address: URL) => Promise<T>): Promise<T> {
    this.#base ??= this.#host.discover("modules.v1");
    return fetch(new URL(`./${this.#name}/${path}`, await this.#base)).catch((error: unknown) => {
      if (!isNotFound(error)) throw error;
      throw new PlinthError(`${this.#host.origin.host} has no module ${what}`, {
        hint: `Check the address. If you mean a folder, write "./${this.#name}".`,
      });
    });
  }
}

export const plainVersion = (version: string): string => version.replace(/^v/, "");

/** The source that a web page stands for, by its header or by a `terraform-get` meta tag. */
export async function redirectedSource(address: string, context: ServiceContext): Promise<string> {
  const asked = new URL(address);
  asked.searchParams.append("terraform-get", "1");
  const { bytes, url, headers } = await fetchBytes(asked, context);
  const tag = /<meta\s[^>]{0,2000}?name=["']terraform-get["'][^>]{0,2000}>/i.exec(bytes.toString())?.[0];
  const location = headers["x-terraform-get"] ?? /content=["']([^"']+)/i.exec(tag ?? "")?.[1]?.replaceAll("&amp;", "&");
  if (typeof location === "string") return absolute(location, url);
  throw new PlinthError(`${displayUrl(asked)} does not say where a module is`, {
    hint: "For a git repository, start the source with git::. For an archive, add ?archive=zip or ?archive=tar.gz.",
  });
}

const absolute = (location: string, base: URL): string =>
  /^\.{0,2}\//.test(location) ? new URL(location, base).href : location;
