import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { testProject } from "../../support/cli.ts";
import { startRestServer } from "../../support/rest-server.ts";
import { mirroredProvider, providerMirror } from "../../support/terraform.ts";
import { failureOf } from "../api/world.ts";
import { realProject } from "./support.ts";

const mirror = (await providerMirror())!;
const PACKAGES = "packages: { restapi: { terraform: hashicorp/restapi } }";

/** Each provider has a folder of its own on one server, so an object's path shows which provider made it. */
async function server() {
  const rest = await startRestServer();
  onTestFinished(rest.stop);
  const provider = (place: string, more = "") =>
    `{ type: "pulumi:providers:restapi", properties: { uri: "${rest.uri}/${place}", writeReturnsObject: true }${more} }`;
  return { ...rest, provider, paths: () => [...rest.objects.keys()].sort() };
}

const object = (id: string, options = "") =>
  `{ type: "restapi:Object", properties: { path: /o, data: { fn::toJSON: { id: "${id}" } } }, options: { ${options} } }`;

/** A mirror whose provider notes each of its starts in a file. */
function countingMirror() {
  const { address, version, executable } = mirroredProvider(mirror, "restapi");
  const holder = testProject({ starts: "" });
  const path = join("mirror", address, version, ...executable.split("/").slice(-2));
  holder.write({ [path]: `#!/bin/sh\necho >> '${holder.path("starts")}'\nexec '${executable}' "$@"\n` });
  chmodSync(holder.path(path), 0o755);
  return { env: { PLINTH_PROVIDER_MIRROR: holder.path("mirror") }, starts: () => holder.read("starts").length };
}

