// Finds the cluster and the user that a provider's settings mean. The client library's root takes most of a second to
// load, and reads `process.env`, so only its parts are used.
import { readFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { delimiter, dirname, join, resolve } from "node:path";
import {
  type Cluster,
  newClusters,
  newContexts,
  newUsers,
  type User,
} from "@kubernetes/client-node/dist/config_types.js";
import { load } from "js-yaml";
import { readTextIfPresent } from "../../../host/files.ts";
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import type { PackageHost } from "../../../sdk/package/context.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { isBase64, isKubeconfigText, type Settings } from "../settings.ts";

export interface Access {
  readonly cluster: Cluster;
  readonly user: User & { readonly tokenFile?: string | undefined };
  readonly namespace: string | undefined;
  /** What the paths in `user` are relative to. */
  readonly userFolder: string;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const UNSUPPORTED_USER_FIELDS = ["as-groups", "as-uid", "as-user-extra"];

export async function findAccess(settings: Settings, host: PackageHost): Promise<Access> {
  const files = await readKubeconfigs(settings, host);
  if (files.length === 0) return inCluster(host);
  const contextName = settings.context || files.find(({ current }) => current)?.current;
  if (!contextName && !settings.cluster)
    throw new PlinthError("the kubeconfig has no current context", { hint: "Set the provider's `context`." });

  const context = contextName ? pick(files, "context", contextName, (file) => file.contexts).entry : undefined;
  const cluster = pick(files, "cluster", settings.cluster || context?.cluster || "", (file) => file.clusters);
  const user = context?.user ? pick(files, "user", context.user, (file) => file.users) : undefined;
  const { caFile } = cluster.entry;
  return {
    cluster: { ...cluster.entry, caFile: caFile && resolve(cluster.file.folder, caFile) },
    user: user ? completeUser(user.entry, user.file) : { name: "" },
    namespace: context?.namespace,
    userFolder: user?.file.folder ?? host.directory,
  };
}

interface RawKubeconfig {
  readonly clusters?: unknown;
  readonly contexts?: unknown;
  readonly users?: readonly { readonly name?: string; readonly user?: Record<string, unknown> }[];
  readonly "current-context"?: string;
}

interface Kubeconfig {
  readonly folder: string;
  readonly current: string | undefined;
  readonly clusters: readonly Cluster[];
  readonly contexts: ReturnType<typeof newContexts>;
  readonly users: readonly User[];
  readonly raw: RawKubeconfig;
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
    const raw = (load(text) ?? {}) as RawKubeconfig;
    const [clusters, contexts, users] = [newClusters(raw.clusters), newContexts(raw.contexts), newUsers(raw.users)];
    return { folder, raw, clusters, contexts, users, current: raw["current-context"] };
  } catch (error) {
    // The parser's whole message quotes the text, which holds credentials.
    const { reason = messageOf(error), mark } = error as { reason?: string; mark?: { line: number } };
    throw new PlinthError(`the kubeconfig is not valid: ${reason.replace(/[:"].*/s, "")}`, {
      source: file ? { file, line: mark && mark.line + 1 } : undefined,
    });
  }
}

/** The first file that has the name wins, as in kubectl. */
function pick<Entry extends { readonly name: string }>(
  files: readonly Kubeconfig[],
  noun: string,
  name: string,
  entriesOf: (file: Kubeconfig) => readonly Entry[],
): { entry: Entry; file: Kubeconfig } {
  for (const file of files) {
    const entry = entriesOf(file).find((candidate) => candidate.name === name);
    if (entry) return { entry, file };
  }
  const names = files.flatMap(entriesOf).map((entry) => entry.name);
  throw new PlinthError(`the kubeconfig has no ${noun} ${JSON.stringify(name)}`, {
    hint: didYouMean(name, names) ?? (names.length > 0 ? `It has: ${names.join(", ")}.` : undefined),
  });
}

/** Adds what the library does not read, or refuses it: acting with other rights than were asked for is not safe. */
function completeUser(user: User, { raw }: Kubeconfig): Access["user"] {
  const fields = raw.users?.find(({ name }) => name === user.name)?.user ?? {};
  const unsupported = UNSUPPORTED_USER_FIELDS.find((field) => fields[field]);
  if (unsupported) throw new PlinthError(`\`${unsupported}\` in a kubeconfig is not supported`);
  return typeof fields.tokenFile === "string" ? { ...user, tokenFile: fields.tokenFile } : user;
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
