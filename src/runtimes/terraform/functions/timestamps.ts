// RFC 3339 timestamps, and durations such as "1h30m".
import { FunctionError } from "./function.ts";

export interface Timestamp {
  /** Since 1970 in UTC. */
  readonly nanoseconds: bigint;
  readonly offsetMinutes: number;
}

const SECOND = 1_000_000_000n;
const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$/;

export function tryParseTimestamp(text: string): Timestamp | undefined {
  const [, local, fraction = "", sign, hours = 0, minutes = 0] = RFC_3339.exec(text) ?? [];
  const date = new Date(`${local}Z`);
  // JavaScript reads February 30 as a day in March.
  if (local === undefined || Number.isNaN(date.getTime()) || !date.toISOString().startsWith(local)) return undefined;
  const offsetMinutes = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  const seconds = BigInt(date.getTime() / 1000 - offsetMinutes * 60);
  return { nanoseconds: seconds * SECOND + BigInt(fraction.padEnd(9, "0").slice(0, 9)), offsetMinutes };
}

export function parseTimestamp(text: string, position: number): Timestamp {
  const time = tryParseTimestamp(text);
  if (time) return time;
  throw new FunctionError("a timestamp such as 2024-03-05T15:04:09Z is required", position, JSON.stringify(text));
}

/** A date whose UTC fields are the timestamp's local ones. */
export function localFields({ nanoseconds, offsetMinutes }: Timestamp): Date {
  const seconds = nanoseconds / SECOND - (nanoseconds % SECOND < 0n ? 1n : 0n);
  return new Date((Number(seconds) + offsetMinutes * 60) * 1000);
}

export const twoDigits = (number: number): string => String(number).padStart(2, "0");

export function formatOffset({ offsetMinutes }: Timestamp, separator: string): string {
  const size = Math.abs(offsetMinutes);
  return `${offsetMinutes < 0 ? "-" : "+"}${twoDigits(Math.floor(size / 60))}${separator}${twoDigits(size % 60)}`;
}

/** To the second. */
export function formatTimestamp(time: Timestamp): string {
  const local = localFields(time)
    .toISOString()
    .replace(/^\+0|(?<=^-)00|\.000Z$/g, "");
  return local + (time.offsetMinutes === 0 ? "Z" : formatOffset(time, ":"));
}

const UNITS = new Map(
  Object.entries({ ns: 1, us: 1e3, "\u00b5s": 1e3, "\u03bcs": 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 }),
);

/** In nanoseconds. */
export function parseDuration(text: string, position: number): bigint {
  const invalid = (): FunctionError =>
    new FunctionError("a duration such as 1h30m is required, in units from ns to h", position, JSON.stringify(text));
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0n;
  let total = 0n;
  const rest = unsigned.replace(/(\d*)(?:\.(\d*))?([^\d.]+)/gy, (_, whole: string, fraction = "", name: string) => {
    const unit = UNITS.get(name);
    if (unit === undefined || whole + fraction === "") throw invalid();
    total += (BigInt(whole + fraction) * BigInt(unit)) / 10n ** BigInt(fraction.length);
    return "";
  });
  if (rest !== "" || unsigned === "" || total >= 1n << 63n) throw invalid();
  return text.startsWith("-") ? -total : total;
}

export const timestampNow = (): string => new Date().toISOString().replace(/\.\d+/, "");
