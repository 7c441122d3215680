import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { installDependencies } from "../../../src/packages/pulumi/dependencies.ts";
import { findPlugin } from "../../../src/packages/pulumi/find.ts";
import { PLATFORM, releaseAddresses } from "../../../src/packages/pulumi/releases.ts";
import { tarballOf } from "../../support/archives.ts";
import { serveHttp } from "../../support/http-server.ts";

function machine(environment = {}) {
  const directory = mkdtempSync(join(tmpdir(), "plugins é "));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const search = {
    directory,
    log: () => {},
    environment: {
      HOME: directory,
      PATH: join(directory, "bin"),
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      ...environment,
    },
  };
  const put = (path: string, content = "") => {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content, { mode: 0o755 });
    return join(directory, path);
  };
  const cache = (version: string) => put(`.pulumi/plugins/resource-my-shop-v${version}/pulumi-resource-my-shop`);
  return { directory, search, put, cache };
}

describe("finding a plugin", () => {
  test("the project's list comes before PATH, and PATH before the cache", async () => {
    const { search, put, cache } = machine();
    const found = async (more = {}) => (await findPlugin({ name: "my-shop" }, { ...search, ...more })).program;
    const cached = cache("1.0.0");
    expect(await found()).toEqual({ executable: cached });
    const ambient = put("bin/pulumi-resource-my-shop");
    expect(await found()).toEqual({ executable: ambient });
    const listed = put("mine/pulumi-resource-my-shop");
    expect(await found({ projectPlugins: [{ name: "my-shop", path: "mine" }] })).toEqual({ executable: listed });
    const environment = { ...search.environment, PULUMI_IGNORE_AMBIENT_PLUGINS: "true" };
    expect(await found({ environment })).toEqual({ executable: cached });
  });

  test("one that PULUMI_DEBUG_PROVIDERS lists is refused, and the others are found", async () => {
    const { search, put } = machine({ PULUMI_DEBUG_PROVIDERS: "aws:1234, my-shop:4321" });
    put("bin/pulumi-resource-my-shop");
    const executable = put("bin/pulumi-resource-shop");
    await expect(findPlugin({ name: "my-shop" }, search)).rejects.toThrow(
      "PULUMI_DEBUG_PROVIDERS lists the plugin my-shop",
    );
    expect((await findPlugin({ name: "shop" }, search)).program).toEqual({ executable });
  });

  test("the cache gives the exact version, or else the newest release that is fully installed", async () => {
    const { search, put, cache } = machine();
    for (const version of ["1.9.0", "1.10.0", "2.0.0-alpha.1", "3.0.0"]) cache(version);
    put(".pulumi/plugins/resource-my-shop-v3.0.0.partial");
    expect((await findPlugin({ name: "my-shop" }, search)).version).toBe("1.10.0");
    expect((await findPlugin({ name: "my-shop", version: "v1.9.0" }, search)).version).toBe("1.9.0");
    await expect(findPlugin({ name: "my-shop", version: "1.9.1" }, search)).rejects.toThrow(
      "To install it, run: PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=false plinth add pulumi:my-shop@1.9.1",
    );
  });

  test("a package that HashiCorp has a provider for is told the command that lists it", async () => {
    await expect(findPlugin({ name: "aws" }, machine().search)).rejects.toThrow("run: plinth add hashicorp/aws");
  });

  test("a misspelled package gets a suggestion, and a name or version that is none is refused", async () => {
    const { search } = machine();
    await expect(findPlugin({ name: "lcoal" }, { ...search, knownPackages: ["local"] })).rejects.toThrow(
      'Did you mean "local"?',
    );
    await expect(findPlugin({ name: "../x" }, search)).rejects.toThrow("is not a plugin's name");
    await expect(findPlugin({ name: "x", version: "^1" }, search)).rejects.toThrow("one exact version");
  });

  test("PulumiPlugin.yaml names the runtime of a plugin that runs from source", async () => {
    const { search, put, directory } = machine();
    const find = () => findPlugin({ name: "x" }, { ...search, projectPlugins: [{ name: "x", path: "src" }] });
    await expect(find()).rejects.toThrow("which does not exist");
    put("src/README");
    await expect(find()).rejects.toThrow("holds neither an executable pulumi-resource-x nor a PulumiPlugin.yaml");
    put("src/PulumiPlugin.yaml", "\uFEFFruntime:\r\n  name: python\r\n  options:\r\n    virtualenv: env\r\n");
    expect((await find()).program).toEqual({
      directory: join(directory, "src"),
      runtime: "python",
      options: { virtualenv: "env" },
    });
    put("src/PulumiPlugin.yaml", "name: x\n");
    await expect(find()).rejects.toThrow("does not say which runtime");
    const file = put("src/PulumiPlugin.yaml", "runtime: go\nruntime: go\n");
    await expect(find()).rejects.toMatchObject({ diagnostics: [{ source: { file, line: 2 } }] });
  });
});

