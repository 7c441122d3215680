// Pulumi's bridge to Terraform providers keeps a state as outputs alone, with its own notes in one of them.
import type { ResourceState } from "../../../model/provider.ts";
import { isMap, own, unwrapSecret, type Value, type ValueMap } from "../../../model/value.ts";
import { rewriteMap } from "../../../model/value-walk.ts";
import type { Member } from "../schema/catalog.ts";
import { toConfig } from "../values/config.ts";
import { isFile, pathsOfApplied } from "./files.ts";
import type { RawSnapshot } from "./snapshot.ts";

export const BRIDGE_NOTES = "__meta";

/** Without this, Pulumi would take a state that is handed back to it for one of schema version 0. */
export const bridgeNotes = (schemaVersion: number): string => JSON.stringify({ schema_version: String(schemaVersion) });

/** The state behind a record that has no notes of Plinth's. */
export function fromBridge(member: Member, { id, inputs, outputs }: ResourceState): RawSnapshot {
  const { type, version } = member;
  const text = unwrapSecret(own(outputs, BRIDGE_NOTES));
  const { schema_version: written, private_state: bytes, ...legacyNotes } = parseNotes(text);
  // The bridge keeps an asset where the provider had the path of a temporary file. With the path that the same content
  // gets from Plinth, only new content is a change.
  const known = rewriteMap({ ...outputs, ...pathsOfApplied(member, inputs) }, (part) =>
    isFile(part) ? null : undefined,
  );
  const state = toConfig(type, known, { source: "outputs", bridged: true });
  const lacksId = type.byKey.get("id")?.type.kind === "string" && state.id === null;
  const isLegacy = Object.keys(legacyNotes).length > 0;
  return {
    state: lacksId ? { ...state, id } : state,
    schemaVersion: Number(written ?? version) || 0,
    private: typeof bytes === "string" ? Buffer.from(bytes, "base64") : Buffer.from(isLegacy ? String(text) : ""),
  };
}

function parseNotes(text: Value | undefined): ValueMap {
  try {
    const notes: Value = JSON.parse(String(text));
    return isMap(notes) ? notes : {};
  } catch {
    return {};
  }
}
