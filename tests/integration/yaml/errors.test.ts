import { definePackage, t } from "plinth";
import { mockStack } from "plinth/testing";
import { expect, test } from "vitest";
import { yamlStack } from "./support.ts";

test("all errors come at once, with their lines and suggestions, before anything is deployed", async () => {
  const { refusals, calls } = yamlStack(
    `
    resources:
      fine: { type: "cloud:Thing" }
      a: { type: "cloud:Thng" }
      b: { type: "cloud:Thing", properties: { lable: x } }
      c: { type: "cloud:Thing", properties: { label: [x] } }
      d: { type: "cloud:Thing", optoins: {} }
      e: { type: "cloud:Thing", options: { protect: maybe, hooks: [a] } }
      f: { properties: {} }
    modules:
      m: { source: ./m, inputs: { size: big } }
      n: { source: ./m }
    outputs:
      g: \${fnie.arn}
      h: \${fine.anr}
      i: { fn::jion: [a, b] }
      j: \${m.nothing}
      k: \${unclosed
      l: { fn::invoke: { function: "cloud:where", return: regoin } }
      o: \${each.key}`,
    { "m/module.yaml": "inputs: { size: { type: integer } }\noutputs: { url: x }" },
  );
  expect(await refusals()).toEqual([
    '5: the package "cloud" has no resource cloud:Thng Did you mean "cloud:index:Thing"?',
    '6: cloud:Thing "b" has no property "lable" Did you mean "label"?',
    "7: `label` must be text, not a list",
    '8: the resource "d" has no key "optoins" Did you mean "options"?',
    "9: `hooks` is not supported Remove it.",
    "9: `protect` must be true or false, not text",
    '10: the resource "f" needs a `type`',
    "12: `size` must be an integer, not text",
    '13: "n" needs the property "size"',
    '15: nothing is named "fnie" Did you mean "fine"?',
    '16: cloud:Thing "fine" has no output "anr" Did you mean "arn"?',
    '17: there is no function fn::jion Did you mean "fn::join"?',
    '18: the module "m" has no output "nothing" It has: urn, url.',
    expect.stringMatching(/^19: .* not well formed/),
    '20: the result of cloud:where has no property "regoin" Did you mean "region"?',
    expect.stringMatching(/^21: nothing is named "each".*forEach/),
  ]);
  expect(calls).toEqual([]);
});

test("an error shows its line, short of what is marked secret", async () => {
  const { errors } = yamlStack(`
    resources:
      a:
        type: cloud:Thing
        properties: { lable: { fn::secret: hunter2 } }`);
  expect((await errors())[0]?.detail).toBe("6 |     properties: { lable: { fn::secret: ...\n  |                   ^");
});

test("a resource that takes any other property is not held to those that it lists", async () => {
  const shape = { known: t.string().optional(), "*": t.any() };
  const resources = { Bag: { inputs: shape, outputs: shape, create: (inputs: object) => ({ outputs: inputs }) } };
  const { directory } = yamlStack(`
    resources: { a: { type: "open:Bag", properties: { extra: 1 } } }
    outputs: { extra: "\${a.extra}" }`);
  const stack = mockStack({ project: directory, packages: [definePackage({ name: "open", resources })] });
  expect((await stack.up()).outputs).toEqual({ extra: 1 });
});

test("a cycle prints its path", async () => {
  const { refusals } = yamlStack(`
    variables: { a: "\${b}", b: "\${c.arn}" }
    resources: { c: { type: "cloud:Thing", properties: { label: "\${a}" } } }`);
  expect(await refusals()).toEqual(["3: these depend on each other in a cycle: a -> b -> c -> a"]);
});

test("a fault that only a value shows names its line, and deletes nothing", async () => {
  const { change, write, refusals, regions } = yamlStack("");
  await change('resources: { a: { type: "cloud:Thing" } }');
  write(`
    variables:
      data: { list: [1] }
      far: \${data.list[1]}
      follows: \${far}
    outputs:
      text: a \${data}
      file: { fn::readFile: absent.txt }
      follows: \${follows}`);
  expect((await refusals()).sort()).toEqual([
    expect.stringMatching(/^5: the index is outside the list/),
    expect.stringMatching(/^8: \$\{data\} is a map, so it cannot be interpolated into text/),
    expect.stringMatching(/^9: fn::readFile: there is no such file/),
  ]);
  expect(regions()).toEqual({ a: "home" });
});

