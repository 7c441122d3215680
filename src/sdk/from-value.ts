import type { Goal } from "../model/goal.ts";
import type { Urn } from "../model/urn.ts";
import {
  type ArchiveValue,
  type AssetValue,
  isAsset,
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isUnknown,
  type Value,
} from "../model/value.ts";
import { someValue } from "../model/value-walk.ts";
import {
  type Archive,
  type Asset,
  AssetArchive,
  FileArchive,
  FileAsset,
  RemoteArchive,
  RemoteAsset,
  StringAsset,
} from "./asset.ts";
import { outputFrom } from "./output.ts";
import type { Inputs, Output } from "./output-types.ts";
import { resourceFor } from "./references.ts";
import { type Dependencies, markSecret, NO_DEPENDENCIES, type Resolved } from "./resolved.ts";
import { assetOrigins } from "./to-value.ts";

/** A value as programs see it: with resources for references and the SDK's assets. Marks stay where they are. */
export function fromValue(value: Value | undefined): unknown {
  if (typeof value !== "object" || value === null || isUnknown(value)) return value;
  if (isList(value)) return value.map(fromValue);
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fromValue(item)]));
  if (isSecret(value)) return markSecret(fromValue(value.value));
  return isResourceRef(value) ? resourceFor(value.urn, value.id) : fromAssetValue(value);
}

function fromAssetValue(value: AssetValue | ArchiveValue): Asset | Archive {
  const { source } = value;
  let asset: Asset | Archive;
  if ("text" in source) asset = new StringAsset(source.text);
  else if ("path" in source) asset = isAsset(value) ? new FileAsset(source.path) : new FileArchive(source.path);
  else if ("uri" in source) asset = isAsset(value) ? new RemoteAsset(source.uri) : new RemoteArchive(source.uri);
  else asset = new AssetArchive(fromValue(source.assets) as Record<string, Asset | Archive>);
  assetOrigins.set(asset, value);
  return asset;
}

export function resolvedFrom(value: Value | undefined, dependencies: Dependencies): Resolved {
  const marked = value !== undefined && someValue(value, (part) => isUnknown(part) || isSecret(part));
  return { value: fromValue(value), marked, secret: false, dependencies };
}

/** An output of a value, which depends on the given resources. */
export function outputOfValue<T = unknown>(value: Value | undefined, dependencies: readonly Urn[] = []): Output<T> {
  return outputFrom(Promise.resolve(resolvedFrom(value, dependencies.length > 0 ? dependencies : NO_DEPENDENCIES)));
}

/** Where in a value there are outputs: here, if it has dependencies, or further down. */
interface Shape {
  dependencies?: readonly Urn[];
  readonly parts: Map<string | number, Shape>;
}

/**
 * Inputs in the shape that their sender had: outputs where it had them and for whatever is unknown or secret, plain
 * values elsewhere. An input with dependencies that no position accounts for becomes an output as a whole.
 */
export function deserializeInputs(goal: Pick<Goal, "inputs" | "inputDependencies" | "inputOutputs">): Inputs {
  const root: Shape = { parts: new Map() };
  for (const { path, dependencies } of goal.inputOutputs ?? []) {
    let shape = root;
    for (const key of path) {
      const part = shape.parts.get(key) ?? { parts: new Map() };
      shape.parts.set(key, part);
      shape = part;
    }
    shape.dependencies = [...(shape.dependencies ?? []), ...dependencies];
  }
  for (const [key, dependencies] of goal.inputDependencies ?? []) {
    if (!root.parts.has(key) && dependencies.length > 0) root.parts.set(key, { dependencies, parts: new Map() });
  }
  return shaped(goal.inputs, root) as Inputs;
}

function shaped(value: Value, shape: Shape | undefined): unknown {
  if (shape?.dependencies || isUnknown(value) || isSecret(value)) return outputOfValue(value, dependenciesIn(shape));
  if (isList(value)) return value.map((item, index) => shaped(item, shape?.parts.get(index)));
  if (!isMap(value)) return fromValue(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shaped(item, shape?.parts.get(key))]));
}

function dependenciesIn(shape: Shape | undefined): Urn[] {
  return shape ? [...(shape.dependencies ?? []), ...[...shape.parts.values()].flatMap(dependenciesIn)] : [];
}
