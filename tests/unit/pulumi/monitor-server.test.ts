// The servers against the generated stubs of Pulumi's own SDK, so that both ends do not share a mistake.
import { createRequire } from "node:module";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PlinthError } from "../../../src/model/diagnostic.ts";
import type { Monitor, Registration } from "../../../src/model/monitor.ts";
import type { Urn } from "../../../src/model/urn.ts";
import { secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { SIGNATURE_KEY, SIGNATURES, UNKNOWN_SENTINEL } from "../../../src/model/value-json.ts";
import { engineService } from "../../../src/protocols/pulumi/engine-server.ts";
import { serveMonitor } from "../../../src/protocols/pulumi/monitor/server.ts";

const sdk = createRequire(import.meta.resolve("@pulumi/pulumi"));
const { credentials } = sdk("@grpc/grpc-js");
const { Struct, Value } = sdk("google-protobuf/google/protobuf/struct_pb");
const pb = sdk("./proto/resource_pb");
const { Alias } = sdk("./proto/alias_pb");
const { SourcePosition } = sdk("./proto/source_pb");
const { LogRequest, RequirePulumiVersionRequest } = sdk("./proto/engine_pb");

const urn = (name: string, type = "test:index:Thing"): Urn => `urn:pulumi:dev::app::${type}::${name}`;
const provider = urn("west::two", "pulumi:providers:test");
const thing = () => new pb.RegisterResourceRequest().setType("test:index:Thing").setName("a").setCustom(true);

async function start(answer: Partial<Registration> = {}) {
  const registration = { urn: urn("a"), outcome: "ok", id: "id-1", outputs: {}, complete: true, ...answer };
  const monitor = {
    run: { stack: "dev", project: "app", preview: false },
    register: vi.fn().mockResolvedValue(registration),
    getResource: vi.fn().mockResolvedValue(registration),
    invoke: vi.fn(),
    log: vi.fn(),
    status: vi.fn(),
  };
  const server = await serveMonitor(monitor as unknown as Monitor, "socket", [engineService(monitor)]);
  const clients = [
    sdk("./proto/resource_grpc_pb").ResourceMonitorClient,
    sdk("./proto/engine_grpc_pb").EngineClient,
  ].map((Client) => new Client(server.address, credentials.createInsecure()));
  onTestFinished(() => {
    for (const client of clients) client.close();
    return server.close();
  });
  const call = (method: string, request: object) => {
    const client = clients.find((candidate) => method in candidate);
    return promisify(client[method].bind(client))(request);
  };
  return { monitor, call, clients, goal: () => monitor.register.mock.lastCall?.[0] };
}

describe("the monitor service", () => {
  test("every option of a registration reaches the goal", async () => {
    const { call, goal, monitor } = await start();
    const request = thing()
      .setParent(urn("parent"))
      .setObject(Struct.fromJavaScript({ size: 1 }))
      .setProtect(false)
      .setDependenciesList([urn("b")])
      .setProvider(`${provider}::id`)
      .setDeletebeforereplacedefined(true)
      .setVersion("1.2.3")
      .setIgnorechangesList(["tags"])
      .setAdditionalsecretoutputsList(["key"])
      .setAliasurnsList([urn("old")])
      .setAliasspecs(true)
      .setAliasesList([new Alias().setSpec(new Alias.Spec().setName("older").setNoparent(true))])
      .setImportid("id-0")
      .setCustomtimeouts(new pb.RegisterResourceRequest.CustomTimeouts().setDelete("5m"))
      .setReplaceonchangesList(["size"])
      .setPlugindownloadurl("http://127.0.0.1/plugins")
      .setRetainondelete(true)
      .setDeletedwith(urn("c"))
      .setReplaceWithList([urn("d")])
      .setReplacementTrigger(Value.fromJavaScript(0))
      .setSourceposition(new SourcePosition().setUri("file:///my%20app/index.ts").setLine(3));
    request.getPluginchecksumsMap().set("linux-amd64", new Uint8Array([171]));
    request.getProvidersMap().set("test", `${provider}::${UNKNOWN_SENTINEL}`);
    const dependencies = new pb.RegisterResourceRequest.PropertyDependencies().setUrnsList([urn("b")]);
    request.getPropertydependenciesMap().set("size", dependencies);
    await call("registerResource", request);

    expect(goal()).toEqual({
      kind: "custom",
      type: "test:index:Thing",
      name: "a",
      parent: urn("parent"),
      inputs: { size: 1 },
      inputDependencies: new Map([["size", [urn("b")]]]),
      source: { file: "/my app/index.ts", line: 3 },
      options: {
        protect: false,
        dependsOn: [urn("b")],
        provider,
        providers: [provider],
        deleteBeforeReplace: false,
        version: "1.2.3",
        ignoreChanges: ["tags"],
        additionalSecretOutputs: ["key"],
        aliases: [urn("old"), { name: "older", parent: null }],
        import: "id-0",
        customTimeouts: { delete: "5m" },
        replaceOnChanges: ["size"],
        pluginDownloadURL: "http://127.0.0.1/plugins",
        pluginChecksums: { "linux-amd64": "ab" },
        retainOnDelete: true,
        deletedWith: urn("c"),
        replaceWith: [urn("d")],
        replacementTrigger: 0,
      },
    });
    expect(monitor.log).not.toHaveBeenCalled();
  });

  test("an option that is not set stays unset, so that the engine can inherit it", async () => {
    const { call, goal } = await start();
    await call("registerResource", thing().setCustomtimeouts(new pb.RegisterResourceRequest.CustomTimeouts()));
    expect(goal().options).toStrictEqual({});
  });

  test("an early Node SDK's aliases are read as it meant them", async () => {
    const { call, goal } = await start();
    const specs = [new Alias.Spec().setName("a").setNoparent(true), new Alias.Spec().setName("b")];
    await call("registerResource", thing().setAliasesList(specs.map((spec) => new Alias().setSpec(spec))));
    expect(goal().options.aliases).toEqual([{ name: "a" }, { name: "b", parent: null }]);
  });

  const { CustomTimeouts } = pb.RegisterResourceRequest;
  test.each<[string, (request: ReturnType<typeof thing>) => unknown]>([
    ["envVarMappings", (request) => request.getEnvvarmappingsMap().set("A", "B")],
    ["Stash", (request) => request.setType("pulumi:index:Stash")],
    ["customTimeouts.read", (request) => request.setCustomtimeouts(new CustomTimeouts().setRead("1m"))],
  ])("%s is refused by name, and nothing is registered", async (option, set) => {
    const { call, monitor } = await start();
    const request = thing();
    set(request);
    const message = `Plinth does not support \`${option}\``;
    await expect(call("registerResource", request)).rejects.toThrow(message);
    expect(monitor.log).toHaveBeenCalledWith(
      expect.objectContaining({ severity: "error", message, urn: urn("a", request.getType()) }),
    );
    expect(monitor.register).not.toHaveBeenCalled();
  });

  test("a field from a newer SDK gets one warning", async () => {
    const { call, monitor } = await start();
    const field100 = [0xa0, 0x06, 0x01];
    const request = Object.assign(thing(), {
      serializeBinary: () => Buffer.from([...thing().serializeBinary(), ...field100]),
    });
    await call("registerResource", request);
    await call("registerResource", request);
    expect(monitor.log.mock.calls).toMatchObject([[{ severity: "warning", message: expect.stringContaining("100") }]]);
  });

  test("so does one in an invoke", async () => {
    const { call, monitor } = await start();
    monitor.invoke.mockResolvedValue({});
    const request = Object.assign(new pb.ResourceInvokeRequest(), {
      serializeBinary: () => Buffer.from([0xa0, 0x06, 0x01]),
    });
    await call("invoke", request);
    expect(monitor.log.mock.calls).toMatchObject([[{ severity: "warning", hint: expect.stringContaining("invoke") }]]);
  });

  test("a failed resource is reported as such, and its inputs are not passed off as outputs", async () => {
    const { call } = await start({ outcome: "failed", id: UNKNOWN, complete: false });
    const request = () =>
      thing()
        .setObject(Struct.fromJavaScript({ size: 1 }))
        .setSupportspartialvalues(true);
    const response = await call("registerResource", request().setSupportsresultreporting(true));
    expect([response.getResult(), response.getId()]).toEqual([pb.Result.FAIL, ""]);
    expect(response.getObject().toJavaScript()).toEqual({ size: UNKNOWN_SENTINEL, __incomplete: true });
    await expect(call("registerResource", request())).rejects.toThrow('test:index:Thing "a" failed');
  });

  test("a registered package stands for its parameterization in later requests", async () => {
    const { call, goal } = await start();
    const parameterization = new pb.Parameterization().setName("test").setVersion("2.0.0").setValue(Buffer.from("hi"));
    const request = new pb.RegisterPackageRequest()
      .setName("base")
      .setVersion("1.0.0")
      .setParameterization(parameterization);
    await call("registerResource", thing().setPackageref((await call("registerPackage", request)).getRef()));
    expect(goal().options).toEqual({
      version: "2.0.0",
      parameterization: { plugin: "base", pluginVersion: "1.0.0", value: "aGk=" },
    });
  });

  test("a reference is followed with the resource's current outputs", async () => {
    const { call } = await start({ outputs: { key: secretOf("k") } });
    const request = new pb.ResourceInvokeRequest().setTok("pulumi:pulumi:getResource");
    const response = await call("invoke", request.setArgs(Struct.fromJavaScript({ urn: urn("a") })));
    const key = { [SIGNATURE_KEY]: SIGNATURES.secret, value: "k" };
    expect(response.getReturn().toJavaScript()).toEqual({ urn: urn("a"), id: "id-1", state: { key } });
  });

  test("a failed invoke tells the program the property and the way out", async () => {
    const { call, monitor } = await start();
    monitor.invoke.mockRejectedValue(new PlinthError("is too long", { path: ["names", 0], hint: "Shorten it." }));
    await expect(call("invoke", new pb.ResourceInvokeRequest().setTok("test:index:find"))).rejects.toMatchObject({
      details: "names[0]: is too long\nShorten it.",
    });
  });

  test("existsResource, which newer SDKs call, is refused by name", async () => {
    const [client] = (await start()).clients;
    const path = "/pulumirpc.ResourceMonitor/ExistsResource";
    // It begins like a read, with a type and an ID.
    const request = Buffer.from(new pb.ReadResourceRequest().setId("a").setType("b").serializeBinary());
    const asIs = (bytes: Buffer) => bytes;
    await expect(promisify(client.makeUnaryRequest.bind(client))(path, asIs, asIs, request)).rejects.toThrow(
      "Plinth does not support `existsResource`",
    );
  });

  test("only what is supported is advertised", async () => {
    const { call } = await start();
    const supports = async (id: string) =>
      (await call("supportsFeature", new pb.SupportsFeatureRequest().setId(id))).getHassupport();
    expect([await supports("transforms"), await supports("stateMigrations")]).toEqual([true, false]);
  });
});

describe("the engine service", () => {
  test("a log becomes a diagnostic, or a status if it is ephemeral", async () => {
    const { call, monitor } = await start();
    await call("log", new LogRequest().setSeverity(2).setMessage("first\nsecond\n").setUrn(urn("a")));
    await call("log", new LogRequest().setSeverity(1).setMessage("waiting").setUrn(urn("a")).setEphemeral(true));
    expect(monitor.log.mock.calls).toEqual([
      [{ severity: "warning", message: "first", detail: "second", urn: urn("a") }],
    ]);
    expect(monitor.status).toHaveBeenCalledWith(urn("a"), "waiting");
  });

  test("a required version of Pulumi is checked against the protocol that is spoken", async () => {
    const { call } = await start();
    const require = (range: string) =>
      call("requirePulumiVersion", new RequirePulumiVersionRequest().setPulumiVersionRange(range));
    await require(">=3.100.0");
    await expect(require(">=4.0.0")).rejects.toThrow("Pulumi >=4.0.0 is required");
  });
});
