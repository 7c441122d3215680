import type { SourcePosition } from "./diagnostic.ts";
import type { Urn } from "./urn.ts";

/** A resource that set something, and where. */
export interface Origin {
  readonly urn: Urn;
  readonly source?: SourcePosition;
}

/** Where a resource's inherited options came from. */
export interface Explanation extends Origin {
  /** Absent for what no provider serves: local components and providers. */
  readonly provider?: ProviderExplanation;
  readonly protect?: { readonly value: boolean; readonly setBy: Origin };
  /** `from` is the resource itself, or the ancestor whose alias it inherits. */
  readonly aliases: readonly { readonly urn: Urn; readonly from: Origin }[];
  /** In the order they ran. */
  readonly transforms: readonly AppliedTransform[];
}

export interface ProviderExplanation extends Origin {
  /** The option that chose it, or `default` if none did. */
  readonly chosenBy: "provider" | "providers" | "default";
  /** From the resource up to the one whose option chose the provider; for a default provider, up to the stack. */
  readonly chain: readonly Origin[];
}

export interface AppliedTransform {
  readonly kind: "transform" | "transformation";
  /** The resource that carries it; the stack for a stack-wide one. Not known for a transformation. */
  readonly owner?: Urn;
  readonly source?: SourcePosition;
  readonly changed: boolean;
}
