import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ResourceProviderDefinition as definition } from "../../../src/protocols/pulumi/gen/provider.ts";
import { RpcCode, RpcError, Unanswered } from "../../../src/protocols/pulumi/rpc.ts";
import { connect } from "../../../src/protocols/pulumi/rpc-client.ts";
import { type Handlers, implement, serve, type Transport } from "../../../src/protocols/pulumi/rpc-server.ts";

async function start(handlers: Handlers<typeof definition>, transport: Transport = "loopback") {
  const server = await serve([implement(definition, handlers)], transport);
  const client = connect(definition, server.address);
  onTestFinished(() => {
    client.close();
    return server.close();
  });
  return { server, client };
}

test("a socket lies in a folder that only this user can enter, and goes with its server", async () => {
  const { server, client } = await start({ getPluginInfo: () => ({ version: "1.2.3" }) }, "socket");
  const folder = dirname(server.address.replace("unix://", ""));
  expect(await client.getPluginInfo({})).toMatchObject({ version: "1.2.3" });
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  await server.close();
  expect(existsSync(folder)).toBe(false);
});

test("a failure keeps its code, message and details, and a missing handler is unimplemented", async () => {
  const details = new Map([["pulumirpc.ErrorResourceInitFailed", Buffer.from([1, 2])]]);
  const { client } = await start({
    create: () => Promise.reject(new RpcError(RpcCode.INVALID_ARGUMENT, "café\nclosed", details)),
  });
  await expect(client.create({})).rejects.toMatchObject({
    code: RpcCode.INVALID_ARGUMENT,
    message: "café\nclosed",
    details,
  });
  await expect(client.delete({})).rejects.toMatchObject({ code: RpcCode.UNIMPLEMENTED });
});

test("a caller's signal reaches the handler", async () => {
  const caller = new AbortController();
  let heard = () => {};
  const cancelled = new Promise<void>((resolve) => (heard = resolve));
  const { client } = await start({
    create: async (_request, { signal }) => {
      signal.addEventListener("abort", heard);
      caller.abort();
      await cancelled;
      return {};
    },
  });
  await expect(client.create({}, caller.signal)).rejects.toMatchObject({ code: RpcCode.CANCELLED });
  await cancelled;
});

test("a call that its server leaves is unanswered, whereas a server's own complaint about a connection is not", async () => {
  const { server, client } = await start({
    create: () => Promise.reject(new RpcError(14, "the cloud's connection dropped")),
    delete: () => new Promise(() => void server.close()),
  });
  expect(await client.create({}).catch((error) => error)).not.toBeInstanceOf(Unanswered);
  await expect(client.delete({})).rejects.toBeInstanceOf(Unanswered);
  await expect(client.create({})).rejects.toBeInstanceOf(Unanswered);
});