const chain = (count: number, line: (index: number) => string) => Array.from({ length: count }, (_, at) => line(at));
const modules = (count: number, keys: string[]) => ({
  ...Object.fromEntries(
    chain(count, (at) => `modules: { ${keys.map((key) => `${key}: { source: ../m${at + 1} }`)} }`).map((text, at) => [
      `m${at}/module.yaml`,
      text,
    ]),
  ),
  [`m${count}/module.yaml`]: "",
});
const growing = (first: string, next: (earlier: string) => string, count: number) =>
  `variables:\n  v0: ${first}\n${chain(count, (at) => `  v${at + 1}: ${next(`\${v${at}}`)}`).join("\n")}`;
const CALL = "modules: { m: { source: ./m0 } }";
const SLOTTED = { "m0/module.yaml": "providers: [cloud.replica]" };
const passing = (slot: string, type: string) =>
  `resources: { p: { type: "pulumi:providers:${type}" } }\nmodules: { m: { source: ./m0, providers: { ${slot}: "\${p}" } } }`;

test.each<[string, string, Record<string, string>, RegExp]>([
  ["a duplicate key", CALL, { "m0/module.yaml": "outputs:\n  a: 1\n  a: 2" }, /^3: duplicate key "a"/],
  ["a tab", CALL, { "m0/module.yaml": "outputs:\n\ta: 1" }, /a tab is used/],
  [
    "an alias bomb",
    CALL,
    { "m0/module.yaml": `a0: &a0 [1]\n${chain(40, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join("\n")}` },
    /aliases stand for more than/,
  ],
  ["a name used twice", "variables: { m: 1 }\nmodules: { m: { source: ./m0 } }", modules(0, []), /declared twice/],
  ["a missing module", CALL, {}, /^3: there is no module.yaml in/],
  [
    "a module that includes itself",
    CALL,
    { ...modules(1, ["a"]), "m1/module.yaml": "modules: { back: { source: ../m0 } }" },
    /a module includes itself: m0 -> m1 -> m0/,
  ],
  [
    "a component that includes itself",
    'components: { A: { resources: { a: { type: "shop:A" } } } }',
    {},
    /includes itself/,
  ],
  ["modules nested too deep", CALL, modules(33, ["a"]), /more than 32 levels/],
  ["modules that double at each level", CALL, modules(25, ["a", "b"]), /more than 200000 resources/],
  ["variables that double a list", growing("[1]", (v) => `["${v}", "${v}"]`, 60), {}, /more than 1000000 parts/],
  ["variables that double text", growing("x", (v) => v + v, 60), {}, /more than 64 MiB/],
  ["variables that nest", growing("1", (v) => `["${v}"]`, 250), {}, /more than 200 levels/],
  ["a missing slot", CALL, SLOTTED, /needs the provider slot "cloud.replica"/],
  ["a misspelled slot in a call", passing("cloud.replcia", "cloud"), SLOTTED, /Did you mean "cloud.replica"/],
  ["a provider of another package", passing("cloud.replica", "dns"), SLOTTED, /a provider of the package "dns"/],
  [
    "a misspelled slot in a module",
    passing("cloud.replica", "cloud"),
    {
      "m0/module.yaml":
        'providers: [cloud.replica]\nresources: { a: { type: "cloud:Thing", options: { provider: cloud.replic } } }',
    },
    /^2: there is no provider slot "cloud.replic" Did you mean/,
  ],
  [
    "a slot that is expected to be inherited",
    passing("cloud.replica", "cloud"),
    {
      "m0/module.yaml": "providers: [cloud.replica]\nmodules: { n: { source: ../m1 } }",
      "m1/module.yaml": "providers: [cloud.replica]",
    },
    /never inherited/,
  ],
  [
    "a module that reads its caller's name",
    `variables: { v: 1 }\n${CALL}`,
    { "m0/module.yaml": "outputs: { o: '${v}' }" },
    /nothing is named "v"/,
  ],
  ["a source that is an option", "modules: { m: { source: --upload-pack=x } }", {}, /a folder or a git URL/],
  ["a ref that is an option", "modules: { m: { source: 'file:///absent?ref=--help' } }", {}, /names no tag/],
])("%s is refused", async (_, program, files, problem) => {
  expect(await yamlStack(program, files).refusals()).toContainEqual(expect.stringMatching(problem));
});
