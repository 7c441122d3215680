// The inputs and outputs of a Release, under the names that Pulumi gives them.
import { t } from "../../../sdk/package/builder.ts";
import type { Prior } from "../../../sdk/package/definition.ts";
import type { Values } from "../../../sdk/package/infer.ts";
import { chartValues, credential } from "../component-inputs.ts";

const text = t.string().optional();
const flag = t.boolean().optional().alsoOutput();
const unsupported = (advice: string): typeof flag =>
  flag.check((wanted) => (wanted ? `is not supported: ${advice}` : undefined));
const atLeast = (least: number) => (given: number) => (given < least ? `must be at least ${least}` : undefined);

export const RELEASE_NAME = /^(?=.{1,53}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

function nameFrom({ name, seed }: { readonly name: string; readonly seed: string }): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? ["release"];
  return `${words.join("-").slice(0, 44)}-${seed.slice(0, 8)}`;
}

export const releaseInputs = {
  chart: t.string().alsoOutput().describe("A path, REPO/NAME, a URL, or a name in `repositoryOpts.repo`."),
  name: t
    .string()
    .check((name) => (RELEASE_NAME.test(name) ? undefined : "must be at most 53 lower-case letters, digits, - and ."))
    .generated(nameFrom)
    .replaceOnChange()
    .alsoOutput(),
  namespace: text.replaceOnChange().describe("By default that of the provider."),
  version: text.describe("A version or a range. By default the latest."),
  values: chartValues.alsoOutput(),
  valueYamlFiles: t.list(t.asset()).optional().alsoOutput().describe("Merged in order, before `values`."),
  repositoryOpts: t
    .object({ repo: text, caFile: text, certFile: text, keyFile: text, username: credential, password: credential })
    .optional()
    .alsoOutput(),
  atomic: flag.describe("Roll a failed upgrade back, and uninstall a failed install."),
  skipAwait: flag.describe("Do not wait for the objects to become ready."),
  timeout: t.integer().check(atLeast(0)).optional().alsoOutput().describe("Seconds for each wait. By default 300."),
  maxHistory: t.integer().check(atLeast(0)).optional().alsoOutput(),
  description: text.alsoOutput(),
  keyring: text.alsoOutput(),
  postrender: text.alsoOutput().describe("For helm's --post-renderer."),
  allowNullValues: flag.describe("Pass on the nulls in `values`, which remove the chart's defaults."),
  cleanupOnFail: flag,
  createNamespace: flag,
  dependencyUpdate: flag,
  devel: flag,
  disableOpenapiValidation: flag,
  disableWebhooks: flag.describe("Do not run the chart's hooks."),
  forceUpdate: flag,
  plainHttp: flag,
  renderSubchartNotes: flag,
  replace: flag.describe("Install over a failed release of the same name."),
  resetValues: flag,
  reuseValues: flag,
  skipCrds: flag,
  takeOwnership: flag,
  verify: flag,
  waitForJobs: flag,
  disableCRDHooks: unsupported("use `skipCrds`"),
  lint: unsupported("run `helm lint`"),
  recreatePods: unsupported("change an annotation of the Pods"),
  compat: text.writeOnly().describe("Pulumi's SDKs set it. It has no effect."),
};

const note = t.any().optional().private();

export const releaseOutputs = {
  namespace: t.string(),
  version: t.string().describe("The chart's version."),
  status: t.object({
    name: t.string(),
    namespace: t.string(),
    revision: t.integer(),
    status: t.string(),
    chart: t.string(),
    version: t.string(),
    appVersion: text,
  }),
  resourceNames: t.map(t.list(t.string())).describe("The release's objects, by KIND.GROUP/API_VERSION."),
  drift: t.list(t.string()).describe("What the last refresh found changed by hand in the release's objects."),
  __cluster: note,
  __firstDeployed: note,
  /** Of a local chart's files. */
  __checksum: note,
  /** Whether the values came from files that are secret. */
  __secretFiles: note,
};

export type ReleaseInputs = Values<typeof releaseInputs>;
export type ReleaseOutputs = Values<typeof releaseOutputs>;
export type StoredRelease = Prior<typeof releaseInputs, typeof releaseOutputs>;
