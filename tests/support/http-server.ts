import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { onTestFinished } from "vitest";

/** Serves on loopback until the current test ends. Gives the origin, such as `http://127.0.0.1:4000`. */
export async function serveHttp(listener: RequestListener, tls?: { cert: string; key: string }) {
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  return `${tls ? "https" : "http"}://127.0.0.1:${await listen(server)}`;
}

/** A proxy whose tunnels all lead to one port on loopback, whatever is asked for. `targets` lists what that was. */
export async function serveTunnels(port: number | string) {
  const targets: string[] = [];
  const proxy = createServer().on("connect", ({ url = "" }, client) => {
    targets.push(url);
    const onward = connect(Number(port), "127.0.0.1").on("error", () => client.destroy());
    client.on("error", () => onward.destroy()).write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(onward).pipe(client);
  });
  return { url: `http://127.0.0.1:${await listen(proxy)}`, targets };
}

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return (server.address() as AddressInfo).port;
}
