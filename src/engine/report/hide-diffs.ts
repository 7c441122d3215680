import type { PropertyChange } from "../../model/diff.ts";
import { formatPath, overlaps, parsePathPattern } from "../../model/property-path.ts";

/** All changes at or under a path of `hideDiffs` become one, which has that path and no values. */
export function withoutHidden(
  changes: readonly PropertyChange[],
  hideDiffs: readonly string[] | undefined,
): readonly PropertyChange[] {
  if (!hideDiffs || changes.length === 0) return changes;
  const patterns = hideDiffs.map(parsePathPattern).sort((a, b) => a.length - b.length);
  const shown = new Map<string | PropertyChange, PropertyChange>();
  for (const change of changes) {
    const pattern = patterns.find((each) => overlaps(each, change.path));
    if (!pattern) shown.set(change, change);
    else {
      const path = change.path.slice(0, pattern.length);
      const key = formatPath(path);
      shown.set(key, { path, replaces: shown.get(key)?.replaces || change.replaces });
    }
  }
  return [...shown.values()];
}
