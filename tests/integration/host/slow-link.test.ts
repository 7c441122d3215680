// A host with two addresses, of which the first is slow to accept and the second refuses.
import dns from "node:dns";
import { once } from "node:events";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { HttpClient } from "../../../src/host/http/client.ts";
import { spawnOwned } from "../../../src/host/owned-process.ts";
import { connect as connectToPostgres } from "../../../src/state/backends/postgres/connect.ts";
import { describeServer } from "../../../src/state/backends/postgres/server.ts";

// While its queue is full, Linux drops the first packet of a connection, which is sent again a second later.
const SLOW_SERVER = `
import socket, sys, time
server = socket.create_server(("127.0.0.1", 0), backlog=0)
filler = socket.create_connection(server.getsockname())
print(server.getsockname()[1], flush=True)
sys.stdin.readline()
time.sleep(0.5)
server.accept()
client, _ = server.accept()
client.recv(4096)
client.sendall(bytes.fromhex(sys.argv[1]))
sys.stdin.readline()`;

async function slowHost(answer = "") {
  const { child, stop } = spawnOwned("python3", ["-c", SLOW_SERVER, Buffer.from(answer).toString("hex")]);
  const port = Number(await once(child.stdout!, "data"));
  const lookup = vi.spyOn(dns, "lookup").mockImplementation((...args: unknown[]) => {
    child.stdin!.write("\n");
    (args.at(-1) as (...all: unknown[]) => void)(null, [
      { address: "127.0.0.1", family: 4 },
      { address: "::1", family: 6 },
    ]);
  });
  onTestFinished(async () => void [lookup.mockRestore(), await stop()]);
  return port;
}

const onLinux = test.runIf(process.platform === "linux");

onLinux("Node alone gives the slow address up", async () => {
  await expect(once(connect(await slowHost(), "localhost"), "connect")).rejects.toMatchObject({ code: "ETIMEDOUT" });
});

onLinux("an HTTP request waits for it", async () => {
  const origin = new URL(`http://localhost:${await slowHost("HTTP/1.1 204 No Content\r\n\r\n")}`);
  const client = new HttpClient({ environment: {} });
  onTestFinished(() => client.close());
  expect((await client.send(origin, { method: "GET", path: "/", headers: {} })).statusCode).toBe(204);
});

onLinux("a connection to PostgreSQL waits for it", async () => {
  const server = describeServer(`postgres://localhost:${await slowHost("N")}/db?sslmode=require`, {});
  await expect(connectToPostgres(server)).rejects.toThrow("does not support SSL");
});
