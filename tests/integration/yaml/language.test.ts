import { isUnknown, secretValue } from "plinth/api";
import { describe, expect, test } from "vitest";
import { yamlStack } from "./support.ts";

const outputsOf = async (...args: Parameters<typeof yamlStack>) => (await yamlStack(...args).stack.up()).outputs;

describe("expressions", () => {
  test("references reach into variables, resources and the run, in any order", async () => {
    const outputs = await outputsOf(`
      outputs:
        text: \${pulumi.project}/\${pulumi.stack} \${a.arn} \${data.list[1]} \${data["odd.key"]} \${data.list[at]} \${a}
        whole: \${a.echo.list}
        missing: \${data.absent.deeper}
        escaped: $\${world} costs $$5 or $5
        keyed: { "\${pulumi.stack}-key": 1048576, constructor: 9007199254740993 }
      resources:
        a: { type: cloud:Thing, properties: { value: "\${data}" } }
      variables:
        at: 0
        data: { list: [x, y], odd.key: 1.5 }`);
    expect(outputs).toEqual({
      text: "shop/test home/id-1 y 1.5 x id-1",
      whole: ["x", "y"],
      missing: null,
      escaped: "${world} costs $5 or $5",
      keyed: { "test-key": 1048576, constructor: 9007199254740993n },
    });
  });

  test("the built-in functions give what Pulumi's give", async () => {
    const cases = {
      "fn::join: ['-', [a, 1, true]]": "a-1-true",
      "fn::split: [',', 'a,,b']": ["a", "", "b"],
      "fn::select: [1, [a, b]]": "b",
      "fn::toJSON: { b: ['<&>', null], a: 1.5 }": '{"a":1.5,"b":["\\u003c\\u0026\\u003e",null]}',
      "fn::toBase64: é": "w6k=",
      "fn::fromBase64: w6k=": "é",
      "Fn::ToBase64: a": "YQ==",
      "fn::sha1: abc": "a9993e364706816aba3e25717850c26c9cd0d89d",
      "fn::length: 👨‍👩‍👧x": 2,
      "fn::length: { a: 1 }": 1,
      "fn::singleOrNone: []": null,
      "fn::readFile: ./note é.txt": "abc",
      "fn::filebase64: note é.txt": "YWJj",
      "fn::filebase64sha256: note é.txt": "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=",
      "fn::pulumiResourceName: '${a}'": "other",
      "fn::pulumiResourceType: '${a}'": "cloud:index:Thing",
      "fn::invoke: { function: 'cloud:where', return: region }": "home",
      "fn::cloud:where: {}": { region: "home" },
      "fn::stackReference: [net, cidr]": "10/8",
      "fn::if: [{ fn::equals: [a, a] }, yes, { fn::readFile: absent }]": "yes",
      "fn::and: [true, { fn::not: { fn::or: [false, 'true'] } }]": false,
    };
    const lines = Object.keys(cases).map((call, index) => `  o${index}: { ${call} }`);
    const outputs = await outputsOf(
      `resources: { a: { type: "cloud:Thing", name: other } }\noutputs:\n${lines.join("\n")}`,
      { "note é.txt": "abc" },
      { mocks: { stacks: { net: { cidr: "10/8" } } } },
    );
    expect(Object.fromEntries(Object.keys(cases).map((call, index) => [call, outputs[`o${index}`]]))).toEqual(cases);
  });

  test("unknowns and secrets flow through every expression, and no further", async () => {
    const uses = (name: string) => `
        ${name}Text: a\${${name}}
        ${name}Join: { fn::join: ["", [a, "\${${name}}"]] }
        ${name}Json: { fn::toJSON: { a: ["\${${name}}"] } }
        ${name}Key: { "\${${name}}": 1 }
        ${name}If: { fn::if: [{ fn::equals: ["\${${name}}", x] }, 1, 2] }
        ${name}Index: \${pair[${name}]}`;
    const { outputs, secrets } = await yamlStack(`
      resources: { a: { type: "cloud:Thing" } }
      variables:
        later: \${a.arn}
        hidden: { fn::secret: x }
        pair: { x: 1 }
      outputs:
        beside: { fn::select: [0, [plain, "\${later}", "\${hidden}"]] }
        opened: { fn::unsecret: "\${hidden}" }${uses("later")}${uses("hidden")}`).stack.preview();
    const named = (prefix: string) => Object.keys(outputs).filter((name) => name.startsWith(prefix));
    expect(named("later")).toHaveLength(6);
    expect(Object.keys(outputs).filter((name) => isUnknown(outputs[name]))).toEqual(named("later"));
    expect([...secrets].sort()).toEqual(named("hidden").sort());
    expect(outputs).toMatchObject({ beside: "plain", opened: "x", hiddenText: "ax", hiddenIf: 1 });
  });

  test("a function is not called while what it depends on is still to be made", async () => {
    const { stack, state } = yamlStack(`
      resources: { a: { type: "cloud:Thing" } }
      outputs:
        region: { fn::invoke: { function: "cloud:where", return: region, options: { dependsOn: ["\${a}"] } } }`);
    expect(isUnknown((await stack.preview()).outputs.region)).toBe(true);
    expect(state.lookups).toBe(0);
    expect((await stack.up()).outputs.region).toBe("home");
  });

  test("a number with a leading zero is octal, as in Pulumi, and keeps its spelling where text is expected", async () => {
    const { stack, inputsOf } = yamlStack(`
      variables: { mode: 0755 }
      resources:
        a: { type: "cloud:Thing", properties: { label: 0644 } }
        b: { type: "cloud:Thing", properties: { label: { fn::if: [true, 0600, 0644] } } }
      outputs: { all: [0644, 0o644, -010, 089, 0, "0644"] }`);
    const { outputs, warnings } = await stack.up();
    expect(outputs.all).toEqual([420, 420, -8, 89, 0, "0644"]);
    expect([inputsOf("a"), inputsOf("b")]).toMatchObject([{ label: "0644" }, { label: "0600" }]);
    expect(warnings.map(({ message }) => message)).toEqual(["0755 is read as the octal number 493"]);
  });

  test("a long chain is evaluated without recursion", async () => {
    const chain = Array.from({ length: 6000 }, (_, index) => `  v${index}: \${v${index + 1}}`).join("\n");
    expect(await outputsOf(`variables:\n${chain}\n  v6000: end\noutputs: { o: "\${v0}" }`)).toEqual({ o: "end" });
  });
});

