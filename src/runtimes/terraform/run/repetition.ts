// `count`, `for_each` and `enabled`.

import type { InstanceKey } from "../../../protocols/terraform/address.ts";
import type { Repeatable } from "../config/blocks.ts";
import { evaluate } from "../eval/evaluate.ts";
import type { Scope } from "../eval/scope.ts";
import type { Problems } from "../syntax/problems.ts";
import type { Expression } from "../syntax/tree.ts";
import {
  aType,
  boolType,
  EPHEMERAL,
  isMapping,
  NULL,
  numberType,
  objectValue,
  SENSITIVE,
  type TfValue,
  toInteger,
  tryConvert,
  tupleValue,
  typeKind,
  unmark,
} from "../values/index.ts";

/** One instance of a block. `value` is `each.value`. */
export interface Each {
  readonly key: InstanceKey | undefined;
  readonly value?: TfValue;
}

type Repeated = Pick<Repeatable, "count" | "forEach" | "enabled">;

export const ONLY_INSTANCE: Each = { key: undefined };
export const MAX_INSTANCES = 100_000;

export const isRepeated = ({ count, forEach }: Repeated): boolean => count !== undefined || forEach !== undefined;

export const repetitionName = ({ count, forEach }: Repeated): string =>
  count ? "`count`" : forEach ? "`for_each`" : "`enabled`";

/**
 * The block's instances. `undefined` if they are not known yet, and after an error. With `fromState`, keys that are
 * secret count as unknown: see `TerraformRun.isFromState`.
 */
export function instancesOf(block: Repeated, scope: Scope, problems: Problems, fromState = false): Each[] | undefined {
  const expression = block.count ?? block.forEach ?? block.enabled;
  if (!expression) return [ONLY_INSTANCE];
  const value = evaluate(expression, scope, problems);
  const refuse: Refuse = (problem, hint) => problems.add(expression.range, `${repetitionName(block)} ${problem}`, hint);
  if (value.kind === "null") return refuse("must not be null");
  if (fromState && !block.count && value.marks === SENSITIVE) return undefined;
  return block.count ? counted(value, refuse) : block.forEach ? keyed(value, refuse) : enabled(value, refuse);
}

/** As `for_each`, but a list is allowed too. */
export function importsOf(forEach: Expression | undefined, scope: Scope, problems: Problems): Each[] | undefined {
  const value = forEach && evaluate(forEach, scope, problems);
  if ((value?.kind === "tuple" || value?.kind === "list") && value.marks === 0)
    return value.value.map((item, key) => ({ key, value: item }));
  if (value?.kind === "unknown" && value.marks === 0) return undefined;
  return instancesOf({ forEach }, scope, problems);
}

/** What a reference to the whole block gives. */
export function blockValue(block: Repeated, instances: readonly (readonly [Each, TfValue])[]): TfValue {
  if (block.count) return tupleValue(instances.map(([, value]) => value));
  if (block.forEach) return objectValue(instances.map(([{ key }, value]) => [String(key), value]));
  return instances[0]?.[1] ?? NULL;
}

type Refuse = (problem: string, hint?: string) => undefined;

function counted(value: TfValue, refuse: Refuse): Each[] | undefined {
  const number = tryConvert(unmark(value), numberType);
  if (number?.kind === "unknown") return undefined;
  if (number?.kind !== "number") return refuse(`must be a number, not ${aType(value.type)}`);
  const count = toInteger(number);
  if (count === undefined || count < 0) return refuse("must be a whole number, and not negative");
  if (count > MAX_INSTANCES) return refuse(`is over the limit of ${MAX_INSTANCES} instances`);
  return Array.from({ length: count }, (_, key) => ({ key }));
}

function keyed(value: TfValue, refuse: Refuse): Each[] | undefined {
  if (value.marks !== 0) {
    const mark = value.marks & EPHEMERAL ? "ephemeral" : "sensitive";
    return refuse(`must not be ${mark}, because its keys are stored and shown`, "The values of a map may be.");
  }
  if (!["dynamic", "map", "object", "set"].includes(typeKind(value))) {
    const hint = ["list", "tuple"].includes(typeKind(value)) ? "For a list of strings, use toset()." : undefined;
    return refuse(`must be a map or a set of strings, not ${aType(value.type)}`, hint);
  }
  if (isMapping(value)) return [...value.value].map(([key, item]) => ({ key, value: item }));
  if (value.kind !== "set" || !value.whollyKnown) return undefined;
  if (value.value.some(({ kind }) => kind === "null")) return refuse("must not hold null");
  if (value.value.some(({ kind }) => kind !== "string"))
    return refuse(`must be a map or a set of strings, not ${aType(value.type)}`);
  return value.value.map((item) => ({ key: item.value as string, value: item }));
}

function enabled(value: TfValue, refuse: Refuse): Each[] | undefined {
  if (value.marks !== 0) return refuse("must not be sensitive or ephemeral");
  const bool = tryConvert(value, boolType);
  if (bool?.kind === "unknown") return undefined;
  if (bool?.kind !== "bool") return refuse(`must be true or false, not ${aType(value.type)}`);
  return bool.value ? [ONLY_INSTANCE] : [];
}
