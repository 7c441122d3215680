import { PlinthError } from "./diagnostic.ts";

const MILLISECONDS: ReadonlyMap<string, number> = new Map([
  ["ns", 1e-6],
  ["us", 1e-3],
  ["µs", 1e-3],
  ["ms", 1],
  ["s", 1000],
  ["m", 60_000],
  ["h", 3_600_000],
  ["d", 86_400_000],
]);
const PART = /(\d+(?:\.\d+)?)(ns|us|µs|ms|s|m|h|d)/g;

/** Milliseconds in `40s`, `5m`, `1h30m` or `1d`. */
export function parseDuration(text: string): number {
  if (text === "0") return 0;
  if (text === "" || text.replace(PART, "") !== "") {
    throw new PlinthError(`${JSON.stringify(text)} is not a duration`, { hint: "Write it like 40s, 5m, 1h30m or 1d." });
  }
  let total = 0;
  for (const [, amount, unit = ""] of text.matchAll(PART)) total += Number(amount) * (MILLISECONDS.get(unit) ?? 0);
  return total;
}

/** The reverse of {@link parseDuration}, in units that Go programs also read. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds === 0 || milliseconds % 1000 !== 0) return `${milliseconds}ms`;
  const seconds = milliseconds / 1000;
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .map(([unit, amount]) => (amount > 0 ? `${amount}${unit}` : ""))
    .join("");
}
