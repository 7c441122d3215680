import { isUnknown } from "plinth/api";
import { describe, expect, test } from "vitest";
import { yamlStack } from "./support.ts";

const PROVIDERS = `
      resources:
        west: { type: "pulumi:providers:cloud", properties: { region: west } }
        east: { type: "pulumi:providers:cloud", properties: { region: east } }`;
const LEAF = { "leaf/module.yaml": 'resources: { res: { type: "cloud:Thing" } }\noutputs: { arn: "${res.arn}" }' };

describe("providers", () => {
  test("a slot is passed on by name, or as the next module's default, and other defaults are still inherited", async () => {
    const { stack, regions } = yamlStack(
      `${PROVIDERS}
        zone: { type: "pulumi:providers:dns", defaultProvider: true, properties: { region: zone } }
      modules:
        app: { source: ./app, providers: { cloud: "\${west}", cloud.replica: "\${east}" } }
      outputs: { where: "\${app.where}" }`,
      {
        ...LEAF,
        "app/module.yaml": `
          providers: [cloud.replica]
          resources:
            main: { type: "cloud:Thing" }
            copy: { type: "cloud:Thing", options: { provider: cloud.replica } }
          modules:
            plain: { source: ../leaf, providers: { cloud: cloud } }
            moved: { source: ../leaf, providers: { cloud: cloud.replica } }
            pair: { source: ./pair, providers: { cloud.other: cloud.replica } }
          outputs:
            where:
              - fn::invoke: { function: "cloud:where", return: region }
              - fn::invoke: { function: "cloud:where", return: region, options: { provider: cloud.replica } }`,
        "app/pair/module.yaml": `
          providers: [cloud.other]
          resources:
            a: { type: "cloud:Thing" }
            b: { type: "cloud:Thing", options: { provider: cloud.other } }
            name: { type: "dns:Thing" }`,
      },
    );
    expect((await stack.up()).outputs.where).toEqual(["west", "east"]);
    expect(regions()).toEqual({
      "app-main": "west",
      "app-copy": "east",
      "app-plain-res": "west",
      "app-moved-res": "east",
      "app-pair-a": "west",
      "app-pair-b": "east",
      "app-pair-name": "zone",
    });
  });

  test("a provider's config is evaluated where it is declared, and one in a module replaces the inherited one whole", async () => {
    const { stack, regions } = yamlStack(
      `
      variables: { region: outer }
      resources:
        top: { type: "pulumi:providers:cloud", defaultProvider: true, properties: { region: "\${region}" } }
      modules: { shadow: { source: ./shadow }, own: { source: ./own } }`,
      {
        ...LEAF,
        "shadow/module.yaml": 'variables: { region: inner }\nresources: { res: { type: "cloud:Thing" } }',
        "own/module.yaml": `
          resources: { mine: { type: "pulumi:providers:cloud", defaultProvider: true } }
          modules: { leaf: { source: ../leaf } }`,
      },
    );
    await stack.up();
    expect(regions()).toEqual({ "shadow-res": "outer", "own-leaf-res": "home" });
  });

  test("a default provider can be built on a module that does not use it", async () => {
    const { stack, regions } = yamlStack(
      `
      resources:
        inCluster: { type: "pulumi:providers:dns", defaultProvider: true, properties: { region: "\${cluster.arn}" } }
        name: { type: "dns:Thing" }
      modules: { cluster: { source: ./leaf } }`,
      LEAF,
    );
    await stack.up();
    expect(regions()).toEqual({ "cluster-res": "home", name: "home/id-1" });
  });

  test("a default provider reaches a package's component inside a module, and is not pressed on other modules", async () => {
    const { stack, regions } = yamlStack(
      `
      resources: { west: { type: "pulumi:providers:cloud", defaultProvider: true, properties: { region: west } } }
      modules: { a: { source: ./site }, b: { source: ./names } }`,
      {
        "site/module.yaml": 'resources: { site: { type: "kit:Site" } }',
        "names/module.yaml": 'resources: { name: { type: "dns:Thing" } }',
      },
    );
    expect((await stack.up()).warnings).toEqual([]);
    expect(regions()).toEqual({ "a-site-index": "west", "b-name": "home" });
  });

  test("a provider that `when` leaves out never falls to the default one", async () => {
    const { refusals, regions } = yamlStack(`
      resources:
        west: { type: "pulumi:providers:cloud", when: false }
        a: { type: "cloud:Thing", options: { provider: "\${west}" } }`);
    expect(await refusals()).toEqual([expect.stringContaining("5: `provider` must be a resource, not null")]);
    expect(regions()).toEqual({});
  });
});

