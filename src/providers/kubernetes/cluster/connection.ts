// Requests to one API server, with credentials and retries.
import { type Agent, request as httpRequest, type IncomingHttpHeaders } from "node:http";
import { request as httpsRequest } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { plinthVersion } from "../../../host/installation.ts";
import { codeOf, messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { UncertainFailure } from "../../../model/provider-error.ts";
import { isMap, type ValueMap } from "../../../model/value.ts";
import type { PackageHost } from "../../../sdk/package/context.ts";
import { textAt, toJson } from "../object.ts";
import { agentFor } from "./agent.ts";
import { ApiError } from "./api-error.ts";
import { type Credentials, obtainCredentials } from "./credentials.ts";
import type { Access } from "./kubeconfig.ts";

export interface Request {
  readonly method?: "GET" | "POST" | "PATCH" | "DELETE";
  readonly query?: Readonly<Record<string, string>>;
  readonly body?: ValueMap;
  readonly signal?: AbortSignal;
  readonly onWarning?: (message: string) => void;
  /** Called when an attempt ends in a way that does not tell whether the server acted on it. */
  readonly onDoubt?: () => void;
}

interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: ValueMap | undefined;
}

const FAULT_ATTEMPTS = 5;
const THROTTLED_ATTEMPTS = 12;
const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 20_000;
/** Above the minute after which the server gives up on a request itself. */
const SILENCE_MS = 70_000;
const NEVER_ARRIVED = /^(ECONNREFUSED|EAI_AGAIN|E(NET|HOST)UNREACH)$/;
const CUT_OFF = /^(ECONNRESET|ECONNABORTED|EPIPE|ETIMEDOUT)$/;
/** The server also answers 500 to an object that does not fit its schema, which no retry mends. */
const PASSING_500 = /etcd|timeout|timed out|deadline exceeded|connection re|try again|leader/i;

export class Connection {
  /** Without any credentials that its URL held. */
  readonly server: string;
  readonly #access: Access;
  readonly #host: PackageHost;
  readonly #agent: Agent;
  readonly #userAgent = `plinth/${plinthVersion()}`;
  #credentials: Promise<Credentials> | undefined;

  private constructor(access: Access, host: PackageHost, agent: Agent) {
    const { origin, pathname } = new URL(access.cluster.server);
    this.server = origin + pathname.replace(/\/$/, "");
    this.#access = access;
    this.#host = host;
    this.#agent = agent;
  }

  static async open(access: Access, host: PackageHost): Promise<Connection> {
    const given = access.cluster.server;
    const cluster = { ...access.cluster, server: given.includes("://") ? given : `https://${given}` };
    if (!/^https?:/.test(cluster.server) || !URL.canParse(cluster.server))
      throw new PlinthError(`the server of the kubeconfig's cluster "${cluster.name}" is not an HTTP or HTTPS URL`);
    return new Connection({ ...access, cluster }, host, await agentFor(cluster, host.environment));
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
        for (const [, text = ""] of String(answer.headers.warning ?? "").matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g))
          request.onWarning?.(text.replace(/\\(.)/g, "$1"));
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
      const asked = answer instanceof Error ? 0 : Number(answer.headers["retry-after"]) * 1000 || 0;
      const wait = Math.max(asked, FIRST_WAIT_MS * 2 ** (attempt - 1)) * (1 + Math.random() / 4);
      await sleep(Math.min(wait, LONGEST_WAIT_MS), undefined, { signal: request.signal });
    }
  }

  close(): void {
    this.#agent.destroy();
  }

  #failure(answer: Answer | Error): PlinthError {
    if (answer instanceof Error) {
      return new PlinthError(
        `the cluster at ${this.server} cannot be reached: ${messageOf(answer) || codeOf(answer)}`,
        {
          hint: "Check the kubeconfig and the network. If the cluster is gone for good, `plinth state delete` forgets its objects.",
        },
      );
    }
    if (answer.status < 300) return new PlinthError(`${this.server} does not answer like a Kubernetes API server`);
    return new ApiError(this.server, answer.status, answer.body ?? {});
  }

  #exchange(path: string, { method, query, body, signal }: Request, credentials: Credentials): Promise<Answer> {
    const { skipTLSVerify, tlsServerName } = this.#access.cluster;
    const secure = this.server.startsWith("https:");
    const headers = {
      // Like kubectl, it sends no credentials over plain HTTP.
      ...(secure && credentials.headers),
      Accept: "application/json",
      "User-Agent": this.#userAgent,
      ...(body && { "Content-Type": method === "PATCH" ? "application/apply-patch+yaml" : "application/json" }),
    };
    const tls = { rejectUnauthorized: !skipTLSVerify, servername: tlsServerName };
    const options = { ...credentials, ...tls, method, headers, signal, agent: this.#agent, timeout: SILENCE_MS };
    const url = `${this.server}${path}${query ? `?${new URLSearchParams(query)}` : ""}`;
    return new Promise((resolve, reject) => {
      const outgoing = (secure ? httpsRequest : httpRequest)(url, options, (incoming) => {
        const chunks: Buffer[] = [];
        incoming.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
        incoming.on("end", () =>
          resolve({ status: incoming.statusCode ?? 0, headers: incoming.headers, body: parseBody(chunks) }),
        );
      });
      outgoing.on("timeout", () => outgoing.destroy(Object.assign(new Error("no answer"), { code: "ETIMEDOUT" })));
      outgoing.on("error", reject);
      const payload = body && Buffer.from(toJson(body));
      if (payload) outgoing.setHeader("Content-Length", payload.length);
      outgoing.end(payload);
    });
  }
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

function parseBody(chunks: readonly Buffer[]): ValueMap | undefined {
  try {
    const body = JSON.parse(Buffer.concat(chunks).toString());
    return isMap(body) ? body : undefined;
  } catch {
    return undefined;
  }
}
