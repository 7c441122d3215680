import type { Urn } from "./urn.ts";

/**
 * Every property of every resource, in every language. Immutable by convention.
 *
 * `bigint` holds only integers that a `number` cannot: see {@link exactInteger}.
 */
export type Value = null | boolean | number | bigint | string | ValueList | ValueMap | Special;
export type ValueList = readonly Value[];
/** Keys are the user's data (`constructor`, `__proto__`): read with {@link own}, and build with {@link setOwn}. */
export type ValueMap = { readonly [key: string]: Value };
export type Special = Unknown | Secret | AssetValue | ArchiveValue | ResourceRef;

/** Deeper values are refused where they enter, so that code which walks a value may recurse. */
export const MAX_VALUE_DEPTH = 200;

// A registered symbol survives a second installed copy of the package, and no parsed data can forge it.
const KIND: unique symbol = Symbol.for("plinth.value");
const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");

export const SECRET_TEXT = "[secret]";
export const UNKNOWN_TEXT = "[unknown]";

/** A value that only a deployment can tell. */
export class Unknown {
  get [KIND](): "unknown" {
    return "unknown";
  }
  toJSON(): string {
    return UNKNOWN_TEXT;
  }
}
export const UNKNOWN: Unknown = new Unknown();

/** Holds its content privately, so that printing or serializing it by mistake shows nothing. Make one with {@link secretOf}. */
export class Secret {
  readonly #value: Value;

  constructor(value: Value) {
    this.#value = value;
  }
  get [KIND](): "secret" {
    return "secret";
  }
  get value(): Value {
    return this.#value;
  }
  toJSON(): string {
    return SECRET_TEXT;
  }
  [INSPECT](): string {
    return SECRET_TEXT;
  }
}

export type AssetSource = { readonly text: string } | { readonly path: string } | { readonly uri: string };

/** One file's content. The engine fills in `hash` (SHA-256, hex) before a provider sees it. */
export class AssetValue {
  readonly source: AssetSource;
  readonly hash: string | undefined;

  constructor(source: AssetSource, hash?: string) {
    this.source = source;
    this.hash = hash;
  }
  get [KIND](): "asset" {
    return "asset";
  }
}

export type ArchiveMembers = { readonly [name: string]: AssetValue | ArchiveValue };
export type ArchiveSource = { readonly assets: ArchiveMembers } | { readonly path: string } | { readonly uri: string };

/** A set of files: named assets, a folder, or an archive file. */
export class ArchiveValue {
  readonly source: ArchiveSource;
  readonly hash: string | undefined;

  constructor(source: ArchiveSource, hash?: string) {
    this.source = source;
    this.hash = hash;
  }
  get [KIND](): "archive" {
    return "archive";
  }
}

/** A resource as a value. A component has no `id`. */
export class ResourceRef {
  readonly urn: Urn;
  readonly id: string | Unknown | undefined;
  readonly packageVersion: string | undefined;

  constructor(urn: Urn, id?: string | Unknown, packageVersion?: string) {
    this.urn = urn;
    this.id = id;
    this.packageVersion = packageVersion;
  }
  get [KIND](): "resource" {
    return "resource";
  }
}

function kindOf(value: unknown): string | undefined {
  return typeof value === "object" && value !== null ? (value as { [KIND]?: string })[KIND] : undefined;
}

export const isSpecial = (value: unknown): value is Special => kindOf(value) !== undefined;
export const isUnknown = (value: unknown): value is Unknown => kindOf(value) === "unknown";
export const isSecret = (value: unknown): value is Secret => kindOf(value) === "secret";
export const isAsset = (value: unknown): value is AssetValue => kindOf(value) === "asset";
export const isArchive = (value: unknown): value is ArchiveValue => kindOf(value) === "archive";
export const isResourceRef = (value: unknown): value is ResourceRef => kindOf(value) === "resource";
export const isList = (value: Value | undefined): value is ValueList => Array.isArray(value);

export function isMap(value: Value | undefined): value is ValueMap {
  return typeof value === "object" && value !== null && !Array.isArray(value) && kindOf(value) === undefined;
}

/** Marks a value as secret, once. */
export function secretOf(value: Value): Secret {
  return isSecret(value) ? value : new Secret(value);
}

/** Removes the outermost secret mark only. `reveal` removes those at every depth. */
export function unwrapSecret<T extends Value | undefined>(value: T): T | Value {
  return isSecret(value) ? value.value : value;
}

/** An entry of a map, never something inherited from `Object.prototype`. */
export function own<T>(map: { readonly [key: string]: T }, key: string): T | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

/** Adds an entry to a map that is being built. It is several times faster than `Object.fromEntries`, and as safe. */
export function setOwn<T>(map: { [key: string]: T }, key: string, value: T): void {
  if (key === "__proto__")
    Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
  else map[key] = value;
}

/** The one representation of an integer: a `number` where that is exact, else a `bigint`. */
export function exactInteger(value: bigint): number | bigint {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}
