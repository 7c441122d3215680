// The manifest pipeline through the real engine, with objects rendered to files in place of a cluster.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CustomResource, secret } from "plinth";
import * as k8s from "plinth/kubernetes";
import * as local from "plinth/local";
import { describe, expect, test } from "vitest";
import { reveal } from "../../../src/model/secrecy.ts";
import { isSecret } from "../../../src/model/value.ts";
import { configMap, crd, deployment, namespace } from "../../integration/kubernetes/manifests.ts";
import { serveHttp } from "../../support/http-server.ts";
import { changesIn, kubernetesStack } from "../../support/kubernetes-stack.ts";

const renderer = (files = {}, config = {}) =>
  kubernetesStack({ files, config: { "kubernetes:renderYamlToDirectory": "out", ...config } });
const group =
  (args: k8s.ConfigGroupArgs, options = {}) =>
  () =>
    void new k8s.ConfigGroup("g", args, options);
const head = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;

async function preview(args: k8s.ConfigGroupArgs, files = {}, config = {}) {
  const result = await (await renderer(files, config)).run(group(args)).preview({ showSecrets: true });
  const steps = result.steps.filter(({ kind }) => kind === "custom");
  return {
    names: steps.map(({ name }) => name).sort(),
    // biome-ignore lint/suspicious/noExplicitAny: tests look deep inside objects
    objects: Object.fromEntries(steps.map(({ name, inputs }) => [name.replace(/^g:(default\/)?/, ""), inputs as any])),
    needs: (name: string) =>
      steps.find((step) => step.name === name)?.dependencies.map((urn) => urn.split("::").at(-1)),
    warnings: result.diagnostics.map(({ message }) => message),
  };
}

