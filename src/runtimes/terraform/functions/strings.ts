import {
  boolType,
  boolValue,
  characters,
  listType,
  stringType,
  stringValue,
  TRUE,
  unknownValue,
} from "../values/index.ts";
import {
  checkSize,
  define,
  type Functions,
  integerOf,
  listParam,
  numberParam,
  param,
  stringList,
  stringParam,
  stringsOf,
  textFunction,
  textTest,
  unrefined,
} from "./define.ts";
import { FunctionError } from "./function.ts";
import { replaceMatches } from "./regex.ts";

/** One code point always maps to one, whatever its neighbours: "ß" has no upper case. */
function changeCase(text: string, change: (text: string) => string): string {
  return text.replace(/\p{ASCII}+|./gsu, (run) => {
    const changed = change(run);
    return run.charCodeAt(0) < 0x80 || [...changed].length === 1 ? changed : run;
  });
}

/** The capital of a Greek letter with a iota under it keeps the iota there, where JavaScript writes two letters. */
const capitalWithIota = (char: string): string =>
  char
    .normalize("NFD")
    .replace(/^./u, (base) => base.toUpperCase())
    .normalize();

const upper = (text: string): string =>
  changeCase(text, (run) =>
    /^[\u1f80-\u1fff]$/.test(run) && run.normalize("NFD").endsWith("\u0345") ? capitalWithIota(run) : run.toUpperCase(),
  );
const lower = (text: string): string => changeCase(text, (run) => (run === "İ" ? "i" : run.toLowerCase()));

/** A word starts after white space, or after ASCII that is not a letter, a digit or an underscore. */
const WORD_START = /(?<=^|[^\w\P{ASCII}]|\p{White_Space})\S/gu;

/** The letters that stand for two, such as "ǆ", have a title case apart from their upper case. Georgian has none. */
function titleCase(char: string): string {
  if (!/\p{Changes_When_Titlecased}/u.test(char)) return char;
  return [..."ǅǈǋǲ"].find((title) => upper(title) === upper(char)) ?? upper(char);
}

function trimWhere(text: string, isCut: (char: string) => boolean): string {
  const chars = [...text];
  const isKept = (char: string): boolean => !isCut(char);
  return chars.slice(Math.max(0, chars.findIndex(isKept)), chars.findLastIndex(isKept) + 1).join("");
}

function chomp(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n" || text[end - 1] === "\r") end--;
  return text.slice(0, end);
}

function replace(text: string, search: string, replacement: string): string {
  if (search.length > 1 && search.startsWith("/") && search.endsWith("/"))
    return replaceMatches(text, search.slice(1, -1), replacement);
  return (search === "" ? ["", ...text, ""] : text.split(search)).join(replacement);
}

const substr = define({
  parameters: [stringParam("str"), numberParam("offset"), numberParam("length")],
  returns: stringType,
  run([text, from, count]) {
    const all = characters(text.value);
    const [offset, length] = [integerOf(from, 1), integerOf(count, 2)];
    const start = offset < 0 ? Math.max(0, all.length + offset) : offset;
    // Terraform reads a length of zero as "the rest" when the offset is negative.
    const part = all.slice(start, length < 0 || (length === 0 && offset < 0) ? undefined : start + length);
    return stringValue(typeof part === "string" ? part : part.join(""));
  },
});

const join = define({
  parameters: [stringParam("separator")],
  variadic: listParam("lists", stringType),
  returns: stringType,
  run([separator, ...lists]) {
    if (lists.length === 0) throw new FunctionError("at least one list is required");
    if (!lists.every((list) => list.whollyKnown)) return unknownValue(stringType);
    return stringValue(lists.flatMap((list, index) => stringsOf(list, index + 1)).join(separator.value));
  },
});

const split = define({
  parameters: [stringParam("separator"), stringParam("str")],
  returns: listType(stringType),
  run: ([separator, text]) => stringList(separator.value === "" ? [...text.value] : text.value.split(separator.value)),
});

const indent = define({
  parameters: [numberParam("spaces"), stringParam("str")],
  returns: stringType,
  run([spaces, text]) {
    const count = checkSize(integerOf(spaces, 0), "the number of spaces");
    if (count < 0) throw new FunctionError("the number of spaces must not be negative", 0);
    return stringValue(text.value.replaceAll("\n", `\n${" ".repeat(count)}`));
  },
});

const startswith = define({
  parameters: [param("str", stringType, { allowUnknown: true }), stringParam("prefix")],
  returns: boolType,
  run([text, { value: prefix }]) {
    if (text.kind !== "unknown") return boolValue((text.value as string).startsWith(prefix));
    const known = text.value.prefix ?? "";
    if (known.startsWith(prefix)) return TRUE;
    return Buffer.byteLength(known) >= Buffer.byteLength(prefix) ? boolValue(false) : unknownValue(boolType);
  },
});

export const stringFunctions: Functions = {
  chomp: textFunction(["str"], chomp),
  endswith: textTest(["str", "suffix"], (text, suffix) => text.endsWith(suffix)),
  indent,
  join,
  lower: textFunction(["str"], lower),
  replace: textFunction(["str", "substr", "replace"], replace),
  split,
  startswith,
  strcontains: unrefined(textTest(["str", "substr"], (text, part) => text.includes(part))),
  strrev: textFunction(["str"], (text) => [...characters(text)].reverse().join("")),
  substr,
  title: textFunction(["str"], (text) => text.replace(WORD_START, titleCase)),
  trim: textFunction(["str", "cutset"], (text, cutset) => trimWhere(text, (char) => cutset.includes(char))),
  trimprefix: textFunction(["str", "prefix"], (text, cut) => (text.startsWith(cut) ? text.slice(cut.length) : text)),
  trimspace: textFunction(["str"], (text) => trimWhere(text, (char) => /\p{White_Space}/u.test(char))),
  trimsuffix: textFunction(["str", "suffix"], (text, cut) =>
    text.endsWith(cut) ? text.slice(0, text.length - cut.length) : text,
  ),
  upper: textFunction(["str"], upper),
};
