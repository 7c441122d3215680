import { chmodSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { MissingSettings } from "../../../src/model/provider-error.ts";
import { reveal } from "../../../src/model/secrecy.ts";
import { isSecret, secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { identical } from "../../../src/model/value-walk.ts";
import { SchemaResponse } from "../../../src/protocols/terraform/gen/schema.ts";
import { mirroredProvider, providerMirror } from "../../support/terraform.ts";
import { Driver, errorDiagnostic, failureOf, temporaryFolder, unpacked } from "../../support/terraform-driver.ts";
import { schemaBytes } from "../../support/terraform-schema.ts";

const mirror = (await providerMirror())!;
const ID = "random:index:Id";

describe.skipIf(!mirror)("a provider's schema", () => {
  it("comes from the cache the second time, with no process, and is fetched again if the cache is damaged", async () => {
    const directory = temporaryFolder();
    const starts = async () => {
      const time = new Driver(mirror, "time", { directory });
      const schema = await time.provider.schema();
      await time.checkConfig({});
      await time.provider.close();
      expect(schema.resource("time:index:Sleep")?.inputs.triggers?.type).toEqual({
        kind: "map",
        values: { kind: "string" },
      });
      return time.starts;
    };
    expect([await starts(), await starts()]).toEqual([1, 0]);
    const [file] = readdirSync(join(directory, "schemas"));
    truncateSync(join(directory, "schemas", file!), 500);
    expect([await starts(), await starts()]).toEqual([1, 0]);
  });
});

describe.skipIf(!mirror)("the calls for a resource", () => {
  it("are one plan if nothing changes, and an update reuses the plan of its preview", async () => {
    const random = await Driver.configured(mirror, "random");
    const request = random.request(ID, { byteLength: 4 });
    random.takeCalls();
    await random.provider.plan(request, { ...random.context, preview: true });
    const prior = await random.apply(ID, { byteLength: 4 });
    expect(random.takeCalls()).toEqual(["validate", "plan", "apply"]);

    expect(await random.plan(ID, { byteLength: 4 }, prior)).toMatchObject({ action: "none", upgraded: undefined });
    expect(random.takeCalls()).toEqual(["plan"]);
  });

  it("are made again if the update's inputs are not those of the preview", async () => {
    const random = await Driver.configured(mirror, "random");
    await random.provider.plan(random.request(ID, { byteLength: 4 }), { ...random.context, preview: true });
    expect((await random.apply(ID, { byteLength: 2 })).outputs.hex).toHaveLength(4);
  });
});

describe.skipIf(!mirror)("values", () => {
  it("keep integers past 2^53 exact, also when they come as text", async () => {
    const random = await Driver.configured(mirror, "random");
    const inputs = { min: 7227701560655103597n, max: "7227701560655103598" };
    const made = await random.apply("random:index:Integer", inputs);
    expect([7227701560655103597n, 7227701560655103598n]).toContain(made.outputs.result);
    const afterUpgrade = { ...made, private: { ...made.private, writer: "random_integer@3.0.0" } };
    for (const prior of [made, afterUpgrade]) {
      expect((await random.plan("random:index:Integer", inputs, prior)).action).toBe("none");
    }
  });

  it("keep the keys of a map as typed", async () => {
    const random = await Driver.configured(mirror, "random");
    const keepers = { cost_center: "1", camelKey: "2", "a.b": "3", constructor: "4" };
    const made = await random.apply(ID, { byteLength: 1, keepers });
    expect(unpacked(random.sent("apply").config).keepers).toEqual(keepers);
    expect(made.outputs.keepers).toEqual(keepers);
    expect((await random.plan(ID, { byteLength: 1, keepers }, made)).action).toBe("none");
  });

  it("may be unknown in a plan, and may be many megabytes", async () => {
    const random = await Driver.configured(mirror, "random");
    const { outputs } = await random.plan(ID, { byteLength: 1, keepers: { a: UNKNOWN, b: "x" } });
    expect(identical(outputs.keepers, { a: UNKNOWN, b: "x" })).toBe(true);
    const big = "x".repeat(5 << 20);
    expect((await random.plan(ID, { byteLength: 1, prefix: big })).outputs.prefix).toHaveLength(big.length);
  });

  it("that are ignored stay as the state has them", async () => {
    const random = await Driver.configured(mirror, "random");
    const prior = await random.apply(ID, { byteLength: 1, keepers: { a: "1", b: "1" } });
    const action = async (keepers: Record<string, string>, ignoreChanges: string[]) =>
      (await random.plan(ID, { byteLength: 1, keepers }, prior, { ignoreChanges })).action;
    expect(await action({ a: "2" }, ["keepers"])).toBe("none");
    expect(await action({ a: "2", b: "1" }, ["keepers.a"])).toBe("none");
    expect(await action({ a: "2", b: "2" }, ["keepers.a"])).toBe("replace");
  });

  it("that were meant to be ignored, under a wrong spelling, are not changed", async () => {
    const random = await Driver.configured(mirror, "random");
    const prior = await random.apply(ID, { byteLength: 1 });
    const plan = (byteLength: number, path: string) =>
      random.plan(ID, { byteLength }, prior, { ignoreChanges: [path] });
    const hint = 'Did you mean "byteLength"?';
    for (const path of ["byte_length", "byteLenght"]) {
      expect((await failureOf(plan(2, path))).diagnostics).toMatchObject([{ hint }]);
    }
    expect((await plan(2, "tags")).action).toBe("replace");
    expect((await plan(1, "keepers.cost_center")).action).toBe("none");
    expect(random.logged).toEqual([]);
    expect((await plan(1, "byte_length")).action).toBe("none");
    expect(random.logged).toMatchObject([{ severity: "warning", hint }]);

    const tls = await Driver.configured(mirror, "tls");
    const { privateKeyPem } = (await tls.apply("tls:index:PrivateKey", { algorithm: "ED25519" })).outputs;
    const inputs = { privateKeyPem: privateKeyPem!, subject: { commonName: "a" } };
    await tls.plan("tls:index:CertRequest", inputs, undefined, { ignoreChanges: ["subject[0].common_name"] });
    expect(tls.logged).toMatchObject([{ hint: 'Did you mean "subject.commonName"?' }]);
  });
});

describe.skipIf(!mirror)("secrets", () => {
  it("stay secret where the provider builds them into an output or the ID", async () => {
    const random = await Driver.configured(mirror, "random");
    const inputs = { prefix: secretOf("canary-bird") };
    const pet = await random.apply("random:index:Pet", inputs);
    expect(JSON.stringify(pet)).not.toContain("canary-bird");
    expect(pet.id).toBe("[secret]");
    expect(reveal(pet.outputs).id).toMatch(/^canary-bird-/);
    expect((await random.plan("random:index:Pet", inputs, pet)).action).toBe("none");
  });

  it("stay secret where the provider repeats a number", async () => {
    const random = await Driver.configured(mirror, "random");
    const integer = await random.apply("random:index:Integer", { min: secretOf(7654321), max: secretOf(7654321) });
    expect(JSON.stringify(integer)).not.toContain("7654321");
    expect(reveal(integer.outputs).result).toBe(7654321);
  });

  it("are not shown as they were before they became secret", async () => {
    const random = await Driver.configured(mirror, "random");
    const prior = await random.apply(ID, { byteLength: 1, prefix: "before" });
    const { changes } = await random.plan(ID, { byteLength: 1, prefix: secretOf("after") }, prior);
    expect(changes?.map(({ before, after }) => [isSecret(before), isSecret(after)])).toEqual([[true, true]]);
  });

  it("are taken out of the provider's messages", async () => {
    const tls = await Driver.configured(mirror, "tls");
    const { diagnostics } = await failureOf(tls.plan("tls:index:PrivateKey", { algorithm: secretOf('can"ary\n') }));
    expect(diagnostics).toMatchObject([{ path: ["algorithm"], detail: expect.stringContaining('"[secret]"') }]);
    expect(JSON.stringify(diagnostics)).not.toContain("ary");
  });
});

describe.skipIf(!mirror)("mistakes", () => {
  it("in inputs are all reported at once, with the program's paths", async () => {
    const tls = await Driver.configured(mirror, "tls");
    const inputs = { dns_names: ["a"], subject: { commonNmae: "x" }, uris: "u", certRequestPem: "p" };
    const { diagnostics } = await failureOf(tls.plan("tls:index:CertRequest", inputs));
    expect(diagnostics.map(({ path, message, hint }) => [path, message, hint])).toEqual([
      [["dns_names"], 'there is no property "dns_names"', 'Did you mean "dnsNames"?'],
      [["subject", "commonNmae"], 'there is no property "commonNmae"', 'Did you mean "commonName"?'],
      [["uris"], "expected a list, not that text", undefined],
      [["certRequestPem"], "certRequestPem is an output, and cannot be set", undefined],
      [["privateKeyPem"], "the required property privateKeyPem is missing", undefined],
    ]);
  });

  it("that the provider finds name the property as the program does", async () => {
    const tls = await Driver.configured(mirror, "tls");
    const inputs = { privateKeyPem: "k", validityPeriodHours: 1, allowedUses: ["server_auth", "nonsense"] };
    const { diagnostics } = await failureOf(tls.plan("tls:index:SelfSignedCert", inputs));
    expect(diagnostics).toMatchObject([{ message: "invalid attribute value match", path: ["allowedUses", 1] }]);
  });

  it("that are only warnings are logged, once for the preview and once for the update", async () => {
    const local = await Driver.configured(mirror, "local");
    const request = local.request("local:index:File", { filename: "a", sensitiveContent: "old way" });
    for (const preview of [true, false]) await local.provider.plan(request, { ...local.context, preview });
    const warning = { severity: "warning", path: ["sensitiveContent"] };
    expect(local.logged).toMatchObject([warning, warning]);
  });

  it("in an executable say that it did not start, and what it printed", async () => {
    const executable = join(temporaryFolder(), "provider");
    const start = () => failureOf(new Driver(mirror, "time", { executable }).provider.schema());
    expect((await start()).message).toContain("ENOENT");
    const cases = {
      "echo broken >&2; exit 3": { message: expect.stringContaining("exited with code 3"), detail: "broken" },
      "echo hello; sleep 60": { message: expect.stringContaining('printed "hello" in place of a handshake') },
      "echo '1|4|unix|/x|netrpc|'": { message: expect.stringContaining("protocol 4 over netrpc") },
      "echo '1|5|unix|/x|grpc|'": { message: expect.stringContaining("does not offer mutual TLS") },
      [`"${mirroredProvider(mirror, "time").executable}" | { read -r line; echo "\${line%|grpc|*}|grpc|MIIB"; cat; }`]:
        {
          message: expect.stringContaining("does not hold the certificate that it announced"),
        },
    };
    for (const [script, diagnostic] of Object.entries(cases)) {
      writeFileSync(executable, `#!/bin/sh\n${script}\n`);
      chmodSync(executable, 0o755);
      expect((await start()).diagnostics).toMatchObject([diagnostic]);
    }
  });
});

describe.skipIf(!mirror)("settings", () => {
  it("are converted from text by the schema, and Pulumi's own are left out", async () => {
    const restapi = new Driver(mirror, "restapi");
    const config = await restapi.checkConfig({
      version: "3.0.0",
      uri: "http://127.0.0.1",
      username: "028111111111",
      password: "1.10",
      timeout: "30",
      insecure: "true",
      copyKeys: '["a"]',
      headers: secretOf('{"X_Key":"k"}'),
      retries: '{"maxRetries":2}',
    });
    expect(reveal(config)).toEqual({
      uri: "http://127.0.0.1",
      username: "028111111111",
      password: "1.10",
      timeout: 30,
      insecure: true,
      copyKeys: ["a"],
      headers: { X_Key: "k" },
      retries: { maxRetries: 2 },
    });
    expect([isSecret(config.headers), isSecret(config.password), isSecret(config.uri)]).toEqual([true, true, false]);
    expect((await failureOf(restapi.checkConfig({ timeuot: "1" }))).message).toContain('Did you mean "timeout"?');
    expect((await failureOf(restapi.checkConfig({ copyKeys: "a, b" }))).message).toContain("its text is not JSON");
  });

  it("may have the keys that a Python dictionary was given, inside their JSON text", async () => {
    const restapi = new Driver(mirror, "restapi");
    const given = { uri: "http://127.0.0.1", headers: '{"max_retries":"k"}' };
    expect(reveal(await restapi.checkConfig({ ...given, retries: '{"max_retries":2}' }))).toMatchObject({
      retries: { maxRetries: 2 },
      headers: { max_retries: "k" },
    });
  });

  it("are the same however they are spelled, and otherwise unsure", async () => {
    const { provider, subject } = new Driver(mirror, "restapi");
    const { urn } = subject("pulumi:providers:restapi");
    const prior = { uri: "http://127.0.0.1", timeout: "30", version: "2.0.0" };
    expect(await provider.diffConfig({ urn, prior, config: { uri: "http://127.0.0.1", timeout: 30 } })).toBe("same");
    expect(await provider.diffConfig({ urn, prior, config: { uri: "http://127.0.0.1:1" } })).toBe("unsure");
    expect(await provider.diffConfig({ urn, prior, config: { uri: UNKNOWN, timeout: 30 } })).toBe("unsure");
  });

  it("that are required and absent are reported as missing", async () => {
    const time = new Driver(mirror, "time");
    const provider = schemaBytes({
      api_token: { type: "string", required: true, sensitive: true, description: "Who you are." },
      features: { block: {}, nesting: "LIST", minItems: 1, maxItems: 1 },
    });
    time.tampers.schema = (bytes) => SchemaResponse.encode({ ...SchemaResponse.decode(bytes), provider }).finish();
    expect(((await failureOf(time.checkConfig({}))) as MissingSettings).settings).toEqual([
      { name: "apiToken", description: "Who you are.", secret: true },
    ]);
    expect(reveal(await time.checkConfig({ apiToken: "t" }))).toEqual({ apiToken: "t", features: {} });
  });

  it("that the provider refuses fail without showing a secret", async () => {
    const restapi = new Driver(mirror, "restapi");
    restapi.tampers.configure = () => ({ diagnostics: [errorDiagnostic("Password hunter2 is wrong")] });
    const config = await restapi.checkConfig({ uri: "http://127.0.0.1:1", username: "u", password: "hunter2" });
    expect((await failureOf(restapi.provider.configure(config, restapi.context))).message).toBe(
      "password [secret] is wrong",
    );
  });
});

describe.skipIf(!mirror)("a provider whose config is unknown", () => {
  it("keeps known what is neither computed nor from the legacy SDK, and is not configured", async () => {
    const restapi = new Driver(mirror, "restapi");
    const inputs = { path: "/things", data: "{}", debug: true, queryString: UNKNOWN };
    const { outputs } = await restapi.provider.planUnconfigured(
      restapi.request("restapi:index:Object", inputs),
      restapi.context,
    );
    expect(outputs).toMatchObject({ path: "/things", queryString: UNKNOWN });
    expect(outputs).not.toHaveProperty("apiData");
    expect(restapi.takeCalls()).not.toContain("configure");

    const postgresql = new Driver(mirror, "postgresql");
    const role = postgresql.request("postgresql:index:Role", { name: "app", password: "sensitive" });
    const plan = await postgresql.provider.planUnconfigured(role, postgresql.context);
    expect(JSON.parse(JSON.stringify(plan))).toEqual({ inputs: { name: "app", password: "[secret]" }, outputs: {} });
  });
});

describe.skipIf(!mirror)("invokes", () => {
  it("read data sources", async () => {
    const local = await Driver.configured(mirror, "local");
    writeFileSync(join(local.directory, "note"), "héllo");
    expect(await local.invoke("local:index:getFile", { filename: "note" })).toMatchObject({ content: "héllo" });
    expect(isSecret((await local.invoke("local:index:getSensitiveFile", { filename: "note" })).content)).toBe(true);
    expect((await failureOf(local.invoke("local:index:getFiel", {}))).message).toContain('"local:index:getFile"?');
  });

  it("call the provider's functions", async () => {
    const time = await Driver.configured(mirror, "time");
    const token = "time:functions:durationParse";
    expect(await time.invoke(token, { duration: "1h6m" })).toMatchObject({ result: { hours: 1.1, minutes: 66 } });
    expect(isSecret((await time.invoke(token, { duration: secretOf("1h") })).result)).toBe(true);
    expect((await failureOf(time.invoke(token, { duration: "soon" }))).diagnostics).toMatchObject([
      { path: ["duration"], message: expect.stringContaining("the function duration_parse failed") },
    ]);
  });
});

describe.skipIf(!mirror)("a call that is under way", () => {
  it("ends with the provider's own error when it is asked to stop", async () => {
    const time = await Driver.configured(mirror, "time");
    const failure = failureOf(time.apply("time:index:Sleep", { createDuration: "1h" }));
    // A request to stop reaches only the calls that the provider has begun.
    const asking = setInterval(() => time.provider.cancel(), 20);
    const { diagnostics } = await failure.finally(() => clearInterval(asking));
    expect(JSON.stringify(diagnostics)).toContain("context canceled");
  });
});

describe.skipIf(!mirror)("a crash", () => {
  it("shows the runtime's report without secrets, and none of the provider's log", async () => {
    const directory = temporaryFolder();
    const executable = join(directory, "provider");
    const script = [
      "#!/bin/sh",
      `"${mirroredProvider(mirror, "random").executable}" & echo $! > pid; wait`,
      'echo "response body" >&2; echo "panic: cannot use hunter2" >&2; exit 2',
    ];
    writeFileSync(executable, script.join("\n"), { mode: 0o755 });
    const random = await Driver.configured(mirror, "random", {}, { directory, executable });
    process.kill(Number(readFileSync(join(directory, "pid"), "utf8")), "SIGKILL");
    const { diagnostics } = await failureOf(random.plan(ID, { byteLength: 1, prefix: secretOf("hunter2") }));
    expect(diagnostics).toMatchObject([
      { message: expect.stringContaining("crashed: it exited with code 2"), detail: "panic: cannot use [secret]" },
    ]);
  });
});

describe.skipIf(!mirror)("a state from Pulumi's bridge", () => {
  it("is read from its outputs, and goes back with its schema version", async () => {
    const tls = await Driver.configured(mirror, "tls");
    const key = await tls.apply("tls:index/privateKey:PrivateKey", { algorithm: "ED25519" });
    expect(key.outputs.__meta).toBe('{"schema_version":"1"}');
    const type = "tls:index/certRequest:CertRequest";
    const inputs = { privateKeyPem: key.outputs.privateKeyPem!, subject: { commonName: "a", streetAddresses: ["b"] } };
    const { id, outputs } = await tls.apply(type, inputs);

    const prior = { id, inputs: { ...inputs, __defaults: [] }, outputs: { ...outputs, __pulumi_raw_state_delta: {} } };
    const plan = await tls.plan(type, inputs, prior);
    expect(plan).toMatchObject({ action: "none", deleteBeforeReplace: false });
    expect(identical(plan.upgraded?.outputs, outputs)).toBe(true);
  });
});