describe("reading manifests", () => {
  test("empty documents are skipped, nested lists flattened, and null annotations accepted", async () => {
    const list = (...items: object[]) => ({ apiVersion: "v1", kind: "List", items });
    const yaml = `---\n# only a comment\n---\n\n--- # note\n${head("a")}  annotations: null\n---\n${JSON.stringify(list(list(configMap("b")), configMap("c")))}`;
    expect((await preview({ yaml, skipAwait: true })).names).toEqual(["g:default/a", "g:default/b", "g:default/c"]);
  });

  test("the core group may be written core/v1, as in Pulumi", async () => {
    expect((await preview({ objs: [{ ...configMap("a"), apiVersion: "core/v1" }] })).objects.a.apiVersion).toBe("v1");
  });

  test("scalars mean what they mean to kubectl", async () => {
    const values =
      "{ mode: 0555, readOnly: yes, quoted: 'no', off: 0x1F, day: 2024-01-02, time: 12:30, odd: 089, big: 9007199254740993, v: 1.10, e: 1e3 }";
    const { objects } = await preview({ yaml: `${head("a")}spec: &s ${values}\nmore: { <<: *s, mode: 1, mode: 2 }` });
    const spec = {
      mode: 365,
      readOnly: true,
      quoted: "no",
      false: 31,
      day: "2024-01-02",
      time: "12:30",
      odd: 89,
      big: 9007199254740993n,
      v: 1.1,
      e: 1000,
    };
    expect([objects.a.spec, objects.a.more]).toEqual([spec, { ...spec, mode: 2 }]);
  });

  test("files may have a BOM, CRLF, UTF-16 or a run of JSON objects, and are read once however many globs match", async () => {
    const files = {
      "m/é a.yaml": `\uFEFF${head("a")}data:\n  text: |\n    one\n    two\n---\n${head("b")}`.replaceAll("\n", "\r\n"),
      "m/c.yaml": Buffer.from(`\uFEFF${head("c")}`, "utf16le"),
      "m/d.json": ["d", "e"].map((name) => JSON.stringify(configMap(name), null, "\t")).join("\n"),
    };
    const { objects, warnings } = await preview({ files: ["m/*", "m/c.yaml", "none/*.yaml"] }, files);
    expect(Object.keys(objects).sort()).toEqual(["a", "b", "c", "d", "e"]);
    expect(objects.a.data.text).toBe("one\ntwo\n");
    expect(warnings).toEqual(["no file matches none/*.yaml"]);
  });

  test("a URL is fetched, and a 404 names the URL and the status", async () => {
    const origin = await serveHttp(({ url }, answer) => answer.writeHead(url === "/a.yaml" ? 200 : 404).end(head("a")));
    const { run } = await renderer();
    const file = (name: string) => run(() => void new k8s.ConfigFile("f", { file: `${origin}/${name}` })).preview();
    expect(changesIn(await file("a.yaml"))).toEqual(["create ConfigMap f:default/a"]);
    await expect(file("b.yaml")).rejects.toThrow(`${origin}/b.yaml answered 404`);
  });

  const bomb = Array.from({ length: 9 }, (_, i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`)}]`).join("\n");
  const waits = (name: string, target: string) =>
    `${head(name)}  annotations:\n    config.kubernetes.io/depends-on: ${target}\n`;
  test.each([
    ["broken YAML", "a: [1\nb: 2\n", "m.yaml:7: this is not valid YAML"],
    ["text that is no object", "hello\n", "m.yaml:6: this is not a Kubernetes object"],
    ["a missing kind", "# note\napiVersion: v1\nmetadata: { name: b }\n", "m.yaml:7: this object has no `kind`"],
    ["a missing name", "apiVersion: v1\nkind: Secret\n", "m.yaml:6: this Secret has no `metadata.name`"],
    ["a name that is a number", head("123"), "m.yaml:6: the `metadata.name` of this ConfigMap is not text"],
    [
      "a duplicate",
      `${head("a")}  namespace: default\n`,
      /m.yaml:6: ConfigMap "default\/a" is declared twice.*also at m.yaml:1/s,
    ],
    ["an alias bomb", `a0: &a0 x\n${bomb}\n`, "m.yaml:6: its aliases stand for more than"],
    ["a long text with many aliases", `a: &a ${"x".repeat(2e4)}\nb: [${"*a,".repeat(5000)}]`, "64 MiB of text"],
    ["endless nesting", `a: ${"[".repeat(50_000)}${"]".repeat(50_000)}`, /m.yaml:6: .*nest/],
    [
      "a dependency on nothing",
      waits("b", "/namespaces/default/Secret/x"),
      "m.yaml:6: config.kubernetes.io/depends-on names",
    ],
    [
      "a cycle",
      `${waits("b", "/ConfigMap/c")}---\n${waits("c", "/ConfigMap/b")}`,
      /"default\/b" -> .*"default\/c" -> .*"default\/b"/,
    ],
  ])("%s names its file and line, and nothing is applied", async (_, second, message) => {
    const { run, directory } = await renderer({ "m.yaml": `${head("a")}---\n${second}` });
    await expect(run(group({ files: ["m.yaml"] })).up({ skipPreview: true })).rejects.toThrow(message);
    expect(existsSync(join(directory, "out"))).toBe(false);
  });

  test("a missing file is an error, and an empty one a warning", async () => {
    expect((await preview({ files: ["m.yaml"] }, { "m.yaml": "" })).warnings).toEqual(["m.yaml holds no objects"]);
    await expect(preview({ files: ["gone.yaml"] })).rejects.toThrow("there is no manifest file gone.yaml");
  });
});

describe("a group's children", () => {
  test("are named by prefix, namespace and name, and resourcePrefix leaves the objects' names alone", async () => {
    const objs = [configMap("a"), namespace("n")];
    expect((await preview({ objs }, {}, { "kubernetes:namespace": "team" })).names).toEqual(["g:n", "g:team/a"]);
    expect((await preview({ objs, resourcePrefix: "" })).names).toEqual(["default/a", "n"]);
    expect((await preview({ objs, resourcePrefix: "p" })).objects["p:default/a"].metadata.name).toBe("a");
  });

  test("depend on their namespace, their CRD, and what depends-on names once namespaces are defaulted", async () => {
    const annotations = { "config.kubernetes.io/depends-on": "/namespaces/default/ConfigMap/a" };
    const thing = { apiVersion: "example.com/v1", kind: "Thing", metadata: { name: "t", namespace: "n", annotations } };
    const { needs } = await preview({ objs: [thing, configMap("a"), crd("Thing", "example.com"), namespace("n")] });
    expect(needs("g:n/t")?.sort()).toEqual(["g:default/a", "g:n", "g:things.example.com"]);
  });

  test("are undecided, not deleted, while the manifests are unknown; an unknown inside an object is just a change", async () => {
    const { run } = await renderer();
    await run(group({ yaml: head("a") })).up();
    const later = () => new local.RandomId("r", { byteLength: 2 }).id;
    const blind = await run(() => group({ yaml: later().apply(head) })()).preview();
    expect(changesIn(blind)).toEqual(["undecided ConfigMap g:default/a"]);
    const partly = await run(() => group({ objs: [configMap("a", { a: later() })] })()).preview();
    expect(changesIn(partly)).toEqual(["update ConfigMap g:default/a"]);
  });

  test("keep their secrets, whether those come from a Secret, secret text, a patch or a callback", async () => {
    const stringData = { word: "from-secret" };
    const { objects } = await preview({
      yaml: secret(`${head("text")}data: { word: from-text }`),
      objs: [
        { apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, stringData },
        configMap("patched"),
        configMap("edited"),
      ],
      patches: [{ patch: configMap("patched", { word: secret("from-patch") }) }],
      transform: (object) =>
        object.metadata.name === "edited" ? { ...object, data: { word: secret("from-callback") } } : object,
    });
    expect(JSON.stringify(objects)).not.toContain("from-");
    expect(JSON.stringify(reveal(objects)).match(/from-/g)).toHaveLength(4);
    expect(isSecret(objects.patched.data.a)).toBe(false);
  });

  test("leave no Secret's data among the group's own stored inputs", async () => {
    const { run, stack } = await renderer();
    const hidden = (name: string) => ({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name },
      stringData: { a: "canary" },
    });
    const patches = [{ target: { name: "a" }, patch: { stringData: { b: "canary" } } }];
    await run(group({ objs: [hidden("a")], yaml: JSON.stringify(hidden("b")), patches })).up();
    expect(await stack.export()).not.toContain("canary");
  });

  test("leave out kubectl's copy of an exported Secret", async () => {
    const { run, stack } = await renderer();
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": '{"stringData":{"a":"canary"}}' };
    const metadata = { name: "s", annotations };
    await run(group({ objs: [{ apiVersion: "v1", kind: "Secret", metadata, data: { a: btoa("canary") } }] })).up();
    expect(await stack.export()).not.toContain("canary");
  });

  test("keep their files when they move to another group, and may not share one", async () => {
    const { run, directory } = await renderer();
    await run(group({ objs: [configMap("a")] })).up();
    await run(() => void new k8s.ConfigGroup("h", { objs: [configMap("a")] })).up();
    expect(existsSync(join(directory, "out/1-manifest/v1-configmap-default-a.yaml"))).toBe(true);
    const alike = [configMap("c", {}, { namespace: "a-b" }), configMap("b-c", {}, { namespace: "a" })];
    await expect(run(group({ objs: alike })).preview()).rejects.toThrow("is written to the same file");
  });

  test("are reached by transforms and aliases, and their files are written and removed", async () => {
    const { run, stack, directory } = await renderer();
    const transforms = [
      ({ type, props, opts }: { type: string; props: object; opts: object }) =>
        type.endsWith(":ConfigMap") ? { props: { ...props, data: { on: "yes" } }, opts } : undefined,
    ];
    await run(group({ objs: [configMap("a")] }, { transforms })).up();
    const path = join(directory, "out/1-manifest/v1-configmap-default-a.yaml");
    expect(readFileSync(path, "utf8")).toContain('"on": "yes"');
    const renamed = () =>
      void new k8s.ConfigGroup("h", { objs: [configMap("a")] }, { transforms, aliases: [{ name: "g" }] });
    expect(changesIn(await run(renamed).up({ refresh: true }))).toEqual([]);
    await stack.destroy();
    expect(existsSync(path)).toBe(false);
  });
});

