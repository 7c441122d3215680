// Renders a chart without installing it.
import { diagnosticsOf } from "../../../model/diagnostic.ts";
import { type AssetValue, isMap, type ValueMap } from "../../../model/value.ts";
import { toJson } from "../json.ts";
import { type Document, parseDocuments } from "../manifests/parse.ts";
import type { ClusterFacts } from "../manifests/reader.ts";
import { addressOf, annotationOf, CRD, describeObject, idOf, kindOf, mapAt } from "../object.ts";
import { captureRendering } from "./capture.ts";
import type { Flags, Helm } from "./command.ts";

export interface ChartSource {
  readonly version?: string | undefined;
  readonly devel?: boolean | undefined;
  readonly verify?: boolean | undefined;
  readonly plainHttp?: boolean | undefined;
  readonly keyring?: AssetValue | string | undefined;
  readonly repositoryOpts?:
    | ({ readonly repo?: string | undefined } & {
        readonly [File in "caFile" | "certFile" | "keyFile"]?: AssetValue | string | undefined;
      })
    | undefined;
}

/** The flags that say where a chart comes from. */
export async function sourceFlags(source: ChartSource, helm: Helm): Promise<Flags> {
  const pathOf = (file: AssetValue | string | undefined): Promise<string | undefined> | string =>
    typeof file === "string" ? file : helm.pathOf(file);
  const { repo, caFile, certFile, keyFile } = source.repositoryOpts ?? {};
  return {
    repo,
    version: source.version,
    devel: source.devel,
    verify: source.verify,
    "plain-http": source.plainHttp,
    keyring: await pathOf(source.keyring),
    "ca-file": await pathOf(caFile),
    "cert-file": await pathOf(certFile),
    "key-file": await pathOf(keyFile),
  };
}

export interface Rendering {
  readonly name: string;
  readonly chart: string;
  readonly flags: Flags;
  readonly values: ValueMap;
  readonly facts: ClusterFacts;
}

export const failureText = (error: unknown): string =>
  diagnosticsOf(error)
    .map(({ detail }) => detail ?? "")
    .join("\n");

/** The chart was rendered, and then the cluster did not know one of its kinds or would not show one of its objects. */
const UNCHECKABLE = /unable to build kubernetes objects|could not get information about the resource/;

/**
 * `lookup` needs a dry run on the server. There, helm 4 also insists that every kind is served, and ignores
 * `--api-versions`, so a chart that needs a CRD which is still to come is rendered both ways, and the two are joined.
 */
export async function template(helm: Helm, { name, chart, flags, values, facts }: Rendering): Promise<string> {
  const render = async (more: Flags, runner = helm): Promise<string> => {
    const text = await runner.run("template", { ...flags, ...more }, [name, chart], toJson(values));
    // Before the first document, helm reports on the charts that it has fetched.
    return text.slice(text.search(/^---$|$(?![\s\S])/m));
  };
  const planned = facts.plannedApiVersions ?? [];
  const told = { "kube-version": facts.version, "api-versions": [...(facts.apiVersions ?? []), ...planned] };
  if (!helm.hasCluster || !(await helm.isAtLeast(3, 13))) return render(told);
  if (!(await helm.isAtLeast(4))) return render({ ...told, "dry-run": "server" });

  const onServer = { "dry-run": "server", "take-ownership": true, "disable-openapi-validation": true };
  const live = await render(onServer).catch((error) => {
    if (planned.length === 0 && !UNCHECKABLE.test(failureText(error))) throw error;
  });
  if (live !== undefined && planned.length === 0) return live;
  const offline = await render(told);
  if (live !== undefined) return joined(objectsIn(live), offline, true);
  // Helm takes only one post-renderer.
  const looked = flags["post-renderer"]
    ? undefined
    : await captureRendering(helm, (more, runner) => render({ ...onServer, ...more }, runner));
  if (looked) return joined(looked, offline, planned.length > 0);
  helm.reader.warn(
    "the chart was rendered without `lookup`, because the cluster cannot show all of its kinds yet",
    "If it keeps a generated value by `lookup`, install the CRDs that it needs in an earlier run.",
  );
  return offline;
}

/** Only the rendering without the server has the `crds` folder, and what the chart adds for a planned kind. */
function joined(looked: readonly ValueMap[], offline: string, hasPlannedKinds: boolean): string {
  const nameOf = (object: ValueMap): string => `${kindOf(object)} ${idOf(addressOf(object))}`;
  const known = new Set(looked.map(nameOf));
  const others = objectsIn(offline).filter(
    (object) => !known.has(nameOf(object)) && (hasPlannedKinds || kindOf(object) === CRD),
  );
  return [...others, ...looked].map((object) => `---\n${toJson(object)}\n`).join("");
}

function objectsIn(text: string): ValueMap[] {
  return parseDocuments(text, { label: "the output of helm" }).flatMap(({ value }) => (isMap(value) ? [value] : []));
}

export const describeDocument = ({ value }: Document): string => describeObject(addressOf(mapAt({ value }, "value")));

/** The events that a document is a hook for. */
export const hookOf = ({ value }: Document): string | undefined =>
  isMap(value) ? annotationOf(value, "helm.sh/hook") : undefined;

export const isTest = (document: Document): boolean => /^\s*test[^,]*$/.test(hookOf(document) ?? "");
