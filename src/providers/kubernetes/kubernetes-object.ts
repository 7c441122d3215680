import { PlinthError } from "../../model/diagnostic.ts";
import { secret } from "../../sdk/combinators.ts";
import type { CustomResourceOptions } from "../../sdk/options.ts";
import type { Input, Output } from "../../sdk/output-types.ts";
import { registerResourceModule } from "../../sdk/references.ts";
import { CustomResource } from "../../sdk/resource.ts";
import { groupOf, type Kind, parseToken, tokenOf } from "./object.ts";

// biome-ignore lint/suspicious/noExplicitAny: only the cluster knows the fields of a kind
type Untyped = any;

export interface ObjectMeta {
  name: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  [field: string]: Untyped;
}

/** An object as its manifest describes it. */
export interface ObjectData {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [field: string]: Untyped;
}

export interface KubernetesObjectArgs extends Kind {
  /** Without a name, one is made up. */
  readonly metadata?: Input<{
    readonly name?: Input<string>;
    readonly namespace?: Input<string | undefined>;
    readonly labels?: Input<Record<string, Input<string>>>;
    readonly annotations?: Input<Record<string, Input<string>>>;
    readonly [field: string]: unknown;
  }>;
  readonly [field: string]: unknown;
}

const USUAL_FIELDS = { metadata: undefined, spec: undefined, status: undefined, data: undefined };

/** One object of any kind. Its type is `kubernetes:GROUP/VERSION:Kind`. `Spec` and `Status` are taken on trust. */
export class KubernetesObject<Spec = Untyped, Status = Untyped> extends CustomResource {
  declare readonly apiVersion: Output<string>;
  declare readonly kind: Output<string>;
  declare readonly metadata: Output<ObjectMeta>;
  declare readonly spec: Output<Spec>;
  declare readonly status: Output<Status>;
  declare readonly data: Output<Record<string, string> | undefined>;

  constructor(name: string, args: KubernetesObjectArgs, opts?: CustomResourceOptions) {
    super(typeOf(args), name, { ...USUAL_FIELDS, ...args, ...secretsOf(args) }, withOtherVersions(args, opts));
  }

  /** Reads an object that is someone else's. `id` is `NAMESPACE/NAME`, or `NAME`. */
  static get<Spec = Untyped, Status = Untyped>(
    name: string,
    { id, apiVersion, kind }: Kind & { readonly id: Input<string> },
    opts?: CustomResourceOptions,
  ): KubernetesObject<Spec, Status> {
    return new KubernetesObject(name, { apiVersion, kind }, { ...opts, id });
  }
}

function typeOf(args: Kind | undefined): string {
  const token = typeof args?.apiVersion === "string" && typeof args.kind === "string" && tokenOf(args);
  if (!token || !parseToken(token)) {
    throw new PlinthError("a Kubernetes object needs an `apiVersion` and a `kind`, as plain text", {
      hint: 'For example { apiVersion: "apps/v1", kind: "Deployment" }.',
    });
  }
  return token;
}

const VERSIONS = ["v1", "v2"].flatMap((major) =>
  ["", "beta1", "beta2", "beta3", "alpha1", "alpha2", "alpha3"].map((level) => major + level),
);

/** An object that moves to another version of its kind is still the same object. */
function withOtherVersions(
  { apiVersion, kind }: Kind,
  opts?: CustomResourceOptions,
): CustomResourceOptions | undefined {
  const group = groupOf(apiVersion);
  if (!group || opts?.urn || opts?.id) return opts;
  const others = VERSIONS.map((version) => ({ type: tokenOf({ apiVersion: `${group}/${version}`, kind }) }));
  return { ...opts, aliases: [...(opts?.aliases ?? []), ...others] };
}

/** The provider marks them too, but it is not asked while its settings are unknown. */
function secretsOf(args: KubernetesObjectArgs): object {
  const fields = args.apiVersion === "v1" && args.kind === "Secret" ? ["data", "stringData"] : [];
  return Object.fromEntries(fields.filter((field) => args[field]).map((field) => [field, secret(args[field])]));
}

/** Makes references to objects of any kind arrive as instances of the class. */
export function serveObjectReferences(): void {
  registerResourceModule("kubernetes", "*", {
    construct(name, type, urn) {
      const kind = /^kubernetes:(yaml|kustomize|helm\.sh)\//.test(type) ? undefined : parseToken(type);
      return kind && new KubernetesObject(name, { ...kind }, { urn });
    },
  });
}
