// What is available while manifests are read, which happens in the provider or, for a callback, in the program.
import { reveal } from "../../../model/secrecy.ts";
import type { ValueMap } from "../../../model/value.ts";
import { containsUnknown } from "../../../model/value-walk.ts";
import type { HandlerContext, PackageHost } from "../../../sdk/package/context.ts";
import type { Access } from "../cluster/kubeconfig.ts";
import { NotKnownYet } from "./manifest.ts";

/** What a chart is rendered for. */
export interface ClusterFacts {
  readonly quietHooks?: boolean;
  readonly namespace: string;
  readonly version?: string;
  readonly apiVersions?: readonly string[];
  /** Those that a CustomResourceDefinition of this run will add. */
  readonly plannedApiVersions?: readonly string[];
}

interface ClusterSource {
  facts(): Promise<ClusterFacts>;
  /** @internal Its type is from a library that users do not have. */
  access(): Promise<Access | undefined>;
}

export interface Reader extends PackageHost {
  /** The component's name. */
  readonly name: string;
  readonly signal?: AbortSignal;
  warn(message: string, hint?: string): void;
  /** Absent while the provider's settings are unknown. */
  readonly cluster?: ClusterSource | undefined;
}

/** The named inputs without their secret marks. They have to be known. */
export function knownInputs<T>(inputs: ValueMap, names: readonly (keyof T & string)[]): T {
  const unknown = names.find((name) => containsUnknown(inputs[name] ?? null));
  if (unknown) throw new NotKnownYet(`its input \`${unknown}\` is not known yet`);
  return Object.fromEntries(
    names.map((name) => [name, inputs[name] === undefined ? undefined : reveal(inputs[name])]),
  ) as T;
}

export function readerFor(name: string, context: HandlerContext & { readonly client: Reader["cluster"] }): Reader {
  const { directory, environment, signal, log, client } = context;
  return { directory, environment, name, signal, warn: log.warn, cluster: client };
}
