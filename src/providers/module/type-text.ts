import { parseExactly } from "../../model/json-text.ts";
import { parseUrn } from "../../model/urn.ts";
import { isArchive, isAsset, isList, isResourceRef, type Value } from "../../model/value.ts";
import type { Form } from "../../sdk/package/type.ts";
import { importValue } from "./import-value.ts";

const LONGEST_QUOTE = 40;

/** Completes "must be ...". */
export function describeForm(form: Form): string {
  switch (form.kind) {
    case "enum":
      return `one of ${form.values.map((choice) => JSON.stringify(choice)).join(", ")}`;
    case "union":
      return form.options.map((option) => describeForm(option.spec.form)).join(" or ");
    case "resource":
      return form.token ? `a resource of type ${form.token}` : "a resource";
    default:
      return `${/^[aeiou]/.test(form.kind) ? "an" : "a"} ${form.kind}`;
  }
}

/** Completes "but is ...". Of a secret it tells only the kind. */
export function describeValue(value: Value, secret: boolean): string {
  if (value === null) return "null";
  if (typeof value === "bigint") return "an integer too large to be exact";
  if (typeof value !== "object") {
    if (secret) return `a secret ${typeof value}`;
    if (typeof value !== "string") return String(value);
    return value.length > LONGEST_QUOTE ? "a string" : `the string ${JSON.stringify(value)}`;
  }
  if (isList(value)) return "a list";
  if (isAsset(value)) return "an asset";
  if (isArchive(value)) return "an archive";
  return isResourceRef(value) ? `a resource of type ${parseUrn(value.urn).type}` : "an object";
}

/** Reads stack config's text as the declared type. Text that is no such thing comes back as it is. */
export function parseText(value: Value, form: Form): Value {
  if (typeof value !== "string") return value;
  switch (form.kind) {
    case "number":
    case "integer":
      return /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i.test(value) ? Number(value) : value;
    case "boolean":
      return /^(true|false)$/i.test(value) ? value.toLowerCase() === "true" : value;
    case "enum":
      return form.values.find((choice) => String(choice) === value) ?? value;
    case "list":
    case "object":
      return parseJson(value);
    default:
      return value;
  }
}

function parseJson(text: string): Value {
  try {
    return /^\s*[[{]/.test(text) ? importValue(parseExactly(text)) : text;
  } catch {
    return text;
  }
}
