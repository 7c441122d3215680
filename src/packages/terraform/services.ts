// A host that offers Terraform's services, with its token: https://opentofu.org/docs/internals/remote-service-discovery/
import { displayUrl, type Fetched, type FetchOptions, fetchBytes, HttpStatusError } from "../../host/http/download.ts";
import { isLoopback } from "../../host/http/proxy.ts";
import type { Environment } from "../../host/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { tryParseJson } from "../../model/json-text.ts";
import { DEFAULT_HOST } from "../../protocols/terraform/provider-source.ts";
import { type CliConfig, readCliConfig } from "./cli-config.ts";
import { findToken, tokenVariable } from "./tokens.ts";

export interface ServiceContext {
  readonly environment: Environment;
  /** Where relative paths in the environment start. */
  readonly directory: string;
  readonly signal?: AbortSignal;
}

/** A JSON object from a host, and where it came from. */
export interface Answer {
  readonly body: Readonly<Record<string, unknown>>;
  readonly url: URL;
}

export const fieldsOf = (value: unknown): Answer["body"] => (typeof value === "object" && value ? { ...value } : {});
export const itemsOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const isNotFound = (error: unknown): boolean => error instanceof HttpStatusError && error.status === 404;

/** A registry or a network mirror. */
export class ServiceHost {
  readonly origin: URL;
  readonly #context: ServiceContext;
  /** Those that may see the token: the host's own, and any that its discovery names for a service. */
  readonly #trustedOrigins: Set<string>;
  #config: Promise<CliConfig> | undefined;
  #token: Promise<string | undefined> | undefined;

  /** `host` is a registry's name, as in a source address, or a mirror's URL. */
  constructor(host: string | URL, context: ServiceContext) {
    if (context.environment.PLINTH_PROVIDER_REGISTRY === "off")
      throw new PlinthError(
        `${typeof host === "string" ? host : host.host} may not be asked, since PLINTH_PROVIDER_REGISTRY is "off"`,
      );
    this.origin = typeof host === "string" ? originOf(host, context.environment.PLINTH_PROVIDER_REGISTRY) : host;
    this.#context = context;
    this.#trustedOrigins = new Set([this.origin.origin]);
  }

  /** The base URL of a service, with a slash at its end. */
  async discover(service: "providers.v1" | "modules.v1"): Promise<URL> {
    const url = new URL("/.well-known/terraform.json", this.origin);
    const configured = (await this.#cliConfig()).services.get(this.origin.host);
    const answer = configured
      ? { body: Object.fromEntries(configured), url }
      : await this.json(url).catch((error: unknown) => (isNotFound(error) ? undefined : Promise.reject(error)));
    if (answer?.body[service] === undefined) {
      const what = service.slice(0, service.indexOf("."));
      throw new PlinthError(`${this.origin.host} is not a registry of ${what}`, { hint: "Check the address." });
    }
    const base = linkIn(answer, service);
    if (!base.pathname.endsWith("/")) base.pathname += "/";
    this.#trustedOrigins.add(base.origin);
    return base;
  }

  async json(address: URL): Promise<Answer> {
    const { bytes, url } = await this.fetch(address);
    const body = tryParseJson(bytes.toString());
    if (body === undefined) throw malformed(url, "it is not JSON");
    return { body: fieldsOf(body), url };
  }

  /** Throws an `HttpStatusError` for a 404. A refused token is explained. */
  async fetch(url: URL): Promise<Fetched> {
    try {
      return await fetchBytes(url, await this.optionsFor(url));
    } catch (error) {
      const refused = error instanceof HttpStatusError && (error.status === 401 || error.status === 403);
      if (!refused || !this.#trustedOrigins.has(url.origin)) throw error;
      const hint = `Put a valid token for it in ${tokenVariable(this.origin)}, or run: tofu login ${this.origin.host}`;
      throw new PlinthError(error.diagnostics, { hint });
    }
  }

  /** A token goes to its own host only, not to wherever the host keeps its files. */
  async optionsFor(url: URL): Promise<FetchOptions> {
    const { environment, signal } = this.#context;
    this.#token ??= this.#cliConfig().then((config) => findToken(this.origin, config, this.#context));
    const token = await this.#token;
    const send = token && this.#trustedOrigins.has(url.origin);
    return { environment, signal, headers: send ? { authorization: `Bearer ${token}` } : undefined };
  }

  #cliConfig(): Promise<CliConfig> {
    this.#config ??= readCliConfig(this.#context.environment, this.#context.directory);
    return this.#config;
  }
}

function originOf(host: string, override: string | undefined): URL {
  if (override && host === DEFAULT_HOST) {
    const url = URL.canParse(override) ? new URL(override) : undefined;
    if (url && isProtected(url)) return url;
    throw new PlinthError('PLINTH_PROVIDER_REGISTRY is neither an https URL nor "off"');
  }
  if (!URL.canParse(`https://${host}`)) throw new PlinthError(`${host} is not a host name`);
  const url = new URL(`https://${host}`);
  if (isLoopback(url)) url.protocol = "http:";
  return url;
}

/** A host says which keys and hashes to trust, so its answers must not cross a network in the clear. */
export function isProtected(url: URL): boolean {
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url));
}

export function linkIn({ body, url }: Answer, field: string): URL {
  const link = body[field];
  if (typeof link !== "string" || !URL.canParse(link, url.href)) throw malformed(url, `it has no URL in "${field}"`);
  const target = new URL(link, url);
  if (!isProtected(target)) throw malformed(url, `its "${field}" is not an https URL`);
  return target;
}

export function malformed(url: URL, problem: string): PlinthError {
  return new PlinthError(`the answer at ${displayUrl(url)} cannot be used: ${problem}`);
}
