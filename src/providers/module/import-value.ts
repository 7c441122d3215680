import { PlinthError } from "../../model/diagnostic.ts";
import { formatPath, type PropertyPath } from "../../model/property-path.ts";
import { exactInteger, isSecret, isSpecial, MAX_VALUE_DEPTH, secretOf, type Value } from "../../model/value.ts";

/** Copies what a handler returned, so that it cannot change afterwards, and refuses what is not data. */
export function importValue(value: unknown, path: (string | number)[] = []): Value {
  if (value === undefined || value === null) return null;
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "bigint") return exactInteger(value);
  if (typeof value === "number") return Number.isFinite(value) ? value : refuse(path, `is ${value}`);
  if (isSecret(value)) return secretOf(importValue(value.value, path));
  if (isSpecial(value)) return value;
  if (path.length > MAX_VALUE_DEPTH) return refuse(path, `is nested over ${MAX_VALUE_DEPTH} deep, or holds itself`);

  const part = (item: unknown, step: string | number): Value => {
    path.push(step);
    const imported = importValue(item, path);
    path.pop();
    return imported;
  };
  if (Array.isArray(value)) return Array.from(value, part);
  const kind = typeof value === "object" ? Object.prototype.toString.call(value).slice(8, -1) : typeof value;
  if (kind !== "Object") return refuse(path, `holds a ${kind}`);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, part(item, key)]));
}

// Only the first step is named: the keys below it may be secret.
function refuse(path: PropertyPath, problem: string): never {
  throw new PlinthError(
    `the value returned${path.length > 0 ? ` for \`${formatPath(path.slice(0, 1))}\`` : ""} ${problem}`,
    {
      hint: "Return only strings, numbers, booleans, lists and plain objects.",
    },
  );
}
