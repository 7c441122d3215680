// The real Pulumi CLI and SDKs, pinned.
import { copyFileSync, cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { conda, exec, installed, npmPackages, virtualenv } from "./tools.ts";

const SDK_VERSION = "3.248.0";

/** Its bin/ holds `pulumi` and `pulumi-language-python`, and a `python` that has no SDK. */
export const pulumiCli = () => conda("pulumi-cli", ["pulumi-core=3.125.0", "pulumi-sdk-python=3.125.0"]);

/** What the real CLI needs to work offline, with its state and home under `scratch`. */
export function pulumiEnvironment(cli: string, scratch: string, path = process.env.PATH) {
  mkdirSync(join(scratch, "pulumi-state"), { recursive: true });
  return {
    PATH: [path, join(cli, "bin")].join(delimiter),
    HOME: scratch,
    USER: "test",
    PULUMI_HOME: join(scratch, "pulumi-home"),
    PULUMI_BACKEND_URL: `file://${join(scratch, "pulumi-state")}`,
    PULUMI_CONFIG_PASSPHRASE: "correct horse",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  };
}

/** A virtualenv with Pulumi's Python SDK. */
export const pulumiPython = () => virtualenv("pulumi-python", [`pulumi==${SDK_VERSION}`]);

/** Lets the programs in `folder` import `@pulumi/pulumi`, which is a dev dependency. */
export function linkNodeSdk(folder: string) {
  mkdirSync(join(folder, "node_modules", "@pulumi"), { recursive: true });
  const sdk = fileURLToPath(new URL("../../node_modules/@pulumi/pulumi", import.meta.url));
  symlinkSync(sdk, join(folder, "node_modules", "@pulumi", "pulumi"));
}

/** A folder whose node_modules has the SDK and two providers' SDKs. Unlike ours, its TypeScript can serialize closures. */
export const pulumiNodePackages = () =>
  npmPackages("pulumi-node", [
    `@pulumi/pulumi@${SDK_VERSION}`,
    "@pulumi/tls@5.6.1",
    "@pulumi/random@4.21.6",
    "typescript@5.9.3",
  ]);

function goFixture(path: string) {
  const cwd = fileURLToPath(new URL(`../fixtures/${path}`, import.meta.url));
  return { cwd, sources: readdirSync(cwd).map((name) => readFileSync(join(cwd, name), "utf8")) };
}

/** A Go module named `program` that requires Pulumi's Go SDK, compiled once so that later builds only link. */
export function pulumiGo() {
  const { cwd, sources } = goFixture("pulumi/go-module");
  return installed("pulumi-go", sources, async (folder) => {
    cpSync(cwd, folder, { recursive: true });
    await exec("go", ["build", "-o", "/dev/null", "."], { cwd: folder });
  });
}

/** Makes `folder` a module with the requirements of {@link pulumiGo}. */
export function copyGoModule(module: string, folder: string) {
  for (const name of ["go.mod", "go.sum"]) copyFileSync(join(module, name), join(folder, name));
}

/** Keeps Go on its warm caches, and off the network, in a test that sets its own HOME. */
export async function goEnvironment(): Promise<Record<string, string>> {
  const { stdout } = await exec("go", ["env", "-json", "GOCACHE", "GOMODCACHE"]);
  return { ...JSON.parse(stdout), GOPROXY: "off", GOTOOLCHAIN: "local" };
}

/** Builds the Go files of `source` into `binary`, in the module of {@link pulumiGo}. */
export async function goBuild(module: string, source: string, binary: string) {
  const folder = mkdtempSync(join(tmpdir(), "plinth-go-"));
  try {
    cpSync(source, folder, { recursive: true });
    copyGoModule(module, folder);
    await exec("go", ["build", "-ldflags=-s -w", "-o", binary, "."], { cwd: folder });
    return binary;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A folder that holds `pulumi-resource-files`, a plugin on Pulumi's Terraform bridge. Its go.sum pins the bridge. */
export function bridgedPlugin() {
  const { cwd, sources } = goFixture("bridged-provider");
  return installed("bridged-plugin", sources, (folder) =>
    exec("go", ["build", "-ldflags=-s -w", "-o", join(folder, "pulumi-resource-files"), "."], { cwd }),
  );
}
