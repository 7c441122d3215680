// The objects of one cluster, of any kind that its discovery lists.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { ValueMap } from "../../../model/value.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { type Address, at, groupOf, type Kind, listAt, textAt } from "../object.ts";
import { isBuiltIn } from "../scope.ts";
import type { Settings } from "../settings.ts";
import { isRefusal } from "./api-error.ts";
import { Connection, type Request } from "./connection.ts";
import { type ClusterHost, findAccess } from "./kubeconfig.ts";

export interface ServedKind extends Kind {
  readonly plural: string;
  readonly namespaced: boolean;
}

interface Listing {
  readonly kinds: Promise<ReadonlyMap<string, ServedKind>>;
  pending: boolean;
}

export class Cluster {
  readonly connection: Connection;
  /** That of the kubeconfig's context. */
  readonly namespace: string | undefined;
  readonly #listings = new Map<string, Listing>();
  #uid: Promise<string | undefined> | undefined;

  private constructor(connection: Connection, namespace: string | undefined) {
    this.connection = connection;
    this.namespace = namespace;
  }

  /** Reads the kubeconfig, and does not connect yet. */
  static async open(settings: Settings, host: ClusterHost): Promise<Cluster> {
    const access = await findAccess(settings, host);
    return new Cluster(new Connection(access, host), access.namespace);
  }

  /** Tells the cluster apart under any address: the UID of kube-system, unless the user may not read that. */
  uid(): Promise<string | undefined> {
    this.#uid ??= this.connection.request("/api/v1/namespaces/kube-system").then(
      (namespace) => textAt(namespace, "metadata.uid"),
      (error) => {
        if (isRefusal(error, 403, 404)) return undefined;
        this.#uid = undefined;
        throw error;
      },
    );
    return this.#uid;
  }

  /** A kind that is not found is asked for again each time, since a run may add it. */
  async tryFind({ apiVersion, kind }: Kind): Promise<ServedKind | undefined> {
    const known = this.#listings.get(apiVersion);
    const found = known && (await known.kinds.catch(() => undefined))?.get(kind);
    return found ?? (await this.#list(apiVersion)).get(kind);
  }

  /** For an object that exists: it outlives the version that it was made in. `undefined` means that the kind is gone. */
  async tryFindInAnyVersion(kind: Kind): Promise<ServedKind | undefined> {
    const exact = await this.tryFind(kind);
    if (exact) return exact;
    for (const apiVersion of await this.apiVersions()) {
      const found = groupOf(apiVersion) === groupOf(kind.apiVersion) && (await this.tryFind({ ...kind, apiVersion }));
      if (found) return found;
    }
    return undefined;
  }

  async notServed(kind: Kind): Promise<PlinthError> {
    const other = await this.tryFindInAnyVersion(kind);
    const siblings = await this.kindsIn(kind.apiVersion);
    const origin = isBuiltIn(kind)
      ? "It may have been removed from Kubernetes, or be newer than the cluster."
      : "If a CustomResourceDefinition adds it, depend on what installs that.";
    return new PlinthError(`the cluster serves no kind ${kind.kind} in ${kind.apiVersion}`, {
      hint: other ? `It serves that kind in ${other.apiVersion}.` : (didYouMean(kind.kind, siblings) ?? origin),
    });
  }

  async kindsIn(apiVersion: string): Promise<string[]> {
    return [...(await this.#list(apiVersion)).keys()];
  }

  async apiVersions(): Promise<string[]> {
    const answer = await this.connection.request("/apis");
    if (at(answer, "kind") !== "APIGroupList")
      throw new PlinthError(`${this.connection.server} does not answer like a Kubernetes API server`);
    const versions = listAt(answer, "groups").flatMap((group) => listAt(group, "versions"));
    return ["v1", ...versions.flatMap((version) => textAt(version, "groupVersion") ?? [])];
  }

  /** A request about one object; with an empty name, about the collection. */
  request(
    kind: ServedKind,
    { name, namespace }: Pick<Address, "name" | "namespace">,
    request?: Request,
  ): Promise<ValueMap> {
    const scope = kind.namespaced ? `/namespaces/${encodeURIComponent(namespace ?? "default")}` : "";
    const path = `${pathOf(kind.apiVersion)}${scope}/${kind.plural}${name && `/${encodeURIComponent(name)}`}`;
    return this.connection.request(path, request);
  }

  /** `undefined` if there is certainly no such object. */
  async get(address: Address, signal?: AbortSignal): Promise<ValueMap | undefined> {
    const kind = await this.tryFindInAnyVersion(address);
    try {
      return kind && (await this.request(kind, address, { signal }));
    } catch (error) {
      if (!isRefusal(error, 404)) throw error;
      if (textAt(error.body, "details.name")) return undefined;
      // The server missed the path rather than the object, so what was discovered is out of date.
      this.#listings.delete(kind?.apiVersion ?? "");
      const now = await this.tryFindInAnyVersion(address);
      return now && now.apiVersion !== kind?.apiVersion ? this.get(address, signal) : undefined;
    }
  }

  #list(apiVersion: string): Listing["kinds"] {
    const running = this.#listings.get(apiVersion);
    if (running?.pending) return running.kinds;
    const kinds = this.#discover(apiVersion).finally(() => {
      listing.pending = false;
    });
    const listing = { kinds, pending: true };
    this.#listings.set(apiVersion, listing);
    return kinds;
  }

  async #discover(apiVersion: string): Listing["kinds"] {
    const answer = await this.connection.request(pathOf(apiVersion)).catch((error) => {
      if (isRefusal(error, 404)) return {};
      throw error;
    });
    const kinds = new Map<string, ServedKind>();
    for (const resource of listAt(answer, "resources")) {
      const [plural = "/", kind = ""] = [textAt(resource, "name"), textAt(resource, "kind")];
      if (!plural.includes("/"))
        kinds.set(kind, { apiVersion, kind, plural, namespaced: at(resource, "namespaced") === true });
    }
    return kinds;
  }
}

const pathOf = (apiVersion: string): string => `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}`;
