// Kubernetes objects as values: reading their parts, and naming them.
import { isList, isMap, own, type Value, type ValueList, type ValueMap } from "../../model/value.ts";

/** An object, or a part of one, that its holder has copied and may change. */
export type Draft = { [key: string]: Value };

export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface Address extends Kind {
  readonly name: string;
  readonly namespace?: string | undefined;
}

/** `path` is keys joined by dots. */
export function at(root: Value | undefined, path: string): Value | undefined {
  if (!path.includes(".")) return (isMap(root) ? own(root, path) : undefined) ?? undefined;
  let value = root;
  for (const key of path.split(".")) value = isMap(value) ? own(value, key) : undefined;
  return value ?? undefined;
}

export function textAt(root: Value | undefined, path: string): string | undefined {
  const value = at(root, path);
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function numberAt(root: Value | undefined, path: string, otherwise = 0): number {
  const value = at(root, path);
  return typeof value === "number" ? value : otherwise;
}

export function mapAt(root: Value | undefined, path: string): ValueMap {
  const value = at(root, path);
  return isMap(value) ? value : {};
}

export function listAt(root: Value | undefined, path: string): ValueList {
  const value = at(root, path);
  return isList(value) ? value : [];
}

/** Every map that `path` leads to, going through each item of the lists on the way. */
export function mapsAt(root: Value | undefined, path: string): Draft[] {
  let found: readonly Value[] = [root ?? null];
  for (const key of path.split(".").filter(Boolean)) found = found.flatMap((value) => at(value, key) ?? []);
  return found.filter(isMap);
}

export function copyOf<T extends Value>(value: T): T {
  if (isList(value)) return value.map(copyOf) as Value as T;
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyOf(item)])) as T;
}

export function without(map: ValueMap, ...keys: string[]): Draft {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));
}

export function annotationOf(object: ValueMap, name: string): string | undefined {
  const value = own(mapAt(object, "metadata.annotations"), name);
  return typeof value === "string" ? value : undefined;
}

/** Empty for the core group. */
export const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));

/** A kind whatever its version, as kubectl writes it: `Deployment.apps`, or `Pod`. */
export function groupKind({ apiVersion, kind }: Kind): string {
  return apiVersion.includes("/") ? `${kind}.${groupOf(apiVersion)}` : kind;
}

export const CRD = "CustomResourceDefinition.apiextensions.k8s.io";

export function addressOf(object: ValueMap): Address {
  const { metadata } = object;
  return {
    apiVersion: textAt(object, "apiVersion") ?? "",
    kind: textAt(object, "kind") ?? "",
    name: textAt(metadata, "name") ?? "",
    namespace: textAt(metadata, "namespace"),
  };
}

export function kindOf({ apiVersion, kind }: ValueMap): string {
  return typeof apiVersion === "string" && typeof kind === "string" ? groupKind({ apiVersion, kind }) : "";
}

/** The kind that a CustomResourceDefinition defines, as {@link groupKind} writes it. */
export const kindDefinedBy = (crd: ValueMap): string =>
  `${textAt(crd, "spec.names.kind")}.${textAt(crd, "spec.group")}`;

export function idOf({ name, namespace }: Pick<Address, "name" | "namespace">): string {
  return namespace ? `${namespace}/${name}` : name;
}

export const describeObject = (address: Address): string => `${address.kind} ${JSON.stringify(idOf(address))}`;

export function tokenOf({ apiVersion, kind }: Kind): string {
  return `kubernetes:${apiVersion.includes("/") ? apiVersion : `core/${apiVersion}`}:${kind}`;
}

export const API_VERSION = /^(?:[a-z0-9][a-z0-9.-]*\/)?[a-z][a-z0-9-]*$/;
export const KIND = /^[A-Za-z][A-Za-z0-9-]*$/;

export function parseToken(token: string): Kind | undefined {
  const [, module = "", kind = ""] = token.split(":");
  if (!API_VERSION.test(module) || !/\/|^v1$/.test(module) || !KIND.test(kind)) return undefined;
  return { apiVersion: module.replace(/^core\//, ""), kind };
}
