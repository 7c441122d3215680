import type { Splat } from "../syntax/tree.ts";
import {
  certainlyNotNull,
  DYNAMIC,
  isCollectionType,
  isSequence,
  lengthRange,
  listType,
  listValue,
  NOT_NULL,
  type TfType,
  type TfValue,
  tupleType,
  tupleValue,
  typeKind,
  typesEqual,
  unknownValue,
  withMarks,
} from "../values/index.ts";
import type { Evaluation } from "./evaluation.ts";

export function splat(node: Splat, evaluation: Evaluation): TfValue {
  const before = evaluation.errors.length;
  const source = evaluation.value(node.source);
  if (evaluation.errors.length > before) return DYNAMIC;
  const outer = evaluation.splatItem;
  const result = across(source, node, evaluation, (item) => {
    evaluation.splatItem = item;
    return evaluation.value(node.each);
  });
  evaluation.splatItem = outer;
  return withMarks(result, source.marks);
}

function across(source: TfValue, node: Splat, evaluation: Evaluation, each: (item: TfValue) => TfValue): TfValue {
  const kind = typeKind(source);
  if (kind !== "list" && kind !== "set" && kind !== "tuple") return single(source, each);
  if (source.kind === "null") return evaluation.fail(node.source.range, `a splat cannot be applied to a null ${kind}`);
  const typeFor = (element: TfType): TfType => each(unknownValue(element)).type;
  if (!isSequence(source)) return ofUnknown(source, typeFor);
  const before = evaluation.errors.length;
  const items = source.value.map(each);
  if (source.kind === "tuple") return tupleValue(items);
  if (evaluation.errors.length > before) return unknownValue(listType(typeFor(source.type.element)));
  const element = items.find((item) => typeKind(item) !== "dynamic")?.type ?? typeFor(source.type.element);
  if (items.every((item) => typeKind(item) === "dynamic" || typesEqual(item.type, element))) {
    return listValue(element, items);
  }
  return evaluation.fail(node.range, "the elements of this splat differ in type", "Use a for expression instead.");
}

/** Anything but a sequence counts as a tuple of one element, or of none if it is null. */
function single(source: TfValue, each: (item: TfValue) => TfValue): TfValue {
  if (source.kind === "null") return tupleValue([]);
  if (typeKind(source) === "dynamic") return DYNAMIC;
  const item = each(source);
  return certainlyNotNull(source) ? tupleValue([item]) : DYNAMIC;
}

function ofUnknown(source: TfValue, typeFor: (element: TfType) => TfType): TfValue {
  const { type } = source;
  if (type.kind === "tuple") return unknownValue(tupleType(type.elements.map(typeFor)), NOT_NULL);
  if (!isCollectionType(type)) return DYNAMIC;
  const [minLength, max] = lengthRange(source);
  const maxLength = max < Number.POSITIVE_INFINITY ? max : undefined;
  return unknownValue(listType(typeFor(type.element)), { notNull: true, minLength, maxLength });
}
