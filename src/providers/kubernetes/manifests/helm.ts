// Manifests from the user's own `helm`.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fetchBytes } from "../../../host/http/download.ts";
import { type AssetValue, isMap, type ValueMap } from "../../../model/value.ts";
import type { ChartInputs } from "../component-inputs.ts";
import { toJson } from "../json.ts";
import { annotationOf } from "../object.ts";
import { NotKnownYet } from "./manifest.ts";
import { type Document, parseDocuments } from "./parse.ts";
import { knownInputs, type Reader } from "./reader.ts";
import { runTool } from "./tool.ts";

const CHART_INPUTS = [
  "chart",
  "name",
  "namespace",
  "version",
  "devel",
  "dependencyUpdate",
  "verify",
  "keyring",
  "plainHttp",
  "skipCrds",
  "repositoryOpts",
  "values",
  "valueYamlFiles",
  "postRenderer",
] as const;

export async function renderChart(inputs: ValueMap, reader: Reader): Promise<Document[]> {
  const chart = knownInputs<ChartInputs>(inputs, CHART_INPUTS);
  const facts = await reader.cluster?.facts();
  if (!facts) throw new NotKnownYet("a chart is rendered for a cluster, and the provider's settings are not known yet");
  // Values may be secret, so they go in private files and never on the command line.
  const scratch = await mkdtemp(join(tmpdir(), "plinth-helm-"));
  try {
    const flags = {
      ...(await chartFlags(chart, scratch, reader)),
      namespace: chart.namespace || facts.namespace,
      "kube-version": facts.version,
      "api-versions": facts.apiVersions,
    };
    const args = Object.entries(flags).flatMap(([name, value]) =>
      [value ?? []].flat().map((item) => `--${name}=${item}`),
    );
    let text = await runTool("helm", ["template", ...args, "--", chart.name || reader.name, chart.chart], reader);
    // Before the first document, helm reports on the charts that it has fetched.
    text = text.slice(text.search(/^---$|$(?![\s\S])/m));
    if (chart.postRenderer)
      text = await runTool(chart.postRenderer.command, chart.postRenderer.args ?? [], reader, text);
    const documents = parseDocuments(text, { label: `the output of helm for ${chart.chart}` });
    return withoutHooks(documents, facts.quietHooks ? () => {} : reader.warn);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function withoutHooks(documents: readonly Document[], warn: Reader["warn"]): Document[] {
  const hookOf = ({ value }: Document): string | undefined =>
    isMap(value) ? annotationOf(value, "helm.sh/hook") : undefined;
  const hooks = documents.filter((document) => !/^test/.test(hookOf(document) ?? "test")).length;
  if (hooks > 0)
    warn(`the chart's hooks are not run (it has ${hooks})`, "The provider's `suppressHelmHookWarnings` hides this.");
  return documents.filter((document) => hookOf(document) === undefined);
}

async function chartFlags(chart: ChartInputs, scratch: string, reader: Reader): Promise<Record<string, unknown>> {
  let count = 0;
  const save = async (content: string | Buffer): Promise<string> => {
    const path = join(scratch, String(count++));
    await writeFile(path, content, { mode: 0o600 });
    return path;
  };
  const pathOf = async (asset: AssetValue | undefined): Promise<string | undefined> => {
    const source = asset?.source;
    if (!source) return undefined;
    if ("path" in source) return resolve(reader.directory, source.path);
    return save("text" in source ? source.text : (await fetchBytes(source.uri, reader)).bytes);
  };
  const repository = chart.repositoryOpts ?? {};
  return {
    values: [...(await Promise.all((chart.valueYamlFiles ?? []).map(pathOf))), await save(toJson(chart.values ?? {}))],
    version: chart.version,
    devel: chart.devel,
    verify: chart.verify,
    keyring: await pathOf(chart.keyring),
    "dependency-update": chart.dependencyUpdate,
    "plain-http": chart.plainHttp,
    "include-crds": !chart.skipCrds,
    repo: repository.repo,
    "ca-file": await pathOf(repository.caFile),
    "cert-file": await pathOf(repository.certFile),
    "key-file": await pathOf(repository.keyFile),
  };
}
