// Makes a failing history as small as it can be while it fails in the same way.
import { inspect } from "node:util";
import type { History } from "./history.ts";

/** Without these, what is left would not be a history. */
const REQUIRED = /^(rounds|id|kind|at|node|name|change|port|cidr|fixedOwner|fixedPath|fixedContent)$/;

export async function shrink(history: History, stillFails: (candidate: History) => Promise<boolean>): Promise<History> {
  let smallest = history;
  for (let before: History | undefined; before !== smallest; ) {
    before = smallest;
    // From the outside in, since dropping a round saves trying each of its parts.
    for (let depth = 1; depth <= 8; depth++) {
      for (const path of pathsAt(smallest, depth).reverse()) {
        const candidate = without(smallest, path) as History;
        if (await stillFails(candidate)) smallest = candidate;
      }
    }
  }
  return smallest;
}

function pathsAt(value: unknown, depth: number): string[][] {
  if (typeof value !== "object" || value === null) return [];
  if (depth === 1) {
    const needsInputs = "id" in value && /^[of]/.test(String(value.id));
    return Object.keys(value).flatMap((key) =>
      REQUIRED.test(key) || (needsInputs && key === "inputs") ? [] : [[key]],
    );
  }
  return Object.entries(value).flatMap(([key, part]) => pathsAt(part, depth - 1).map((path) => [key, ...path]));
}

function without(value: unknown, [key, ...rest]: string[]): unknown {
  const entries = Object.entries(value as object).flatMap(([name, part]) =>
    name !== key ? [[name, part]] : rest.length > 0 ? [[name, without(part, rest)]] : [],
  );
  return Array.isArray(value) ? entries.map(([, part]) => part) : Object.fromEntries(entries);
}

export const printHistory = (history: History) => inspect(history, { depth: null, breakLength: 160, compact: 6 });
