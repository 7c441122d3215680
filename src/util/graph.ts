/**
 * The items with each after everything that it needs, and otherwise in the order given. An edge that closes a cycle is
 * skipped, and `onCycle` may list the cycle, which ends with its first item. It does not recurse, so chains may be long.
 */
export function topologicalOrder<T>(
  items: Iterable<T>,
  needsOf: (item: T) => Iterable<T>,
  onCycle?: (cycle: () => T[]) => void,
): T[] {
  const ORDERED = -1;
  const ordered: T[] = [];
  const path: { readonly item: T; readonly needs: Iterator<T> }[] = [];
  /** An item's index in `path`, until it is ordered. */
  const places = new Map<T, number>();
  const enter = (item: T): void => {
    places.set(item, path.length);
    path.push({ item, needs: needsOf(item)[Symbol.iterator]() });
  };

  for (const start of items) {
    if (!places.has(start)) enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const need = top.needs.next();
      if (need.done) {
        places.set(top.item, ORDERED);
        ordered.push(top.item);
        path.pop();
        continue;
      }
      const place = places.get(need.value);
      if (place === undefined) enter(need.value);
      else if (place !== ORDERED) onCycle?.(() => [...path.slice(place).map(({ item }) => item), need.value]);
    }
  }
  return ordered;
}

/** Everything that `next` leads to from `start`, which is included. */
export function closure<T>(start: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const reached = new Set(start);
  // Iterating a set also visits what is added meanwhile.
  for (const item of reached) for (const neighbour of next(item)) reached.add(neighbour);
  return reached;
}
