// What has gone wrong with remote components elsewhere, tried on a plugin written with Pulumi's Node SDK.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { isUnknown, Project, type RunResult } from "plinth/api";
import { afterAll, beforeAll, expect, test } from "vitest";
import { TestProject } from "../../support/cli.ts";
import { fixtures } from "../../support/components.ts";
import { linkNodeSdk } from "../../support/pulumi.ts";

const plugin = `const pulumi = require("@pulumi/pulumi");
async function construct(name, type, { labels }, options) {
  const self = new pulumi.ComponentResource(type, name, {}, options);
  const bucket = (label) => new pulumi.CustomResource("cloud:index:Bucket", name + "-" + label, {}, { parent: self });
  const count = pulumi.output(labels).apply((known) => known.map(bucket).length);
  const found = await pulumi.runtime.invoke("cloud:index:getRegion", {}, { parent: self });
  return { urn: self.urn, state: { count, region: found.region } };
}
pulumi.provider.main({ version: "1.0.0", construct }, process.argv.slice(2));`;

const program = ({
  labels = '["a", "b"]',
  note = '"known"',
  options = "{ parent: group, retainOnDelete: true, deletedWith: anchor }",
}) => `
import { ComponentResource, outputsOf, ProviderResource } from "plinth";
import cloud from "./cloud.ts";
const west = new cloud.Provider("west", { region: "west" });
const unknown = () => new cloud.Bucket("new", {}, { provider: west }).region;
const anchor = new cloud.Bucket("anchor", {}, { provider: west });
const maker = new ProviderResource("rack", "maker", { note: ${note} });
const group = new ComponentResource("test:index:Group", "group", {}, { providers: [maker, west] });
const rack = new ComponentResource("rack:index:Rack", "rack", { labels: ${labels} }, ${options}, true);
export const { region, count } = outputsOf(rack);`;

const files = new TestProject({
  "plinth.yaml": `name: p
packages: { cloud: ./cloud.ts, rack: { pulumi: ./rack } }
config: { "pulumi:disable-default-providers": { value: ["*"] } }`,
  "rack/PulumiPlugin.yaml": "runtime: nodejs\n",
  "rack/index.js": plugin,
});
cpSync(join(fixtures, "cloud.ts"), files.path("cloud.ts"));
linkNodeSdk(files.dir);
const project = await Project.open({ cwd: files.dir, environment: files.env });
const stack = await project.stack();
afterAll(() => project.close().then(() => files.remove()));

const children = ({ steps }: RunResult) =>
  steps
    .filter(({ name }) => name.startsWith("rack-"))
    .map(({ name, op }) => `${op} ${name}`)
    .sort();
const preview = (changes: Parameters<typeof program>[0]) => {
  files.write({ "index.ts": program(changes) });
  return stack.preview();
};

let first: RunResult;
beforeAll(async () => {
  files.write({ "index.ts": program({}) });
  first = await stack.up({ skipPreview: true });
});

test("with default providers disabled, an ancestor's providers construct it and serve its resources and invokes", () => {
  expect(first.outputs).toEqual({ region: "west", count: 2 });
  const buckets = first.steps.filter(({ name }) => name.startsWith("rack-"));
  expect(buckets.map(({ provider }) => provider?.split("::").at(-1))).toEqual(["west", "west"]);
});

test("its children inherit the options that its SDK is never told of, or drops", async () => {
  const { resources } = JSON.parse(await stack.export()).deployment;
  expect(resources.find(({ urn }) => urn.endsWith("::rack-a"))).toMatchObject({
    retainOnDelete: true,
    deletedWith: expect.stringMatching(/::anchor$/),
  });
});

test("moved out of its parent with an alias, and given both providers itself, it keeps its children", async () => {
  const result = await preview({ options: "{ providers: [maker, west], aliases: [{ parent: group }] }" });
  expect(children(result)).toEqual(["same rack-a", "same rack-b"]);
  expect(result.steps.filter(({ op }) => op !== "same")).toEqual([]);
});

test("when an unknown input keeps it from declaring its children, they are undecided", async () => {
  const result = await preview({ labels: "unknown().apply((text) => [text])" });
  expect(children(result)).toEqual(["undecided rack-a", "undecided rack-b"]);
});

test("when its own provider's settings are unknown, so are its outputs, and its children are undecided", async () => {
  const result = await preview({ note: "unknown()" });
  expect(children(result)).toEqual(["undecided rack-a", "undecided rack-b"]);
  expect([result.outputs.region, result.outputs.count].map(isUnknown)).toEqual([true, true]);
});

test("a child is not said to have chosen the `protect: false` that the plugin's SDK sends for it", async () => {
  files.write({ "index.ts": program({}) });
  const { output } = await files.ok(["explain", "rack-a"]);
  expect(output).toMatch(/Protect\W+not set/);
});