describe("transformations", () => {
  const rbac = "rbac.authorization.k8s.io";
  const service = { apiVersion: "v1", kind: "Service", metadata: { name: "svc" }, spec: { ports: [{ port: 80 }] } };

  test("namespace and namePrefix fix the references between the group's objects, and no others", async () => {
    const envFrom = [
      { configMapRef: { name: "conf" } },
      { configMapRef: { name: "foreign" } },
      { secretRef: { name: "conf" } },
    ];
    const annotations = { "config.kubernetes.io/depends-on": "/namespaces/default/ConfigMap/conf" };
    const { objects, names, needs } = await preview({
      namespace: "prod",
      namePrefix: "x-",
      objs: [
        namespace("dev"),
        crd("Thing", "example.com"),
        configMap("conf"),
        { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "bot" } },
        deployment("web", { metadata: { annotations }, container: { envFrom }, pod: { serviceAccountName: "bot" } }),
        {
          apiVersion: `${rbac}/v1`,
          kind: "ClusterRoleBinding",
          metadata: { name: "bind" },
          roleRef: { kind: "ClusterRole", name: "view" },
          subjects: [{ kind: "ServiceAccount", name: "bot", namespace: "default" }],
        },
      ],
    });
    expect(names).toEqual([
      "g:prod",
      "g:prod/x-bot",
      "g:prod/x-conf",
      "g:prod/x-web",
      "g:things.example.com",
      "g:x-bind",
    ]);
    expect(objects["prod/x-web"].spec.template.spec).toMatchObject({
      serviceAccountName: "x-bot",
      containers: [{ envFrom: [{ configMapRef: { name: "x-conf" } }, ...envFrom.slice(1)] }],
    });
    expect(objects["x-bind"]).toMatchObject({
      roleRef: { name: "view" },
      subjects: [{ name: "x-bot", namespace: "prod" }],
    });
    expect(needs("g:prod/x-web")?.sort()).toEqual(["g:prod", "g:prod/x-conf"]);
  });

  test("labels reach Pod templates and not selectors; images keep what they do not change", async () => {
    const initContainers = [{ name: "init", image: "registry:5000/tool:2" }];
    const { objects } = await preview({
      objs: [deployment("web", { pod: { initContainers } })],
      labels: { team: "a" },
      annotations: { note: "b" },
      images: [
        { name: "nginx", newTag: "2" },
        { name: "registry:5000/tool", newName: "mirror/tool" },
      ],
    });
    const { metadata, spec } = objects.web;
    expect(metadata).toMatchObject({ labels: { team: "a" }, annotations: { note: "b" } });
    expect([spec.selector.matchLabels, spec.template.metadata.labels]).toEqual([
      { app: "web" },
      { app: "web", team: "a" },
    ]);
    expect(spec.template.spec).toMatchObject({
      containers: [{ image: "nginx:2" }],
      initContainers: [{ image: "mirror/tool:2" }],
    });
  });

  test("patches make a LoadBalancer, inject a variable and a sidecar, and warn when they match nothing", async () => {
    const env = [{ name: "B", value: "2" }];
    const containers = [
      { name: "main", env, resources: null },
      { name: "proxy", image: "envoy" },
    ];
    const { objects, warnings } = await preview({
      objs: [service, deployment("web", { container: { env: [{ name: "A", value: "1" }] } })],
      patches: [
        { target: { kind: "Service" }, patch: "spec: { type: LoadBalancer }" },
        {
          target: { name: "svc" },
          patch: [
            { op: "add", path: "/spec/ports/-", value: { port: 443 } },
            { op: "remove", path: "/spec/ports/0" },
          ],
        },
        { target: { group: "apps" }, patch: { spec: { template: { spec: { containers } } } } },
        { target: { labels: { no: "such" } }, patch: {} },
      ],
    });
    expect(objects.svc.spec).toEqual({ type: "LoadBalancer", ports: [{ port: 443 }] });
    expect(objects.web.spec.template.spec.containers).toEqual([
      { name: "main", image: "nginx:1", env: [{ name: "A", value: "1" }, ...env] },
      containers[1],
    ]);
    expect(warnings).toEqual(["`patches[3]` matches no object"]);
    const patches = [{ target: {}, patch: [{ op: "replace", path: "/spec/nope", value: 1 }] }];
    await expect(preview({ objs: [service], patches })).rejects.toThrow(
      '`patches[0]` does not apply to Service "default/svc"',
    );
  });

  test("a callback edits, drops and adds objects", async () => {
    const transform: k8s.ManifestTransform = (object) => {
      if (object.metadata.name === "drop") return null;
      if (object.metadata.name === "split") return [object, { ...object, metadata: { name: "added" } }];
      object.data = { edited: "yes" };
      return undefined;
    };
    const { objects } = await preview(
      { files: ["m.yaml"], transform },
      { "m.yaml": ["edit", "drop", "split"].map(head).join("---\n") },
    );
    expect(Object.keys(objects).sort()).toEqual(["added", "edit", "split"]);
    expect(objects.edit.data).toEqual({ edited: "yes" });
  });
});