describe("config", () => {
  test.each(["1048576", "028111111111", "1.10", "no"])("the string %s arrives as typed", async (text) => {
    const { stack, inputsOf } = yamlStack(
      `
      config:
        set: { type: string }
        preset: { type: string, default: ${text} }
      resources:
        a: { type: "cloud:Thing", properties: { label: ${text} } }
      outputs: { all: ["\${set}", "\${preset}", "\${undeclared}", "\${shop:set}"] }`,
      {},
      { config: { set: text, undeclared: text } },
    );
    expect((await stack.up()).outputs.all).toEqual([text, text, text, text]);
    expect(inputsOf("a")?.label).toBe(text);
  });

  test("values take their declared types, or that of their default", async () => {
    const { stack } = yamlStack(
      `
      config:
        count: { type: integer }
        ports: { type: List<Number> }
        flag: true
        release: 2
        token: { type: string }
      configuration:
        old: { default: "\${pulumi.stack}" }
        renamed: { type: string, name: count }
      outputs: { all: ["\${count}", "\${ports}", "\${flag}", "\${release}", "\${old}", "\${renamed}", "\${cloud:region}"], token: "\${token}" }`,
      {},
      {
        config: {
          count: "3",
          ports: '[80, "443", 9007199254740993]',
          release: "1.10",
          token: secretValue("t"),
          "cloud:region": "r",
        },
      },
    );
    const { outputs, secrets } = await stack.up();
    expect(outputs.all).toEqual([3, [80, 443, 9007199254740993n], true, "1.10", "test", "3", "r"]);
    expect(secrets).toEqual(["token"]);
  });
});

