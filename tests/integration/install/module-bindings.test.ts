import { expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";
import { pulumiPython } from "../../support/pulumi.ts";
import { providerMirror } from "../../support/terraform.ts";

const [mirror, python] = await Promise.all([providerMirror(), pulumiPython()]);

const PACKAGE = `import { definePackage, interpolate, ProviderResource, t } from "plinth";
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
      outputs: { baseUrl: t.string(), disk: t.resource("acme:index:Disk"), files: t.resource("pulumi:providers:local") },
      construct: ({ hostName }, { self }) => ({
        baseUrl: interpolate\`https://\${hostName}\`,
        disk: new acme.Disk("inner", { mountPoints: [{ readOnly: true }] }, { parent: self }),
        files: new ProviderResource("local", "files", { root: "out" }, { parent: self }),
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
  files: "local",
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
export const files = site.files.apply((provider) => provider.getPackage());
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

test.skipIf(!python || !mirror)(
  "a Python program does too, beside a Terraform provider and a built-in package",
  async () => {
    const project = testProject(
      {
        "plinth.yaml": `name: app\nruntime:\n  name: python\n  options: { virtualenv: ${JSON.stringify(python)} }\n`,
        "cloud.ts": PACKAGE,
        "__main__.py": `import pulumi
import plinth_acme as acme, plinth_tls as tls
south = acme.Provider("south", region="south")
site = acme.Site("site", pulumi.ResourceOptions(provider=south), host_name="example.test")
pulumi.export("link", site.link_to(page_path="about").full_url)
pulumi.export("region", site.disk.home_region)
pulumi.export("readOnly", site.disk.mount_points[0].read_only)
pulumi.export("isDisk", site.disk.apply(lambda disk: isinstance(disk, acme.Disk)))
pulumi.export("zones", [
    acme.get_zones(zone_count=2).zone_names,
    acme.get_zones_output(pulumi.InvokeOptions(provider=south), zone_count=1).zone_names,
])
pulumi.export("files", site.files.apply(lambda provider: provider.package))
pulumi.export("old", acme.Disk.get("old", "d-0").home_region)

key = tls.PrivateKey("key", algorithm="ED25519")
cert = tls.SelfSignedCert(
    "cert", private_key_pem=key.private_key_pem, validity_period_hours=1, allowed_uses=[], subject={"common_name": "me"},
)
import plinth_local as local
local.File("note", path="note.txt", content=pulumi.Output.format("{} {}", cert.subject.common_name, cert.validity_period_hours))
`,
      },
      { PLINTH_PROVIDER_MIRROR: mirror },
    );
    await project.ok(["add", "./cloud.ts"]);
    await project.ok(["add", "hashicorp/tls"]);
    await project.ok(["add", "local", "--language", "python"]);
    await project.ok(["up", "--yes"]);
    expect(await project.json(["stack", "output"])).toEqual(EXPECTED);
    expect([project.read("note.txt"), project.exists("package.json")]).toEqual(["me 1", false]);
  },
);

test("`plinth import` prints the class of the bindings, and that code changes nothing", async () => {
  const project = testProject({ "plinth.yaml": "name: app\n", "providers/cloud.ts": PACKAGE, "index.ts": "" });
  await project.ok(["add", "./providers/cloud.ts"]);
  await project.ok(["import", "acme:index:Disk", "old", "d-0", "--yes", "--skip-preview", "--out", "old.ts"]);
  const code = project.read("old.ts");
  expect(code).toBe('import { Disk } from "#acme/Disk";\n\nnew Disk("old", {}, { protect: true });\n');
  project.write({ "index.ts": code });
  await project.ok(["preview", "--expect-no-changes"]);
});
