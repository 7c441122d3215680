import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fetchBytes, fetchToFile } from "../../../src/host/http/download.ts";
import { progressLines } from "../../../src/host/http/progress.ts";
import { proxyFor } from "../../../src/host/http/proxy.ts";
import { serveHttp } from "../../support/http-server.ts";

const options = { environment: {}, retryDelayMs: 1 };

function scratchFile() {
  const root = mkdtempSync(join(tmpdir(), "plinth-http-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  return join(root, "file");
}

test("a download survives a busy server and a broken connection", async () => {
  let requests = 0;
  const origin = await serveHttp((_, response) => {
    if (++requests === 1) response.writeHead(503).end();
    else if (requests === 2) response.writeHead(200, { "content-length": 5 }).write("he", () => response.destroy());
    else response.end("hello");
  });
  const file = scratchFile();
  const progress: unknown[] = [];
  const { sha256 } = await fetchToFile(origin, file, { ...options, onProgress: (...seen) => progress.push(seen) });
  expect(readFileSync(file, "utf8")).toBe("hello");
  expect(sha256).toBe(createHash("sha256").update("hello").digest("hex"));
  expect(progress.at(-1)).toEqual([5, 5]);
});

test.each([
  [404, 1],
  [500, 4],
])("status %i is tried %i times, and names the URL without its credentials", async (status, attempts) => {
  let requests = 0;
  const origin = await serveHttp((_, response) => response.writeHead(status).end(String(++requests)));
  const error = await fetchBytes(`${origin.replace("//", "//me:pw@")}/a?token=t`, options).catch((thrown) => thrown);
  expect(error).toMatchObject({ status, message: expect.stringContaining(`${origin}/a answered ${status}`) });
  expect(requests).toBe(attempts);
});

test("credentials do not follow a redirect to another origin", async () => {
  const other = await serveHttp((request, response) => response.end(request.headers.authorization ?? "none"));
  const origin = await serveHttp((request, response) =>
    request.headers.authorization ? response.writeHead(302, { location: `${other}/b` }).end() : response.end("lost"),
  );
  const { bytes, url } = await fetchBytes(origin, { ...options, headers: { authorization: "Bearer t" } });
  expect([bytes.toString(), url.href]).toEqual(["none", `${other}/b`]);
});

test("a redirect loop ends", async () => {
  const origin = await serveHttp((_, response) => response.writeHead(302, { location: "/" }).end());
  await expect(fetchBytes(origin, options)).rejects.toThrow(/redirects more than 10 times/);
});

test("a body past the limit is refused and leaves no file", async () => {
  const origin = await serveHttp((_, response) => response.write("x".repeat(2000)));
  const file = scratchFile();
  await expect(fetchToFile(origin, file, { ...options, maxBytes: 1000 })).rejects.toThrow(/limit of 1 kB/);
  expect(existsSync(file)).toBe(false);
});

test("the proxy variables of the given environment are followed", async () => {
  const origin = await serveHttp((_, response) => response.end("direct"));
  const proxy = await serveHttp((request, response) => response.end(`proxied ${request.url}`));
  const text = async (environment: Record<string, string>) =>
    (await fetchBytes(`${origin}/a`, { environment })).bytes.toString();
  expect(await text({ HTTP_PROXY: proxy })).toBe(`proxied ${origin}/a`);
  expect(await text({ http_proxy: proxy.replace("http://", "") })).toBe(`proxied ${origin}/a`);
  expect(await text({ HTTP_PROXY: proxy, NO_PROXY: "127.0.0.1" })).toBe("direct");
  await expect(text({ HTTP_PROXY: "ftp://me:pw@127.0.0.1" })).rejects.toThrow(
    /^HTTP_PROXY is not an http, https or socks5 URL/,
  );
});

test("a proxy is used except for loopback and what NO_PROXY lists", () => {
  const environment = {
    https_proxy: "proxy.example:3128",
    NO_PROXY: "10.0.0.0/8, .corp.example,git.example:443 fd00::1",
  };
  const direct = ["127.0.0.1:6443", "10.1.2.3", "api.corp.example", "git.example", "[fd00::1]:8443"];
  const proxied = ["api.example", "11.1.2.3", "notcorp.example", "git.example:8443"];
  const proxies = (hosts: string[]) =>
    new Set(hosts.map((host) => proxyFor(new URL(`https://${host}`), environment)?.host));
  expect([proxies(direct), proxies(proxied)]).toEqual([new Set([undefined]), new Set(["proxy.example:3128"])]);
});

test("a download waits as long as Retry-After asks", async () => {
  const times: number[] = [];
  const origin = await serveHttp((_, response) => {
    response.writeHead(times.push(performance.now()) === 1 ? 429 : 200, { "retry-after": "1" }).end();
  });
  await fetchBytes(origin, options);
  expect(times[1]! - times[0]!).toBeGreaterThan(900);
});

test("a signal stops a download", async () => {
  const controller = new AbortController();
  const origin = await serveHttp(() => controller.abort(new Error("stopped")));
  await expect(fetchBytes(origin, { ...options, signal: controller.signal })).rejects.toThrow("stopped");
});

test("only http and https are fetched", async () => {
  await expect(fetchBytes(`file://${scratchFile()}`, options)).rejects.toThrow(/not an http or https URL/);
});

test("progress is told at the start and then every few seconds", () => {
  const lines: string[] = [];
  let time = 0;
  const report = progressLines(
    "aws",
    (line) => lines.push(line),
    () => time,
  );
  for (; time <= 2000; time += 500) report(time * 1e4, 80e6);
  expect(lines).toEqual(["downloading aws (80 MB)", "downloading aws (80 MB): 25%"]);
});
