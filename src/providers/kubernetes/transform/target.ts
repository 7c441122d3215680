// Which objects a patch's `target` selects, by kustomize's rules.
import { PlinthError } from "../../../model/diagnostic.ts";
import { own, type ValueMap } from "../../../model/value.ts";
import type { Transformations } from "../component-inputs.ts";
import { addressOf, groupOf, mapAt } from "../object.ts";

export type Target = NonNullable<NonNullable<Transformations["patches"]>[number]["target"]>;
export type Matcher = (object: ValueMap) => boolean;

const PATTERNS = ["kind", "group", "version", "name", "namespace"] as const;

export function matcherFor(target: Target, label: string): Matcher {
  const patterns = PATTERNS.flatMap((field) => {
    const text = target[field];
    return text === undefined ? [] : [{ field, pattern: wholePattern(text, `the \`${field}\` of ${label}`) }];
  });
  const byLabels = selector(target.labelSelector, `the \`labelSelector\` of ${label}`);
  const byAnnotations = selector(target.annotationSelector, `the \`annotationSelector\` of ${label}`);
  return (object) => {
    const { apiVersion, ...address } = addressOf(object);
    const actual = { ...address, group: groupOf(apiVersion), version: apiVersion.split("/").at(-1) };
    const labels = mapAt(object, "metadata.labels");
    return (
      patterns.every(({ field, pattern }) => pattern.test(actual[field] ?? "")) &&
      Object.entries(target.labels ?? {}).every(([key, value]) => own(labels, key) === value) &&
      byLabels(labels) &&
      byAnnotations(mapAt(object, "metadata.annotations"))
    );
  };
}

function wholePattern(text: string, label: string): RegExp {
  try {
    return new RegExp(`^(?:${text})$`);
  } catch {
    throw new PlinthError(`${label} is not a regular expression: ${JSON.stringify(text)}`, {
      hint: "For any text, write `.*`.",
    });
  }
}

function selector(text: string | undefined, label: string): Matcher {
  // Commas inside parentheses separate values, not requirements.
  const parts = text?.trim() ? text.split(/,(?![^(]*\))/) : [];
  const requirements = parts.map((part) => requirement(part.trim(), label));
  return (entries) => requirements.every((holds) => holds(entries));
}

const PRESENCE = /^(!?)\s*([\w./-]+)$/;
const COMPARISON = /^([\w./-]+)\s*(==?|!=|<|>)\s*([\w.-]*)$/;
const MEMBERSHIP = /^([\w./-]+)\s+(in|notin)\s*\(([\w.,\s-]*)\)$/;

function requirement(text: string, label: string): Matcher {
  const [, not, present] = PRESENCE.exec(text) ?? [];
  if (present) return (entries) => Object.hasOwn(entries, present) !== Boolean(not);
  const [, key, operator, operand = ""] = COMPARISON.exec(text) ?? MEMBERSHIP.exec(text) ?? [];
  const isOrder = operator === "<" || operator === ">";
  if (!key || (isOrder && !/^\d+$/.test(operand))) {
    throw new PlinthError(`${label} is not a selector: ${JSON.stringify(text)}`, {
      hint: "Write requirements such as `app=web,tier!=db,env in (dev,test),!legacy`.",
    });
  }
  const values = operand.split(",").map((value) => value.trim());
  return (entries) => {
    const value = own(entries, key);
    if (isOrder) return operator === "<" ? Number(value) < Number(operand) : Number(value) > Number(operand);
    return (value !== undefined && values.includes(String(value))) !== (operator === "!=" || operator === "notin");
  };
}
