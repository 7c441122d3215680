// Chooses the proxy for a URL from HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
import { BlockList, isIP } from "node:net";
import { PlinthError } from "../../model/diagnostic.ts";
import type { Environment } from "../installation.ts";

export const isLoopback = (url: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);

export function proxyFor(
  url: URL,
  environment: Environment,
  name: string = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY",
): URL | undefined {
  const setting = (name: string): string => environment[name] || environment[name.toLowerCase()] || "";
  const exceptions = setting("NO_PROXY")
    .toLowerCase()
    .split(/[,\s]+/);
  if (!setting(name) || exceptions.some((entry) => covers(entry, url))) return undefined;
  const proxy = parseProxy(setting(name), name);
  // A proxy on another machine would reach its own loopback address, and not this machine's.
  return isLoopback(url) && !isLoopback(proxy) ? undefined : proxy;
}

/** For downloads, `HTTP_PROXY` is used if `HTTPS_PROXY` is not set. kubectl and the AWS CLI have no such fallback. */
export function downloadProxyFor(url: URL, environment: Environment): URL | undefined {
  return proxyFor(url, environment, environment.HTTPS_PROXY || environment.https_proxy ? undefined : "HTTP_PROXY");
}

/** `origin` says where the text came from. The text is never quoted, since it may hold a password. */
export function parseProxy(text: string, origin: string): URL {
  const url = text.includes("://") ? text : `http://${text}`;
  if (/^(https?|socks5h?):/i.test(url) && URL.canParse(url)) return new URL(url);
  throw new PlinthError(`${origin} is not an http, https or socks5 URL`, { hint: "It looks like http://HOST:PORT." });
}

/** An entry is `*`, a range like `10.0.0.0/8`, or an address or domain with an optional port. */
function covers(entry: string, url: URL): boolean {
  const host = withoutBrackets(url.hostname);
  const [network = "", bits = ""] = entry.split("/");
  if (/^\d+$/.test(bits) && isIP(network) !== 0 && isIP(network) === isIP(host)) {
    const family = isIP(host) === 6 ? "ipv6" : "ipv4";
    const range = new BlockList();
    range.addSubnet(network, Math.min(Number(bits), family === "ipv6" ? 128 : 32), family);
    return range.check(host, family);
  }
  const [, name = entry, port] = (!isIP(entry) && /^(.+):(\d+)$/.exec(entry)) || [];
  if (port !== undefined && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const domain = withoutBrackets(name).replace(/^\*?\./, "");
  return name === "*" || host === domain || (domain !== "" && host.endsWith(`.${domain}`));
}

export const withoutBrackets = (hostname: string): string => hostname.replace(/^\[|\]$/g, "");
