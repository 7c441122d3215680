// Stands between a client and a loopback server, to add latency or to make the server vanish.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** `latencyMs` is added to each round trip. */
export async function startRelay(targetPort: number, latencyMs = 0) {
  const sockets = new Set<Socket>();
  let down = false;
  let answersToLose = 0;
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (down) return void client.destroy();
    const target = connect({ port: targetPort, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [client, target],
      [target, client],
    ] as const) {
      // Timers of one length fire in order, so the bytes stay in order.
      const later = (act: () => void) => (latencyMs > 0 ? setTimeout(act, latencyMs / 2) : act());
      sockets.add(from);
      from.on("data", (chunk) =>
        from === target && answersToLose > 0 && answersToLose-- ? from.destroy() : later(() => to.write(chunk)),
      );
      from.on("error", () => {}).on("close", () => sockets.delete(from) && later(() => to.end()));
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    port: (server.address() as AddressInfo).port,
    goDown() {
      down = true;
      cut();
    },
    comeBack() {
      down = false;
    },
    /** The server does what it is asked next, and the client never hears. */
    loseNextAnswers(count: number) {
      answersToLose = count;
    },
    async stop() {
      cut();
      await once(server.close(), "close");
    },
  };
}
