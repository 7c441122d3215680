// Manifests from the user's own `helm`.
import type { ValueMap } from "../../../model/value.ts";
import type { ChartInputs } from "../component-inputs.ts";
import { Helm } from "../helm/command.ts";
import { describeDocument, hookOf, isTest, sourceFlags, template } from "../helm/template.ts";
import { mergeValues, valuesInFiles } from "../helm/values.ts";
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
  const values = mergeValues(await valuesInFiles(chart.valueYamlFiles, reader), chart.values ?? {});
  let text = await Helm.with(reader, async (helm) => {
    const flags = {
      ...(await sourceFlags(chart, helm)),
      namespace: chart.namespace || facts.namespace,
      "dependency-update": chart.dependencyUpdate,
      "include-crds": !chart.skipCrds,
    };
    return template(helm, { name: chart.name || reader.name, chart: chart.chart, flags, values, facts });
  });
  if (chart.postRenderer) text = await runTool(chart.postRenderer.command, chart.postRenderer.args ?? [], reader, text);
  const documents = parseDocuments(text, { label: `the output of helm for ${chart.chart}` });
  return withoutHooks(documents, facts.quietHooks ? () => {} : reader.warn);
}

function withoutHooks(documents: readonly Document[], warn: Reader["warn"]): Document[] {
  const hooks = documents
    .filter((document) => hookOf(document) !== undefined && !isTest(document))
    .map((document) => `${describeDocument(document)} (${hookOf(document)})`);
  if (hooks.length > 0) {
    warn(
      `the chart's hooks are left out, and it may not work without them: ${hooks.join(", ")}`,
      "A Release (kubernetes:helm.sh/v3:Release) runs them. The provider's `suppressHelmHookWarnings` hides this.",
    );
  }
  return documents.filter((document) => hookOf(document) === undefined);
}
