// A Terraform provider registry on loopback, with signed releases.
import { createHash } from "node:crypto";
import { createMessage, type GenerateKeyOptions, generateKey, sign } from "openpgp";
import { PLATFORM } from "../../src/packages/terraform/address.ts";
import { type Entry, zipOf } from "./archives.ts";
import { serveHttp } from "./http-server.ts";

export const OTHER_PLATFORM = "plan9_arm";
export const sha256 = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");

export const signingKey = (
  options: Pick<GenerateKeyOptions, "date" | "keyExpirationTime" | "type" | "rsaBits" | "config"> = {},
) => generateKey({ userIDs: [{ name: "Releases" }], format: "object", ...options });

export interface Publication {
  version: string;
  entries?: Entry[];
  key?: Awaited<ReturnType<typeof signingKey>>;
  signedAt?: Date;
  /** Overrides fields of the answer about the package. */
  answer?: Record<string, unknown>;
}

/** `files` maps paths to what is served, and may be tampered with. It lasts until the current test ends. */
export async function startRegistry(type = "thing") {
  const files = new Map<string, string | Buffer>([
    ["/.well-known/terraform.json", '{"providers.v1":"/v1/providers/"}'],
  ]);
  const requests: { path: string; authorization?: string }[] = [];
  const origin = await serveHttp(({ url: path = "", headers: { authorization } }, response) => {
    requests.push({ path, authorization });
    response.writeHead(files.has(path) ? 200 : 404).end(files.get(path));
  });
  const versions: object[] = [];
  const usualKey = await signingKey();

  async function publish({ version, entries, key = usualKey, signedAt, answer }: Publication) {
    const name = (platform: string) => `terraform-provider-${type}_${version}_${platform}.zip`;
    const zip = await zipOf(entries ?? [{ name: `terraform-provider-${type}_v${version}`, content: version }]);
    const sums = `${sha256(zip)}  ${name(PLATFORM)}\n${sha256("other")}  ${name(OTHER_PLATFORM)}\n`;
    const message = await createMessage({ binary: Buffer.from(sums) });
    const signature = await sign({
      message,
      signingKeys: key.privateKey,
      detached: true,
      format: "binary",
      date: signedAt,
    });
    const paths = {
      zip: `/files/${name(PLATFORM)}`,
      sums: `/files/${version}.sums`,
      signature: `/files/${version}.sig`,
    };
    files.set(paths.zip, zip).set(paths.sums, sums).set(paths.signature, Buffer.from(signature));
    const [os, arch] = PLATFORM.split("_");
    versions.push({ version, protocols: answer?.protocols ?? ["5.0"], platforms: [{ os, arch }] });
    files.set(`/v1/providers/acme/${type}/versions`, JSON.stringify({ versions }));
    files.set(
      `/v1/providers/acme/${type}/${version}/download/${PLATFORM.replace("_", "/")}`,
      JSON.stringify({
        protocols: ["5.0"],
        os,
        arch,
        filename: name(PLATFORM),
        download_url: paths.zip,
        shasums_url: paths.sums,
        shasums_signature_url: paths.signature,
        shasum: sha256(zip),
        signing_keys: { gpg_public_keys: [{ ascii_armor: key.publicKey.armor() }] },
        ...answer,
      }),
    );
    return { zip, paths, name: name(PLATFORM) };
  }
  return { origin, source: `${new URL(origin).host}/acme/${type}`, files, requests, publish };
}
