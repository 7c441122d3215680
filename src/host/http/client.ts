import { setMaxListeners } from "node:events";
import { Agent as HttpAgent, request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import { Agent as HttpsAgent, request as httpsRequest } from "node:https";
import { isIP } from "node:net";
import { type ConnectionOptions, checkServerIdentity, type SecureContext } from "node:tls";
import type { Environment } from "../installation.ts";
import { CONNECT_TIMEOUT_MS, isTransientStatus, SILENCE_TIMEOUT_MS, SOCKET_OPTIONS, socketError } from "./policy.ts";
import { proxyFor, withoutBrackets } from "./proxy.ts";
import { secureContext, trustedAuthorities } from "./trust.ts";

export interface ClientOptions {
  readonly environment: Environment;
  /** Gives more certificate authorities, in PEM, once TLS is needed. */
  readonly authorities?: () => Promise<string[]>;
  /** For a server that has TLS settings of its own, as a cluster does. They replace the machine's. */
  readonly tls?: ConnectionOptions;
  /** Replaces the environment's choice of a proxy. */
  readonly chooseProxy?: (url: URL) => URL | undefined;
}

export interface HttpRequest {
  readonly method: string;
  /** With its query. It is sent as it is, since a signature may cover it. */
  readonly path: string;
  readonly headers: Readonly<OutgoingHttpHeaders>;
  readonly payload?: string | Uint8Array;
  readonly signal?: AbortSignal;
}

/** Sends single HTTP/1.1 requests under the policy, and keeps their connections until it is closed. */
export class HttpClient {
  readonly #options: ClientOptions;
  readonly #agents = new Map<string, Promise<HttpAgent>>();
  /** Ends connections to a proxy that an agent does not know of yet. */
  readonly #closing = new AbortController();
  #trust: Promise<SecureContext> | undefined;

  constructor(options: ClientOptions) {
    this.#options = options;
    setMaxListeners(0, this.#closing.signal);
  }

  /** Resolves when the headers have come. A network failure, here or in the body, has the `code` of a socket's. */
  async send(origin: URL, { payload, ...request }: HttpRequest): Promise<IncomingMessage> {
    const secure = origin.protocol === "https:";
    const tls = secure && (await this.#tlsFor(origin));
    const options = { ...SOCKET_OPTIONS, ...tls, ...request, agent: await this.#agentFor(origin) };
    let connecting: NodeJS.Timeout | undefined;
    return new Promise<IncomingMessage>((resolve, reject) => {
      let response: IncomingMessage | undefined;
      const outgoing = (secure ? httpsRequest : httpRequest)(origin.origin, options, (incoming) => {
        response = incoming;
        resolve(incoming);
      });
      // A request that still waits for a proxy's tunnel does not report being destroyed.
      const fail = (error: Error): void => {
        reject(error);
        (response ?? outgoing).destroy(error);
      };
      connecting = setTimeout(() => fail(socketError("EHOSTUNREACH", "no answer")), CONNECT_TIMEOUT_MS);
      outgoing.on("socket", (socket) => {
        if (socket.connecting) socket.once("connect", () => clearTimeout(connecting));
        else clearTimeout(connecting);
      });
      // The agent would pass a proxy's refusal off as the server's answer.
      outgoing.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
        const code = isTransientStatus(statusCode) ? "ECONNREFUSED" : "EACCES";
        if (statusCode !== 200) fail(socketError(code, `the proxy answered ${statusCode}`));
      });
      outgoing.setTimeout(SILENCE_TIMEOUT_MS, () => fail(socketError("ETIMEDOUT", "no answer")));
      outgoing.on("error", reject).end(payload);
    }).finally(() => clearTimeout(connecting));
  }

  /** For messages: ` through the proxy HOST`, or nothing. */
  describeRoute(url: URL): string {
    const proxy = this.#proxyFor(url);
    return proxy ? ` through the proxy ${proxy.host}` : "";
  }

  close(): void {
    for (const agent of this.#agents.values()) void agent.then((opened) => opened.destroy()).catch(() => {});
    this.#agents.clear();
    this.#closing.abort();
  }

  #proxyFor(url: URL): URL | undefined {
    const { chooseProxy, environment } = this.#options;
    return chooseProxy ? chooseProxy(url) : proxyFor(url, environment);
  }

  async #tlsFor(url: URL): Promise<ConnectionOptions> {
    const tls = this.#options.tls ?? { secureContext: await this.#machineTrust() };
    if (!this.#proxyFor(url)) return tls;
    // Inside a tunnel, Node would check the certificate of a host that is an IP address against "localhost".
    const name = tls.servername ?? withoutBrackets(url.hostname);
    return isIP(name)
      ? { ...tls, checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate) }
      : tls;
  }

  #machineTrust(): Promise<SecureContext> {
    const { environment, authorities } = this.#options;
    this.#trust ??= Promise.all([trustedAuthorities(environment), authorities?.() ?? []]).then((lists) =>
      secureContext({ ca: lists.flat() }),
    );
    return this.#trust;
  }

  #agentFor(url: URL): Promise<HttpAgent> {
    const agent = this.#agents.get(url.origin) ?? this.#newAgent(url.protocol === "https:", this.#proxyFor(url));
    this.#agents.set(url.origin, agent);
    return agent;
  }

  async #newAgent(secure: boolean, proxy: URL | undefined): Promise<HttpAgent> {
    if (!proxy) return new (secure ? HttpsAgent : HttpAgent)({ keepAlive: true });
    if (proxy.protocol.startsWith("socks")) {
      // As in Go, the proxy looks names up.
      const url = proxy.href.replace(/^socks5:/, "socks5h:");
      return new (await import("socks-proxy-agent")).SocksProxyAgent(url, { keepAlive: true });
    }
    const toProxy = {
      ...SOCKET_OPTIONS,
      signal: this.#closing.signal,
      ...(proxy.protocol === "https:" && { secureContext: await this.#machineTrust() }),
    };
    // Proxies commonly allow tunnels to port 443 only, so plain HTTP goes as ordinary proxy requests.
    if (!secure) return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, toProxy);
    return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { ...toProxy, keepAlive: true });
  }
}
