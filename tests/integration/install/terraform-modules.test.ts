import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addPackage, installPackages } from "../../../src/api/index.ts";
import { openConfiguration } from "../../../src/packages/terraform/configuration.ts";
import { readLock } from "../../../src/project/lock-file.ts";
import { allNodes } from "../../../src/runtimes/terraform/config/index.ts";
import { Workspace } from "../../../src/stack/workspace.ts";
import { tarballOf, zipOf } from "../../support/archives.ts";
import { serveHttp } from "../../support/http-server.ts";
import { openTofu } from "../../support/terraform.ts";
import { folderOf, writeFiles } from "../../support/terraform-config.ts";

const tofu = await openTofu();

/** A module that can be told from others by the name of its one output. */
const marked = (name: string, rest = "") => `output "${name}" { value = 1 }\n${rest}`;
const call = (source: string, version?: string, name = "m") =>
  `module "${name}" {\n source = "${source}"\n ${version ? `version = "${version}"` : ""}\n}\n`;

function project(main: string, settings: Record<string, string> = {}) {
  const [cwd, home] = [folderOf({ "main.tf": main }), folderOf({})];
  const environment = { PATH: process.env.PATH, HOME: home, PLINTH_PROVIDER_REGISTRY: "off", ...settings };
  return {
    cwd,
    environment,
    install: (upgrade = false) => installPackages({ cwd, environment, upgrade }),
    lock: () => readFileSync(join(cwd, "plinth.lock"), "utf8"),
    forgetDownloads: () => rmSync(join(home, ".plinth"), { recursive: true }),
    async loaded() {
      const { context } = await Workspace.open({ cwd, environment });
      const { configuration } = await openConfiguration(context, { workspace: "default" });
      return [...allNodes(configuration.root)].flatMap(({ module }) => [...module.outputs.keys()]);
    },
  };
}

function repository() {
  const directory = folderOf({});
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: directory,
      encoding: "utf8",
    });
  git("init", "--quiet");
  const commit = (files: Record<string, string>, tag?: string) => {
    writeFiles(directory, files);
    git("add", ".");
    git("commit", "--quiet", "-m", "change");
    if (tag) git("tag", "--force", tag);
    return git("rev-parse", "HEAD").trim();
  };
  return { url: `git::file://${directory}`, commit };
}

type Served = string | Buffer | { location: string };

/** A registry of the module acme/net/aws, which also serves files. */
async function registry() {
  const files = new Map<string, Served>([["/.well-known/terraform.json", '{"modules.v1":"/v1/"}']]);
  const requests: { path: string; token?: string }[] = [];
  const origin = await serveHttp(({ url: path = "", headers }, response) => {
    requests.push({ path, token: headers.authorization });
    const found = files.get(path);
    if (typeof found === "object" && "location" in found)
      response.writeHead(204, { "x-terraform-get": found.location }).end();
    else response.writeHead(found === undefined ? 404 : 200).end(found);
  });
  const versions: { version: string }[] = [];
  const publish = (version: string, download: Served) => {
    versions.push({ version });
    files.set("/v1/acme/net/aws/versions", JSON.stringify({ modules: [{ versions }] }));
    files.set(`/v1/acme/net/aws/${version}/download`, download);
  };
  const publishArchive = async (version: string) => {
    const content = marked(`v${version.replaceAll(".", "_")}`);
    files.set(`/${version}.zip`, await zipOf([{ name: "main.tf", content }]));
    publish(version, { location: `/${version}.zip` });
  };
  return { origin, files, requests, publish, publishArchive };
}

describe("a module from git", () => {
  test("it is taken from a folder at a tag, a short commit or the default branch, and may call its neighbours", async () => {
    const { url, commit } = repository();
    const first = commit({ "a/main.tf": marked("first", call("../b")), "b/main.tf": marked("neighbour") }, "v1");
    commit({ "a/main.tf": marked("second") });
    const sources = [`${url}//a?ref=v1`, `${url}//b?ref=${first.slice(0, 8)}`, `${url}//a`];
    const app = project(sources.map((source, index) => call(source, undefined, `m${index}`)).join(""));
    expect(await app.loaded()).toEqual(["first", "neighbour", "neighbour", "second"]);
    expect(readdirSync(app.cwd)).toEqual(["main.tf"]);
  });

  test("a pinned commit outlives a moved tag, until an upgrade", async () => {
    const { url, commit } = repository();
    const first = commit({ "main.tf": marked("first") }, "v1");
    const app = project(call(`${url}?ref=v1`));
    await app.install();
    expect(app.lock()).toContain(`commit: ${first}`);
    commit({ "main.tf": marked("second") }, "v1");
    app.forgetDownloads();
    expect(await app.loaded()).toEqual(["first"]);
    await app.install(true);
    expect(await app.loaded()).toEqual(["second"]);
  });

  test("it cannot call a folder outside its repository, and takes no version", async () => {
    const { url, commit } = repository();
    commit({ "main.tf": call("../other") });
    await expect(project(call(url)).loaded()).rejects.toThrow("leads out of the repository");
    await expect(project(call(url, "1.0.0")).loaded()).rejects.toThrow("only for modules from a registry");
  });
});

