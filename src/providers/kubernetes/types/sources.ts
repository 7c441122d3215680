// Where the schemas of kinds come from: a cluster's OpenAPI v3 documents, or files of CustomResourceDefinitions.
import { PlinthError } from "../../../model/diagnostic.ts";
import { isMap, type Value, type ValueMap } from "../../../model/value.ts";
import { isRefusal } from "../cluster/api-error.ts";
import { Cluster } from "../cluster/cluster.ts";
import type { ClusterHost } from "../cluster/kubeconfig.ts";
import { readManifestFiles } from "../manifests/files.ts";
import { type Manifest, manifestsOf } from "../manifests/manifest.ts";
import { problemAt } from "../manifests/parse.ts";
import type { Reader } from "../manifests/reader.ts";
import { API_VERSION, at, CRD, KIND, kindOf, listAt, mapAt, textAt, tokenOf, without } from "../object.ts";
import type { Settings } from "../settings.ts";
import { type Catalog, mergeCatalogs } from "./catalog.ts";

const GROUP_VERSION_KIND = "x-kubernetes-group-version-kind";

export async function catalogOfCluster(context: string | undefined, host: ClusterHost & Reader): Promise<Catalog> {
  const { connection } = await Cluster.open({ context } as Settings, host);
  const { signal } = host;
  try {
    const index = await connection.request("/openapi/v3", { signal });
    const paths = Object.keys(mapAt(index, "paths")).filter((path) => /^(api|apis\/\w[\w.-]*)\/v\w+$/.test(path));
    if (paths.length === 0) throw new PlinthError(`${connection.server} publishes no OpenAPI v3 documents`);
    const documents = paths.sort().map((path) =>
      connection.request(`/openapi/v3/${path}`, { signal }).catch((error) => {
        // An aggregated API that is down should not cost the user every other type.
        if (!isRefusal(error, 404, 503)) throw error;
        host.warn(`the cluster does not describe ${path} now, so its kinds are left out`);
        return {};
      }),
    );
    return mergeCatalogs((await Promise.all(documents)).map(catalogOfDocument));
  } finally {
    connection.close();
  }
}

/** Only what can be applied is a resource. That leaves out lists, reviews and subresources. */
function catalogOfDocument(document: ValueMap): Catalog {
  const applicable = Object.entries(mapAt(document, "paths"))
    .filter(([path]) => path.endsWith("/{name}"))
    .map(([, operations]) => tokenFor(at(operations, `patch.${GROUP_VERSION_KIND}`)));
  const schemas = mapAt(document, "components.schemas");
  const kinds = Object.entries(schemas).flatMap(([name, schema]) =>
    listAt(schema, GROUP_VERSION_KIND).flatMap((kind) => {
      const token = tokenFor(kind);
      return token && applicable.includes(token) ? [{ token, name, schema }] : [];
    }),
  );
  const whole = kinds.flatMap(({ name }) => [name, `${name}List`]);
  return {
    kinds: Object.fromEntries(kinds.map(({ token, schema }) => [token, schema])),
    schemas: without(schemas, ...whole),
  };
}

function tokenFor(named: Value | undefined): string | undefined {
  const apiVersion = [textAt(named, "group"), textAt(named, "version")].filter(Boolean).join("/");
  const kind = textAt(named, "kind") ?? "";
  return API_VERSION.test(apiVersion) && KIND.test(kind) ? tokenOf({ apiVersion, kind }) : undefined;
}

/** Other objects are skipped, so an operator's whole installation manifest will do. */
export async function catalogOfFiles(patterns: readonly string[], reader: Reader): Promise<Catalog> {
  const manifests = manifestsOf(await readManifestFiles(patterns, reader));
  const kinds = manifests.filter(({ object }) => kindOf(object) === CRD).flatMap(kindsDefinedBy);
  if (kinds.length === 0) throw new PlinthError("the files hold no CustomResourceDefinition with a served version");
  return { kinds: Object.fromEntries(kinds), schemas: {} };
}

function kindsDefinedBy({ object, origin }: Manifest): [string, Value][] {
  if (object.apiVersion !== "apiextensions.k8s.io/v1")
    throw problemAt(origin, `${object.apiVersion} is not supported`, "Use the definition for apiextensions.k8s.io/v1.");
  const [group, kind = null] = [textAt(object, "spec.group"), at(object, "spec.names.kind")];
  const served = listAt(object, "spec.versions").filter((version) => at(version, "served") !== false);
  return served.map((version) => {
    const token = group && textAt(version, "name") && tokenFor({ group, kind, version: at(version, "name") ?? null });
    if (!token)
      throw problemAt(origin, "this definition lacks a valid `spec.group`, `spec.names.kind` or version name");
    const schema = at(version, "schema.openAPIV3Schema");
    if (!isMap(schema)) throw problemAt(origin, `the version ${at(version, "name")} has no \`schema.openAPIV3Schema\``);
    return [token, schema];
  });
}
