// Values on their way to a program or plugin.
import { PlinthError } from "../../model/diagnostic.ts";
import type { OutputPosition } from "../../model/goal.ts";
import type { Urn } from "../../model/urn.ts";
import {
  isArchive,
  isAsset,
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isUnknown,
  type Value,
  type ValueMap,
} from "../../model/value.ts";
import { encodeValue, type Json, type JsonObject, SIGNATURE_KEY, SIGNATURES, TRANSIT } from "../../model/value-json.ts";
import { writeStruct, writeValue } from "./struct.ts";

/** What a peer has said that it understands. The rest is lowered: a secret to its content, a reference to its ID. */
export interface Accepts {
  readonly secrets: boolean;
  readonly resources: boolean;
}

export const ACCEPTS_ALL: Accepts = { secrets: true, resources: true };

/** Give `outputs` only to a peer that accepts output values: it gets one at each of those positions. */
export function encodeProperties(map: ValueMap, accepts: Accepts, outputs: readonly OutputPosition[] = []): Uint8Array {
  return writeStruct(lowerMap(map, accepts, indexPositions(outputs)));
}

/** As a google.protobuf.Value. */
export function encodeProperty(value: Value, accepts: Accepts): Uint8Array {
  return writeValue(lower(value, accepts));
}

interface PositionTree {
  dependencies?: readonly Urn[];
  readonly children: Map<string | number, PositionTree>;
}

function indexPositions(outputs: readonly OutputPosition[]): PositionTree {
  const root: PositionTree = { children: new Map() };
  for (const { path, dependencies } of outputs) {
    let node = root;
    for (const segment of path) {
      const child = node.children.get(segment) ?? { children: new Map() };
      node.children.set(segment, child);
      node = child;
    }
    node.dependencies = dependencies;
  }
  return root;
}

function lowerMap(map: ValueMap, accepts: Accepts, positions?: PositionTree): JsonObject {
  if (Object.hasOwn(map, SIGNATURE_KEY)) {
    throw new PlinthError(`a map has the key "${SIGNATURE_KEY}", which Pulumi's protocol reserves`, {
      hint: "Pass the map as JSON text instead.",
    });
  }
  return Object.fromEntries(
    Object.entries(map).map(([key, item]) => [key, lower(item, accepts, positions?.children.get(key))]),
  );
}

function lower(value: Value, accepts: Accepts, positions?: PositionTree): Json {
  if (positions?.dependencies) {
    const content = isSecret(value) ? value.value : value;
    return {
      [SIGNATURE_KEY]: SIGNATURES.output,
      ...(!isUnknown(content) && { value: lower(content, accepts, { children: positions.children }) }),
      ...(isSecret(value) && { secret: true }),
      ...(positions.dependencies.length > 0 && { dependencies: [...positions.dependencies] }),
    };
  }
  if (isList(value)) return value.map((item, index) => lower(item, accepts, positions?.children.get(index)));
  if (isMap(value)) return lowerMap(value, accepts, positions);
  if (isSecret(value)) {
    const content = lower(value.value, accepts, positions);
    return accepts.secrets ? { [SIGNATURE_KEY]: SIGNATURES.secret, value: content } : content;
  }
  if ((isAsset(value) || isArchive(value)) && "path" in value.source && value.source.path === "") {
    // Its content was left out, and the hash stands for it.
    return { [SIGNATURE_KEY]: isAsset(value) ? SIGNATURES.asset : SIGNATURES.archive, hash: value.hash ?? "" };
  }
  return encodeValue(isResourceRef(value) && !accepts.resources ? (value.id ?? value.urn) : value, LEAF);
}

const LEAF = { ...TRANSIT, pulumi: true } as const;
