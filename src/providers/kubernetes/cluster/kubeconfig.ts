// Finds the cluster and the user that a provider's settings mean. The client library's root takes most of a second to
// load, and reads `process.env`, so only its parts are used.
import { readFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { delimiter, dirname, join, resolve } from "node:path";
import { type Cluster, newClusters, newUsers, type User } from "@kubernetes/client-node/dist/config_types.js";
import { load } from "js-yaml";
import { readTextIfPresent } from "../../../host/files.ts";
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import type { PackageHost, PackageLog } from "../../../sdk/package/context.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { isBase64, isKubeconfigText, type Settings } from "../settings.ts";

export interface ClusterHost extends PackageHost {
  /** For what an exec plugin has to tell the user. */
  readonly log?: PackageLog;
}

export interface Access {
  /** `execConfig` is the cluster's extension for exec plugins. */
  readonly cluster: Cluster & { readonly execConfig?: unknown };
  readonly user: User & { readonly tokenFile?: string | undefined };
  readonly namespace: string | undefined;
  /** What the paths in `user` are relative to. */
  readonly userFolder: string;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const UNSUPPORTED_USER_FIELDS = ["as-groups", "as-uid", "as-user-extra"];
const EXEC_EXTENSION = "client.authentication.k8s.io/exec";

export async function findAccess(settings: Settings, host: PackageHost): Promise<Access> {
  const files = await readKubeconfigs(settings, host);
  if (files.length === 0) return inCluster(host);
  const contextName = settings.context || files.find(({ current }) => current)?.current;
  if (!contextName && !settings.cluster)
    throw new PlinthError("the kubeconfig has no current context", { hint: "Set the provider's `context`." });

  // As in kubectl, only the chosen entries have to be complete.
  const context: Context = contextName ? pick(files, "context", contextName).fields : {};
  const clusterName = settings.cluster || context.cluster;
  if (!clusterName) throw new PlinthError(`the kubeconfig's context ${JSON.stringify(contextName)} names no cluster`);
  const user = context.user ? pick(files, "user", context.user) : undefined;
  return {
    cluster: clusterOf(pick(files, "cluster", clusterName)),
    user: user ? userOf(user) : { name: "" },
    namespace: context.namespace || undefined,
    userFolder: user?.folder ?? host.directory,
  };
}

type Noun = "cluster" | "context" | "user";
type Fields = Readonly<Record<string, unknown>>;
type Context = Partial<Record<"cluster" | "user" | "namespace", string>>;

interface Kubeconfig {
  readonly folder: string;
  readonly current: string | undefined;
  readonly raw: Fields;
}

interface Entry {
  readonly name: string;
  readonly fields: Fields;
  /** Of its file. */
  readonly folder: string;
}

async function readKubeconfigs(
  { kubeconfig }: Settings,
  { directory, environment }: PackageHost,
): Promise<Kubeconfig[]> {
  if (kubeconfig && isBase64(kubeconfig))
    throw new PlinthError("the provider's `kubeconfig` seems to be in base64", { hint: "Decode it." });
  if (kubeconfig && isKubeconfigText(kubeconfig)) return [parse(kubeconfig, directory)];
  // Falling back to the machine's own kubeconfig would deploy to a cluster that the program did not choose.
  if (kubeconfig === "") throw new PlinthError("the provider's `kubeconfig` is empty");
  const home = environment.HOME;
  const named = kubeconfig ?? environment.KUBECONFIG;
  const paths = named ? named.split(delimiter).filter(Boolean) : home ? [join(home, ".kube", "config")] : [];
  const files: Kubeconfig[] = [];
  for (const given of paths) {
    const path = resolve(directory, home ? given.replace(/^~(?=\/)/, () => home) : given);
    const text = await readTextIfPresent(path).catch((error) => {
      throw new PlinthError(`the kubeconfig cannot be read: ${messageOf(error)}`, { source: { file: path } });
    });
    if (text !== undefined) files.push(parse(text, dirname(path), path));
  }
  if (named && files.length === 0) throw new PlinthError(`there is no kubeconfig at ${named}`);
  return files;
}

function parse(text: string, folder: string, file?: string): Kubeconfig {
  try {
    const raw = (load(text) ?? {}) as Fields;
    return { folder, raw, current: raw["current-context"] as string | undefined };
  } catch (error) {
    // The parser's whole message quotes the text, which holds credentials.
    const { reason = messageOf(error), mark } = error as { reason?: string; mark?: { line: number } };
    throw new PlinthError(`the kubeconfig is not valid: ${reason.replace(/[:"].*/s, "")}`, {
      source: file ? { file, line: mark && mark.line + 1 } : undefined,
    });
  }
}

/** The first file that has the name wins, as in kubectl. */
function pick(files: readonly Kubeconfig[], noun: Noun, name: string): Entry {
  const entries = files.flatMap(({ raw, folder }) =>
    listOf(raw[`${noun}s`]).map((item) => ({ name: item.name, fields: item[noun] ?? {}, folder }) as Entry),
  );
  const found = entries.find((entry) => entry.name === name);
  if (found) return found;
  const names = entries.flatMap((entry) => (typeof entry.name === "string" ? entry.name : []));
  throw new PlinthError(`the kubeconfig has no ${noun} ${JSON.stringify(name)}`, {
    hint: didYouMean(name, names) ?? (names.length > 0 ? `It has: ${names.join(", ")}.` : undefined),
  });
}

const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(Boolean) : []);

function clusterOf({ name, fields, folder }: Entry): Access["cluster"] {
  if (!fields.server || typeof fields.server !== "string")
    throw new PlinthError(`the kubeconfig's cluster ${JSON.stringify(name)} has no server`);
  const [cluster] = newClusters([{ name, cluster: fields }]) as [Cluster];
  const execConfig = listOf(fields.extensions).find((each) => each.name === EXEC_EXTENSION)?.extension;
  return { ...cluster, caFile: cluster.caFile && resolve(folder, cluster.caFile), execConfig };
}

/** Adds what the library does not read, or refuses it: acting with other rights than were asked for is not safe. */
function userOf({ name, fields }: Entry): Access["user"] {
  const unsupported = UNSUPPORTED_USER_FIELDS.find((field) => fields[field]);
  if (unsupported) throw new PlinthError(`\`${unsupported}\` in a kubeconfig is not supported`);
  // The library would read `token-file` at once, from this process's folder.
  const { "token-file": libraryName, tokenFile = libraryName, ...others } = fields;
  const [user] = newUsers([{ name, user: others }]) as [User];
  return typeof tokenFile === "string" ? { ...user, tokenFile } : user;
}

/** As the service account of the Pod that this runs in, whose files are in `folder`. */
export async function inCluster({ environment }: PackageHost, folder = SERVICE_ACCOUNT): Promise<Access> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = "443" } = environment;
  const namespace = host && (await readFile(join(folder, "namespace"), "utf8").catch(() => undefined));
  if (!host || !namespace) {
    throw new PlinthError("no kubeconfig was found", {
      hint: "Set the provider's `kubeconfig`, or KUBECONFIG, or write ~/.kube/config.",
    });
  }
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    cluster: { name: "", server, caFile: join(folder, "ca.crt"), skipTLSVerify: false },
    user: { name: "", tokenFile: "token" },
    namespace: namespace.trim(),
    userFolder: folder,
  };
}