describe("a module from an archive", () => {
  test("its hash is pinned without the URL's token, and other content is refused", async () => {
    const { origin, files } = await registry();
    const serve = async (name: string) =>
      files.set("/net?token=hunter2", await tarballOf([{ name: "net-1/main.tf", content: marked(name) }]));
    await serve("first");
    const app = project(call(`${origin}/net//*?archive=tar.gz&token=hunter2`));
    await app.install();
    expect(app.lock()).not.toContain("hunter2");
    await serve("second");
    expect(await app.loaded()).toEqual(["first"]);
    app.forgetDownloads();
    await expect(app.loaded()).rejects.toThrow("does not have the hash that plinth.lock pins");
  });

  test("a web page can name the real source", async () => {
    const { origin, files } = await registry();
    files.set("/net?terraform-get=1", '<html><meta content="./net.zip//a" name="terraform-get"></html>');
    files.set("/net.zip", await zipOf([{ name: "a/b/main.tf", content: marked("found") }]));
    expect(await project(call(`${origin}/net//b`)).loaded()).toEqual(["found"]);
  });
});

describe("a module from a registry", () => {
  test("the newest allowed version is pinned, and then needs no network", async () => {
    const { origin, publishArchive, requests } = await registry();
    for (const version of ["1.0.0", "1.10.0", "1.2.0", "1.11.0-rc1", "2.0.0"]) await publishArchive(version);
    const app = project(call("acme/net/aws", "~> 1.0") + call("acme/net/aws", "~> 1.0", "again"), {
      PLINTH_PROVIDER_REGISTRY: origin,
    });
    await app.install();
    expect(app.lock()).toMatch(
      /format: 2\nterraformModules:\n {2}acme\/net\/aws ~> 1.0:\n {4}version: 1.10.0\n {4}sha256: /,
    );
    expect(requests).toHaveLength(4);

    await publishArchive("1.12.0");
    app.environment.PLINTH_PROVIDER_REGISTRY = "off";
    expect(await app.loaded()).toEqual(["v1_10_0", "v1_10_0"]);
    app.environment.PLINTH_PROVIDER_REGISTRY = origin;
    await app.install(true);
    expect(await app.loaded()).toEqual(["v1_12_0", "v1_12_0"]);

    writeFiles(app.cwd, { "main.tf": "" });
    await app.install();
    expect(app.lock()).not.toContain("acme");
  });

  test("a private registry gets its token, and may name a git repository in its answer", async () => {
    const [{ origin, publish, requests }, { url, commit }] = [await registry(), repository()];
    commit({ "modules/a/main.tf": marked("private") }, "v1.0.0");
    publish("v1.0.0", JSON.stringify({ location: `${url}?ref=v1.0.0` }));
    const app = project(call(`${new URL(origin).host}/acme/net/aws//modules/a`, "1.0.0"), {
      PLINTH_PROVIDER_REGISTRY: "",
      TF_TOKEN_127_0_0_1: "t",
    });
    expect(await app.loaded()).toEqual(["private"]);
    expect(requests.at(-1)).toEqual({ path: "/v1/acme/net/aws/v1.0.0/download", token: "Bearer t" });
  });

  test("what cannot be found is reported at its call", async () => {
    const { origin, publishArchive } = await registry();
    await publishArchive("1.0.0");
    const main =
      call("acme/net/aws", ">= 2") + call("acme/nope/aws", undefined, "b") + call("acme/net/aws//nope", "1.0.0", "c");
    await expect(project(main, { PLINTH_PROVIDER_REGISTRY: origin }).loaded()).rejects.toMatchObject({
      diagnostics: [
        { source: { line: 2 }, hint: "Its newest versions are: 1.0.0." },
        { source: { line: 6 }, message: expect.stringContaining("has no module acme/nope/aws") },
        { source: { line: 10 }, message: expect.stringContaining("has no folder nope") },
      ],
    });
    await expect(project(main).loaded()).rejects.toThrow('PLINTH_PROVIDER_REGISTRY is "off"');
  });

  test("the lock file's fixture opens", async () => {
    const { terraformModules } = await readLock(join(import.meta.dirname, "../../fixtures/project/format-2"));
    expect([...terraformModules.values()]).toEqual([
      { version: "1.2.0", commit: "c".repeat(40) },
      { sha256: "d".repeat(64) },
    ]);
  });
});