describe("an instance", () => {
  test("takes typed inputs, and passes on only the dependencies of the output that is read", async () => {
    const { stack } = yamlStack(
      `
      resources:
        first: { type: "cloud:Thing" }
        last: { type: "cloud:Thing", properties: { label: "\${app.a}" } }
        after: { type: "cloud:Thing", options: { dependsOn: ["\${app}"] } }
      modules: { app: { source: ./app, inputs: { size: "3", label: "\${first.arn}", key: 007 } } }
      outputs: { seen: "\${app.seen}", key: "\${app.key}" }`,
      {
        "app/note.txt": "mine",
        "app/module.yaml": `
          inputs:
            size: { type: integer }
            label: { type: string }
            key: { type: string, secret: true }
            twice: { default: "\${size}\${size}" }
            optional: { type: List<String>, default: null }
          resources:
            a: { type: "cloud:Thing", properties: { label: "\${label}" } }
            b: { type: "cloud:Thing", properties: { value: { fn::fileAsset: note.txt } } }
          outputs:
            a: \${a.arn}
            key: \${key}
            seen: ["\${size}", "\${twice}", "\${optional}", { fn::readFile: note.txt }]`,
      },
    );
    const run = await stack.up();
    expect(run.outputs).toEqual({ seen: [3, "33", null, "mine"], key: "007" });
    expect(run.secrets).toEqual(["key"]);
    const needs = (name: string) => run.resource(name).dependencies.map((each) => each.name);
    expect(["app-a", "app-b", "last"].map(needs)).toEqual([["first"], [], ["app-a"]]);
    expect(needs("after").sort()).toEqual(["app", "app-a", "app-b"]);
  });

  test("is not taken for a renamed one that had other inputs", async () => {
    const { change, write, stack } = yamlStack("", { "m/module.yaml": "inputs: { size: 1 }" });
    await change("modules: { a: { source: ./m, inputs: { size: 2 } } }");
    write("modules: { b: { source: ./m, inputs: { size: 3 } } }");
    expect((await stack.preview()).warnings).toEqual([]);
  });

  test("is kept by an alias, on itself or inside it, and is protected as a whole", async () => {
    const { change, write, errors } = yamlStack("");
    await change("modules: { old: { source: ./leaf } }", LEAF);
    expect(await change("modules: { app: { source: ./leaf, options: { aliases: [{ name: old }] } } }")).toEqual([]);
    const renamed = 'resources: { thing: { type: "cloud:Thing", options: { aliases: [{ name: res }] } } }';
    const protectedCall = "modules: { app: { source: ./moved, options: { protect: true } } }";
    expect(await change(protectedCall, { "moved/module.yaml": renamed })).toEqual([]);
    write("");
    expect((await errors()).map(({ message }) => message).join()).toMatch(/protected/);
  });
});

describe("forEach and when", () => {
  test("instances are keyed, so reordering changes nothing and removing one removes only it", async () => {
    const { change } = yamlStack("", LEAF);
    const program = (list: string) => `modules: { m: { source: ./leaf, forEach: [${list}] } }`;
    expect(await change(program("a, b, 3"))).toEqual(["create m-3-res", "create m-a-res", "create m-b-res"]);
    expect(await change(program("3, b, a"))).toEqual([]);
    expect(await change(program("3, a"))).toEqual(["delete m-b-res"]);
  });

  test("providers, resources and modules repeat together, each depending on its own", async () => {
    const { stack, regions } = yamlStack(
      `
      variables: { sites: { eu: { region: west, on: true }, us: { region: east, on: false } } }
      resources:
        in: { type: "pulumi:providers:cloud", forEach: "\${sites}", properties: { region: "\${each.value.region}" } }
        a: { type: "cloud:Thing", forEach: "\${sites}", options: { provider: "\${in[each.key]}" } }
        b: { type: "cloud:Thing", forEach: "\${a}", properties: { label: "\${each.value.arn}" } }
      modules:
        m: { source: ./leaf, forEach: "\${sites}", when: "\${each.value.on}", providers: { cloud: "\${in[each.key]}" } }
      outputs: { count: { fn::length: "\${m}" }, absent: "\${m.us.arn}" }`,
      LEAF,
    );
    const run = await stack.up();
    expect(regions()).toEqual({ "a-eu": "west", "a-us": "east", "b-eu": "home", "b-us": "home", "m-eu-res": "west" });
    expect(run.resource("b-us").dependencies.map(({ name }) => name)).toEqual(["a-us"]);
    expect(run.outputs).toEqual({ count: 1, absent: null });
  });

  test("an unknown collection or condition leaves its instances undecided, and other deletes certain", async () => {
    const program = (value: string, more = "") => `
      resources:
        seed: { type: "cloud:Thing", properties: { value: { list: [x], on: true, n: ${value} } } }
        many: { type: "cloud:Thing", forEach: "\${seed.echo.list}" }
        maybe: { type: "pulumi:providers:cloud", when: "\${seed.echo.on}" }
        user: { type: "cloud:Thing", options: { provider: "\${maybe}" } }
        ${more}
      modules: { m: { source: ./leaf, forEach: "\${seed.echo.list}" } }
      outputs: { arn: "\${m.x.arn}" }`;
    const { stack, write } = yamlStack("", LEAF);
    write(program("1", 'gone: { type: "cloud:Thing" }'));
    await stack.up();
    write(program("2"));
    const ops: Record<string, string> = {};
    const { outputs } = await stack.preview({
      onEvent: (event) =>
        void (event.type === "step-finished" && Object.assign(ops, { [event.step.name]: event.step.op })),
    });
    expect(isUnknown(outputs.arn)).toBe(true);
    const undecided = Object.keys(ops).filter((name) => ops[name] === "undecided");
    expect(undecided.sort()).toEqual(["m-x", "m-x-res", "many-x", "maybe", "user"]);
    expect(ops.gone).toBe("delete");
  });

  test.each([
    ["[a, a]", 'lists "a" twice'],
    ["[{ a: 1 }]", "Use a map"],
    ["{ fn::secret: [a] }", "cannot be secret"],
    ["3", "must be a list or a map"],
  ])("forEach: %s is refused", async (collection, problem) => {
    const { refusals } = yamlStack(`resources: { a: { type: "cloud:Thing", forEach: ${collection} } }`);
    expect(await refusals()).toEqual([expect.stringContaining(problem)]);
  });
});