describe("a single object", () => {
  test("stays the same object in another version of its kind", async () => {
    const { run } = await renderer();
    const at = (version: string) =>
      run(() => void new k8s.KubernetesObject("it", { apiVersion: `example.com/${version}`, kind: "Thing" })).up();
    await at("v1beta1");
    expect(changesIn(await at("v1"))).toEqual(["update Thing it"]);
  });

  test("leaves no file of its old generated name when it is replaced", async () => {
    const { run, directory } = await renderer();
    for (const a of ["1", "2"])
      await run(
        () => void new k8s.KubernetesObject("it", configMap(undefined, { a }), { replaceOnChanges: ["data"] }),
      ).up();
    expect(readdirSync(join(directory, "out/1-manifest"))).toHaveLength(1);
  });

  test("may be a CRD whose schema has the underscores of Pulumi's SDKs", async () => {
    const text = JSON.stringify(crd("Thing", "example.com"));
    const underscored = JSON.parse(
      text.replace("x-kubernetes-preserve-unknown-fields", "x_kubernetes_preserve_unknown_fields"),
    );
    const { steps } = await (await renderer()).run(() => void new k8s.KubernetesObject("it", underscored)).preview();
    expect(steps.find(({ name }) => name === "it")?.inputs).toEqual(JSON.parse(text));
  });
});

