// Runs the user's own `helm` against the cluster that the provider's settings mean.
import { resolve } from "node:path";
import { exportCluster, exportUser } from "@kubernetes/client-node/dist/config_types.js";
import { fetchBytes } from "../../../host/http/download.ts";
import { type SecretFile, type SecretFileOptions, writeSecretFile } from "../../../host/secret-file.ts";
import type { AssetValue } from "../../../model/value.ts";
import type { Access } from "../cluster/kubeconfig.ts";
import type { Reader } from "../manifests/reader.ts";
import { runTool } from "../manifests/tool.ts";

export type Flags = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

/** These would send helm to another cluster, or as another user. */
const REDIRECTS = /^HELM_(KUBE|NAMESPACE$)/;
/** Said of every chart with a `crds` folder, in every dry run. */
const NOISE = /contains CRDs/;

const versions = new WeakMap<object, Promise<string>>();

export class Helm {
  readonly reader: Reader;
  readonly #files: SecretFile[] = [];
  #kubeconfig: string | undefined;

  private constructor(reader: Reader) {
    this.reader = reader;
  }

  /** What helm can only take as a file exists for as long as `work` runs. */
  static async with<T>(reader: Reader, work: (helm: Helm) => Promise<T>): Promise<T> {
    const helm = new Helm(reader);
    try {
      const access = await reader.cluster?.access();
      // When an auth-provider renews its token, it locks and rewrites the kubeconfig.
      helm.#kubeconfig = access && helm.#save(kubeconfigOf(access), { named: Boolean(access.user.authProvider) });
      return await work(helm);
    } finally {
      for (const file of helm.#files) file.remove();
    }
  }

  /** It uses this one's kubeconfig, so it lasts no longer. */
  withVariables(variables: Readonly<Record<string, string>>): Helm {
    const other = new Helm({ ...this.reader, environment: { ...this.reader.environment, ...variables } });
    other.#kubeconfig = this.#kubeconfig;
    return other;
  }

  get hasCluster(): boolean {
    return this.#kubeconfig !== undefined;
  }

  /** `values` may be secret, so they go to its standard input. */
  run(command: string, flags: Flags, operands: readonly string[], values?: string): Promise<string> {
    const all: Flags = { ...flags, kubeconfig: this.#kubeconfig, ...(values !== undefined && { values: "-" }) };
    const args = Object.entries(all).flatMap(([name, value]) =>
      value === false || value === "" ? [] : [value ?? []].flat().map((item) => `--${name}=${item}`),
    );
    const { reader } = this;
    const environment = Object.fromEntries(Object.entries(reader.environment).filter(([key]) => !REDIRECTS.test(key)));
    const warn = (message: string): void => (NOISE.test(message) ? undefined : reader.warn(message));
    return runTool(
      "helm",
      [...command.split(" "), ...args, "--", ...operands],
      { ...reader, environment, warn },
      values,
    );
  }

  async isAtLeast(major: number, minor = 0): Promise<boolean> {
    const key = this.reader.cluster ?? this;
    const version = versions.get(key) ?? this.run("version", { short: true }, []);
    versions.set(key, version);
    const [itsMajor = 0, itsMinor = 0] = ((await version).match(/\d+/g) ?? []).map(Number);
    return itsMajor > major || (itsMajor === major && itsMinor >= minor);
  }

  async pathOf(asset: AssetValue | undefined): Promise<string | undefined> {
    const source = asset?.source;
    if (!source) return undefined;
    if ("path" in source) return resolve(this.reader.directory, source.path);
    return this.#save("text" in source ? source.text : (await fetchBytes(source.uri, this.reader)).bytes);
  }

  #save(content: string | Buffer, options?: SecretFileOptions): string {
    const file = writeSecretFile(content, options);
    this.#files.push(file);
    return file.path;
  }
}

/** Only the chosen cluster and user, with paths that hold in any folder. */
function kubeconfigOf({ cluster, user, userFolder }: Access): string {
  const absolute = (path: string | undefined): string | undefined => path && resolve(userFolder, path);
  const exec = user.exec?.command?.includes("/") ? { ...user.exec, command: absolute(user.exec.command) } : user.exec;
  const placed = { ...user, exec, certFile: absolute(user.certFile), keyFile: absolute(user.keyFile) };
  const extension = cluster.execConfig;
  const extensions = extension ? [{ name: "client.authentication.k8s.io/exec", extension }] : undefined;
  const name = "plinth";
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { ...exportCluster(cluster).cluster, extensions } }],
    users: [
      { name, user: { ...exportUser(placed).user, as: user.impersonateUser, tokenFile: absolute(user.tokenFile) } },
    ],
  });
}
