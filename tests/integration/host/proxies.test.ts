// Downloads over TLS with a private authority, through each kind of proxy. Only the proxy knows where the host is.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server } from "node:net";
import { dirname } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { fetchBytes } from "../../../src/host/http/download.ts";
import { proxyFor } from "../../../src/host/http/proxy.ts";
import { privateAuthority } from "../../support/certificates.ts";
import { serveHttp, serveTunnels } from "../../support/http-server.ts";

const authority = await privateAuthority();
const identity = await authority.server("files");
afterAll(authority.remove);

const originPort = async () => Number(new URL(await serveHttp((_, response) => response.end("hello"), identity)).port);
const download = async (environment: Record<string, string>) =>
  String((await fetchBytes("https://files.localhost:1/", { environment, retryDelayMs: 1 })).bytes);
const TRUST = { SSL_CERT_FILE: authority.root.certFile };

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const onward = (port: number | string) => connect(Number(port), "127.0.0.1").on("error", () => {});

test("an HTTP proxy carries a download, with the authority named in any of three ways", async () => {
  const { url: HTTPS_PROXY } = await serveTunnels(await originPort());
  const { certFile } = authority.root;
  for (const trust of [TRUST, { NODE_EXTRA_CA_CERTS: certFile }, { SSL_CERT_DIR: dirname(certFile) }])
    expect(await download({ HTTPS_PROXY, ...trust })).toBe("hello");
  await expect(download({ HTTPS_PROXY })).rejects.toThrow(/through the proxy .*certificate.*\n.*SSL_CERT_FILE/);
});

test("HTTP_PROXY carries an https download unless HTTPS_PROXY is set, and nothing else that is https", async () => {
  const [plain, secure] = [await serveTunnels(await originPort()), await serveTunnels(await originPort())];
  const environment = { HTTP_PROXY: plain.url, ...TRUST };
  expect(await download(environment)).toBe("hello");
  expect(await download({ ...environment, https_proxy: secure.url })).toBe("hello");
  expect([plain.targets, secure.targets]).toEqual([["files.localhost:1"], ["files.localhost:1"]]);
  expect(proxyFor(new URL("https://files.localhost:1/"), environment)).toBeUndefined();
});

test("inside a tunnel, the certificate of a host that is an address must name that address", async () => {
  const environment = { HTTPS_PROXY: (await serveTunnels(await originPort())).url, ...TRUST };
  expect(String((await fetchBytes("https://127.0.0.1:1/", { environment })).bytes)).toBe("hello");
  await expect(fetchBytes("https://127.0.0.2:1/", { environment })).rejects.toThrow("IP: 127.0.0.2 is not in the cert");
});

test("a proxy may itself be reached over TLS", async () => {
  const { port } = new URL((await serveTunnels(await originPort())).url);
  const proxy = createTlsServer(identity, (client) =>
    client
      .on("error", () => {})
      .pipe(onward(port))
      .pipe(client),
  );
  const address = (await listen(proxy)).replace("127.0.0.1", "localhost");
  await expect(download({ HTTPS_PROXY: `https://${address}`, ...TRUST })).rejects.toThrow("altnames");
  expect(await download({ HTTPS_PROXY: `https://${address.replace("localhost", "127.0.0.1")}`, ...TRUST })).toBe(
    "hello",
  );
});

test("a SOCKS proxy is given the host's name", async () => {
  const port = await originPort();
  let asked = "";
  const proxy = createServer(async (client) => {
    await once(
      client.on("error", () => {}),
      "data",
    );
    client.write(Buffer.from([5, 0]));
    asked = String(await once(client, "data"));
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    client.pipe(onward(port)).pipe(client);
  });
  expect(await download({ HTTPS_PROXY: `socks5://${await listen(proxy)}`, ...TRUST })).toBe("hello");
  expect(asked).toContain("files.localhost");
});
