// Values on their way from a program or plugin.
import { PlinthError } from "../../model/diagnostic.ts";
import type { OutputPosition } from "../../model/goal.ts";
import { isUrn, parseUrn, type Urn } from "../../model/urn.ts";
import {
  isMap,
  isSecret,
  isUnknown,
  MAX_VALUE_DEPTH,
  ResourceRef,
  secretOf,
  UNKNOWN,
  unwrapSecret,
  type Value,
  type ValueMap,
} from "../../model/value.ts";
import {
  decodeValue,
  type Json,
  type JsonObject,
  openTransit,
  SIGNATURE_KEY,
  SIGNATURES,
  UNKNOWN_SENTINEL,
} from "../../model/value-json.ts";
import { mapValues } from "../../model/value-walk.ts";
import { readStruct, readValue, tooDeep } from "./struct.ts";

/** There is one for each type: string, boolean, number, list, map, asset, archive. */
const UNKNOWN_SENTINELS: ReadonlySet<string> = new Set([
  UNKNOWN_SENTINEL,
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
  "030794c1-ac77-496b-92df-f27374a8bd58",
  "e48ece36-62e2-4504-bad9-02848725956a",
]);

export interface DecodedProperties {
  readonly values: ValueMap;
  /** Where the output values were. */
  readonly outputs: readonly OutputPosition[];
}

/** An absent Struct is an empty map. An output value becomes its content. */
export function decodeProperties(bytes: Uint8Array | undefined): ValueMap {
  return decodeWithOutputs(bytes).values;
}

export function decodeWithOutputs(bytes: Uint8Array | undefined): DecodedProperties {
  const decoder = new Decoder();
  const decoded = decoder.value(bytes ? readStruct(bytes) : {});
  const values = unwrapSecret(decoded);
  if (!isMap(values)) throw new PlinthError("expected a map of properties");
  return { values: isSecret(decoded) ? mapValues(values, secretOf) : values, outputs: decoder.outputs };
}

/** From a google.protobuf.Value. */
export function decodeProperty(bytes: Uint8Array): Value {
  return new Decoder().value(readValue(bytes));
}

export function decodeUrn(text: string): Urn {
  if (!isUrn(text)) parseUrn(text);
  return text as Urn;
}

class Decoder {
  readonly outputs: OutputPosition[] = [];
  readonly #path: (string | number)[] = [];

  value(json: Json): Value {
    if (typeof json === "string") return UNKNOWN_SENTINELS.has(json) ? UNKNOWN : json;
    if (typeof json !== "object" || json === null) return json;
    if (Array.isArray(json)) return json.map((item, index) => this.#member(index, item));
    switch (json[SIGNATURE_KEY]) {
      case undefined:
        return Object.fromEntries(Object.entries(json).map(([key, item]) => [key, this.#member(key, item)]));
      case SIGNATURES.secret:
        return secretOf(this.value(json.value ?? null));
      case SIGNATURES.output:
        return this.#output(json);
      case SIGNATURES.resource:
        return reference(json);
      case SIGNATURES.asset:
      case SIGNATURES.archive:
        return decodeValue(json, openTransit, this.#path.length);
      default:
        throw new PlinthError(`a value has the unrecognized signature ${JSON.stringify(json[SIGNATURE_KEY])}`, {
          path: [...this.#path],
        });
    }
  }

  #member(key: string | number, json: Json): Value {
    if (this.#path.push(key) > MAX_VALUE_DEPTH) throw tooDeep();
    const value = this.value(json);
    this.#path.pop();
    return value;
  }

  #output({ value, secret, dependencies }: JsonObject): Value {
    const urns = Array.isArray(dependencies) ? dependencies.map((urn) => decodeUrn(String(urn))) : [];
    this.outputs.push({ path: [...this.#path], dependencies: urns });
    const content = value === undefined ? UNKNOWN : this.value(value);
    return secret === true ? secretOf(content) : content;
  }
}

function reference({ urn, id, packageVersion }: JsonObject): ResourceRef {
  // The SDKs serialize these two like any other output.
  const plain = (json: Json): Value => unwrapSecret(new Decoder().value(json));
  const knownId = id === undefined ? undefined : plain(id);
  return new ResourceRef(
    decodeUrn(String(plain(urn ?? ""))),
    knownId === undefined ? undefined : !knownId || isUnknown(knownId) ? UNKNOWN : String(knownId),
    typeof packageVersion === "string" && packageVersion !== "" ? packageVersion : undefined,
  );
}
