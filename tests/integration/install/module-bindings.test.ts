import { expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";

const PACKAGE = `import { definePackage, interpolate, t } from "plinth";
const acme = definePackage({
  name: "acme",
  config: { region: t.string().default("north") },
  configure: ({ region }) => region,
  resources: {
    Disk: {
      inputs: { mountPoints: t.list(t.object({ readOnly: t.boolean() })).optional().alsoOutput() },
      outputs: { homeRegion: t.string() },
      create: (_, { client }) => ({ id: "d-1", outputs: { homeRegion: client } }),
      import: ({ id }) => ({ inputs: {}, outputs: { homeRegion: "home of " + id } }),
    },
  },
  functions: {
    getZones: {
      inputs: { zoneCount: t.integer() },
      outputs: { zoneNames: t.list(t.string()) },
      invoke: ({ zoneCount }, { client }) => ({ zoneNames: Array(zoneCount).fill(client) }),
    },
  },
  components: {
    Site: {
      inputs: { hostName: t.string() },
      outputs: { baseUrl: t.string(), disk: t.resource("acme:index:Disk") },
      construct: ({ hostName }, { self }) => ({
        baseUrl: interpolate\`https://\${hostName}\`,
        disk: new acme.Disk("inner", { mountPoints: [{ readOnly: true }] }, { parent: self }),
      }),
      methods: {
        linkTo: {
          inputs: { pagePath: t.string() },
          outputs: { fullUrl: t.string() },
          call: ({ pagePath }, { self }) => ({ fullUrl: interpolate\`\${self.baseUrl}/\${pagePath}\` }),
        },
      },
    },
  },
});
export default acme;
`;

const EXPECTED = {
  link: "https://example.test/about",
  region: "south",
  readOnly: true,
  isDisk: true,
  zones: [["north", "north"], ["south"]],
  old: "home of d-0",
};

test("a TypeScript program uses a module's resources, components, methods and functions through its bindings", async () => {
  const project = testProject({
    "plinth.yaml": "name: app\n",
    "providers/cloud.ts": PACKAGE,
    "index.ts": `import * as acme from "#acme";
import { Disk } from "#acme/Disk";
const south = new acme.Provider("south", { region: "south" });
const site = new acme.Site("site", { hostName: "example.test" }, { provider: south });
export const link = site.linkTo({ pagePath: "about" }).fullUrl;
export const region = site.disk.homeRegion;
export const readOnly = site.disk.mountPoints[0].readOnly;
export const isDisk = site.disk.apply((disk) => disk instanceof Disk);
export const zones = [
  (await acme.getZones({ zoneCount: 2 })).zoneNames,
  acme.getZonesOutput({ zoneCount: 1 }, { provider: south }).zoneNames,
];
export const old = Disk.get("old", "d-0").homeRegion;
`,
  });
  await project.ok(["add", "./cloud.ts", "--cwd", "providers"]);
  expect(project.read("plinth.yaml")).toBe("name: app\npackages:\n  acme: ./providers/cloud.ts\n");
  await project.ok(["up", "--yes"]);
  expect(await project.json(["stack", "output"])).toEqual(EXPECTED);

  project.write({ "index.ts": 'const { getZones } = require("#acme/getZones");\n\ngetZones({ zoneCuont: 1 });\n' });
  expect((await project.run(["preview"])).output).toMatch(/zoneCuont.*index\.ts:3.*Did you mean .zoneCount/s);

  project.write({ "providers/cloud.ts": PACKAGE.replace("getZones", "getAreas") });
  await project.ok(["install"]);
  expect(["getZones", "getAreas"].map((name) => project.exists(`.plinth/bindings/acme/${name}.js`))).toEqual([
    false,
    true,
  ]);
});
