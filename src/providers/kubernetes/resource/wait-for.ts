// The `pulumi.com/waitFor` annotation, in the syntax of `kubectl wait --for`.
import { PlinthError } from "../../../model/diagnostic.ts";
import { isList, isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import { at, listAt, numberAt, textAt } from "../object.ts";

interface Expectation {
  readonly text: string;
  holds(object: ValueMap): boolean;
}

/** One expression, or a JSON list of them. */
export function parseWaitFor(annotation: string): Expectation[] {
  let texts: unknown[] = [annotation];
  try {
    if (annotation.trimStart().startsWith("[")) texts = JSON.parse(annotation);
  } catch {
    throw malformed(annotation);
  }
  return texts.map(String).map((text) => ({ text, holds: parseExpression(text.trim()) }));
}

function parseExpression(text: string): Expectation["holds"] {
  const [, type, status = "true"] = /^condition=([^=]+)(?:=(.+))?$/.exec(text.toLowerCase()) ?? [];
  if (type) {
    return (object) =>
      listAt(object, "status.conditions").some(
        (condition) =>
          textAt(condition, "type")?.toLowerCase() === type &&
          textAt(condition, "status")?.toLowerCase() === status &&
          numberAt(condition, "observedGeneration", Infinity) >= numberAt(object, "metadata.generation"),
      );
  }
  const [, path, wanted] = /^jsonpath='?\{\$?(.+)\}'?(?:=(.*))?$/.exec(text) ?? [];
  if (!path) throw malformed(text);
  const steps = parseSteps(path, text);
  const expected = wanted?.replace(/^(["'])(.*)\1$/, "$2");
  return (object) =>
    steps
      .reduce<readonly Value[]>((values, step) => values.flatMap(step), [object])
      .some((value) => value !== null && (expected === undefined || String(value) === expected));
}

type Step = (value: Value) => readonly Value[];

const STEP = /\.((?:[^.[\\]|\\.)+)|\['([^']*)'\]|\[(-?\d+|\*)\]|\[\?\(@\.([\w.]+)\s*([=!])=\s*["']?(.*?)["']?\)\]/gy;

function parseSteps(path: string, expression: string): Step[] {
  const matches = [...path.matchAll(STEP)];
  if (matches.map(([text]) => text).join("") !== path) throw malformed(expression);
  return matches.map(([, bare, quoted, index, field = "", operator, operand]): Step => {
    const key = quoted ?? bare?.replace(/\\(.)/g, "$1");
    if (key !== undefined) return (value) => (isMap(value) ? [own(value, key) ?? null] : []);
    const items: Step = (value) => (isList(value) ? value : []);
    if (index !== undefined) return index === "*" ? items : (value) => [items(value).at(Number(index)) ?? null];
    return (value) => items(value).filter((item) => (String(at(item, field)) === operand) === (operator === "="));
  });
}

function malformed(text: string): PlinthError {
  return new PlinthError(`the annotation pulumi.com/waitFor cannot be read: ${text}`, {
    hint: "Write condition=Ready, jsonpath={.status.phase}=Running, or a JSON list of such texts.",
  });
}
