// Requests to one API server, with credentials and retries.

import { isBrokenConnection, isConnectFailure, retryAfterMs } from "../../../host/http/policy.ts";
import { isLoopback, parseProxy, proxyFor } from "../../../host/http/proxy.ts";
import { plinthVersion } from "../../../host/installation.ts";
import { codeOf, messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { tryParseJson } from "../../../model/json-text.ts";
import { UncertainFailure } from "../../../model/provider-error.ts";
import { isMap, type Value, type ValueList, type ValueMap } from "../../../model/value.ts";
import { unlessAborted } from "../../../util/abort.ts";
import { attempts } from "../../../util/retry.ts";
import { toJson } from "../json.ts";
import { textAt } from "../object.ts";
import { ApiError, UnreachableError } from "./api-error.ts";
import { type Credentials, obtainCredentials } from "./credentials.ts";
import type { Access, ClusterHost } from "./kubeconfig.ts";
import { type Reply, Transport } from "./transport.ts";

export interface Request {
  readonly method?: "GET" | "POST" | "PATCH" | "DELETE";
  readonly query?: Readonly<Record<string, string>>;
  /** In a PATCH, a map is applied on the server, and a list is a JSON Patch. */
  readonly body?: ValueMap | ValueList;
  readonly signal?: AbortSignal;
  readonly onWarning?: (message: string) => void;
  /** Called when an attempt ends in a way that does not tell whether the server acted on it. */
  readonly onDoubt?: () => void;
}

interface Answer extends Omit<Reply, "payload"> {
  readonly body: ValueMap | undefined;
}

const FAULT_ATTEMPTS = 5;
const THROTTLED_ATTEMPTS = 12;
const BACKOFF = { attempts: THROTTLED_ATTEMPTS, firstMs: 200, longestMs: 20_000, jitter: 0.25 };
/** The server also answers 500 to an object that does not fit its schema, which no retry fixes. */
const TRANSIENT_500 = /etcd|timeout|timed out|deadline exceeded|connection re|try again|leader/i;

export class Connection {
  /** Without any credentials that its URL held. */
  readonly server: string;
  readonly #access: Access;
  readonly #host: ClusterHost;
  readonly #proxy: URL | undefined;
  readonly #pathPrefix: string;
  readonly #userAgent = `plinth/${plinthVersion()}`;
  /** By client certificate, which belongs to a connection and not to a request. */
  readonly #transports = new Map<string | undefined, Transport>();
  readonly #closing = new AbortController();
  #credentials: Promise<Credentials> | undefined;

  /** Does not connect yet. */
  constructor(access: Access, host: ClusterHost) {
    const { cluster } = access;
    const server = cluster.server.includes("://") ? cluster.server : `https://${cluster.server}`;
    if (!/^https?:/.test(server) || !URL.canParse(server))
      throw new PlinthError(`the server of the kubeconfig's cluster "${cluster.name}" is not an HTTP or HTTPS URL`);
    const url = new URL(server);
    // Like kubectl, it takes no proxy from the environment for a cluster on this machine.
    if (cluster.proxyUrl)
      this.#proxy = parseProxy(cluster.proxyUrl, `the proxy of the kubeconfig's cluster "${cluster.name}"`);
    else if (!isLoopback(url)) this.#proxy = proxyFor(url, host.environment);
    this.#pathPrefix = url.pathname.replace(/\/$/, "");
    this.server = url.origin + this.#pathPrefix;
    this.#access = { ...access, cluster: { ...cluster, server } };
    this.#host = host;
  }

  /** Throws an `ApiError` for any answer but success, and an `UncertainFailure` if a change got no answer. */
  async request(path: string, request: Request = {}): Promise<ValueMap> {
    let doubt = false;
    let answer: Answer | Error = new Error("no attempt was made");
    const askedPauseMs = (): number | undefined =>
      answer instanceof Error ? undefined : retryAfterMs(answer.headers["retry-after"]);
    for await (const { number } of attempts({ ...BACKOFF, signal: request.signal }, askedPauseMs)) {
      answer = await this.#authenticated(path, request);
      if (!(answer instanceof Error)) {
        for (const warning of warningsIn(answer)) request.onWarning?.(warning);
        if (answer.status < 300 && answer.body) return answer.body;
      }
      const { allowed, doubtful } = assess(answer);
      if (doubtful) request.onDoubt?.();
      doubt ||= doubtful;
      if (number >= allowed) break;
    }
    request.signal?.throwIfAborted();
    const failure = this.#failure(answer);
    const changes = request.method !== undefined && !request.query?.dryRun;
    throw doubt && changes && assess(answer).allowed > 1 ? new UncertainFailure(failure.diagnostics) : failure;
  }

  /** Tokens expire during long runs, so a request that is refused is sent once more with new credentials. */
  async #authenticated(path: string, request: Request, renew = true): Promise<Answer | Error> {
    // A failure is not remembered: the next request asks again.
    this.#credentials ??= obtainCredentials(this.#access, this.#host, this.#closing.signal).catch((error: unknown) => {
      this.#credentials = undefined;
      throw error;
    });
    const credentials = this.#credentials;
    // Other requests may be waiting for the same credentials, so an abort does not stop the work.
    const obtained = await unlessAborted(credentials, request.signal);
    const answer = await this.#exchange(path, request, obtained).catch((error: Error) => error);
    request.signal?.throwIfAborted();
    if (answer instanceof Error || answer.status !== 401 || !renew) return answer;
    // Of the requests that find out at once, only the first asks again.
    if (this.#credentials === credentials) this.#credentials = undefined;
    return this.#authenticated(path, request, false);
  }

  close(): void {
    this.#closing.abort();
    for (const transport of this.#transports.values()) transport.close();
  }

  #failure(answer: Answer | Error): PlinthError {
    if (answer instanceof Error) {
      const way = this.#proxy ? ` through the proxy ${this.#proxy.host}` : "";
      return new UnreachableError(
        `the cluster at ${this.server} cannot be reached${way}: ${messageOf(answer) || codeOf(answer)}`,
        {
          hint: "Check the kubeconfig and the network. If the cluster is gone for good, `plinth state delete` forgets its objects.",
        },
      );
    }
    if (answer.status < 300) return new PlinthError(`${this.server} does not answer like a Kubernetes API server`);
    return new ApiError(this.server, answer.status, answer.body ?? {});
  }

  async #exchange(path: string, request: Request, credentials: Credentials): Promise<Answer> {
    const { method = "GET", query, body, signal } = request;
    const payload = body && Buffer.from(toJson(body));
    const patchType = Array.isArray(body) ? "application/json-patch+json" : "application/apply-patch+yaml";
    const headers = {
      // Like kubectl, it sends no credentials over plain HTTP.
      ...(this.server.startsWith("https:") && credentials.headers),
      accept: "application/json",
      "user-agent": this.#userAgent,
      ...(payload && {
        "content-type": method === "PATCH" ? patchType : "application/json",
        "content-length": payload.length,
      }),
    };
    const { certificate, secureContext } = credentials;
    const transport =
      this.#transports.get(certificate) ??
      new Transport(this.#access.cluster, secureContext, this.#proxy, this.#host.environment);
    this.#transports.set(certificate, transport);
    const target = `${this.#pathPrefix}${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
    const reply = await transport.send({ method, path: target, headers, payload, signal });
    return { status: reply.status, headers: reply.headers, body: parseBody(reply.payload) };
  }
}

function warningsIn({ headers: { warning } }: Answer): string[] {
  const found = warning ? [...warning.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)] : [];
  return found.map(([, text = ""]) => text.replace(/\\(.)/g, "$1"));
}

/** How many attempts such an answer allows in all, and whether the server may have acted on the request. */
function assess(answer: Answer | Error): { allowed: number; doubtful: boolean } {
  if (answer instanceof Error) {
    const doubtful = isBrokenConnection(answer);
    return { allowed: doubtful || isConnectFailure(answer) ? FAULT_ATTEMPTS : 1, doubtful };
  }
  const { status, body } = answer;
  if (status === 429) return { allowed: THROTTLED_ATTEMPTS, doubtful: false };
  const message = textAt(body, "message") ?? "try again";
  const transient = status > 501 || (status === 500 && TRANSIENT_500.test(message) && !message.includes("webhook"));
  return { allowed: transient ? FAULT_ATTEMPTS : 1, doubtful: transient };
}

function parseBody(payload: Buffer): ValueMap | undefined {
  const body = tryParseJson<Value>(payload.toString());
  return isMap(body) ? body : undefined;
}
