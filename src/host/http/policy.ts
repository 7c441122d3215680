// The one policy for outgoing connections, as docs/guides/network.md states it. Proxies are chosen in proxy.ts, and certificate
// authorities in trust.ts. `HttpClient` applies all three.
import { codeOf } from "../../model/diagnostic.ts";
import type { Backoff } from "../../util/retry.ts";

export const CONNECT_TIMEOUT_MS = 10_000;

/** Longer than the minute after which a Kubernetes API server or a load balancer gives up on a request itself. */
export const SILENCE_TIMEOUT_MS = 70_000;

/**
 * Node tries a host's addresses in turn, and abandons each after 250 ms, which a slow link always exceeds. This allows
 * for one lost packet too, and still reaches the second address family well within the connect time-out.
 */
export const SOCKET_OPTIONS = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2500 } as const;

export const HTTP_BACKOFF = { attempts: 4, firstMs: 500, longestMs: 30_000, jitter: 0.25 } as const satisfies Backoff;

export const isTransientStatus = (status: number): boolean => [408, 429, 500, 502, 503, 504].includes(status);

/** The request certainly did not reach the server. */
export const isConnectFailure = (error: unknown): boolean =>
  /^(ECONNREFUSED|EAI_AGAIN|E(NET|HOST)(UNREACH|DOWN))$/.test(codeOf(error) ?? "");

/** The connection broke, and the server may or may not have acted on the request. */
export const isBrokenConnection = (error: unknown): boolean =>
  /^(ECONNRESET|ECONNABORTED|EPIPE|ETIMEDOUT)$/.test(codeOf(error) ?? "");

/** An error of ours that is handled like a socket's. */
export const socketError = (code: string, message: string): Error => Object.assign(new Error(message), { code });

/** `Retry-After` holds seconds or a date. */
export function retryAfterMs(header: string | undefined): number | undefined {
  return Number(header) * 1000 || Date.parse(header ?? "") - Date.now() || undefined;
}

/** The way out of a failure to connect, where there is a usual one. */
export function connectionHint(
  error: unknown,
  caVariable = "SSL_CERT_FILE or NODE_EXTRA_CA_CERTS",
): string | undefined {
  const code = codeOf(error) ?? "";
  if (/CERT|SIGNATURE/.test(code) && !/ALTNAME|EXPIRED/.test(code))
    return `If your network uses its own certificate authority, name its file in ${caVariable}.`;
  if (code === "ENOTFOUND" || isConnectFailure(error) || isBrokenConnection(error))
    return "Check the address and your connection. Behind a proxy, set HTTPS_PROXY.";
  return undefined;
}
