// What the four components differ in: where their documents come from.
import { isList, isSecret, secretOf, unwrapSecret, type Value, type ValueMap } from "../../../model/value.ts";
import { readManifestFile, readManifestFiles } from "./files.ts";
import { renderChart } from "./helm.ts";
import { type Manifest, manifestsOf, NotKnownYet } from "./manifest.ts";
import { type Document, parseDocuments } from "./parse.ts";
import { knownInputs, type Reader } from "./reader.ts";
import { runTool } from "./tool.ts";

export type SourceName = "ConfigGroup" | "ConfigFile" | "Directory" | "Chart";

const SOURCES: Record<SourceName, (inputs: ValueMap, reader: Reader) => Promise<Document[]>> = {
  async ConfigGroup(inputs, reader) {
    const { files = [], yaml = "" } = knownInputs<{ files?: string[]; yaml?: string }>(inputs, ["files", "yaml"]);
    const given = listed("objs", inputs.objs);
    const typed = parseDocuments(yaml, { label: "`yaml`" });
    const marked = isSecret(inputs.yaml)
      ? typed.map(({ value, origin }) => ({ value: secretOf(value), origin }))
      : typed;
    return [...(await readManifestFiles(files, reader)), ...marked, ...given];
  },
  ConfigFile: (inputs, reader) => readManifestFile(knownInputs<{ file: string }>(inputs, ["file"]).file, reader),
  async Directory(inputs, reader) {
    const { directory } = knownInputs<{ directory: string }>(inputs, ["directory"]);
    // As in Pulumi, a kustomization may use charts, and files outside its folder.
    const args = ["build", "--load-restrictor=LoadRestrictionsNone", "--enable-helm", "--", directory];
    const text = await runTool("kustomize", args, reader);
    return parseDocuments(text, { label: `the output of kustomize for ${directory}` });
  },
  Chart: renderChart,
};

export function listed(name: string, input: Value | undefined): Document[] {
  const items = unwrapSecret(input) ?? [];
  if (!isList(items)) throw new NotKnownYet(`its input \`${name}\` is not known yet`);
  return items.map((item, index) => ({
    value: isSecret(input) ? secretOf(item) : item,
    origin: { label: `\`${name}[${index}]\`` },
  }));
}

export async function loadManifests(source: SourceName, inputs: ValueMap, reader: Reader): Promise<Manifest[]> {
  return manifestsOf(
    inputs.edited === undefined ? await SOURCES[source](inputs, reader) : listed("edited", inputs.edited),
  );
}
