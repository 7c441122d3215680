// A store of JSON objects over HTTP, for the restapi provider to manage.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export async function startRestServer() {
  const objects = new Map<string, Record<string, unknown>>();
  const requests: string[] = [];
  const hooks: { before?: (method: string) => Promise<void> | void } = {};
  const server = createServer(async (request, response) => {
    const { method = "" } = request;
    const url = request.url!.split("?")[0]!;
    requests.push(`${method} ${url}`);
    const body = JSON.parse((await text(request)) || "{}");
    await hooks.before?.(method);
    const id = method === "POST" ? (body.id ?? randomUUID()) : undefined;
    const path = id ? `${url}/${id}` : url;
    if (!id && !objects.has(path)) return void response.writeHead(404).end("{}");
    if (method === "POST" || method === "PUT") objects.set(path, { id: path.split("/").at(-1), ...body });
    response.end(JSON.stringify(objects.get(path)));
    if (method === "DELETE") objects.delete(path);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return { uri: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, objects, requests, hooks, stop };
}
