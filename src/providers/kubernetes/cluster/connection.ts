// Requests to one API server, with credentials and retries.

import { setTimeout as sleep } from "node:timers/promises";
import { plinthVersion } from "../../../host/installation.ts";
import { codeOf, messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { tryParseJson } from "../../../model/json-text.ts";
import { UncertainFailure } from "../../../model/provider-error.ts";
import { isMap, type Value, type ValueMap } from "../../../model/value.ts";
import type { PackageHost } from "../../../sdk/package/context.ts";
import { toJson } from "../json.ts";
import { textAt } from "../object.ts";
import { ApiError } from "./api-error.ts";
import { type Credentials, obtainCredentials } from "./credentials.ts";
import type { Access } from "./kubeconfig.ts";
import { proxyFor } from "./proxy.ts";
import { type Reply, Transport } from "./transport.ts";

export interface Request {
  readonly method?: "GET" | "POST" | "PATCH" | "DELETE";
  readonly query?: Readonly<Record<string, string>>;
  readonly body?: ValueMap;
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
const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 20_000;
const NEVER_ARRIVED = /^(ECONNREFUSED|EAI_AGAIN|E(NET|HOST)UNREACH)$/;
const CUT_OFF = /^(ECONNRESET|ECONNABORTED|EPIPE|ETIMEDOUT)$/;
/** The server also answers 500 to an object that does not fit its schema, which no retry mends. */
const PASSING_500 = /etcd|timeout|timed out|deadline exceeded|connection re|try again|leader/i;

export class Connection {
  /** Without any credentials that its URL held. */
  readonly server: string;
  readonly #access: Access;
  readonly #host: PackageHost;
  readonly #pathPrefix: string;
  readonly #userAgent = `plinth/${plinthVersion()}`;
  /** By client certificate, which belongs to a connection and not to a request. */
  readonly #transports = new Map<string | undefined, Transport>();
  #credentials: Promise<Credentials> | undefined;

  /** Does not connect yet. */
  constructor(access: Access, host: PackageHost) {
    const { cluster } = access;
    const server = cluster.server.includes("://") ? cluster.server : `https://${cluster.server}`;
    if (!/^https?:/.test(server) || !URL.canParse(server))
      throw new PlinthError(`the server of the kubeconfig's cluster "${cluster.name}" is not an HTTP or HTTPS URL`);
    const url = new URL(server);
    const proxyUrl = cluster.proxyUrl || proxyFor(url, host.environment);
    if (proxyUrl && !URL.canParse(proxyUrl))
      throw new PlinthError(`the proxy for the kubeconfig's cluster "${cluster.name}" is not a URL`);
    this.#pathPrefix = url.pathname.replace(/\/$/, "");
    this.server = url.origin + this.#pathPrefix;
    this.#access = { ...access, cluster: { ...cluster, server, proxyUrl } };
    this.#host = host;
  }

  /** Throws an `ApiError` for any answer but success, and an `UncertainFailure` if a change got no answer. */
  async request(path: string, request: Request = {}): Promise<ValueMap> {
    let [renewed, doubt] = [false, false];
    for (let attempt = 1; ; attempt++) {
      this.#credentials ??= obtainCredentials(this.#access, this.#host);
      const credentials = this.#credentials;
      const answer = await this.#exchange(path, request, await credentials).catch((error: Error) => error);
      request.signal?.throwIfAborted();
      if (!(answer instanceof Error)) {
        for (const warning of warningsIn(answer)) request.onWarning?.(warning);
        if (answer.status < 300 && answer.body) return answer.body;
        if (answer.status === 401 && !renewed) {
          // Tokens expire during long runs. Of the requests that find out at once, only the first asks again.
          if (this.#credentials === credentials) this.#credentials = undefined;
          renewed = true;
          continue;
        }
      }
      const { attempts, doubtful } = assess(answer);
      if (doubtful) request.onDoubt?.();
      doubt ||= doubtful;
      if (attempt >= attempts) {
        const failure = this.#failure(answer);
        const changes = request.method !== undefined && !request.query?.dryRun;
        throw doubt && changes && attempts > 1 ? new UncertainFailure(failure.diagnostics) : failure;
      }
      await sleep(pauseAfter(answer, attempt), undefined, { signal: request.signal });
    }
  }

  close(): void {
    for (const transport of this.#transports.values()) transport.close();
  }

  #failure(answer: Answer | Error): PlinthError {
    if (answer instanceof Error) {
      const { proxyUrl } = this.#access.cluster;
      const way = proxyUrl ? ` through the proxy ${new URL(proxyUrl).host}` : "";
      return new PlinthError(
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
    const headers = {
      // Like kubectl, it sends no credentials over plain HTTP.
      ...(this.server.startsWith("https:") && credentials.headers),
      accept: "application/json",
      "user-agent": this.#userAgent,
      ...(payload && {
        "content-type": method === "PATCH" ? "application/apply-patch+yaml" : "application/json",
        "content-length": payload.length,
      }),
    };
    const { certificate, secureContext } = credentials;
    const transport = this.#transports.get(certificate) ?? new Transport(this.#access.cluster, secureContext);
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

function pauseAfter(answer: Answer | Error, attempt: number): number {
  const asked = answer instanceof Error ? 0 : Number(answer.headers["retry-after"]) * 1000 || 0;
  return Math.min(Math.max(asked, FIRST_WAIT_MS * 2 ** (attempt - 1)) * (1 + Math.random() / 4), LONGEST_WAIT_MS);
}

function assess(answer: Answer | Error): { attempts: number; doubtful: boolean } {
  if (answer instanceof Error) {
    const code = codeOf(answer) ?? "";
    const doubtful = CUT_OFF.test(code);
    return { attempts: doubtful || NEVER_ARRIVED.test(code) ? FAULT_ATTEMPTS : 1, doubtful };
  }
  const { status, body } = answer;
  if (status === 429) return { attempts: THROTTLED_ATTEMPTS, doubtful: false };
  const message = textAt(body, "message") ?? "try again";
  const passing = status > 501 || (status === 500 && PASSING_500.test(message) && !message.includes("webhook"));
  return { attempts: passing ? FAULT_ATTEMPTS : 1, doubtful: passing };
}

function parseBody(payload: Buffer): ValueMap | undefined {
  const body = tryParseJson<Value>(payload.toString());
  return isMap(body) ? body : undefined;
}