describe("resources", () => {
  test("a default provider declared below the resources that use it is used", async () => {
    const { stack, regions } = yamlStack(`
      outputs: { where: { fn::cloud:where: {} } }
      resources:
        a: { type: "cloud:Thing" }
        b: { type: "cloud:Thing", options: { provider: "\${east}" } }
        site: { type: "kit:Site" }
        east: { type: "pulumi:providers:cloud", properties: { region: east } }
        west: { type: "pulumi:providers:cloud", defaultProvider: true, properties: { region: west } }`);
    expect((await stack.up()).outputs.where).toEqual({ region: "west" });
    expect(regions()).toEqual({ a: "west", b: "east", "site-index": "west" });
  });

  test("dependencies follow the values, and options reach the engine", async () => {
    const { stack } = yamlStack(`
      variables: { viaVariable: "\${a.arn}", ours: { label: "\${viaVariable}" } }
      resources:
        a: { type: "cloud:Thing" }
        b: { type: "cloud:Thing", properties: "\${ours}" }
        c:
          type: cloud:index:Thing
          properties: { label: "\${b}" }
          options: { parent: "\${a}", protect: true, additionalSecretOutputs: [arn], customTimeouts: { create: 5m } }
        d: { type: "cloud:Thing", options: { dependsOn: ["\${c}"] } }
        read: { type: "cloud:Thing", get: { id: "\${b.id}" } }
      outputs: { read: "\${read.arn}" }`);
    const run = await stack.up();
    const needs = (name: string) => run.resource(name).dependencies.map((each) => each.name);
    expect(["a", "b", "c", "d", "read"].map(needs)).toEqual([[], ["a"], ["b"], ["c"], ["b"]]);
    expect(run.resource("c")).toMatchObject({ protect: true, secrets: ["arn"], inputs: { label: "id-2" } });
    expect(run.resource("c").parent?.name).toBe("a");
    expect(run.outputs.read).toBe("home/id-2");
  });

  test("a failed resource is reported once, and what needs it is not made", async () => {
    const { failing, errors, regions } = yamlStack(`
      resources:
        a: { type: "cloud:Thing" }
        b: { type: "cloud:Thing", properties: { label: "\${a.arn}" } }
        c: { type: "cloud:Thing", forEach: "\${a.echo}" }
        d: { type: "cloud:Thing", options: { dependsOn: "\${c}" } }`);
    failing.add("create a");
    expect((await errors()).map(({ message }) => message)).toEqual([expect.stringContaining("cannot create a")]);
    expect(regions()).toEqual({});
  });

  test("two instances of a component, each holding res, do not clash", async () => {
    const { stack, regions } = yamlStack(`
      components:
        Box:
          inputs: { label: { type: string, default: none } }
          resources: { res: { type: "cloud:Thing", properties: { label: "\${label}" } } }
          outputs: { label: "\${res.label}" }
      resources:
        one: { type: "shop:Box", properties: { label: first } }
        two: { type: "shop:index:Box" }
      outputs: { labels: ["\${one.label}", "\${two.label}"] }`);
    expect((await stack.up()).outputs.labels).toEqual(["first", "none"]);
    expect(Object.keys(regions()).sort()).toEqual(["one-res", "two-res"]);
  });

  test("the program may be in Main.yaml under `main`, or come from a compiler", async () => {
    const project = yamlStack("main: infra", {
      "infra/Main.yaml": 'outputs: { o: ["${pulumi.cwd}", "${pulumi.rootDirectory}", { fn::readFile: a.txt }] }',
      "infra/a.txt": "a",
    });
    expect((await project.stack.up()).outputs.o).toEqual([project.path("infra"), project.directory, "a"]);
    const compiled = yamlStack("", {
      "plinth.yaml": `name: shop\nruntime: { name: yaml, options: { compiler: "echo 'outputs: { o: 1 }'" } }`,
    });
    expect((await compiled.stack.up()).outputs).toEqual({ o: 1 });
  });
});
