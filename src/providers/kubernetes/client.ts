import { resolve } from "node:path";
import type { Place } from "../../model/provider.ts";
import type { ValueMap } from "../../model/value.ts";
import type { Cluster } from "./cluster/cluster.ts";
import type { Access, ClusterHost } from "./cluster/kubeconfig.ts";
import type { ClusterFacts } from "./manifests/reader.ts";
import { at, type Kind, listAt, textAt } from "./object.ts";
import { PlannedFiles } from "./planned-files.ts";
import { knownScope } from "./scope.ts";
import type { Settings } from "./settings.ts";

/** What one configuration of the provider works with. */
export class Client {
  readonly settings: Settings;
  /** Set if objects go to files, in which case no cluster is ever asked. */
  readonly renderFolder: string | undefined;
  /** CustomResourceDefinitions that this run makes or changes, by the kind that each defines. */
  readonly plannedCrds = new Map<string, ValueMap>();
  readonly plannedFiles = new PlannedFiles();
  readonly #host: ClusterHost;
  #cluster: Promise<Cluster> | undefined;

  constructor(settings: Settings, { directory, environment, log }: ClusterHost) {
    this.settings = settings;
    this.renderFolder = settings.renderYamlToDirectory ? resolve(directory, settings.renderYamlToDirectory) : undefined;
    this.#host = { directory, environment, log };
  }

  cluster(): Promise<Cluster> {
    this.#cluster ??= import("./cluster/cluster.ts").then(({ Cluster }) => Cluster.open(this.settings, this.#host));
    return this.#cluster;
  }

  async defaultNamespace(): Promise<string> {
    return this.settings.namespace || (!this.renderFolder && (await this.cluster()).namespace) || "default";
  }

  /** `undefined` for a kind that is neither served nor planned. */
  async isNamespaced(kind: Kind): Promise<boolean | undefined> {
    const served = this.renderFolder ? undefined : await (await this.cluster()).tryFind(kind);
    return served?.namespaced ?? knownScope(kind, this.plannedCrds);
  }

  async facts(): Promise<ClusterFacts> {
    const configured = { namespace: await this.defaultNamespace(), quietHooks: this.settings.suppressHelmHookWarnings };
    if (this.renderFolder) return configured;
    const cluster = await this.cluster();
    const [about, versions] = await Promise.all([cluster.connection.request("/version"), cluster.apiVersions()]);
    // Charts ask for kinds too. An aggregated API that is down has none to offer.
    const kinds = await Promise.all(versions.map((version) => cluster.kindsIn(version).catch(() => [])));
    const apiVersions = versions.flatMap((version, index) => [
      version,
      ...(kinds[index] ?? []).map((kind) => `${version}/${kind}`),
    ]);
    const planned = [...this.plannedCrds.values()].flatMap(apiVersionsOf);
    const plannedApiVersions = planned.filter((version) => !apiVersions.includes(version));
    return { ...configured, version: textAt(about, "gitVersion"), apiVersions, plannedApiVersions };
  }

  /** For a program that talks to the cluster itself. `undefined` if objects go to files. */
  async access(): Promise<Access | undefined> {
    if (this.renderFolder) return undefined;
    return (await import("./cluster/kubeconfig.ts")).findAccess(this.settings, this.#host);
  }

  async close(): Promise<void> {
    (await this.#cluster?.catch(() => undefined))?.connection.close();
  }
}

/** As a chart asks for them: each served version, alone and with the kind. */
function apiVersionsOf(crd: ValueMap): string[] {
  return listAt(crd, "spec.versions")
    .filter((version) => at(version, "served") !== false)
    .map((version) => `${textAt(crd, "spec.group")}/${textAt(version, "name")}`)
    .flatMap((version) => [version, `${version}/${textAt(crd, "spec.names.kind")}`]);
}

/** Credentials say nothing about the place. The address does, and where that differs, the cluster's own identity. */
export async function comparePlaces(prior: Settings, next: Settings, host: ClusterHost): Promise<Place> {
  const [before, after] = [new Client(prior, host), new Client(next, host)];
  if (before.renderFolder || after.renderFolder)
    return before.renderFolder === after.renderFolder ? "same" : "different";
  if (prior.clusterIdentifier && next.clusterIdentifier)
    return prior.clusterIdentifier === next.clusterIdentifier ? "same" : "different";
  try {
    const now = await after.cluster();
    const then = await before.cluster().catch(() => undefined);
    if (then?.connection.server === now.connection.server) return "same";
    const [old, current] = await Promise.all([then?.uid().catch(() => undefined), now.uid()]);
    if (!old || !current) return "unsure";
    return old === current ? "same" : "different";
  } finally {
    await Promise.all([before.close(), after.close()]);
  }
}
