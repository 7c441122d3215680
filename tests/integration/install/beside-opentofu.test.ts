// Plinth and OpenTofu install from the same servers, on a machine with the same files.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { config, createMessage, enums, PacketList, type PrivateKey, reformatKey, SignaturePacket } from "openpgp";
import { describe, expect, onTestFinished, test } from "vitest";
import { PLATFORM } from "../../../src/packages/terraform/address.ts";
import { installPinned, type PinPolicy } from "../../../src/packages/terraform/pins.ts";
import { ServiceHost } from "../../../src/packages/terraform/services.ts";
import { readLock, updateLock } from "../../../src/project/lock-file.ts";
import { zipOf } from "../../support/archives.ts";
import { privateAuthority } from "../../support/certificates.ts";
import { serveHttp } from "../../support/http-server.ts";
import { example } from "../../support/manual.ts";
import { OTHER_PLATFORM, sha256, signingKey, startRegistry } from "../../support/registry.ts";
import { openTofu } from "../../support/terraform.ts";
import { exec } from "../../support/tools.ts";

const tofu = await openTofu();
const version = "1.0.0";
/** A `host` block leads this name to a registry on loopback. */
const PRIVATE = "registry.localhost/acme/thing";
const hostBlock = (origin: string) =>
  `host "registry.localhost" {\n  services = {\n    "providers.v1" = "${origin}/v1/providers/"\n  }\n}\n`;
const unpacked = (root: string, source: string, at = version) =>
  `${root}/${source}/${at}/${PLATFORM}/terraform-provider-thing_v${at}`;

