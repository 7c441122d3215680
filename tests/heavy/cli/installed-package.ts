// The package as a user has it. Other suites run the repository's dist/, where a library that the build failed to
// bundle would still be found in node_modules.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { KMS } from "@aws-sdk/client-kms";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Env, type Files, repository, TestProject, testProject } from "../../support/cli.ts";
import { installKubernetes, kubeconfigFor, startCluster } from "../../support/kubernetes.ts";
import { startRegistry } from "../../support/registry.ts";
import { SHARED_STORES } from "../../support/shared-backends.ts";
import { mirroredProvider, providerMirror } from "../../support/terraform.ts";
import { exec } from "../../support/tools.ts";

const [kubernetes, mirror] = await Promise.all([installKubernetes(), providerMirror()]);
const [s3, postgres] = ["S3", "PostgreSQL"].map((name) => SHARED_STORES.find((store) => store.name === name)!.start);

/** Preloaded into every process of a project, to note the files of dist/vendor that it has loaded. */
const RECORDER = `process.on("exit", () => {
  const names = Object.keys(require.cache).flatMap((path) => /dist.vendor.(.+)\\.cjs$/.exec(path)?.[1] ?? []);
  require("node:fs").appendFileSync(__dirname + "/loaded", names.map((name) => name + "\\n").join(""));
});`;

const WITH_SECRET = `name: app
runtime: yaml
config:
  token: { type: string, secret: true }
resources:
  id: { type: "local:index:RandomId" }
outputs:
  token: \${token}
`;

