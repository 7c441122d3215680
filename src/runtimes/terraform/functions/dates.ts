import { numberType, numberValue, stringType, stringValue, unknownValue } from "../values/index.ts";
import { define, type Functions, stringParam, textFunction, unrefined } from "./define.ts";
import { FunctionError } from "./function.ts";
import {
  formatOffset,
  formatTimestamp,
  localFields,
  parseDuration,
  parseTimestamp,
  type Timestamp,
  timestampNow,
  twoDigits,
} from "./timestamps.ts";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** What each run of letters in a date format stands for. */
function dateFields(time: Timestamp): Map<string, string> {
  const date = localFields(time);
  const [year, hour] = [String(date.getUTCFullYear()).padStart(4, "0"), date.getUTCHours()];
  const [month = "", weekday = ""] = [MONTHS[date.getUTCMonth()], WEEKDAYS[date.getUTCDay()]];
  const utc = time.offsetMinutes === 0;
  const fields = new Map(
    Object.entries({
      YYYY: year,
      YY: year.slice(-2),
      MMMM: month,
      MMM: month.slice(0, 3),
      EEEE: weekday,
      EEE: weekday.slice(0, 3),
      AA: hour < 12 ? "AM" : "PM",
      aa: hour < 12 ? "am" : "pm",
      ZZZZZ: formatOffset(time, ":"),
      ZZZZ: formatOffset(time, ""),
      ZZZ: utc ? "UTC" : formatOffset(time, ""),
      Z: utc ? "Z" : formatOffset(time, ":"),
    }),
  );
  const [M, D, m, s] = [date.getUTCMonth() + 1, date.getUTCDate(), date.getUTCMinutes(), date.getUTCSeconds()];
  for (const [letter, number] of Object.entries({ M, D, h: hour, H: hour % 12 || 12, m, s }))
    fields.set(letter, String(number)).set(letter + letter, twoDigits(number));
  return fields;
}

function formatDate(format: string, timestamp: string): string {
  const fields = dateFields(parseTimestamp(timestamp, 1));
  return format.replace(/''|'((?:[^']|'')*)('?)|([a-zA-Z])\3*/g, (token, literal?: string, closed?: string) => {
    if (token === "''") return "'";
    if (closed === "") throw new FunctionError("a quote in the format is not closed", 0);
    const text = literal?.replaceAll("''", "'") ?? fields.get(token);
    if (text === undefined)
      throw new FunctionError("no such date field; put literal letters in single quotes", 0, token);
    return text;
  });
}

function timeAdd(timestamp: string, duration: string): string {
  const time = parseTimestamp(timestamp, 0);
  return formatTimestamp({ ...time, nanoseconds: time.nanoseconds + parseDuration(duration, 1) });
}

export const dateFunctions: Functions = {
  formatdate: textFunction(["format", "time"], formatDate),
  timeadd: unrefined(textFunction(["timestamp", "duration"], timeAdd)),
  timecmp: define({
    parameters: [stringParam("timestamp_a"), stringParam("timestamp_b")],
    returns: numberType,
    run: ([a, b]) =>
      numberValue(Math.sign(Number(parseTimestamp(a.value, 0).nanoseconds - parseTimestamp(b.value, 1).nanoseconds))),
  }),
  timestamp: define({
    parameters: [],
    returns: stringType,
    run: (_, type, { planning }) => (planning ? unknownValue(type) : stringValue(timestampNow())),
  }),
  plantimestamp: define({
    parameters: [],
    returns: stringType,
    neverNull: false,
    run: (_, type, { planTimestamp }) => (planTimestamp ? stringValue(planTimestamp) : unknownValue(type)),
  }),
};
