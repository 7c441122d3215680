import { outputOfValue } from "../../sdk/from-value.ts";
import type { Input } from "../../sdk/output-types.ts";
import { t } from "../../sdk/package/builder.ts";
import type { ComponentContext } from "../../sdk/package/context.ts";
import { defineMembers, definePackage } from "../../sdk/package/define.ts";
import { Client, comparePlaces } from "./client.ts";
import { chartInputs, configFileInputs, configGroupInputs, directoryInputs } from "./component-inputs.ts";
import { decode, refuseOlder, render } from "./functions.ts";
import { release } from "./helm/definition.ts";
import type { KubernetesObject } from "./kubernetes-object.ts";
import type { SourceName } from "./manifests/source.ts";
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
  resources: { Release: release },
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
  fallback: { resource: objectResource, function: refuseOlder },
});