export function describeInstalledPackage(tarball: () => string) {
  describe("the package as installed", () => {
    let host: TestProject;
    const inPackage = (name: string) => host.path(`node_modules/plinth/${name}`);
    const textOf = (name: string) => readFileSync(inPackage(name), "utf8");

    beforeAll(async () => {
      host = new TestProject({ "package.json": "{}" });
      await exec("npm", ["install", "--no-audit", "--no-fund", tarball()], { cwd: host.dir });
    });
    afterAll(() => host.remove());

    /** `loaded` gives the libraries that its commands have loaded since the last call. */
    function installedProject(files: Files, env: Env = {}) {
      const project = testProject(files, env);
      const [recorder, record] = [join(project.root, "recorder.cjs"), join(project.root, "loaded")];
      writeFileSync(recorder, RECORDER);
      project.env.NODE_OPTIONS = `--require ${JSON.stringify(recorder)}`;
      project.bin = inPackage("dist/bin/plinth.js");
      function loaded() {
        const names = new Set(readFileSync(record, "utf8").split("\n").filter(Boolean));
        rmSync(record);
        return [...names].sort();
      }
      return Object.assign(project, { loaded });
    }

    async function expectToKeepASecret(project: TestProject) {
      await project.ok(["config", "set", "--secret", "token", "canary-token"]);
      await project.ok(["up", "--yes"]);
      await project.ok(["preview", "--expect-no-changes"]);
      expect(await project.json(["stack", "output", "--show-secrets"])).toEqual({ token: "canary-token" });
      expect(project.filesContaining("canary-token")).toEqual([]);
    }

    test("takes less than 50 MB, and has none of the development dependencies within reach", async () => {
      const { stdout } = await exec("du", ["-sk", host.path("node_modules")]);
      expect(Number.parseInt(stdout, 10) * 1024).toBeLessThan(50e6);
      const folders = createRequire(inPackage("dist/bundle.cjs")).resolve.paths("pg")!;
      const names = Object.keys(JSON.parse(textOf("package.json")).devDependencies);
      const searched = folders.filter((folder) => folder.endsWith("/node_modules"));
      expect(names.filter((name) => searched.some((folder) => existsSync(join(folder, name))))).toEqual([]);
    });

    test("can load each of its libraries", async () => {
      const libraries = readdirSync(inPackage("dist/vendor")).filter((name) => name.endsWith(".cjs"));
      expect(libraries).toContain("openpgp.cjs");
      const script = libraries.map((name) => `require("./${name}")`).join();
      await exec(process.execPath, ["-e", script], { cwd: inPackage("dist/vendor"), env: host.env });
    });

    test("has the licence of every library that the source imports, and of those that they bring", async () => {
      const pattern = `(from |import\\(|>\\()"(@[^/"]+/)?[^./":]+["/]`;
      const { stdout } = await exec("git", ["grep", "-hoE", pattern, "--", "src/*.ts"], { cwd: repository });
      const imported = new Set(stdout.match(/(?<=")(@[^/"\n]+\/)?[^/"\n]+/g));
      const bundled = Object.keys(JSON.parse(textOf("package.json")).devDependencies).filter((name) =>
        imported.has(name),
      );
      expect(bundled).toEqual(expect.arrayContaining(["commander", "pg", "re2js", "@aws-sdk/client-s3"]));
      const notices = `\n${textOf("dist/BUNDLED-LICENSES.txt")}\n${textOf("dist/vendor/LICENSES.txt")}`;
      const indirect = ["buffer-crc32", "pg-protocol", "@aws-sdk/core", "openid-client"];
      expect([...bundled, ...indirect].filter((name) => !notices.includes(`\n${name} `))).toEqual([]);
      expect(textOf("LICENSE")).toContain("Apache License");
      expect(notices.match(/^\S+ \d\S+ \(.*GPL.*\)$/gm)).toEqual([expect.stringMatching(/^openpgp /)]);
    });

    test("has OpenPGP.js as its makers' own file, with the LGPL and the GPL", () => {
      const original = readFileSync(join(repository, "node_modules/openpgp/dist/node/openpgp.cjs"));
      expect(readFileSync(inPackage("dist/vendor/openpgp.cjs")).equals(original)).toBe(true);
      expect(textOf("dist/bundle.cjs").includes("node_modules/openpgp")).toBe(false);
      const notice = textOf("dist/vendor/openpgp.LICENSE.txt");
      expect(notice.match(/^ +GNU .*LICENSE$/gm)?.map((title) => title.trim())).toEqual([
        "GNU LESSER GENERAL PUBLIC LICENSE",
        "GNU GENERAL PUBLIC LICENSE",
      ]);
    });

    test("loads no heavy library until one is needed, and then only that one", async () => {
      const yaml = installedProject({ "plinth.yaml": WITH_SECRET });
      await expectToKeepASecret(yaml);
      expect(yaml.loaded()).toEqual([]);

      const terraform = installedProject({ "main.tf": 'resource "terraform_data" "a" {}\n' });
      await terraform.ok(["up", "--yes"]);
      expect(terraform.loaded()).toEqual([]);
      for (const [expression, result, library] of [
        ['regex("b+", "abbc")', '"bb"', "re2js"],
        ['textencodebase64("é", "ISO-8859-1")', '"6Q=="', "iconv-lite"],
        ['substr(bcrypt("a", 4), 0, 7)', '"$2a$04$"', "bcryptjs"],
        ['one(fileset(".", "*.tf"))', '"main.tf"', "tinyglobby"],
      ]) {
        const { stdout } = await terraform.ok(["console"], { input: expression });
        expect([stdout.trim(), terraform.loaded()]).toEqual([result, [library]]);
      }
    });

    test.skipIf(!s3)("keeps a stack in S3, with its secrets under a KMS key", async () => {
      const store = await s3!();
      onTestFinished(async () => void (await store.stop()));
      const credentials = { accessKeyId: "test", secretAccessKey: "test" };
      const kms = new KMS({ endpoint: store.environment.AWS_ENDPOINT_URL, region: "eu-west-1", credentials });
      const arn = (await kms.createKey({})).KeyMetadata?.Arn;
      const env = { ...store.environment, PLINTH_BACKEND_URL: (await store.newBackend())() };
      const project = installedProject({ "plinth.yaml": WITH_SECRET }, env);

      await project.ok(["stack", "init", "dev", "--secrets-provider", `awskms:///${arn}`]);
      await expectToKeepASecret(project);
      const stored = await store.dump();
      expect([stored.includes("local:index:RandomId"), stored.includes("canary-token")]).toEqual([true, false]);
      expect(project.read("plinth.dev.yaml")).toContain("encryptedkey");
      expect(project.loaded().filter((name) => !name.startsWith("smithy"))).toEqual([
        "aws-sdk-client-kms",
        "aws-sdk-client-s3",
      ]);
    });

    test.skipIf(!postgres)("keeps a stack in PostgreSQL", async () => {
      const store = await postgres!();
      onTestFinished(async () => void (await store.stop()));
      const env = { PLINTH_BACKEND_URL: (await store.newBackend())(), PLINTH_CONFIG_PASSPHRASE: "passphrase" };
      const project = installedProject({ "plinth.yaml": WITH_SECRET }, env);

      await project.ok(["stack", "init", "dev"]);
      await expectToKeepASecret(project);
      const stored = await store.dump();
      expect([stored.includes("local:index:RandomId"), stored.includes("canary-token")]).toEqual([true, false]);
      expect(project.loaded()).toEqual(["pg"]);
    });

    test.skipIf(!kubernetes)("creates, updates and deletes Kubernetes objects, with an OIDC token too", async () => {
      const cluster = await startCluster(kubernetes!, { controllers: false });
      onTestFinished(() => cluster.stop());
      const program = `name: app
runtime: yaml
resources:
  app: { type: "kubernetes:yaml/v2:ConfigGroup", properties: { files: [manifests/*.yaml] } }`;
      const manifest = (mode: string) => ({
        "manifests/flags.yaml": `{ apiVersion: v1, kind: ConfigMap, metadata: { name: flags }, data: { mode: ${mode} } }`,
      });
      const project = installedProject(
        { "plinth.yaml": program, ...manifest("a") },
        { KUBECONFIG: cluster.kubeconfig },
      );
      await project.ok(["up", "--yes"]);
      expect((await cluster.get("configmap", "flags")).data).toEqual({ mode: "a" });
      expect(project.loaded()).toEqual(["kubernetes-client-node-dist-config_types", "tinyglobby"]);

      // A service account's token is a JWT that the server accepts, so it can stand in for an ID token.
      await cluster.kubectl("create", "serviceaccount", "ci");
      await cluster.kubectl(
        "create",
        "clusterrolebinding",
        "ci",
        "--clusterrole=cluster-admin",
        "--serviceaccount=default:ci",
      );
      const config = { "id-token": await cluster.kubectl("create", "token", "ci") };
      const kubeconfig = kubeconfigFor({ ...cluster, user: { "auth-provider": { name: "oidc", config } } });
      project.write({ kubeconfig, ...manifest("b") });
      project.env.KUBECONFIG = project.path("kubeconfig");
      await project.ok(["up", "--yes"]);
      expect((await cluster.get("configmap", "flags")).data).toEqual({ mode: "b" });
      expect(project.loaded()).toContain("kubernetes-client-node-dist-oidc_auth");

      await project.ok(["destroy", "--yes"]);
      expect(await cluster.get("configmap", "flags")).toBeUndefined();
    });

    describe.skipIf(!mirror)("with a provider from a registry", () => {
      async function published() {
        const registry = await startRegistry("random");
        const content = `#!/bin/sh\nexec '${mirroredProvider(mirror!, "random").executable}'\n`;
        const entries = [{ name: "terraform-provider-random_v3.9.0", content }];
        const { paths } = await registry.publish({ version: "3.9.0", entries });
        const program = `name: app
runtime: yaml
packages:
  random: { terraform: "${registry.source}" }
resources:
  pet: { type: "random:index:Pet" }`;
        // The only provider is on the loopback registry.
        const project = installedProject({ "plinth.yaml": program }, { PLINTH_PROVIDER_REGISTRY: undefined });
        return { registry, paths, project };
      }

      test("refuses checksums that the signature does not cover, and installs and runs those that it does", async () => {
        const { registry, paths, project } = await published();
        const sums = registry.files.get(paths.sums)!;
        registry.files.set(paths.sums, `${sums}\n`);
        const refused = await project.run(["install"]);
        expect([refused.code, refused.stderr]).toEqual([1, expect.stringMatching(/signature .* is not valid/)]);

        registry.files.set(paths.sums, sums);
        await project.ok(["install"]);
        expect(project.loaded()).toEqual(["openpgp", "yauzl"]);
        expect((await project.ok(["up", "--yes"])).stdout).toContain('"pet": created');
        expect(project.loaded()).toEqual([]);
      });

      test("checks signatures with whatever file is put in the place of OpenPGP.js", async () => {
        const { project } = await published();
        const [file, original] = [inPackage("dist/vendor/openpgp.cjs"), inPackage("dist/original.cjs")];
        renameSync(file, original);
        onTestFinished(() => renameSync(original, file));
        const replacement = 'readSignature() { throw new Error("the replacement was called"); }';
        writeFileSync(file, `module.exports = { ...require("../original.cjs"), ${replacement} };`);
        expect((await project.run(["install"])).stderr).toContain("the replacement was called");
      });
    });
  });
}