describe.skipIf(!mirror)("modules on a real Terraform provider", () => {
  const env = { PLINTH_PROVIDER_MIRROR: mirror };

  test("land where the rules say, and are destroyed when removed, even with their own provider", async () => {
    const { provider, paths } = await server();
    const providers = `
      variables: { place: outer }
      resources:
        east: ${provider("east")}
        main: ${provider("${place}", ", defaultProvider: true")}`;
    const { open, write } = realProject(
      PACKAGES,
      {
        "Main.yaml": `${providers}
      modules:
        pair: { source: ./pair, providers: { restapi.replica: "\${east}" } }
        moved: { source: ./middle, providers: { restapi: "\${east}" } }
        own: { source: ./own }
        one: { source: ./leaf, inputs: { id: one } }
        two: { source: ./leaf, inputs: { id: "$\${world}" } }`,
        "leaf/module.yaml": `inputs: { id: { type: string } }\nresources: { res: ${object("${id}")} }`.replace(
          '"${id}"',
          '{ fn::toBase64: "${id}" }',
        ),
        "pair/module.yaml": `
        providers: [restapi.replica]
        variables: { place: inner }
        resources:
          main: ${object("main")}
          copy: ${object("copy", "provider: restapi.replica")}`,
        "middle/module.yaml": "modules: { leaf: { source: ../leaf, inputs: { id: grandchild } } }",
        "own/module.yaml": `resources:\n  res: ${object("res")}\n  mine: ${provider("own", ", defaultProvider: true")}`,
      },
      env,
    );
    const stack = await open();
    await stack.up();
    expect(paths()).toEqual([
      `/east/o/${btoa("grandchild")}`,
      "/east/o/copy",
      `/outer/o/${btoa("${world}")}`,
      `/outer/o/${btoa("one")}`,
      "/outer/o/main",
      "/own/o/res",
    ]);
    expect((await stack.preview()).changed).toBe(false);

    const [explained] = await stack.explain("moved-leaf-res");
    expect(explained?.provider?.urn).toMatch(/::east$/);
    expect(explained?.provider?.chain.map(({ source }) => `${source?.file.split("/app/")[1]}:${source?.line}`)).toEqual(
      ["leaf/module.yaml:2", "middle/module.yaml:1", "Main.yaml:7"],
    );

    write({ "Main.yaml": "" });
    await stack.up();
    expect(paths()).toEqual([]);
  });

  test("import a resource through the provider that it resolves to, as an option and as a command", async () => {
    const { provider, objects, requests } = await server();
    for (const id of ["a", "b", "c"]) objects.set(`/east/o/${id}`, { id });
    const { project, write } = realProject(
      PACKAGES,
      {
        "Main.yaml": `
          resources: { east: ${provider("east")} }
          modules: { app: { source: ./app, providers: { restapi: "\${east}" } } }`,
        "app/module.yaml": `resources: { a: ${object("a")} }`,
      },
      env,
    );
    await project.ok(["import", "restapi:index:Object", "app-a", "/o/a", "--yes"]);
    const { stdout } = await project.ok([
      "import",
      "restapi:index:Object",
      "app-b",
      "/o/b",
      "--parent",
      "app",
      "--yes",
    ]);
    const code = stdout.slice(stdout.indexOf('# In the module.yaml of "app":'));
    expect(code).toMatch(/^#.*\nresources:\n {2}b:\n/);

    write({
      "app/module.yaml": `${code.trimEnd()}\n  a: ${object("a")}\n  c: ${object("c", "import: /o/c, ignoreChanges: [debug, objectId]")}`,
    });
    const preview = await project.json(["preview"]);
    const step = preview.steps.find(({ urn }: { urn: string }) => urn.endsWith("::app-c"));
    expect([step.op, step.provider]).toEqual(["import", expect.stringContaining("::east::")]);
    expect(preview.changeSummary).not.toHaveProperty("create");
    expect(preview.changeSummary).not.toHaveProperty("delete");
    expect([...new Set(requests)].sort()).toEqual(["GET /east/o/a", "GET /east/o/b", "GET /east/o/c"]);
  });

  test("500 instances under one provider start one process, and configure it once", async () => {
    const { uri, objects, requests } = await server();
    // The provider fetches this path each time that it is configured.
    objects.set("/configured", {});
    const { env, starts } = countingMirror();
    const program = (count: number) => `
      resources: { p: { type: "pulumi:providers:restapi", properties: { uri: "${uri}", testPath: /configured, writeReturnsObject: true } } }
      modules:
        m:
          source: ./m
          forEach: [${Array.from({ length: count }, (_, index) => index)}]
          inputs: { id: "\${each.key}" }
          providers: { restapi: "\${p}" }`;
    const files = { "m/module.yaml": `inputs: { id: { type: string } }\nresources: { res: ${object("${id}")} }` };
    const { open, write } = realProject(PACKAGES, { ...files, "Main.yaml": program(0) }, env);
    const stack = await open();
    // This fetches the schema, which is kept from then on.
    await stack.preview();
    const before = starts();
    write({ "Main.yaml": program(500) });
    await stack.up();
    expect(objects.size).toBe(501);
    expect([starts() - before, requests.filter((request) => request === "GET /configured").length]).toEqual([1, 1]);
  });

  test("a missing slot is refused before any provider starts, and a wrong property before any is configured", async () => {
    const { provider, requests } = await server();
    const { env, starts } = countingMirror();
    const resources = `resources: { p: ${provider("p", ", defaultProvider: true")}, a: ${object("a")} }`;
    const { open, write } = realProject(
      PACKAGES,
      { "Main.yaml": `${resources}\nmodules: { m: { source: ./m } }`, "m/module.yaml": "providers: [restapi.replica]" },
      env,
    );
    const stack = await open();
    expect((await failureOf(stack.up())).message).toContain('needs the provider slot "restapi.replica"');
    expect(starts()).toBe(0);
    write({ "m/module.yaml": 'resources: { b: { type: "restapi:Object", properties: { pth: /o } } }' });
    expect((await failureOf(stack.up())).diagnostics.map(({ message, hint }) => [message, hint])).toEqual([
      ['restapi:Object "b" has no property "pth"', 'Did you mean "path"?'],
      ['restapi:Object "b" needs the property "data"', undefined],
    ]);
    expect(requests).toEqual([]);
  });
});
