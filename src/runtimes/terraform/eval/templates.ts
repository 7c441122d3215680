import type { Template, TemplateFor } from "../syntax/tree.ts";
import {
  partsOf,
  stablePrefix,
  stringType,
  stringValue,
  type TfValue,
  unknownValue,
  withMarks,
} from "../values/index.ts";
import type { Evaluation } from "./evaluation.ts";

/** OpenTofu remembers no more of an unknown string's start than this many bytes. */
const MAX_PREFIX = 128;

export function template({ parts }: Template, evaluation: Evaluation): TfValue {
  const before = evaluation.errors.length;
  let [text, marks, known] = ["", 0, true];
  for (const part of parts) {
    const value = evaluation.value(part);
    marks |= value.marks;
    if (value.kind === "unknown") known = false;
    else {
      const string = evaluation.required(value, stringType, part.range, "a value in a template");
      if (known && string?.kind === "string") text += string.value;
    }
  }
  if (known) return withMarks(stringValue(text), marks);
  const start = text.length * 3 > MAX_PREFIX ? Buffer.from(text).toString("utf8", 0, MAX_PREFIX) : text;
  const prefix = evaluation.errors.length > before ? "" : stablePrefix(start);
  return withMarks(unknownValue(stringType, { notNull: true, prefix: prefix || undefined }), marks);
}

export function templateFor({ loop }: TemplateFor, evaluation: Evaluation): TfValue {
  const strings = evaluation.value(loop);
  if (!strings.whollyKnown) return withMarks(unknownValue(stringType), strings.deepMarks);
  const pieces = partsOf(strings).map(({ value }) => value);
  return withMarks(stringValue(pieces.join("")), strings.deepMarks);
}
