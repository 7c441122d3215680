import { isList, isMap, type Value, type ValueMap } from "../../model/value.ts";
import { toPlainJson } from "../../model/value-json.ts";
import { plural } from "../../util/text.ts";
import type { Channel } from "../terminal.ts";
import { jsonText } from "./json-text.ts";
import { printableLines } from "./text.ts";
import { FULL, keyLabel, propertyLines } from "./values.ts";

/** A value as scripts want it: a string as it is, anything else as JSON. Secrets stay concealed. */
export function plainText(value: Value): string {
  const plain = toPlainJson(value);
  return typeof plain === "string" ? plain : jsonText(plain, 0);
}

/** Prints one value that was asked for. A pipe or file gets it exactly; a terminal is protected from it. */
export function printValue(channel: Channel, value: Value): void {
  const text = plainText(value);
  channel.lines(channel.stream.isTTY ? printableLines(text) : [text]);
}

export const isStructured = (value: Value): boolean => isList(value) || isMap(value);

export function mapLines(map: ValueMap): string[] {
  return Object.entries(map).flatMap(([key, value]) => propertyLines(keyLabel(key), value, FULL));
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export function ago(time: string, now: number = Date.now()): string {
  const elapsed = now - Date.parse(time);
  const [unit, size] = UNITS.find(([, size]) => elapsed >= size) ?? [];
  return unit && size ? `${plural(Math.floor(elapsed / size), unit)} ago` : "just now";
}