/** The home folder is the project's too. */
function machine(files: Record<string, string | Buffer>, variables: Record<string, string> = {}) {
  const directory = mkdtempSync(join(tmpdir(), "plinth-machine-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content, { mode: 0o755 });
  }
  const environment = { HOME: directory, ...variables };
  const warnings: string[] = [];
  const notify = ({ severity, message }: { severity: string; message: string }) =>
    void (severity === "warning" && warnings.push(message));
  const plinth = (address = PRIVATE, policy: PinPolicy = "install") =>
    installPinned({ kind: "terraform", name: "thing", address }, { directory, environment, notify }, policy);
  async function init(source = PRIVATE) {
    writeFileSync(
      join(directory, "main.tf"),
      `terraform {\n required_providers {\n thing = { source = "${source}" }\n}\n}`,
    );
    await exec(tofu!, ["init", "-no-color"], { cwd: directory, env: environment });
    const lock = readFileSync(join(directory, ".terraform.lock.hcl"), "utf8");
    return { version: /version += "(.*)"/.exec(lock)![1], hash: /h1:[^"]+/.exec(lock)![0] };
  }
  return {
    directory,
    environment,
    warnings,
    plinth,
    init,
    async expectBothToInstall(expected = version, source = PRIVATE) {
      const [ours, theirs] = [await plinth(source), await init(source)];
      expect([ours.version, theirs.version]).toEqual([expected, expected]);
      expect(ours.hashes[PLATFORM]).toContain(theirs.hash);
    },
  };
}

describe.skipIf(!tofu)("signatures", () => {
  const listing = (...keys: { publicKey: { armor(): string } }[]) => ({
    signing_keys: { gpg_public_keys: keys.map((key) => ({ ascii_armor: key.publicKey.armor() })) },
  });

  async function signedAfterRenewal(listed: ("expired" | "renewed")[], variables = {}) {
    const expired = await signingKey({ date: new Date("2020-01-01"), keyExpirationTime: 86_400 * 30 });
    const { privateKey } = expired;
    const renewed = await reformatKey({ privateKey, userIDs: [{ name: "Releases" }], format: "object" });
    const registry = await startRegistry();
    await registry.publish({
      version,
      key: renewed,
      answer: listing(...listed.map((name) => ({ expired, renewed })[name])),
    });
    return machine({ ".tofurc": hostBlock(registry.origin) }, variables);
  }

  test("an expired key that is listed before its renewed copy is passed over", async () => {
    const here = await signedAfterRenewal(["expired", "renewed"]);
    await here.expectBothToInstall();
    expect(here.warnings).toEqual([]);
  });

  test("an expired key alone gives a warning, or an error if expiry is enforced", async () => {
    const here = await signedAfterRenewal(["expired"]);
    await here.expectBothToInstall();
    expect(here.warnings).toEqual([expect.stringMatching(/^the key \w{16} that signed .* expired on 2020-01-31$/)]);
    const strict = await signedAfterRenewal(["expired"], { OPENTOFU_ENFORCE_GPG_EXPIRATION: "true" });
    await expect(strict.plinth()).rejects.toThrow("expired on 2020-01-31");
    await expect(strict.init()).rejects.toThrow("signing key");
  });

  test("a revoked key is refused", async () => {
    const [registry, key] = [await startRegistry(), await signingKey()];
    await registry.publish({
      version,
      key,
      answer: listing({ publicKey: (await key.privateKey.revoke({})).toPublic() }),
    });
    const here = machine({ ".tofurc": hostBlock(registry.origin) });
    await expect(here.plinth()).rejects.toThrow("revoked");
    await expect(here.init()).rejects.toThrow("revoked");
  });

  async function signWith(key: PrivateKey, document: string, hashAlgorithm: enums.hash) {
    const { algorithm: publicKeyAlgorithm } = key.keyPacket;
    const packet = Object.assign(new SignaturePacket(), { signatureType: 0, publicKeyAlgorithm, hashAlgorithm });
    const [literal] = (await createMessage({ binary: Buffer.from(document) })).packets;
    const unsalted = { ...config, nonDeterministicSignaturesViaNotation: false };
    await (packet.sign as (...all: unknown[]) => Promise<void>)(key.keyPacket, literal, new Date(), true, unsalted);
    const packets = new PacketList();
    packets.push(packet);
    return Buffer.from(packets.write());
  }

  test("a weak digest or key is named as that, and installs where OpenTofu installs it", async () => {
    const key = await signingKey({ type: "rsa", rsaBits: 1024, config: { minRSABits: 1024 } });
    const registry = await startRegistry();
    const { paths } = await registry.publish({ version, answer: listing(key) });
    async function signedWith(digest: enums.hash) {
      registry.files.set(
        paths.signature,
        await signWith(key.privateKey, String(registry.files.get(paths.sums)), digest),
      );
      return machine({ ".tofurc": hostBlock(registry.origin) });
    }
    for (const [digest, weakness] of [
      [enums.hash.sha1, "the weak digest SHA-1"],
      [enums.hash.sha256, "a weak key of 1024 bits"],
    ] as const) {
      const here = await signedWith(digest);
      await here.expectBothToInstall();
      expect(here.warnings).toEqual([expect.stringContaining(weakness)]);
    }
    const broken = await signedWith(enums.hash.md5);
    await expect(broken.plinth()).rejects.toThrow(/^(?!.*tamper).*the weak digest MD5/s);
    await expect(broken.init()).rejects.toThrow("signing key");
  });
});

describe.skipIf(!tofu)("the CLI configuration", () => {
  /** Serves what `tofu providers mirror` writes, over TLS with a private authority, to those who have the token. */
  async function networkMirror(origin: string) {
    const maker = machine({ ".tofurc": hostBlock(origin) });
    await maker.init();
    await exec(tofu!, ["providers", "mirror", "served"], { cwd: maker.directory, env: maker.environment });
    const authority = await privateAuthority();
    onTestFinished(authority.remove);
    const url = await serveHttp(
      ({ url: path = "", headers }, response) => {
        const file = join(maker.directory, path);
        if (path.endsWith(".json") && headers.authorization !== "Bearer mirror-token") response.writeHead(401).end();
        else if (!existsSync(file)) response.writeHead(404).end();
        else
          response
            .setHeader("content-type", path.endsWith(".json") ? "application/json" : "application/zip")
            .end(readFileSync(file));
      },
      await authority.server("mirror"),
    );
    const files = {
      ".terraformrc": example("network-mirror").replace("https://mirror.example.com/providers", `${url}/served`),
      ".terraform.d/credentials.tfrc.json": JSON.stringify({
        credentials: { [new URL(url).host]: { token: "mirror-token" } },
      }),
    };
    return {
      files,
      trust: { SSL_CERT_FILE: authority.root.certFile },
      folder: join(maker.directory, "served", PRIVATE),
    };
  }

  test("a network mirror serves, with its token and authority, a zip that has entries for folders", async () => {
    const registry = await startRegistry();
    const entries = [{ name: "docs/" }, { name: "docs/README", content: "read" }, { name: "terraform-provider-thing" }];
    const { name } = await registry.publish({ version, entries });
    const { files, trust, folder } = await networkMirror(registry.origin);
    const listed = JSON.parse(readFileSync(join(folder, `${version}.json`), "utf8")).archives[PLATFORM].hashes;
    registry.requests.length = 0;
    await machine(files, trust).expectBothToInstall();
    expect(registry.requests).toEqual([]);

    await expect(machine(files).plinth()).rejects.toThrow(/certificate.*SSL_CERT_FILE/s);
    const { ".terraformrc": tokenless } = files;
    await expect(machine({ ".terraformrc": tokenless }, trust).plinth()).rejects.toThrow(/401.*TF_TOKEN_127_0_0_1/s);
    const { zip } = await registry.publish({ version: "2.0.0", entries: entries.slice(1) });
    writeFileSync(join(folder, name), zip);
    await expect(machine(files, trust).plinth()).rejects.toThrow("does not have the hash that is listed");

    // A registry lists the same hash as the mirror.
    const { zip: first } = await registry.publish({ version: "3.0.0", entries });
    const hashes = [...listed, `zh:${sha256(first)}`];
    await registry.publish({ version: "3.0.0", entries, answer: { packages: { [PLATFORM]: { hashes } } } });
    expect((await machine({ ".tofurc": hostBlock(registry.origin) }).plinth()).hashes[PLATFORM]).toEqual(
      expect.arrayContaining(hashes),
    );
  });

  test("the newest version among the methods whose patterns match is chosen", async () => {
    const registry = await startRegistry();
    await registry.publish({ version: "2.0.0" });
    const withDirect = (patterns: string) =>
      machine(
        {
          "company.tfrc": `${hostBlock(registry.origin)}disable_checkpoint = true\r
            provider_installation {
              filesystem_mirror {
                path    = "mirror"
                include = ["registry.localhost/*/*"]
              }
              direct { ${patterns} }
            }`,
          ".tofurc": "not { read",
          [unpacked("mirror", PRIVATE)]: "mirrored",
        },
        { TF_CLI_CONFIG_FILE: "company.tfrc" },
      );
    await withDirect("").expectBothToInstall("2.0.0");
    await withDirect('exclude = ["registry.localhost/acme/*"]').expectBothToInstall(version);
    await expect(withDirect('include = ["acme/*"]').plinth("registry.localhost/acme/other")).rejects.toThrow(
      "no method of provider_installation has",
    );
  });

  test("an implied mirror that has a provider stands in for its registry", async () => {
    const registry = await startRegistry();
    await registry.publish({ version: "2.0.0" });
    const files = { ".tofurc": hostBlock(registry.origin), [unpacked(".terraform.d/plugins", PRIVATE)]: "mirrored" };
    await machine(files).expectBothToInstall(version);
  });

  test("the plugin cache saves a download, and does not choose the version", async () => {
    const registry = await startRegistry();
    await registry.publish({ version: "2.1.0" });
    await registry.publish({ version: "3.3.0" });
    const here = machine({
      ".tofurc": `plugin_cache_dir = "\${HOME}/cache"\n${hostBlock(registry.origin)}`,
      [unpacked("cache", PRIVATE, "2.1.0")]: "2.1.0",
    });
    expect((await here.init()).version).toBe("3.3.0");
    expect((await here.plinth()).executable).toBe(join(here.directory, unpacked("cache", PRIVATE, "3.3.0")));
  });

  test("a token comes from the environment, then a credentials block, then the credentials helper", async () => {
    const registry = await startRegistry();
    await registry.publish({ version });
    const helper = `${hostBlock(registry.origin)}credentials_helper "vault" {\n  args = ["helper"]\n}\n`;
    const block = `${helper}credentials "Registry.localhost" { token = "block" }\n`;
    const program = '#!/bin/sh\necho "{\\"token\\": \\"$1-$2-$3\\"}"\n';
    for (const [tofurc, variables, token] of [
      [block, { TF_TOKEN_REGISTRY_LOCALHOST: "variable" }, "variable"],
      [block, {}, "block"],
      [helper, {}, "helper-get-registry.localhost"],
    ] as const) {
      registry.requests.length = 0;
      await machine(
        { ".tofurc": tofurc, ".terraform.d/plugins/terraform-credentials-vault": program },
        variables,
      ).expectBothToInstall();
      const asked = registry.requests.filter(({ path }) => path.endsWith("/versions"));
      expect(asked.map(({ authorization }) => authorization)).toEqual([`Bearer ${token}`, `Bearer ${token}`]);
    }
  });
});

test("a rule about Terraform's registry holds for OpenTofu's, and what is not supported is named", async () => {
  const registry = await startRegistry();
  const installing = (methods: string) =>
    machine(
      { ".terraformrc": `provider_installation {\n${methods}\n}` },
      { PLINTH_PROVIDER_REGISTRY: registry.origin },
    );
  const here = installing(
    'dev_overrides {\n "acme/thing" = "/x"\n}\ndirect { exclude = ["registry.terraform.io/*/*"] }',
  );
  await expect(here.plinth("acme/thing")).rejects.toThrow("no method of provider_installation has acme/thing");
  expect([here.warnings, registry.requests]).toEqual([[expect.stringContaining("dev_overrides is not supported")], []]);
  await expect(installing("oci_mirror {}").plinth("acme/thing")).rejects.toThrow("oci_mirror is not supported");
  await expect(installing("filesystem_miror {}").plinth("acme/thing")).rejects.toThrow(
    'Did you mean "filesystem_mirror"',
  );
});

test("a mistake in the CLI configuration is shown with its line, and without its tokens", async () => {
  const here = machine({ ".tofurc": 'credentials "x" {\n  token = "canary" oops\n}\n' });
  const { diagnostics } = await here.plinth("127.0.0.1:1/acme/thing").catch((error) => error);
  expect(diagnostics[0].source).toMatchObject({ file: join(here.directory, ".tofurc"), line: 2 });
  expect(JSON.stringify(diagnostics)).not.toContain("canary");
});

test("a host's module registry is discovered like its provider registry", async () => {
  const origin = await serveHttp((_, response) => response.end('{"modules.v1":"/modules"}'));
  const host = new ServiceHost(new URL(origin).host, machine({}));
  expect((await host.discover("modules.v1")).href).toBe(`${origin}/modules/`);
  await expect(host.discover("providers.v1")).rejects.toThrow("is not a registry of providers");
});

describe("two builds of one version", () => {
  const HASHICORP = "registry.terraform.io/acme/thing";

  async function team() {
    const registry = await startRegistry();
    await registry.publish({ version });
    const variables = { PLINTH_PROVIDER_REGISTRY: registry.origin };
    const mirror = {
      [`mirror/${HASHICORP}/terraform-provider-thing_${version}_${PLATFORM}.zip`]: await zipOf([
        { name: "terraform-provider-thing", content: "HashiCorp's" },
      ]),
    };
    const withMirror = machine(mirror, { ...variables, PLINTH_PROVIDER_MIRROR: "mirror" });
    const withRegistry = machine({}, variables);
    const share = (from: { directory: string }, to: { directory: string }) =>
      cpSync(join(from.directory, "plinth.lock"), join(to.directory, "plinth.lock"));
    return { withMirror, withRegistry, share, variables };
  }

  test("are pinned apart, and a teammate is told why the other does not run yet", async () => {
    const { withMirror, withRegistry, share } = await team();
    const first = await withMirror.plinth("acme/thing");
    share(withMirror, withRegistry);
    await expect(withRegistry.plinth("acme/thing", "run")).rejects.toThrow(
      /from registry.opentofu.org, and plinth.lock pins only the one from registry.terraform.io\n.*different builds.*`plinth install`/,
    );
    const both = await withRegistry.plinth("acme/thing");
    expect([first.hashes, Object.keys(both.hashes)]).toEqual([{}, [PLATFORM, OTHER_PLATFORM]]);
    expect(both.otherRegistries).toEqual(first.otherRegistries);
    share(withRegistry, withMirror);
    const content = async (here: typeof withMirror) =>
      readFileSync((await here.plinth("acme/thing", "run")).executable, "utf8");
    expect([await content(withMirror), await content(withRegistry)]).toEqual(["HashiCorp's", version]);
  });

  test("a mirror's word that its copy is the other build is taken by an upgrade only", async () => {
    const { withMirror, withRegistry, share } = await team();
    const first = await withRegistry.plinth("acme/thing");
    share(withRegistry, withMirror);
    await expect(withMirror.plinth("acme/thing")).rejects.toThrow("plinth install --upgrade");
    expect((await withMirror.plinth("acme/thing", "upgrade")).hashes).toEqual(first.hashes);
  });

  test("a cache of the other build does not get into a first pin", async () => {
    const { variables } = await team();
    const here = machine(
      { [unpacked("cache", HASHICORP)]: "HashiCorp's" },
      { ...variables, TF_PLUGIN_CACHE_DIR: "cache" },
    );
    const { executable, otherRegistries } = await here.plinth("acme/thing");
    expect([readFileSync(executable, "utf8"), otherRegistries]).toEqual([version, {}]);
  });

  test("a lock of format 1 still pins either build, and becomes format 2 only when it must", async () => {
    const { withMirror } = await team();
    const { source, otherRegistries } = await withMirror.plinth("acme/thing");
    await updateLock(withMirror.directory, ({ terraform }) =>
      terraform.set("thing", { source, version, hashes: otherRegistries!["registry.terraform.io"]! }),
    );
    const lock = () => readFileSync(join(withMirror.directory, "plinth.lock"), "utf8");
    const before = lock();
    await withMirror.plinth("acme/thing");
    expect([lock(), before]).toEqual([before, expect.stringContaining("format: 1")]);
  });

  test("a lock of format 2 opens whole", async () => {
    const { terraform } = await readLock(join(import.meta.dirname, "../../fixtures/project/format-2"));
    expect(terraform.get("random")).toEqual({
      source: "registry.opentofu.org/hashicorp/random",
      version: "3.9.0",
      hashes: { linux_amd64: [`zh:${"a".repeat(64)}`] },
      otherRegistries: { "registry.terraform.io": { linux_amd64: [`zh:${"b".repeat(64)}`] } },
    });
  });
});
