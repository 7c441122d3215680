// The inputs of the components that deploy manifests.
import { isAsset, isMap, type Value } from "../../model/value.ts";
import { someValue } from "../../model/value-walk.ts";
import { t } from "../../sdk/package/builder.ts";
import type { Values } from "../../sdk/package/infer.ts";

const text = t.string().optional();
const flag = t.boolean().optional();
const texts = t.map(t.string()).optional();

const target = t.object({
  kind: text,
  group: text,
  version: text,
  name: text,
  namespace: text,
  labels: texts,
  labelSelector: text,
  annotationSelector: text,
});

export const transformations = {
  namespace: text.describe("Moves every namespaced object to this namespace."),
  namePrefix: text.describe("Goes before each object's name, and before the references between them."),
  labels: texts.describe("Added to each object and Pod template. Selectors stay as they are."),
  annotations: texts.describe("Added to each object."),
  images: t
    .list(t.object({ name: t.string(), newName: text, newTag: text, digest: text }))
    .optional()
    .describe("Changes the images of containers."),
  patches: t
    .list(t.object({ target: target.optional(), patch: t.any() }))
    .optional()
    .describe("Each `patch` is a map to merge, a list of JSON Patch operations, or YAML text of either."),
};

export type Transformations = Values<typeof transformations>;

const shared = {
  ...transformations,
  resourcePrefix: text.describe("Starts the names of the child resources. By default the component's name."),
  skipAwait: flag.describe("Do not wait for the objects to become ready."),
  edited: t
    .list(t.any())
    .optional()
    .describe("Objects that stand in for those of the sources. The `transform` callback sets it."),
};

const defaultNamespace = text.describe("For objects that name no namespace. By default that of the provider.");

export const configGroupInputs = {
  ...shared,
  files: t.list(t.string()).optional().describe("Paths, globs and URLs of manifests."),
  yaml: text.describe("Manifests as text."),
  objs: t.list(t.any()).optional().describe("Manifests as objects."),
};

export const configFileInputs = { ...shared, file: t.string().describe("The path or URL of a manifest.") };

export const directoryInputs = {
  ...shared,
  directory: t.string().describe("A folder or git URL with a kustomization."),
  namespace: defaultNamespace,
};

const asset = t.asset().optional();
export const credential = text.check(() => "is not supported: log in with `helm repo add` or `helm registry login`");
const hasAsset = (value: Value): boolean => isMap(value) && someValue(value, isAsset);

export const chartValues = t
  .map(t.any())
  .check((values) => (hasAsset(values) ? "may not hold an asset: give the text" : undefined))
  .optional();

export const chartInputs = {
  ...shared,
  chart: t.string().describe("A path, REPO/NAME, a URL, or a name in `repositoryOpts.repo`."),
  name: text.describe("The release's name. By default the component's."),
  namespace: defaultNamespace,
  version: text,
  values: chartValues,
  valueYamlFiles: t.list(t.asset()).optional(),
  repositoryOpts: t
    .object({ repo: text, caFile: asset, certFile: asset, keyFile: asset, username: credential, password: credential })
    .optional(),
  postRenderer: t.object({ command: t.string(), args: t.list(t.string()).optional() }).optional(),
  dependencyUpdate: flag,
  devel: flag,
  verify: flag,
  keyring: asset,
  plainHttp: flag,
  skipCrds: flag,
  includeHooks: flag.check((wanted) => (wanted ? "is not supported" : undefined)),
};

export type ChartInputs = Values<typeof chartInputs>;
