// On the server, helm 4 renders a chart and then discards the result if the cluster lacks one of its kinds. A
// post-renderer comes in between, so one that copies its input gets the rendering, with what `lookup` found.
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { writeSecretFile } from "../../../host/secret-file.ts";
import { isMap, type ValueMap } from "../../../model/value.ts";
import { parseDocuments } from "../manifests/parse.ts";
import { mapAt, without } from "../object.ts";
import type { Flags, Helm } from "./command.ts";

const NAME = "plinth-capture";
const DONE = "# captured\n";
const FILE_ANNOTATION = "postrenderer.helm.sh/postrender-filename";

const PLUGIN = {
  apiVersion: "v1",
  type: "postrenderer/v1",
  name: NAME,
  version: "1.0.0",
  runtime: "subprocess",
  runtimeConfig: { platformCommand: [{ command: "/bin/sh" }] },
};

/** The objects and hooks of the templates, without the `crds` folder. `undefined` if helm did not get that far. */
export async function captureRendering(
  helm: Helm,
  render: (flags: Flags, helm: Helm) => Promise<unknown>,
): Promise<ValueMap[] | undefined> {
  const usual = (await helm.run("env", {}, ["HELM_PLUGINS"])).trim();
  const plugins = await mkdtemp(join(tmpdir(), "plinth-helm-"));
  const output = writeSecretFile("");
  try {
    await mkdir(join(plugins, NAME));
    await writeFile(join(plugins, NAME, "plugin.yaml"), JSON.stringify(PLUGIN));
    const script = join(plugins, NAME, "capture.sh");
    await writeFile(script, `{ command -p cat && printf '\\n%s' '${DONE}'; } > "$1"; exit 1\n`);
    const flags = { "post-renderer": NAME, "post-renderer-args": [script, output.path] };
    // The plugin always fails, which ends helm's run.
    await render(flags, helm.withVariables({ HELM_PLUGINS: [plugins, usual].join(delimiter) })).catch(() => {});
    const text = await readFile(output.path, "utf8");
    if (!text.endsWith(DONE)) return undefined;
    const values = parseDocuments(text, { label: "the output of helm" }).map(({ value }) => value);
    return values.filter(isMap).map(withoutFileAnnotation);
  } finally {
    output.remove();
    await rm(plugins, { recursive: true, force: true });
  }
}

function withoutFileAnnotation(object: ValueMap): ValueMap {
  const annotations = without(mapAt(object, "metadata.annotations"), FILE_ANNOTATION);
  const metadata = without(mapAt(object, "metadata"), "annotations");
  return { ...object, metadata: Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata };
}
