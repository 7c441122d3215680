// S3 as it is found in companies: other implementations, strict buckets, proxies and private authorities.
import { createHash, randomUUID } from "node:crypto";
import { type IncomingMessage, request, type ServerResponse } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { KMS } from "@aws-sdk/client-kms";
import { S3 } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Backend } from "../../../src/state/backends/backend.ts";
import { s3Backend } from "../../../src/state/backends/s3/index.ts";
import { acquireLock } from "../../../src/state/locking.ts";
import { createServiceKey, openServiceKey } from "../../../src/state/secrets/key-services.ts";
import { awsCli } from "../../support/aws-sdks.ts";
import { backendContract } from "../../support/backend-contract.ts";
import { privateAuthority } from "../../support/certificates.ts";
import { testProject } from "../../support/cli.ts";
import { serveHttp, serveTunnels } from "../../support/http-server.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { installSeaweedFs, startSeaweedFs } from "../../support/seaweedfs.ts";
import { exec } from "../../support/tools.ts";

const [seaweedFs, motoFolder, cli] = [await installSeaweedFs(), await installMoto(), await awsCli()];
const KEYS = { AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test", AWS_REGION: "us-east-1" };
const client = {
  region: "us-east-1",
  forcePathStyle: true,
  credentials: { accessKeyId: "test", secretAccessKey: "test" },
};

function open(endpoint: string, { bucket = "state", query = "", environment = {} } = {}) {
  const backend = s3Backend(`s3://${bucket}/${randomUUID()}?endpoint=${endpoint}${query}`, { ...KEYS, ...environment });
  onTestFinished(() => backend.close());
  return backend;
}

async function expectToWork(backend: Backend) {
  const store = backend.stack("demo", "dev");
  await store.create("first");
  const lease = await acquireLock(store, { operation: "update" });
  await lease.commit("second", {
    version: 1,
    kind: "update",
    result: "succeeded",
    startTime: "",
    endTime: "",
    resources: 0,
  });
  for (const line of ["one\n", "two\n"]) await lease.append(line);
  await lease.release();
  expect([await store.read(), await store.lockHolder()]).toEqual([
    { snapshot: "second", journal: "one\ntwo\n" },
    undefined,
  ]);
}

describe.skipIf(!seaweedFs)("SeaweedFS", () => {
  let server: Awaited<ReturnType<typeof startSeaweedFs>>;
  beforeAll(async () => {
    server = await startSeaweedFs(seaweedFs!);
    await new S3({ ...client, endpoint: server.url, maxAttempts: 10 }).createBucket({ Bucket: "state" });
  });
  afterAll(() => server?.stop());
  backendContract("as a backend", async () => open(server.url));
});

describe.skipIf(!motoFolder)("moto", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  let s3: S3;
  beforeAll(async () => {
    moto = await startMoto(motoFolder!);
    s3 = new S3({ ...client, endpoint: moto.url });
    await s3.createBucket({ Bucket: "state" });
  });
  afterAll(() => moto?.stop());

  /** Passes requests on to moto, except those for which `rule` gives the status and code of a refusal. */
  const front = (
    rule: (incoming: IncomingMessage, body: Buffer) => [number, string] | false,
    tls?: { cert: string; key: string },
  ) =>
    serveHttp(async (incoming: IncomingMessage, outgoing: ServerResponse) => {
      const body = await buffer(incoming);
      const refusal = rule(incoming, body);
      if (refusal)
        return void outgoing
          .writeHead(refusal[0])
          .end(`<Error><Code>${refusal[1]}</Code><Message>${refusal[1]}</Message></Error>`);
      const headers = { ...incoming.headers, host: `127.0.0.1:${moto.port}` };
      request(moto.url + incoming.url, { method: incoming.method, headers }, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
      ).end(body);
    }, tls);

  describe("behind a front that refuses an ETag in quotes", () => {
    const quoteless = () =>
      front(({ headers }) => {
        if (headers["if-match"]?.includes('"')) return [412, "PreconditionFailed"];
        if (headers["if-match"]) headers["if-match"] = `"${headers["if-match"]}"`;
        return false;
      });
    backendContract("as a backend", async () => open(await quoteless()));
  });

  test("a store that refuses every If-Match is refused, from the start or when it begins to", async () => {
    let refusing = true;
    const endpoint = await front(({ headers }) => refusing && "if-match" in headers && [412, "PreconditionFailed"]);
    const store = open(endpoint).stack("demo", "dev");
    await expect(store.create("first")).rejects.toThrow("refuses a write whose If-Match is true");
    refusing = false;
    await store.create("first");
    refusing = true;
    await expect(acquireLock(store, { operation: "update" })).rejects.toThrow("keeps refusing a write");
  });

  test("a bucket with Object Lock gets the checksum that it demands", async () => {
    await s3.createBucket({ Bucket: "locked", ObjectLockEnabledForBucket: true });
    const Rule = { DefaultRetention: { Mode: "COMPLIANCE", Days: 1 } } as const;
    await s3.putObjectLockConfiguration({
      Bucket: "locked",
      ObjectLockConfiguration: { ObjectLockEnabled: "Enabled", Rule },
    });
    const md5 = (body: Buffer) => createHash("md5").update(body).digest("base64");
    const endpoint = await front(
      ({ method, headers }, body) =>
        method === "PUT" && headers["content-md5"] !== md5(body) && [400, "InvalidRequest"],
    );
    await expectToWork(open(endpoint, { bucket: "locked" }));
  });

  test("a bucket whose policy demands an encryption header says how to send it", async () => {
    await s3.createBucket({ Bucket: "encrypted" });
    const endpoint = await front(
      ({ method, headers }) => method === "PUT" && !headers["x-amz-server-side-encryption"] && [403, "AccessDenied"],
    );
    await expect(expectToWork(open(endpoint))).rejects.toThrow(/AccessDenied\n.*ssetype=AES256/);
    await expectToWork(open(endpoint, { query: "&ssetype=AES256" }));
    await expectToWork(open(endpoint, { bucket: "encrypted", query: "&kmskeyid=alias/state" }));
    const { Contents = [] } = await s3.listObjectsV2({ Bucket: "encrypted" });
    const heads = await Promise.all(Contents.map(({ Key }) => s3.headObject({ Bucket: "encrypted", Key })));
    expect(new Set(heads.map((head) => `${head.ServerSideEncryption} ${head.SSEKMSKeyId}`))).toEqual(
      new Set(["aws:kms alias/state"]),
    );
    expect(() => open(endpoint, { query: "&ssetype=yes" })).toThrow("must be one of AES256");
  });

  test("a store that takes one write a second to a key is waited for, and not asked too soon again", async () => {
    let refusals = 0;
    const written = new Map<string | undefined, number>();
    const endpoint = await front(({ method, url }) => {
      if (method !== "PUT" || !url?.includes("head.json")) return false;
      if (Date.now() - (written.get(url) ?? 0) < 950 && ++refusals) return [429, "TooManyRequests"];
      written.set(url, Date.now());
      return false;
    });
    await expectToWork(open(endpoint));
    expect(refusals).toBeLessThanOrEqual(1);
  });

  describe.skipIf(!cli)("behind a proxy, with a private authority", () => {
    async function network() {
      const authority = await privateAuthority();
      onTestFinished(authority.remove);
      const origin = await front(() => false, await authority.server("aws"));
      const proxy = await serveTunnels(new URL(origin).port);
      // Nothing listens there: only the proxy knows the way.
      const AWS_ENDPOINT_URL = "https://aws.localhost:1";
      return {
        proxy,
        environment: { ...KEYS, AWS_ENDPOINT_URL, HTTPS_PROXY: proxy.url, AWS_CA_BUNDLE: authority.root.certFile },
      };
    }
    const NO_PROFILE = {
      AWS_CONFIG_FILE: "/dev/null",
      AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
      AWS_EC2_METADATA_DISABLED: "true",
    };

    test("S3 and KMS are reached with the variables that the AWS CLI needs", async () => {
      const { proxy, environment } = await network();
      const listing = await exec(join(cli!, "bin", "aws"), ["s3", "ls"], { env: { ...environment, ...NO_PROFILE } });
      expect(listing.stdout).toContain("state");
      await expectToWork(open(environment.AWS_ENDPOINT_URL, { environment }));
      const arn = (await new KMS({ ...client, endpoint: moto.url }).createKey({})).KeyMetadata?.Arn;
      const { settings, cipher } = await createServiceKey(`awskms:///${arn}`, environment);
      expect((await openServiceKey(settings, environment)).decrypt(cipher.encrypt("text"))).toBe("text");
      expect(new Set(proxy.targets)).toEqual(new Set(["aws.localhost:1"]));

      const without = (AWS_CA_BUNDLE: string) =>
        open(environment.AWS_ENDPOINT_URL, { environment: { ...environment, AWS_CA_BUNDLE } }).listStacks("demo");
      await expect(without("")).rejects.toThrow(/certificate through the proxy .*\n.*AWS_CA_BUNDLE/);
      await expect(without("/no/such.pem")).rejects.toThrow("AWS_CA_BUNDLE cannot be read");
    });

    test("a profile may name the authority, as for the AWS CLI", async () => {
      const { AWS_CA_BUNDLE, ...rest } = (await network()).environment;
      const config = `[profile work]\nca_bundle = ${AWS_CA_BUNDLE}\n[profile lost]\nca_bundle = /no/such.pem\n`;
      const files = { ...NO_PROFILE, AWS_CONFIG_FILE: testProject({ config }).path("config") };
      const list = (AWS_PROFILE: string) =>
        open(rest.AWS_ENDPOINT_URL, { environment: { ...rest, ...files, AWS_PROFILE } }).listStacks("none");
      const env = { ...rest, ...files, AWS_PROFILE: "work" };
      expect((await exec(join(cli!, "bin", "aws"), ["s3", "ls"], { env })).stdout).toContain("state");
      expect(await list("work")).toEqual([]);
      await expect(list("lost")).rejects.toThrow("the AWS profile's ca_bundle cannot be read");
    });

    test("so is STS, for a profile that assumes a role", async () => {
      const { environment } = await network();
      const config = `[profile base]\naws_access_key_id=test\naws_secret_access_key=test\n[profile deploy]\nsource_profile=base\nrole_arn=arn:aws:iam::123456789012:role/deploy\n`;
      const project = testProject({ "plinth.yaml": "name: demo\n", "index.ts": "", config });
      const env = {
        ...environment,
        ...NO_PROFILE,
        NO_PROXY: "",
        AWS_CONFIG_FILE: project.path("config"),
        PLINTH_BACKEND_URL: "s3://state/role?profile=deploy",
      };
      await project.ok(["stack", "init", "dev"], {
        env: { ...env, AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined },
      });
      expect((await s3.listObjectsV2({ Bucket: "state", Prefix: "role/stacks/demo/dev/head" })).KeyCount).toBe(1);
    });
  });
});
