import { PlinthError } from "../../model/diagnostic.ts";
import type { ValueMap } from "../../model/value.ts";
import { outputOfValue } from "../../sdk/from-value.ts";
import type { Input } from "../../sdk/output-types.ts";
import { t } from "../../sdk/package/builder.ts";
import type { ComponentContext } from "../../sdk/package/context.ts";
import { defineMembers, definePackage } from "../../sdk/package/define.ts";
import { validate } from "../module/call.ts";
import { Client, comparePlaces } from "./client.ts";
import { chartInputs, configFileInputs, configGroupInputs, directoryInputs } from "./component-inputs.ts";
import type { KubernetesObject } from "./kubernetes-object.ts";
import type { SourceName } from "./manifests/source.ts";
import { addressOf, mapAt, textAt } from "./object.ts";
import { objectResource } from "./resource/definition.ts";
import { markSecrets } from "./secrecy.ts";
import { settings } from "./settings.ts";

const define = defineMembers<Client, typeof settings>();
const outputs = {
  resources: t.list(t.resource<KubernetesObject>()).describe("The objects, each after those that it needs."),
};

type Construct = (
  inputs: unknown,
  context: ComponentContext<Client, unknown>,
) => Promise<{ resources: Input<KubernetesObject[]> }>;

function constructFrom(source: SourceName): Construct {
  return async (_, context) => {
    const resources = await (await import("./manifests/group.ts")).constructGroup(source, context);
    return { resources: Array.isArray(resources) ? resources : outputOfValue<KubernetesObject[]>(resources) };
  };
}

const decode = define.function({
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

const render = define.function({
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

export const kubernetes = definePackage({
  name: "kubernetes",
  description: "Kubernetes objects of any kind, and groups of them from manifests, kustomize and helm.",
  config: settings,
  checkConfig({ renderYamlToDirectory, ...others }, report) {
    for (const name of ["context", "cluster"] as const) {
      // Not `kubeconfig`, which Pulumi's SDKs fill in from the environment.
      if (renderYamlToDirectory && others[name]) report(name, "cannot be set beside `renderYamlToDirectory`");
    }
  },
  diffConfig: comparePlaces,
  configure: (config, host) => new Client(config, host),
  close: (client) => client.close(),
  components: {
    ConfigGroup: define.component({
      token: "kubernetes:yaml/v2:ConfigGroup",
      inputs: configGroupInputs,
      outputs,
      markSecrets,
      construct: constructFrom("ConfigGroup"),
    }),
    ConfigFile: define.component({
      token: "kubernetes:yaml/v2:ConfigFile",
      inputs: configFileInputs,
      outputs,
      markSecrets,
      construct: constructFrom("ConfigFile"),
    }),
    Directory: define.component({
      token: "kubernetes:kustomize/v2:Directory",
      inputs: directoryInputs,
      outputs,
      markSecrets,
      construct: constructFrom("Directory"),
    }),
    Chart: define.component({
      token: "kubernetes:helm.sh/v4:Chart",
      inputs: chartInputs,
      outputs,
      markSecrets,
      construct: constructFrom("Chart"),
    }),
  },
  functions: { decode, render },
  fallback: {
    resource: objectResource,
    function(token) {
      const successor = SUCCESSORS.get(token);
      if (successor) throw new PlinthError(`${token} is not supported`, { hint: `Use ${successor}.` });
      return undefined;
    },
  },
});
