// A function cannot travel to the provider, so with a `transform` the program reads the manifests, and hands over the result.
import { PlinthError } from "../../model/diagnostic.ts";
import { valueAt } from "../../model/property-path.ts";
import { copySecretMarks } from "../../model/secrecy.ts";
import type { Urn } from "../../model/urn.ts";
import { UNKNOWN, type Value, type ValueMap } from "../../model/value.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import { deserializeInputs, outputOfValue } from "../../sdk/from-value.ts";
import { invokeOutput } from "../../sdk/invoke.ts";
import { getRootDirectory } from "../../sdk/metadata.ts";
import { warn } from "../../sdk/namespaces/log.ts";
import type { ComponentResourceOptions } from "../../sdk/options.ts";
import type { Output } from "../../sdk/output-types.ts";
import { listProviders } from "../../sdk/resource-state.ts";
import { serializeInputs } from "../../sdk/to-value.ts";
import { SecretGuard } from "../module/secret-guard.ts";
import type { ObjectData } from "./kubernetes-object.ts";
import { type Manifest, manifestsOf, NotKnownYet, withSecrets } from "./manifests/manifest.ts";
import { describeOrigin } from "./manifests/parse.ts";
import { listed, loadManifests, type SourceName } from "./manifests/source.ts";
import { without } from "./object.ts";

/** Change the object in place, or return what stands in for it: an object, a list of them, or `null` to drop it. */
// biome-ignore lint/suspicious/noConfusingVoidType: a callback that edits in place needs no return statement
export type ManifestTransform = (object: ObjectData) => ObjectData | readonly ObjectData[] | null | void;

interface Request {
  readonly source: SourceName;
  readonly name: string;
  readonly args: object;
  readonly options: ComponentResourceOptions | undefined;
}

export async function editedObjects(request: Request, transform: ManifestTransform): Promise<Output<unknown[]>> {
  if (typeof transform !== "function") throw new PlinthError("`transform` must be a function");
  const { inputs, inputDependencies } = await serializeInputs(request.args, `${request.source} "${request.name}"`);
  const dependencies = [...inputDependencies.values()].flat();
  try {
    const manifests = await load(request, inputs);
    if (manifests.some(({ object }) => containsUnknown(object))) return outputOfValue(UNKNOWN, dependencies);
    const guard = new SecretGuard([without(inputs, "objs", "yaml")], [], request.name);
    const edits = await Promise.all(manifests.map((manifest) => edit(manifest, transform, guard)));
    return outputOfValue(
      edits.flatMap(({ objects }) => objects),
      [...dependencies, ...edits.flatMap(({ urns }) => urns)],
    );
  } catch (error) {
    if (!(error instanceof NotKnownYet)) throw error;
    return outputOfValue(UNKNOWN, dependencies);
  }
}

/** What the callback puts in may be an `Output`. */
async function edit(
  manifest: Manifest,
  transform: ManifestTransform,
  guard: SecretGuard,
): Promise<{ objects: Value[]; urns: Urn[] }> {
  const returned = transform(manifest.object as unknown as ObjectData);
  const origin = { label: `what \`transform\` made of ${describeOrigin(manifest.origin)}` };
  const { inputs, inputDependencies } = await serializeInputs(
    { objects: [returned === undefined ? manifest.object : returned].flat() },
    origin.label,
  );
  const made = manifestsOf((inputs.objects as Value[]).flat().map((value) => ({ value, origin })));
  const objects = made.map((result) => {
    const marks = withSecrets({ ...result, marks: manifest.marks }, (values) => guard.mark(values));
    return copySecretMarks(marks, withSecrets(result));
  });
  return { objects, urns: [...inputDependencies.values()].flat() };
}

/** Files are read here, which needs no cluster. Tools are run by the provider, which knows the cluster and their environment. */
async function load({ source, name, options }: Request, inputs: ValueMap): Promise<Manifest[]> {
  if (source === "ConfigGroup" || source === "ConfigFile") {
    const host = { directory: getRootDirectory(), environment: process.env };
    return loadManifests(source, inputs, { ...host, name, warn: (message) => void warn(message) });
  }
  const given = [options?.provider ?? [], listProviders(options?.providers)].flat();
  const provider = given.find((candidate) => candidate.getPackage() === "kubernetes");
  const args = { source, name, inputs: deserializeInputs({ inputs }) };
  const result = invokeOutput("kubernetes:index:render", args, { provider, parent: options?.parent });
  const { inputs: rendered } = await serializeInputs({ result }, `the manifests of ${source} "${name}"`);
  const objects = valueAt(rendered, ["result", "objects"]);
  if (objects === undefined) throw new NotKnownYet();
  return manifestsOf(listed("objects", objects));
}
