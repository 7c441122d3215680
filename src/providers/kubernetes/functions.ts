// The package's functions, which serve components that run in the program.
import { PlinthError } from "../../model/diagnostic.ts";
import type { ValueMap } from "../../model/value.ts";
import { t } from "../../sdk/package/builder.ts";
import { defineMembers } from "../../sdk/package/define.ts";
import { validate } from "../module/call.ts";
import type { Client } from "./client.ts";
import { chartInputs, directoryInputs } from "./component-inputs.ts";
import { addressOf, mapAt, textAt } from "./object.ts";
import type { settings } from "./settings.ts";

const define = defineMembers<Client, typeof settings>();

export const decode = define.function({
  token: "kubernetes:yaml:decode",
  description: "Parses manifests. The ConfigGroup and ConfigFile inside Pulumi's SDKs call it.",
  inputs: { text: t.string(), defaultNamespace: t.string().optional() },
  outputs: { result: t.list(t.any()).secretWith("text") },
  async invoke({ text, defaultNamespace }, { client }) {
    const { parseDocuments } = await import("./manifests/parse.ts");
    const result: ValueMap[] = [];
    for (const { value } of parseDocuments(text, { label: "the manifest" })) {
      const object = mapAt({ value }, "value");
      const open = defaultNamespace && textAt(object, "kind") && !textAt(object, "metadata.namespace");
      const placed = open && (await client.isNamespaced(addressOf(object))) !== false;
      result.push(
        placed ? { ...object, metadata: { ...mapAt(object, "metadata"), namespace: defaultNamespace } } : object,
      );
    }
    return { result };
  },
});

export const render = define.function({
  description: "The objects of a Directory or a Chart with these inputs, for the `transform` callback.",
  inputs: { source: t.enum("Directory", "Chart"), name: t.string(), inputs: t.map(t.any()) },
  outputs: { objects: t.list(t.any()) },
  async invoke({ source, name, inputs }, context) {
    const { loadManifests } = await import("./manifests/source.ts");
    const { readerFor } = await import("./manifests/reader.ts");
    const checked = validate(inputs, source === "Chart" ? chartInputs : directoryInputs, { noun: "input" });
    return { objects: (await loadManifests(source, checked, readerFor(name, context))).map(({ object }) => object) };
  },
});

const SUCCESSORS = new Map([
  ["kubernetes:helm:template", "kubernetes:helm.sh/v4:Chart"],
  ["kubernetes:kustomize:directory", "kubernetes:kustomize/v2:Directory"],
]);

export function refuseOlder(token: string): undefined {
  const successor = SUCCESSORS.get(token);
  if (successor) throw new PlinthError(`${token} is not supported`, { hint: `Use ${successor}.` });
}
