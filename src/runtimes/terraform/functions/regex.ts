// Regular expressions in RE2's syntax, which also match in linear time.
import type { RE2JS } from "re2js";
import { messageOf } from "../../../model/diagnostic.ts";
import {
  dynamicType,
  listType,
  listValue,
  nullValue,
  objectValue,
  stringType,
  stringValue,
  type TfType,
  type TfValue,
  tupleValue,
} from "../values/index.ts";
import { define, type Functions, stringParam } from "./define.ts";
import { FunctionError } from "./function.ts";
import { re2 } from "./libraries.ts";

interface Pattern {
  readonly compiled: RE2JS;
  readonly groupCount: number;
  readonly names: ReadonlyMap<string, number>;
}

interface Match {
  readonly start: number;
  readonly end: number;
  /** The whole match, then each group; null for a group that took no part. */
  readonly groups: readonly (string | null)[];
}

const MAX_CACHED = 1000;
const cache = new Map<string, Pattern>();

function compile(source: string, position: number): Pattern {
  const cached = cache.get(source);
  if (cached) return cached;
  const { RE2JS } = re2();
  try {
    const compiled = RE2JS.compile(source);
    const pattern = {
      compiled,
      groupCount: compiled.groupCount(),
      names: new Map(Object.entries(compiled.namedGroups())),
    };
    if (cache.size >= MAX_CACHED) cache.clear();
    cache.set(source, pattern);
    return pattern;
  } catch (error) {
    throw new FunctionError("the regular expression is not valid", position, messageOf(error));
  }
}

function* matches({ compiled, groupCount }: Pattern, text: string): Generator<Match> {
  const matcher = compiled.matcher(text);
  let previousEnd = -1;
  for (let from = 0; from <= text.length && matcher.find(from); ) {
    const [start, end] = [matcher.start(), matcher.end()];
    // An empty match right after another match does not count.
    if (end !== previousEnd)
      yield { start, end, groups: Array.from({ length: groupCount + 1 }, (_, group) => matcher.group(group)) };
    previousEnd = end;
    from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

/** A name is as long as it can be, so `$1x` is the group "1x". */
const GROUP_REFERENCE = /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu;

export function replaceMatches(text: string, source: string, template: string): string {
  const pattern = compile(source, 1);
  let [result, copied] = ["", 0];
  for (const { start, end, groups } of matches(pattern, text)) {
    const expanded = template.replace(GROUP_REFERENCE, (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      if (name === undefined) return "$";
      return groups[/^(0|[1-9]\d*)$/.test(name) ? Number(name) : (pattern.names.get(name) ?? -1)] ?? "";
    });
    result += text.slice(copied, start) + expanded;
    copied = end;
  }
  return result + text.slice(copied);
}

/** The match itself, a tuple of its groups, or an object of its named groups. */
function resultOf({ groupCount, names }: Pattern, groups: Match["groups"]): TfValue {
  const captured = (group: number): TfValue => {
    const text = groups[group];
    return typeof text === "string" ? stringValue(text) : nullValue(stringType);
  };
  if (groupCount === 0) return captured(0);
  if (names.size === 0) return tupleValue(Array.from({ length: groupCount }, (_, index) => captured(index + 1)));
  if (names.size < groupCount) throw new FunctionError("a pattern cannot have both named and unnamed groups", 0);
  return objectValue(Array.from(names, ([name, group]) => [name, captured(group)]));
}

const resultType = (source: TfValue): TfType =>
  source.kind === "string" ? resultOf(compile(source.value, 0), []).type : dynamicType;

const parameters = [stringParam("pattern"), stringParam("string")] as const;

export const regexFunctions: Functions = {
  regex: define({
    parameters,
    returns: ([source]) => resultType(source),
    run([source, text]) {
      const pattern = compile(source.value, 0);
      const [first] = matches(pattern, text.value);
      if (!first) throw new FunctionError("the pattern does not match any part of the string");
      return resultOf(pattern, first.groups);
    },
  }),
  regexall: define({
    parameters,
    returns: ([source]) => listType(resultType(source)),
    run([source, text]) {
      const pattern = compile(source.value, 0);
      const results = Array.from(matches(pattern, text.value), ({ groups }) => resultOf(pattern, groups));
      return listValue(resultType(source), results);
    },
  }),
};