describe(".terraform/modules", () => {
  test.skipIf(!tofu)("what `tofu get` has fetched is used as it is, until the call changes", async () => {
    const { url, commit } = repository();
    commit({ "a/main.tf": marked("first", call("../b")), "b/main.tf": marked("neighbour") }, "v1");
    commit({ "a/main.tf": marked("second") }, "v2");
    const app = project(call(`${url}//a?ref=v1`));
    execFileSync(tofu!, ["get"], { cwd: app.cwd, env: app.environment });
    writeFiles(app.cwd, { ".terraform/modules/m/b/main.tf": marked("patched") });
    expect(await app.loaded()).toEqual(["first", "patched"]);
    expect(existsSync(join(app.environment.HOME, ".plinth"))).toBe(false);
    writeFiles(app.cwd, { "main.tf": call(`${url}//a?ref=v2`) });
    expect(await app.loaded()).toEqual(["second"]);
  });

  test("a registry module of either tool is used while its version is allowed, and that version is pinned", async () => {
    const app = project(call("acme/net/aws", ">= 1"));
    const entry = {
      Key: "m",
      Source: "registry.terraform.io/acme/net/aws",
      Version: "1.5.0",
      Dir: ".terraform/modules/m",
    };
    writeFiles(app.cwd, {
      ".terraform/modules/modules.json": JSON.stringify({ Modules: [entry] }),
      ".terraform/modules/m/main.tf": marked("kept"),
    });
    expect(await app.loaded()).toEqual(["kept"]);
    await app.install();
    expect(app.lock()).toContain("version: 1.5.0");
    writeFiles(app.cwd, { "main.tf": call("acme/net/aws", ">= 2") });
    await expect(app.loaded()).rejects.toThrow("is not on this machine");
  });
});

test("an install pins a configuration's own modules and those that its project lists", async () => {
  const { origin, publishArchive } = await registry();
  await publishArchive("1.2.0");
  const app = project(call("acme/net/aws", ">= 1"), { PLINTH_PROVIDER_REGISTRY: origin });
  const packages = "packages: { net: { module: acme/net/aws, version: ~> 1.2 } }";
  writeFiles(app.cwd, { "plinth.yaml": `name: shop\nruntime: terraform\n${packages}\n` });
  const pinned = async () =>
    [...(await readLock(app.cwd)).terraformModules].map(([key, { version }]) => `${key}: ${version}`).sort();
  await app.install();
  const both = ["acme/net/aws >= 1: 1.2.0", "acme/net/aws ~> 1.2: 1.2.0"];
  expect(await pinned()).toEqual(both);
  await publishArchive("1.3.0");
  await app.install();
  expect(await pinned()).toEqual(both);
});

describe("a module that is added to a TypeScript project", () => {
  function typescript(settings?: Record<string, string>) {
    const app = project("", settings);
    rmSync(join(app.cwd, "main.tf"));
    writeFiles(app.cwd, { "plinth.yaml": "name: shop\nruntime: plinth\n" });
    const add = (source: string) => addPackage({ cwd: app.cwd, environment: app.environment, package: source });
    return { ...app, add, read: (path: string) => readFileSync(join(app.cwd, path), "utf8") };
  }

  test("from a registry, is listed and pinned until an upgrade, and unpinned once it is dropped", async () => {
    const { origin, publishArchive } = await registry();
    await publishArchive("1.2.0");
    const app = typescript({ PLINTH_PROVIDER_REGISTRY: origin });
    expect(await app.add("acme/net/aws")).toMatchObject({ name: "net", version: "1.2.0" });
    expect(app.read("plinth.yaml")).toContain("net: { module: acme/net/aws, version: ~> 1.2 }");
    await publishArchive("1.3.0");
    await app.install();
    expect(app.read(".plinth/bindings/net/Net.d.ts")).toContain("v120");
    await app.install(true);
    expect(app.lock()).toContain("version: 1.3.0");
    expect(app.read(".plinth/bindings/net/Net.d.ts")).toContain("v130");
    writeFiles(app.cwd, { "plinth.yaml": "name: shop\nruntime: plinth\n" });
    await app.install();
    expect(app.lock()).not.toContain("acme");
  });

  test("from git, has typed and documented bindings for its submodules too", async () => {
    const { url, commit } = repository();
    const pinned = commit({
      "net/main.tf": marked("top"),
      "net/modules/node-pool/main.tf": `
        variable "pool_settings" {
          description = "How large it is."
          type        = object({ max_size = optional(number, 3), zones = set(string) })
        }
        resource "terraform_data" "node" { count = 2 }
        output "node_ids" { value = terraform_data.node[*].id }
        output "first_id" { value = try(terraform_data.node[0].id, null) }
        output "either" { value = try(terraform_data.node[0].id, 1) }`,
    });
    const app = typescript();
    await app.add(`${url}//net`);
    expect(app.lock()).toContain(pinned);
    const declarations = app.read(".plinth/bindings/net/modules/NodePool.d.ts");
    for (const line of [
      "/** How large it is. */",
      "/** Default: `3` */",
      "maxSize?: plinth.Input<number",
      "readonly nodeIds: plinth.Output<string[]>",
      "readonly firstId: plinth.Output<string>",
      "readonly either: plinth.Output<unknown>",
    ])
      expect(declarations).toContain(line);
  });
});
