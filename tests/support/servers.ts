// Starts outside programs that listen on loopback.
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type OwnedProcessOptions, spawnOwned } from "../../src/host/owned-process.ts";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Resolves once the program accepts connections on `port`. */
export async function startServer(command: string, args: string[], options: OwnedProcessOptions & { port: number }) {
  const server = spawnOwned(command, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  let output = "";
  let ended = false;
  server.child.stderr?.on("data", (chunk) => {
    output = (output + chunk).slice(-4000);
  });
  void server.exited.then(({ error }) => {
    output += error?.message ?? "";
    ended = true;
  });
  while (!(await accepts(options.port))) {
    if (ended) throw new Error(`${command} ended before it listened:\n${output}`);
    await sleep(100);
  }
  return { stop: () => server.stop(), kill: () => server.stop(0), exited: server.exited };
}

function accepts(port: number) {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
