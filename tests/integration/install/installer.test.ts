import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { PLATFORM } from "../../../src/packages/terraform/address.ts";
import { installProvider } from "../../../src/packages/terraform/installer.ts";
import { Sources } from "../../../src/packages/terraform/sources.ts";
import { parseAddress } from "../../../src/protocols/terraform/provider-source.ts";
import { zipOf } from "../../support/archives.ts";
import { OTHER_PLATFORM, sha256, signingKey, startRegistry } from "../../support/registry.ts";

const WRONG_CONTENT = `h1:${"A".repeat(43)}=`;
const WRONG_ARCHIVE = `zh:${"0".repeat(64)}`;
const version = "1.0.0";

function machine(source: string, environment: Record<string, string> = {}) {
  const directory = mkdtempSync(join(tmpdir(), "plinth-install-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const notices: string[] = [];
  const sources = new Sources(parseAddress(source), {
    directory,
    environment: {
      PLINTH_HOME: join(directory, "home"),
      ...(source.startsWith("127.") ? {} : { PLINTH_PROVIDER_REGISTRY: "off" }),
      ...environment,
    },
    notify: ({ message }) => notices.push(message),
  });
  const put = (path: string, content: string | Buffer) => {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content, { mode: 0o755 });
    return join(directory, path);
  };
  return { directory, sources, notices, put };
}

describe("from a registry", () => {
  test("the newest allowed version is installed, with the hashes of every platform", async () => {
    const registry = await startRegistry();
    await registry.publish({ version: "1.2.0" });
    const { zip } = await registry.publish({ version: "1.10.0" });
    await registry.publish({ version: "1.11.0", answer: { protocols: ["7.0"] } });
    await registry.publish({ version: "2.0.0" });
    const { sources, notices } = machine(registry.source);

    expect(await sources.chooseVersion("~> 1.0")).toBe("1.10.0");
    const { executable, hashes } = await installProvider(sources, { version: "1.10.0", survey: true });
    expect(readFileSync(executable, "utf8")).toBe("1.10.0");
    expect(statSync(executable).mode & 0o100).toBe(0o100);
    expect(hashes).toEqual({
      [PLATFORM]: [expect.stringMatching(/^h1:/), `zh:${sha256(zip)}`],
      [OTHER_PLATFORM]: [`zh:${sha256("other")}`],
    });
    expect(notices.join("\n")).toMatch(/downloading .*\ninstalled .* signed by key [0-9A-F]{16}$/);
    await expect(sources.chooseVersion("> 3")).rejects.toThrow(/It has 2.0.0, 1.10.0, 1.2.0/);
  });

  test("a second install makes no request, and a changed copy is fetched again", async () => {
    const registry = await startRegistry();
    await registry.publish({ version });
    const { sources, notices } = machine(registry.source);
    const first = await installProvider(sources, { version, survey: true });
    const request = { version, pinned: first.hashes[PLATFORM] };
    registry.requests.length = 0;
    expect((await installProvider(sources, request)).executable).toBe(first.executable);
    expect(registry.requests).toEqual([]);

    writeFileSync(first.executable, "something else");
    expect(readFileSync((await installProvider(sources, request)).executable, "utf8")).toBe(version);
    expect(notices.join()).toMatch(/has changed since it was installed/);
  });

  test("the registry's content hashes are pinned only beside the signed archive hash", async () => {
    const registry = await startRegistry();
    const listing = (archive: string) => ({ packages: { [OTHER_PLATFORM]: { hashes: [WRONG_CONTENT, archive] } } });
    await registry.publish({ version: "1.0.0", answer: listing(`zh:${sha256("other")}`) });
    await registry.publish({ version: "2.0.0", answer: listing(WRONG_ARCHIVE) });
    const { sources } = machine(registry.source);
    const pinned = async (version: string) => (await installProvider(sources, { version, survey: true })).hashes;
    expect((await pinned("1.0.0"))[OTHER_PLATFORM]).toContain(WRONG_CONTENT);
    expect((await pinned("2.0.0"))[OTHER_PLATFORM]).toEqual([`zh:${sha256("other")}`]);
  });

  type Registry = Awaited<ReturnType<typeof startRegistry>>;
  const altered = (file: "zip" | "sums" | "signature") => async (registry: Registry) => {
    const { paths } = await registry.publish({ version });
    registry.files.set(paths[file], `${registry.files.get(paths[file])}\n`);
  };
  const answering = (answer: Record<string, unknown>) => (registry: Registry) => registry.publish({ version, answer });

  test.each([
    ["an altered archive", altered("zip"), /does not have the checksum/],
    ["altered checksums", altered("sums"), /signature .* is not valid/],
    ["a garbled signature", altered("signature"), /signature .* is not valid/],
    ["a checksum that is not in the signed list", answering({ shasum: sha256("x") }), /not the one in its publisher's/],
    ["no signing key", answering({ signing_keys: {} }), /lists no signing key/],
    ["a link that is not https", answering({ shasums_url: "ftp://127.0.0.1/x" }), /"shasums_url" is not an https/],
    [
      "a signature by another key",
      async (registry: Registry) =>
        answering({ signing_keys: { gpg_public_keys: [{ ascii_armor: (await signingKey()).publicKey.armor() }] } })(
          registry,
        ),
      /signature .* is not valid/,
    ],
    [
      "an entry that escapes",
      (registry: Registry) => registry.publish({ version, entries: [{ name: "../terraform-provider-thing" }] }),
      /could not unpack/,
    ],
    [
      "no program",
      (registry: Registry) => registry.publish({ version, entries: [{ name: "README" }] }),
      /holds no program named terraform-provider-thing/,
    ],
    ["nothing for this platform", async () => {}, /has no .* 1.0.0 for \w+_\w+/],
  ])("a release with %s is refused", async (_, prepare, message) => {
    const registry = await startRegistry();
    await prepare(registry);
    const { sources } = machine(registry.source);
    await expect(installProvider(sources, { version, survey: true })).rejects.toThrow(message);
    expect(await sources.store.list()).toEqual([]);
  });

  test.each([WRONG_ARCHIVE, WRONG_CONTENT])("a release that does not match the pin %s is refused", async (pin) => {
    const registry = await startRegistry();
    await registry.publish({ version });
    const { sources } = machine(registry.source);
    await expect(installProvider(sources, { version, pinned: [pin] })).rejects.toThrow(/does not match the hashes/);
    expect(await sources.store.list()).toEqual([]);
  });

  test("a release stays valid after its key has expired", async () => {
    const registry = await startRegistry();
    const key = await signingKey({ date: new Date("2020-01-01"), keyExpirationTime: 86_400 * 30 });
    await registry.publish({ version, key, signedAt: new Date("2020-01-02") });
    const { executable } = await installProvider(machine(registry.source).sources, { version });
    expect(readFileSync(executable, "utf8")).toBe(version);
  });

  test("the default registry may list a provider without keys, unless that is forbidden", async () => {
    const registry = await startRegistry();
    await registry.publish({ version, answer: { signing_keys: {} } });
    const environment = { PLINTH_PROVIDER_REGISTRY: registry.origin };
    const { sources, notices } = machine("acme/thing", environment);
    await installProvider(sources, { version });
    expect(notices[0]).toMatch(/has no signing key/);
    const strict = machine("acme/thing", { ...environment, OPENTOFU_ENFORCE_GPG_VALIDATION: "true" });
    await expect(installProvider(strict.sources, { version })).rejects.toThrow(/lists no signing key/);
  });

  test("a token goes to the registry and not to the host of its files", async () => {
    const [registry, storage] = [await startRegistry(), await startRegistry()];
    const { paths } = await storage.publish({ version });
    await registry.publish({ version, answer: { download_url: storage.origin + paths.zip } });
    await installProvider(machine(registry.source, { TF_TOKEN_127_0_0_1: "t" }).sources, { version });
    expect(new Set(registry.requests.map(({ authorization }) => authorization))).toEqual(new Set(["Bearer t"]));
    expect(storage.requests).toEqual([{ path: paths.zip, authorization: undefined }]);
  });

  test("Terraform's cache is used if it fits the pin, is passed over if not, and never chooses the version", async () => {
    const registry = await startRegistry();
    await registry.publish({ version });
    const pinned = (await installProvider(machine(registry.source).sources, { version })).hashes[PLATFORM];
    const { sources, put, notices } = machine(registry.source, { TF_PLUGIN_CACHE_DIR: "cache" });
    const cached = put(`cache/${registry.source}/${version}/${PLATFORM}/terraform-provider-thing_v${version}`, version);
    expect((await installProvider(sources, { version, pinned })).executable).toBe(cached);

    await registry.publish({ version: "1.1.0" });
    expect([await sources.chooseVersion(""), await sources.chooseVersion("~> 1.0")]).toEqual(["1.1.0", "1.1.0"]);
    writeFileSync(cached, "another build");
    expect(readFileSync((await installProvider(sources, { version, pinned })).executable, "utf8")).toBe(version);
    expect(notices[0]).toMatch(/does not match .* so it is not used/);
  });

  test("a first pin from Terraform's cache gets the other platforms' hashes from the registry, if that answers", async () => {
    const registry = await startRegistry();
    const { sources, put, notices } = machine(registry.source, { TF_PLUGIN_CACHE_DIR: "cache" });
    const cached = put(`cache/${registry.source}/${version}/${PLATFORM}/terraform-provider-thing_v${version}`, version);
    const survey = () => installProvider(sources, { version, survey: true });
    expect(Object.keys((await survey()).hashes)).toEqual([PLATFORM]);
    expect(notices).toEqual([expect.stringContaining(`is pinned for ${PLATFORM} only`)]);

    const { zip, paths } = await registry.publish({ version });
    const { executable, hashes } = await survey();
    expect(executable).toBe(cached);
    expect(hashes[OTHER_PLATFORM]).toEqual([`zh:${sha256("other")}`]);
    expect(registry.requests.map(({ path }) => path)).not.toContain(paths.zip);

    await registry.publish({ version, answer: { packages: { [PLATFORM]: { hashes: hashes[PLATFORM] } } } });
    expect(hashes[PLATFORM]).toContain(`zh:${sha256(zip)}`);
    writeFileSync(cached, "another build");
    expect(readFileSync((await survey()).executable, "utf8")).toBe(version);
  });
});

describe("from a mirror", () => {
  const folder = "mirror/registry.terraform.io/acme/thing";
  const mirrored = () => machine("acme/thing", { PLINTH_PROVIDER_MIRROR: "mirror" });

  test("an unpacked package runs where it lies, is hashed once, and is refused once it changes", async () => {
    const { sources, put, directory } = mirrored();
    const program = put(`${folder}/${version}/${PLATFORM}/terraform-provider-thing`, "one");
    const { executable, hashes } = await installProvider(sources, { version, survey: true });
    expect(executable).toBe(program);

    // If the remembered hash is what comes back, the file was not read again.
    const memos = join(directory, "home/providers/.hashes");
    writeFileSync(join(memos, readdirSync(memos)[0]!), WRONG_CONTENT);
    expect((await installProvider(sources, { version })).hashes[PLATFORM]).toEqual([WRONG_CONTENT]);

    writeFileSync(program, "changed");
    await expect(installProvider(sources, { version, pinned: hashes[PLATFORM] })).rejects.toThrow(/does not match/);
    await expect(installProvider(sources, { version, pinned: [WRONG_ARCHIVE] })).rejects.toThrow(/cannot be checked/);
  });

  test("a packed package has the content hash of its unpacked twin, and other platforms are pinned too", async () => {
    const [packed, unpacked] = [mirrored(), mirrored()];
    const zip = await zipOf([{ name: "terraform-provider-thing", content: "one" }]);
    packed.put(`${folder}/terraform-provider-thing_${version}_${PLATFORM}.zip`, zip);
    packed.put(`${folder}/terraform-provider-thing_${version}_${OTHER_PLATFORM}.zip`, "other");
    unpacked.put(`${folder}/${version}/${PLATFORM}/terraform-provider-thing`, "one");
    const { hashes } = await installProvider(packed.sources, { version, survey: true });
    const twin = await installProvider(unpacked.sources, { version, pinned: hashes[PLATFORM] });
    expect(hashes).toEqual({
      [PLATFORM]: [...twin.hashes[PLATFORM]!, `zh:${sha256(zip)}`],
      [OTHER_PLATFORM]: [`zh:${sha256("other")}`],
    });
  });

  test("a mirror that lacks the version says what it holds", async () => {
    const { sources, put } = mirrored();
    put(`${folder}/${version}/${PLATFORM}/terraform-provider-thing`, "one");
    await expect(sources.chooseVersion("~> 2.0")).rejects.toThrow(`They hold 1.0.0 for ${PLATFORM}`);
  });

  test("a mistyped mirror is an error", async () => {
    await expect(mirrored().sources.chooseVersion("")).rejects.toThrow(/mirror, which is not a folder/);
  });
});
