import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { type IncomingHttpHeaders, type IncomingMessage, STATUS_CODES } from "node:http";
import { pipeline } from "node:stream/promises";
import { codeOf, isPlinthError, messageOf, PlinthError } from "../../model/diagnostic.ts";
import { retry } from "../../util/retry.ts";
import { type Environment, plinthVersion } from "../installation.ts";
import { HttpClient } from "./client.ts";
import {
  connectionHint,
  HTTP_BACKOFF,
  isBrokenConnection,
  isConnectFailure,
  isTransientStatus,
  retryAfterMs,
} from "./policy.ts";
import { formatBytes } from "./progress.ts";
import { downloadProxyFor } from "./proxy.ts";

export interface FetchOptions {
  /** For the variables that name proxies and certificate authorities. */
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
  readonly headers: IncomingHttpHeaders;

  constructor(url: URL, status: number, headers: IncomingHttpHeaders = {}) {
    super(`${displayUrl(url)} answered ${status} ${STATUS_CODES[status] ?? ""}`.trimEnd());
    this.status = status;
    this.headers = headers;
  }
}

const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** A module registry answers 204, with all it has to say in a header. */
const SUCCESSES = new Set([200, 204]);

export interface Fetched {
  readonly bytes: Buffer;
  /** Where it came from, after redirects. */
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
}

/** Fetches a document into memory. */
export function fetchBytes(url: string | URL, options: FetchOptions): Promise<Fetched> {
  return fetchWith(url, { ...options, maxBytes: options.maxBytes ?? 64e6 }, async (body, origin) => {
    const chunks: Buffer[] = [];
    for await (const chunk of body) chunks.push(chunk);
    return { bytes: Buffer.concat(chunks), ...origin };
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
  consume: (body: AsyncIterable<Buffer>, origin: Omit<Fetched, "bytes">) => Promise<T>,
): Promise<T> {
  const url = httpUrl(address);
  const { environment } = options;
  const client = new HttpClient({ environment, chooseProxy: (target) => downloadProxyFor(target, environment) });
  const attempt = async (): Promise<T> => {
    const { response, finalUrl } = await followRedirects(client, url, options);
    return consume(limited(response, url, options), { url: finalUrl, headers: response.headers });
  };
  try {
    return await retry(attempt, {
      ...HTTP_BACKOFF,
      firstMs: options.retryDelayMs ?? HTTP_BACKOFF.firstMs,
      signal: options.signal,
      isTransient,
      askedPauseMs: (error) => (error instanceof HttpStatusError ? retryAfterMs(error.headers["retry-after"]) : 0),
    });
  } catch (error) {
    if (options.signal?.aborted || isPlinthError(error)) throw error;
    const problem = `could not fetch ${displayUrl(url)}${client.describeRoute(url)}: ${messageOf(error) || codeOf(error)}`;
    throw new PlinthError(problem, { hint: connectionHint(error) });
  } finally {
    client.close();
  }
}

function httpUrl(address: string | URL, base?: URL): URL {
  const url = URL.canParse(String(address), base?.href) ? new URL(address, base) : undefined;
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new PlinthError(`${JSON.stringify(url ? displayUrl(url) : address)} is not an http or https URL`);
}

async function followRedirects(
  client: HttpClient,
  start: URL,
  { headers, signal }: FetchOptions,
): Promise<{ response: IncomingMessage; finalUrl: URL }> {
  let url = start;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await client.send(url, {
      method: "GET",
      path: url.pathname + url.search,
      headers: {
        "user-agent": `plinth/${plinthVersion()}`,
        ...(url.origin === start.origin && { ...basicAuthorization(start), ...headers }),
      },
      signal,
    });
    const { statusCode: status = 0, headers: answered } = response;
    if (SUCCESSES.has(status)) return { response, finalUrl: url };
    response.destroy();
    const { location } = answered;
    if (!REDIRECTS.has(status) || location === undefined) throw new HttpStatusError(start, status, answered);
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
  response: IncomingMessage,
  url: URL,
  { maxBytes, onProgress }: FetchOptions & { readonly maxBytes: number },
): AsyncIterable<Buffer> {
  const total = Number(response.headers["content-length"]) || undefined;
  let received = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    received += chunk.length;
    if (Math.max(received, total ?? 0) > maxBytes)
      throw new PlinthError(`${displayUrl(url)} is larger than the limit of ${formatBytes(maxBytes)}`);
    onProgress?.(received, total);
    yield chunk;
  }
}

function isTransient(error: unknown): boolean {
  if (error instanceof HttpStatusError) return isTransientStatus(error.status);
  return isConnectFailure(error) || isBrokenConnection(error);
}