describe("downloading a plugin", async () => {
  const archive = await tarballOf([{ name: "pulumi-resource-shop", content: "#!/bin/sh\n", mode: 0o755 }]);
  const file = `pulumi-resource-shop-v1.2.3-${PLATFORM}.tar.gz`;

  /** Every address leads to the server, so no default host can be reached. */
  async function publish(pages: (origin: string) => Record<string, string | Buffer>, address = (origin) => origin) {
    const requests: { url?: string; authorization?: string }[] = [];
    const origin = await serveHttp(({ url, headers }, response) => {
      requests.push({ url, authorization: headers.authorization });
      const body = pages(origin)[url!];
      response.writeHead(body === undefined ? 404 : 200).end(body);
    });
    const host = machine({
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "",
      PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES: `^https://get|^github://api=${address(origin)}`,
      GITHUB_TOKEN: "hub",
      GITLAB_TOKEN: "lab",
    });
    return { ...host, origin, requests };
  }

  test("it is fetched once, and found in the cache after that", async () => {
    const { search, requests } = await publish(() => ({ [`/${file}`]: archive }));
    const first = await findPlugin({ name: "shop", version: "1.2.3" }, search);
    expect(readFileSync(first.program.executable, "utf8")).toBe("#!/bin/sh\n");
    expect(await findPlugin({ name: "shop" }, search)).toEqual(first);
    expect(requests).toEqual([{ url: `/${file}`, authorization: undefined }]);
  });

  test("a pluginDownloadURL may name the version and platform", async () => {
    const { search, origin } = await publish(() => ({ [`/shop/1.2.3/${process.platform}/${file}`]: archive }));
    const pluginDownloadURL = `${origin}/\${NAME}/\${VERSION}/\${OS}/`;
    expect((await findPlugin({ name: "shop", version: "1.2.3", pluginDownloadURL }, search)).version).toBe("1.2.3");
  });

  test("GitHub is asked for the latest release and its asset, with the user's token", async () => {
    const { search, requests } = await publish(
      (origin) => ({
        "/repos/acme/pulumi-shop/releases/latest": '{"tag_name":"v1.2.3"}',
        "/repos/acme/pulumi-shop/releases/tags/v1.2.3": JSON.stringify({
          assets: [{ name: file, url: `${origin}/7` }],
        }),
        "/7": archive,
      }),
      (origin) => `${origin.replace("http", "github")}/acme`,
    );
    expect((await findPlugin({ name: "shop" }, search)).version).toBe("1.2.3");
    expect(requests.map(({ authorization }) => authorization)).toEqual(["token hub", "token hub", "token hub"]);
  });

  async function fromGitHub(answer: (authorized: boolean) => [number, Record<string, string>?]) {
    const origin = await serveHttp(({ url, headers }, response) => {
      const release = JSON.stringify({ assets: [{ name: file, url: `${origin}/7` }] });
      response.writeHead(...answer("authorization" in headers)).end(url === "/7" ? archive : release);
    });
    const { search } = machine({ PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "", GITHUB_TOKEN: "stale" });
    const pluginDownloadURL = `${origin.replace("http", "github")}/acme`;
    return findPlugin({ name: "shop", version: "1.2.3", pluginDownloadURL }, search).then(
      ({ version }) => version,
      ({ diagnostics }) => JSON.stringify(diagnostics),
    );
  }

  test("a token that GitHub refuses is left out, and named if the release is not available without it", async () => {
    expect(await fromGitHub((authorized) => [authorized ? 401 : 200])).toBe("1.2.3");
    expect(await fromGitHub((authorized) => [authorized ? 401 : 404])).toMatch(/refused GITHUB_TOKEN with 401.*404/);
  });

  test("GitHub's rate limit is explained", async () => {
    const limit = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "3600" };
    expect(await fromGitHub(() => [403, limit])).toContain("rate limit for GITHUB_TOKEN is used up until 01:00 UTC");
    expect(await fromGitHub((authorized) => [authorized ? 401 : 403, limit])).toMatch(
      /for this address.*Put a valid token/,
    );
  });

  test("GitLab serves it from a release's downloads", async () => {
    const url = `/api/v4/projects/42/releases/v1.2.3/downloads/${file}`;
    const { search, origin, requests } = await publish(() => ({ [url]: archive }));
    const pluginDownloadURL = `${origin.replace("http", "gitlab")}/42`;
    await findPlugin({ name: "shop", version: "1.2.3", pluginDownloadURL }, search);
    expect(requests).toEqual([{ url, authorization: "Bearer lab" }]);
  });

  test("a wrong checksum leaves nothing behind, and the right one is accepted", async () => {
    const { search, directory } = await publish(() => ({ [`/${file}`]: archive }));
    const find = (sum: string) =>
      findPlugin({ name: "shop", version: "1.2.3", pluginChecksums: { [PLATFORM]: sum } }, search);
    await expect(find("00")).rejects.toMatchObject({
      diagnostics: [{ detail: expect.stringContaining("but 00 was expected") }],
    });
    expect(readdirSync(join(directory, ".plinth", "pulumi-plugins"))).toEqual([]);
    await find(createHash("sha256").update(archive).digest("hex"));
  });

  test("a missing archive, or one without the plugin, is reported with its address", async () => {
    const other = await tarballOf([{ name: "README" }]);
    const { search, origin } = await publish(() => ({ [`/${file}`]: other }));
    const detail = (version: string) =>
      findPlugin({ name: "shop", version }, search).catch((error) => error.diagnostics[0].detail);
    expect(await detail("1.2.3")).toContain(`${origin}/${file} holds neither`);
    expect(await detail("9.0.0")).toContain(`v9.0.0-${PLATFORM}.tar.gz answered 404`);
  });

  test("a mirror for one default host is tried first, and may use the pattern's groups", () => {
    const PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES = `^github://[^/]+/(?P<org>\\w+)/(.+)=https://mirror.test/\${org}/$2`;
    expect(releaseAddresses("aws", undefined, { PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES })).toEqual([
      "https://mirror.test/pulumi/pulumi-aws",
      "https://get.pulumi.com/releases/plugins",
    ]);
  });
});

test("installing a plugin's libraries stops when the run is cancelled", async () => {
  const { directory, search, put } = machine();
  put("package.json", "{}");
  put("bin/npm", "#!/bin/sh\nexec /bin/sleep 600\n");
  const cancel = new AbortController();
  const installing = installDependencies(
    { directory, runtime: "nodejs", options: {} },
    search.environment,
    cancel.signal,
  );
  cancel.abort();
  await expect(installing).rejects.toThrow("could not be installed");
});
