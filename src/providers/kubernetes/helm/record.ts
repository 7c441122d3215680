// What helm knows of a release, and what is remembered of it.
import { createHash } from "node:crypto";
import { diagnosticsOf, PlinthError } from "../../../model/diagnostic.ts";
import { tryParseJson } from "../../../model/json-text.ts";
import { isMap, secretOf, type Value, type ValueMap } from "../../../model/value.ts";
import { SecretGuard } from "../../module/secret-guard.ts";
import { type Document, parseDocuments } from "../manifests/parse.ts";
import { readerFor } from "../manifests/reader.ts";
import { addressOf, groupKind, idOf, listAt, mapAt, numberAt, textAt } from "../object.ts";
import { type Context, clusterHolding } from "../resource/record.ts";
import { Helm } from "./command.ts";
import type { ReleaseInputs, ReleaseOutputs, StoredRelease } from "./schema.ts";
import { failureText, hookOf } from "./template.ts";
import { mergeValues, valuesInFiles, withoutNulls } from "./values.ts";

export interface Place {
  readonly name: string;
  readonly namespace: string;
}

export interface LiveRelease extends Place {
  readonly revision: number;
  readonly status: string;
  readonly chart: string;
  readonly version: string;
  readonly appVersion: string | undefined;
  readonly firstDeployed: string | undefined;
  /** The value of {@link AUTHOR_LABEL}. */
  readonly author: string | undefined;
  /** Helm 4 goes on applying a release as it was installed: on the server, or as helm 3 did. */
  readonly serverSide: boolean;
  readonly values: ValueMap;
  /** Its objects and hooks. */
  readonly documents: readonly Document[];
}

export const AUTHOR_LABEL = "plinth-author";

/** Helm copies labels to later revisions, so the mark names the revision as well as the resource. */
export const authorMark = ({ urn }: Context, revision: number): string =>
  `${createHash("sha256").update(urn).digest("hex").slice(0, 12)}-${revision}`;

export const isOurs = (live: LiveRelease, context: Context): boolean =>
  live.author === authorMark(context, live.revision);

export function placeOf({ id }: StoredRelease): Place {
  const [namespace = "", name = ""] = id.split("/");
  return { name, namespace };
}

/** With a `prior`, it first makes sure that the kubeconfig still leads to the release's cluster. */
export async function withHelm<T>(
  context: Context,
  prior: StoredRelease | undefined,
  work: (helm: Helm) => Promise<T>,
): Promise<T> {
  if (context.client.renderFolder)
    throw new PlinthError("a provider with `renderYamlToDirectory` cannot make a release", { hint: "Use a Chart." });
  if (prior) {
    const inputs = { apiVersion: "v1", kind: "Namespace", metadata: { name: "kube-system" } };
    const outputs = { __cluster: prior.outputs.__cluster ?? null, metadata: { uid: "" } };
    await clusterHolding({ id: prior.id, inputs, outputs }, context);
  }
  return Helm.with(readerFor(context.name, context), work);
}

/** The latest revision, unless one is named. `undefined` if there is certainly none. */
export async function findRelease(helm: Helm, place: Place, revision?: number): Promise<LiveRelease | undefined> {
  const { name, namespace } = place;
  const ask = async (command: string, revision: number | undefined): Promise<Value | undefined> =>
    tryParseJson<Value>(await helm.run(command, { namespace, revision, output: "json" }, [name]));
  const release = await ask("status", revision).catch((error) => {
    if (/release: not found/.test(failureText(error))) return null;
    throw error;
  });
  if (release === null) return undefined;
  if (!isMap(release)) throw new PlinthError("`helm status` did not answer in JSON");
  const metadata = await ask("get metadata", numberAt(release, "version"));
  const manifests = [release, ...listAt(release, "hooks")].map((part) => textAt(part, "manifest") ?? "");
  return {
    name,
    namespace,
    revision: numberAt(release, "version"),
    status: textAt(release, "info.status") ?? "unknown",
    firstDeployed: textAt(release, "info.first_deployed"),
    chart: textAt(metadata, "chart") ?? "",
    version: textAt(metadata, "version") ?? "",
    appVersion: textAt(metadata, "appVersion"),
    author: textAt(metadata, `labels.${AUTHOR_LABEL}`),
    serverSide: textAt(metadata, "applyMethod") === "ssa",
    values: mapAt(release, "config"),
    documents: manifests.flatMap((text) => parseDocuments(text, { label: `the manifest of the release ${name}` })),
  };
}

/** `helm uninstall --keep-history` leaves a record of a release that is gone. */
export async function findInstalled(helm: Helm, place: Place): Promise<LiveRelease | undefined> {
  const live = await findRelease(helm, place);
  return live?.status === "uninstalled" ? undefined : live;
}

export interface ReleaseState {
  readonly id: string;
  readonly outputs: ReleaseOutputs;
}

export async function stateOf(live: LiveRelease, checksum: Value | undefined, context: Context): Promise<ReleaseState> {
  const { name, namespace, revision, status, chart, version, appVersion } = live;
  const resourceNames: Record<string, string[]> = {};
  for (const document of live.documents) {
    if (!isMap(document.value) || hookOf(document) !== undefined) continue;
    const address = addressOf(document.value);
    const key = `${groupKind(address)}/${address.apiVersion}`;
    resourceNames[key] = [...(resourceNames[key] ?? []), idOf(address)];
  }
  const cluster = await context.client.cluster();
  const outputs = {
    namespace,
    version,
    status: { name, namespace, revision, status, chart, version, appVersion },
    resourceNames,
    drift: [],
    __cluster: { server: cluster.connection.server, uid: (await cluster.uid()) ?? null },
    __firstDeployed: live.firstDeployed,
    __checksum: checksum,
    __secretFiles: context.isSecret("valueYamlFiles"),
  };
  return { id: idOf(live), outputs };
}

/** The values that the release has once the inputs are applied to `live`. */
export async function valuesOf(inputs: Partial<ReleaseInputs>, helm: Helm, live?: LiveRelease): Promise<ValueMap> {
  const kept = inputs.reuseValues && !inputs.resetValues ? (live?.values ?? {}) : {};
  const given = inputs.values ?? {};
  const filed = await valuesInFiles(inputs.valueYamlFiles, helm.reader);
  return [kept, filed, inputs.allowNullValues ? given : withoutNulls(given)].reduce(mergeValues);
}

/** The engine knows a secret file only as a whole, and helm may quote one of its values. */
export function hidingFiles(error: unknown, values: ValueMap, context: Context): unknown {
  if (!context.isSecret("valueYamlFiles")) return error;
  const guard = new SecretGuard([{ values: secretOf(values) }], [], context.name);
  return new PlinthError(diagnosticsOf(error).map((diagnostic) => guard.redactDiagnostic(diagnostic)));
}
