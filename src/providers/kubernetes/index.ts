// `plinth/kubernetes`: single objects, and groups of them from manifests, kustomize and helm.
import type { ComponentResourceOptions } from "../../sdk/options.ts";
import type { ManifestTransform } from "./callback.ts";
import { kubernetes } from "./definition.ts";
import { serveObjectReferences } from "./kubernetes-object.ts";
import type { SourceName } from "./manifests/source.ts";

export { KubernetesObject, type KubernetesObjectArgs, type ObjectData, type ObjectMeta } from "./kubernetes-object.ts";
export type { ManifestTransform };

serveObjectReferences();

type ArgsOf<Name extends SourceName> = Omit<
  NonNullable<ConstructorParameters<(typeof kubernetes)[Name]>[1]>,
  "edited"
> & {
  /** Edits, drops or adds objects, before the other transformations. */
  readonly transform?: ManifestTransform;
};

function inputsOf<Args extends { readonly transform?: ManifestTransform }>(
  source: SourceName,
  name: string,
  given: Args,
  options: ComponentResourceOptions | undefined,
): Omit<Args, "transform"> {
  if (given?.transform === undefined) return given;
  const { transform, ...args } = given;
  const edited = import("./callback.ts").then(({ editedObjects }) =>
    editedObjects({ source, name, args, options }, transform),
  );
  return { ...args, edited };
}

export type ConfigGroupArgs = ArgsOf<"ConfigGroup">;

/** The objects in manifest files, text and values, each a resource of its own. */
export class ConfigGroup extends kubernetes.ConfigGroup {
  constructor(name: string, args: ConfigGroupArgs, opts?: ComponentResourceOptions) {
    super(name, inputsOf("ConfigGroup", name, args, opts), opts);
  }
}

export type ConfigFileArgs = ArgsOf<"ConfigFile">;

/** The objects in one manifest file or URL. */
export class ConfigFile extends kubernetes.ConfigFile {
  constructor(name: string, args: ConfigFileArgs, opts?: ComponentResourceOptions) {
    super(name, inputsOf("ConfigFile", name, args, opts), opts);
  }
}

export type DirectoryArgs = ArgsOf<"Directory">;

/** The objects that `kustomize build` makes of a folder. */
export class Directory extends kubernetes.Directory {
  constructor(name: string, args: DirectoryArgs, opts?: ComponentResourceOptions) {
    super(name, inputsOf("Directory", name, args, opts), opts);
  }
}

export type ChartArgs = ArgsOf<"Chart">;

/** The objects that `helm template` makes of a chart. No Helm release is made. */
export class Chart extends kubernetes.Chart {
  constructor(name: string, args: ChartArgs, opts?: ComponentResourceOptions) {
    super(name, inputsOf("Chart", name, args, opts), opts);
  }
}

/** A Helm release, which the `helm` on PATH installs, upgrades and uninstalls, with its hooks. */
export const Release: typeof kubernetes.Release = kubernetes.Release;
export type Release = InstanceType<typeof Release>;
export type ReleaseArgs = NonNullable<ConstructorParameters<typeof Release>[1]>;

/** A cluster and the way to reach it. */
export const Provider: typeof kubernetes.Provider = kubernetes.Provider;
export type Provider = InstanceType<typeof Provider>;
export type ProviderArgs = NonNullable<ConstructorParameters<typeof Provider>[1]>;
