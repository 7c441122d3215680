import type { Timeouts } from "../../model/goal.ts";
import type { PackageIdentity } from "../../model/provider.ts";
import type { Urn } from "../../model/urn.ts";
import type { Json, JsonObject } from "../../model/value-json.ts";

/** Pulumi's deployment format, version 3: what `stack export` writes and `stack import` reads. */
export interface Deployment {
  readonly version: number;
  readonly deployment: {
    readonly manifest: { readonly time: string; readonly magic: string; readonly version: string };
    readonly secrets_providers?: { readonly type: string; readonly state?: { readonly [key: string]: string } };
    readonly resources?: readonly DeploymentResource[];
    readonly pending_operations?: readonly { readonly type: string; readonly resource: DeploymentResource }[];
  };
}

export interface DeploymentResource {
  readonly urn: Urn;
  readonly custom: boolean;
  readonly delete?: boolean;
  readonly id?: string;
  readonly type: string;
  readonly inputs?: JsonObject;
  readonly outputs?: JsonObject;
  readonly parent?: Urn;
  readonly protect?: boolean;
  readonly taint?: boolean;
  readonly external?: boolean;
  readonly dependencies?: readonly Urn[];
  readonly initErrors?: readonly string[];
  /** `URN::ID`. */
  readonly provider?: string;
  readonly propertyDependencies?: { readonly [property: string]: readonly Urn[] | null };
  readonly pendingReplacement?: boolean;
  readonly additionalSecretOutputs?: readonly string[];
  /** In seconds. */
  readonly customTimeouts?: Timeouts<number>;
  readonly importID?: string;
  readonly retainOnDelete?: boolean;
  readonly deletedWith?: Urn;
  readonly replaceWith?: readonly Urn[];
  readonly created?: string;
  readonly modified?: string;
  readonly ignoreChanges?: readonly string[];
  readonly replaceOnChanges?: readonly string[];
  readonly replacementTrigger?: Json;
  /** By `hookField`. */
  readonly resourceHooks?: { readonly [point: string]: readonly string[] | null | undefined };
  readonly hideDiff?: readonly string[];
  /** What the format has no field for. Pulumi ignores it. */
  readonly plinth?: {
    /** Sealed, in place of the fields that can hold only text. */
    readonly id?: Json;
    readonly importId?: Json;
    readonly package?: PackageIdentity;
    readonly private?: JsonObject;
    readonly unfinished?: "create" | "update";
    readonly adopted?: true;
    readonly insideApply?: true;
    readonly createBeforeDestroy?: true;
    readonly internal?: true;
  };
}

export const hookField = (point: string): string => point.charAt(0).toUpperCase() + point.slice(1);

export const KEY_FILE_PROVIDER = "plinth-keyfile";
export const PENDING_TYPES = { create: "creating", update: "updating", delete: "deleting" } as const;

export function scaleTimeouts(timeouts: Timeouts<number> | undefined, factor: number): Timeouts<number> | undefined {
  const entries = Object.entries(timeouts ?? {}).filter(([, amount]) => amount > 0);
  return entries.length > 0 ? Object.fromEntries(entries.map(([name, amount]) => [name, amount * factor])) : undefined;
}
