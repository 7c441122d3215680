import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { STATUS_CODES } from "node:http";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { codeOf, isPlinthError, messageOf, PlinthError } from "../../model/diagnostic.ts";
import { type Environment, plinthVersion } from "../installation.ts";
import { formatBytes } from "./progress.ts";

export interface FetchOptions {
  /** For `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, in either case. */
  readonly environment: Environment;
  readonly signal?: AbortSignal;
  /** Sent to the URL's own origin only, never to another that it redirects to. */
  readonly headers?: Readonly<Record<string, string>>;
  /** By default 64 MB in memory, and 4 GB to a file. */
  readonly maxBytes?: number;
  /** Starts again from zero when a download is retried. */
  readonly onProgress?: (received: number, total: number | undefined) => void;
  /** The wait before the second of four attempts, which then doubles. */
  readonly retryDelayMs?: number;
}

/** The server answered, but not with success. */
export class HttpStatusError extends PlinthError {
  readonly status: number;
  readonly retryAfterMs: number | undefined;

  constructor(url: URL, status: number, retryAfterMs?: number) {
    super(`${displayUrl(url)} answered ${status} ${STATUS_CODES[status] ?? ""}`.trimEnd());
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

const ATTEMPTS = 4;
const MAX_REDIRECTS = 10;
const MAX_RETRY_WAIT_MS = 30_000;
const SILENCE_MS = 60_000;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const PASSING_STATUSES = new Set([408, 429, 500, 502, 503, 504]);
const PASSING_CODES =
  /^(ECONN\w+|EPIPE|ETIMEDOUT|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_(SOCKET|\w+_TIMEOUT|\w+_MISMATCH))$/;

/** Fetches a document into memory. `url` is where it came from after redirects. */
export function fetchBytes(url: string | URL, options: FetchOptions): Promise<{ bytes: Buffer; url: URL }> {
  return fetchWith(url, { ...options, maxBytes: options.maxBytes ?? 64e6 }, async (body, finalUrl) => {
    const chunks: Buffer[] = [];
    for await (const chunk of body) chunks.push(chunk);
    return { bytes: Buffer.concat(chunks), url: finalUrl };
  });
}

/** Downloads to `path`, which a failure leaves absent. `sha256` is in hex. */
export async function fetchToFile(url: string | URL, path: string, options: FetchOptions): Promise<{ sha256: string }> {
  try {
    return await fetchWith(url, { ...options, maxBytes: options.maxBytes ?? 4e9 }, async (body) => {
      const hash = createHash("sha256");
      await pipeline(async function* () {
        for await (const chunk of body) {
          hash.update(chunk);
          yield chunk;
        }
      }, createWriteStream(path));
      return { sha256: hash.digest("hex") };
    });
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
}

/** Without the parts that may hold credentials. */
export function displayUrl(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`;
}

async function fetchWith<T>(
  address: string | URL,
  options: FetchOptions & { readonly maxBytes: number },
  consume: (body: AsyncIterable<Buffer>, url: URL) => Promise<T>,
): Promise<T> {
  const url = httpUrl(address);
  const dispatcher = await openDispatcher(options.environment);
  try {
    for (let attempt = 1; ; attempt++) {
      try {
        const { response, finalUrl } = await followRedirects(dispatcher, url, options);
        return await consume(limited(response, url, options), finalUrl);
      } catch (error) {
        options.signal?.throwIfAborted();
        if (attempt === ATTEMPTS || !mayPass(error)) throw explain(error, url);
        const asked = error instanceof HttpStatusError ? error.retryAfterMs : undefined;
        const wait = asked ?? (options.retryDelayMs ?? 500) * 2 ** (attempt - 1);
        await sleep(Math.min(wait, MAX_RETRY_WAIT_MS), undefined, { signal: options.signal });
      }
    }
  } finally {
    await dispatcher.destroy();
  }
}

function httpUrl(address: string | URL, base?: URL): URL {
  const url = URL.canParse(String(address), base?.href) ? new URL(address, base) : undefined;
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new PlinthError(`${JSON.stringify(url ? displayUrl(url) : address)} is not an http or https URL`);
}

async function openDispatcher(environment: Environment): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = await import("undici");
  // Empty text, unlike `undefined`, keeps undici from looking in `process.env`.
  const setting = (name: string): string => environment[name.toLowerCase()] || environment[name] || "";
  const proxy = (name: string): string => {
    const value = setting(name);
    const url = value === "" || value.includes("://") ? value : `http://${value}`;
    if (url === "" || (/^https?:/i.test(url) && URL.canParse(url))) return url;
    throw new PlinthError(`${name} is not an http or https URL`, { hint: "It looks like http://HOST:PORT." });
  };
  return new EnvHttpProxyAgent({
    httpProxy: proxy("HTTP_PROXY"),
    httpsProxy: proxy("HTTPS_PROXY"),
    noProxy: setting("NO_PROXY"),
    // Proxies commonly allow tunnels to port 443 only, so plain HTTP goes as ordinary proxy requests.
    proxyTunnel: false,
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
  });
}

async function followRedirects(
  dispatcher: Dispatcher,
  start: URL,
  { headers, signal }: FetchOptions,
): Promise<{ response: Dispatcher.ResponseData; finalUrl: URL }> {
  let url = start;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await dispatcher.request({
      method: "GET",
      origin: url.origin,
      path: url.pathname + url.search,
      headers: {
        "user-agent": `plinth/${plinthVersion()}`,
        ...(url.origin === start.origin && { ...basicAuthorization(start), ...headers }),
      },
      signal,
    });
    if (response.statusCode === 200) return { response, finalUrl: url };
    await response.body.dump();
    const { location, "retry-after": retryAfter } = response.headers;
    if (!REDIRECTS.has(response.statusCode) || typeof location !== "string")
      throw new HttpStatusError(start, response.statusCode, Number(retryAfter) * 1000 || undefined);
    const next = httpUrl(location, url);
    if (url.protocol === "https:" && next.protocol !== "https:")
      throw new PlinthError(`${displayUrl(url)} redirects to ${displayUrl(next)}, which is not encrypted`);
    url = next;
  }
  throw new PlinthError(`${displayUrl(start)} redirects more than ${MAX_REDIRECTS} times`);
}

function basicAuthorization({ username, password }: URL): { authorization?: string } {
  if (!username && !password) return {};
  const credentials = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return { authorization: `Basic ${Buffer.from(credentials).toString("base64")}` };
}

async function* limited(
  response: Dispatcher.ResponseData,
  url: URL,
  { maxBytes, onProgress }: FetchOptions & { readonly maxBytes: number },
): AsyncIterable<Buffer> {
  const total = Number(response.headers["content-length"]) || undefined;
  let received = 0;
  for await (const chunk of response.body as AsyncIterable<Buffer>) {
    received += chunk.length;
    if (Math.max(received, total ?? 0) > maxBytes)
      throw new PlinthError(`${displayUrl(url)} is larger than the limit of ${formatBytes(maxBytes)}`);
    onProgress?.(received, total);
    yield chunk;
  }
}

function mayPass(error: unknown): boolean {
  return error instanceof HttpStatusError
    ? PASSING_STATUSES.has(error.status)
    : PASSING_CODES.test(codeOf(error) ?? "");
}

function explain(error: unknown, url: URL): unknown {
  if (isPlinthError(error)) return error;
  const code = codeOf(error) ?? "";
  const hint = /CERT|SIGNATURE/.test(code)
    ? "If your network uses its own certificate authority, name its file in NODE_EXTRA_CA_CERTS."
    : code === "ENOTFOUND" || mayPass(error)
      ? "Check the address and your connection. Behind a proxy, set HTTPS_PROXY."
      : undefined;
  return new PlinthError(`could not fetch ${displayUrl(url)}: ${messageOf(error) || code}`, { hint });
}
