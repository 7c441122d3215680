// The TypeScript types that follow from a shape, for each place where its properties appear.
import type { ArchiveValue, AssetValue, Unknown, Value } from "../../model/value.ts";
import type { Archive, Asset } from "../asset.ts";
import type { Input, Output } from "../output-types.ts";
import type { Resource } from "../resource.ts";
import type { Trait } from "./type.ts";

export type ValueOf<P> = P extends { readonly inferred: { readonly value: infer T } } ? T : never;
export type ArgOf<P> = P extends { readonly inferred: { readonly arg: infer A } } ? A : never;
type TraitsOf<P> = P extends { readonly inferred: { readonly traits: infer T } } ? T : never;

type Named<S> = Exclude<keyof S, "*">;
type With<S, T extends Trait> = { [K in Named<S>]: [Extract<TraitsOf<S[K]>, T>] extends [never] ? never : K }[Named<S>];
type Without<S, T extends Trait> = Exclude<Named<S>, With<S, T>>;
/** The properties that may have no value. */
type Absent<S> = Exclude<With<S, "optional">, With<S, "filled">>;
type Rest<S> = S extends { readonly "*": infer P } ? P : never;
type Others<S, T> = "*" extends keyof S ? { readonly [name: string]: T } : unknown;
type Flat<T> = { [K in keyof T]: T[K] } & {};

type Pickup<S, Keys extends keyof S, Optional> = { readonly [K in Exclude<Keys, Optional>]: ValueOf<S[K]> } & {
  readonly [K in Extract<Keys, Optional>]?: ValueOf<S[K]>;
};

/** What a handler is given: plain values, with defaults filled in. */
export type Values<S> = Flat<Pickup<S, Named<S>, Absent<S>>> & Others<S, ValueOf<Rest<S>>>;

/** The inputs that are remembered. */
export type StoredValues<S> = Flat<Pickup<S, Without<S, "writeOnly">, Absent<S>>> & Others<S, ValueOf<Rest<S>>>;

/** What a handler returns: it may leave out whatever has a default. */
export type Results<S> = Flat<Pickup<S, Named<S>, With<S, "optional" | "filled">>> &
  Others<S, ValueOf<Rest<S>> | undefined>;

/** A value of which any part may be unknown. */
export type Planned<T> = Unknown | (Value extends T ? T : PlannedParts<T>);
type PlannedParts<T> = T extends AssetValue | ArchiveValue ? T : T extends object ? PlannedProperties<T> : T;
export type PlannedProperties<T> = { readonly [K in keyof T]: Planned<T[K]> };

type ArgAt<S, K extends keyof S> = K extends With<S, "plain"> ? ArgOf<S[K]> : Input<ArgOf<S[K]>>;

/** What a program passes. */
export type Args<S> = Flat<
  { readonly [K in Without<S, "optional" | "filled">]: ArgAt<S, K> } & {
    readonly [K in With<S, "optional" | "filled">]?: K extends With<S, "plain">
      ? ArgOf<S[K]>
      : Input<ArgOf<S[K]> | undefined>;
  }
> &
  Others<S, unknown>;

/** A handler's value as a program sees it. */
export type Seen<T> = T extends AssetValue
  ? Asset
  : T extends ArchiveValue
    ? Archive
    : T extends Resource | string | number | boolean | bigint | null | undefined
      ? T
      : { readonly [K in keyof T]: Value extends T[K] ? unknown : Seen<T[K]> };

type SeenAt<S, K extends keyof S> = unknown extends ArgOf<S[K]> ? unknown : Seen<ValueOf<S[K]>>;
type OutputsAt<S, Keys extends keyof S> = {
  readonly [K in Keys]: Output<SeenAt<S, K> | (K extends Absent<S> ? undefined : never)>;
};

/** A resource's properties in a program. */
export type OutputProperties<Inputs, Outputs> = Flat<
  OutputsAt<Inputs, With<Inputs, "alsoOutput">> & OutputsAt<Outputs, Without<Outputs, "private">>
>;

export type AllOutputs<S> = Flat<OutputsAt<S, Named<S>>>;

/** What a function or method gives a program. */
export type Answer<S> = Flat<
  { readonly [K in Exclude<Named<S>, Absent<S>>]: SeenAt<S, K> } & { readonly [K in Absent<S>]?: SeenAt<S, K> }
>;

type LiftedAt<S, K extends keyof S> = K extends With<S, "plain"> ? SeenAt<S, K> : Output<SeenAt<S, K>>;

/** What a component is given: outputs, and plain values where it asked for them. */
export type Lifted<S> = Flat<
  { readonly [K in Exclude<Named<S>, Absent<S>>]: LiftedAt<S, K> } & { readonly [K in Absent<S>]?: LiftedAt<S, K> }
>;

/** One member's shape. A member that declares none has no properties. */
export type At<T, K> = K extends keyof T ? (unknown extends T[K] ? Record<never, never> : T[K]) : Record<never, never>;
