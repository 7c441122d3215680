import type { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import { BlockList, isIP } from "node:net";
import type { Cluster } from "@kubernetes/client-node/dist/config_types.js";
import type { Environment } from "../../../host/installation.ts";

/** The library's agent for the cluster's `proxyUrl`, which may be HTTP or SOCKS. */
export async function proxyAgent(cluster: Cluster): Promise<Agent> {
  const { KubeConfig } = await import("@kubernetes/client-node/dist/config.js");
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ ...cluster, caFile: undefined, caData: undefined }, { name: "none" });
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return Object.assign(options.agent as Agent, { keepAlive: true });
}

/** As kubectl chooses: never for loopback, and `NO_PROXY` holds domains, addresses and ranges. */
export function proxyFor(server: URL, environment: Environment): string | undefined {
  const setting = (name: string): string | undefined => environment[name.toUpperCase()] || environment[name];
  const proxy = setting(server.protocol === "https:" ? "https_proxy" : "http_proxy");
  const host = server.hostname.replace(/^\[|\]$/g, "");
  const exceptions = ["localhost", "127.0.0.0/8", "::1", ...(setting("no_proxy") ?? "").split(",")];
  if (!proxy || exceptions.some((entry) => covers(entry.trim().toLowerCase(), host, server.host))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(entry: string, host: string, hostAndPort: string): boolean {
  const [network = "", bits = ""] = entry.split("/");
  if (/^\d+$/.test(bits) && isIP(network) !== 0 && isIP(network) === isIP(host)) {
    const family = isIP(host) === 6 ? "ipv6" : "ipv4";
    const range = new BlockList();
    range.addSubnet(network, Math.min(Number(bits), family === "ipv6" ? 128 : 32), family);
    return range.check(host, family);
  }
  const domain = entry.replace(/^\*?\./, "");
  return entry === "*" || entry === hostAndPort || host === domain || (domain !== "" && host.endsWith(`.${domain}`));
}
