import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { typescriptBindings } from "../../../src/codegen/typescript/index.ts";
import { GeneratedFolder } from "../../../src/packages/bindings/generated-folder.ts";
import { awkwardSchema } from "../../support/awkward-schema.ts";
import { type Files, repository, testProject } from "../../support/cli.ts";

async function projectWithBindings(files: Files) {
  const imports = { "#odd": "./odd/index.js", "#odd/*": "./odd/*.js" };
  const project = testProject({ "package.json": JSON.stringify({ type: "module", imports }), ...files });
  await new GeneratedFolder(project.path("odd")).write(
    typescriptBindings(awkwardSchema, { fillsInForPlugin: true }),
    "",
  );
  mkdirSync(project.path("node_modules"));
  symlinkSync(repository, project.path("node_modules/plinth"));
  return project;
}

async function typeCheck(program: string) {
  const project = await projectWithBindings({ "index.ts": program });
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--listFiles", "--pretty", "false"];
  const { stdout } = await project.spawn(join(repository, "node_modules/.bin/tsc"), [...flags, "index.ts"]).done;
  return { errors: stdout.match(/^.*error TS.*/gm) ?? [], loaded: stdout.match(/(?<=\/odd\/).*\.d\.ts$/gm) };
}

test("the declarations of an awkward schema compile, and a wrong property does not", async () => {
  const { errors } = await typeCheck(`import type { Output } from "plinth";
import * as odd from "#odd";
const image = await odd.getImage({ osName: "linux" });
const server = new odd.Server("a", { size: "small", ingressRules: [image.firstRule, { fromPort: 2n ** 60n }] });
new odd.Server("b", { size: server.size, tags: server.tags, tree: { leafName: server.publicIp, subTrees: [] } });
const cluster = new odd.net.Cluster("c", { nodeCount: 1 }, { provider: new odd.Provider("p") });
export const address: Output<string> = cluster.getAddress({ portName: cluster.leader.publicIp }).fullAddress;
export const port: Output<number> = odd.getImageOutput({ osName: address }).firstRule.fromPort;
export const old: odd.Server = odd.Server.get("old", server.id);
// @ts-expect-error
new odd.Server("d", { size: "small", tagz: {} });
// @ts-expect-error
new odd.Server("d", {});
// @ts-expect-error
new odd.Server("d", { size: "huge" });
// @ts-expect-error
new odd.Server("d", { size: "small", ingressRules: [{ fromPort: 1, cidrs: [] }] });
// @ts-expect-error
new odd.Thing("d", { any: 1 });
// @ts-expect-error
new odd.net.Cluster("d", { nodeCount: server.cpuCount });
// @ts-expect-error
odd.getImage({ osName: server.publicIp });
// @ts-expect-error
server.publicIpp;
`);
  expect(errors).toEqual([]);
});

test("importing one member loads the declarations of no other", async () => {
  const result = await typeCheck('import { Server } from "#odd/Server";\nnew Server("a", { size: "small" });');
  expect(result).toEqual({ errors: [], loaded: ["Server.d.ts"] });
});