test.each([
  ["kubernetes:core/v1:ConfigMapPatch", "Patch resources such as ConfigMapPatch are not supported"],
  ["kubernetes:core/v1:PodList", "List resources such as PodList are not supported"],
])("%s is refused by name", async (type, message) => {
  await expect((await renderer()).run(() => void new CustomResource(type, "it", {})).preview()).rejects.toThrow(
    message,
  );
});

test.each([
  [{ "kubernetes:deleteUnreachable": "true" }, "`deleteUnreachable` is not supported"],
  [{}, "no kubeconfig was found"],
  [{ "kubernetes:kubeconfig": "YWJj".repeat(50) }, "`kubeconfig` seems to be in base64"],
  [{ "kubernetes:kubeconfig": "nowhere" }, "there is no kubeconfig at nowhere"],
  [
    {
      "kubernetes:kubeconfig": "contexts: [{ name: prod, context: { cluster: c } }]\nusers: []",
      "kubernetes:context": "prd",
    },
    /no context "prd".*"prod"/s,
  ],
])("the settings %j are refused with the reason", async (config, message) => {
  const { run } = await kubernetesStack({ config });
  await expect(run(() => void new k8s.KubernetesObject("it", configMap("a"))).preview()).rejects.toThrow(message);
});

test("a Secret's data is hidden even while its provider's settings are unknown", async () => {
  const { run } = await kubernetesStack();
  const result = await run(() => {
    const provider = new k8s.Provider("p", { kubeconfig: new local.RandomId("r", { byteLength: 2 }).id });
    new CustomResource("kubernetes:core/v1:Secret", "it", { stringData: { a: "canary" } }, { provider });
  }).preview();
  expect(isSecret(result.steps.find(({ name }) => name === "it")?.inputs?.stringData)).toBe(true);
});
