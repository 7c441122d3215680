import { exactInteger } from "../../../model/value.ts";

const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;

/** The one form of a number in Terraform's shape, or `undefined` if the value is none. */
export function toNumber(value: unknown): number | bigint | string | undefined {
  if (typeof value === "bigint") return exactInteger(value);
  if (typeof value === "string") return parseDecimal(value);
  if (typeof value !== "number" || Number.isNaN(value)) return undefined;
  return Number.isInteger(value) && Math.abs(value) < 2 ** 64 ? exactInteger(BigInt(value)) : value;
}

function parseDecimal(text: string): number | bigint | string | undefined {
  if (/^[+-]?\d+$/.test(text)) return exactInteger(BigInt(text));
  const digits = significantDigits(text);
  if (digits === undefined) return undefined;
  const nearest = Number(text);
  return significantDigits(String(nearest)) === digits ? toNumber(nearest) : text;
}

function significantDigits(text: string): string | undefined {
  const [, , whole = "", fraction = ""] = DECIMAL.exec(text) ?? [];
  return whole || fraction ? (whole + fraction).replace(/^0+|0+$/g, "") : undefined;
}
