// The files behind an earlier run's assets may be gone, so a plugin is given only their hashes, as Pulumi does.
import { ArchiveValue, AssetValue, isArchive, isAsset, type Value, type ValueMap } from "../../../model/value.ts";
import { rewriteMap } from "../../../model/value-walk.ts";

export function withoutContents(map: ValueMap): ValueMap {
  return rewriteMap(map, (value) => {
    if (isAsset(value) && value.hash) return new AssetValue({ path: "" }, value.hash);
    return isArchive(value) && value.hash ? new ArchiveValue({ path: "" }, value.hash) : undefined;
  });
}

/** Puts the originals back where the plugin has echoed a hash. */
export function withContents(map: ValueMap, originals: readonly ValueMap[]): ValueMap {
  const byHash = new Map<string | undefined, Value>();
  for (const original of originals) {
    rewriteMap(original, (value) => {
      const key = keyOf(value);
      if (key) byHash.set(key, value);
      return undefined;
    });
  }
  return byHash.size === 0 ? map : rewriteMap(map, (value) => byHash.get(keyOf(value)));
}

function keyOf(value: Value): string | undefined {
  return (isAsset(value) || isArchive(value)) && value.hash ? `${isAsset(value)} ${value.hash}` : undefined;
}
