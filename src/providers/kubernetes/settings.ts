import { t } from "../../sdk/package/builder.ts";
import type { Values } from "../../sdk/package/infer.ts";
import type { Type } from "../../sdk/package/type.ts";

/** How CI systems often hand a kubeconfig over. Taken for a path, it would be stored and shown. */
export const isBase64 = (text: string): boolean => /^[A-Za-z0-9+/]{200,}={0,2}\s*$/.test(text);

export const isKubeconfigText = (text: string): boolean => /^\s*\{|\n/.test(text.trimEnd()) || isBase64(text);

/** A setting of Pulumi's provider that is accepted only where it asks for what this one does anyway. */
function fixed(value: boolean, reason: string): Type<boolean, boolean, "optional"> {
  return t
    .boolean()
    .check((given) => (given === value ? undefined : `is not supported as ${given}: ${reason}`))
    .describe(`Only ${value} is supported: ${reason}.`)
    .optional();
}

function refused(reason: string): ReturnType<ReturnType<typeof t.any>["optional"]> {
  return t
    .any()
    .check(() => `is not supported: ${reason}`)
    .describe(`Not supported: ${reason}.`)
    .optional();
}

const kubeconfigPath = t.string().check((text) => (isKubeconfigText(text) ? "is not a path" : undefined));

export const settings = {
  // Contents hold credentials, so they are secret however they were given. A path is not.
  kubeconfig: t
    .union(kubeconfigPath, t.string().secret())
    .optional()
    .describe("The path or the contents of a kubeconfig. By default KUBECONFIG, or ~/.kube/config."),
  context: t.string().optional().describe("The kubeconfig's context. By default its current one."),
  cluster: t.string().optional().describe("The kubeconfig's cluster. By default that of the context."),
  namespace: t.string().optional().describe("For objects that name none. By default that of the context."),
  renderYamlToDirectory: t.string().optional().describe("Write objects to files in this folder, not to a cluster."),
  clusterIdentifier: t.string().optional().describe("Says which cluster this is: only a change to it means another."),
  enablePatchForce: t.boolean().optional().describe("Act as if every object had `pulumi.com/patchForce`."),
  upsertExistingObjects: t.boolean().optional().describe("Take over an object that exists, instead of failing."),
  suppressDeprecationWarnings: t.boolean().optional().describe("Do not show the server's deprecation warnings."),
  suppressHelmHookWarnings: t.boolean().optional().describe("Do not warn that a chart's hooks are left out."),
  enableServerSideApply: fixed(true, "objects are always applied on the server"),
  enableConfigMapMutable: fixed(true, "a ConfigMap is updated in place unless it has `replaceOnChanges`"),
  enableSecretMutable: fixed(true, "a Secret is updated in place unless it has `replaceOnChanges`"),
  deleteUnreachable: fixed(false, "`plinth state delete` forgets the objects of a cluster that is gone"),
  skipUpdateUnreachable: fixed(false, "an unreachable cluster is an error"),
  alwaysRender: fixed(false, "a refresh finds rendered files that are missing"),
  helmReleaseSettings: refused("helm reads its own variables, such as HELM_DRIVER"),
  kubeClientSettings: refused("--parallel limits the requests, and the server's 429 slows them"),
};

export type Settings = Values<typeof settings>;
