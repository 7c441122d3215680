import type { Diagnostic } from "../../model/diagnostic.ts";
import { formatPath, type PropertyPath } from "../../model/property-path.ts";
import { reveal } from "../../model/secrecy.ts";
import { parseUrn } from "../../model/urn.ts";
import {
  isArchive,
  isAsset,
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isUnknown,
  own,
  secretOf,
  unwrapSecret,
  type Value,
  type ValueMap,
} from "../../model/value.ts";
import { containsSecret, containsUnknown } from "../../model/value-walk.ts";
import { type AnyType, type Form, isRequired, namedProperties, REST, type Shape } from "../../sdk/package/type.ts";
import { didYouMean } from "../../util/suggest.ts";
import { describeForm, describeValue, parseText } from "./type-text.ts";

export interface ConformOptions {
  /** What messages call a property. */
  readonly noun: "input" | "output" | "setting";
  /** Text stands for a value of the declared type, as it does in stack config. */
  readonly fromText?: boolean;
  /** Required properties at the top may be absent. */
  readonly partial?: boolean;
}

export interface Conformed {
  /** With defaults filled in, declared secrets marked, and null properties left out. */
  readonly values: ValueMap;
  /** Every error, and warnings about what is deprecated. */
  readonly problems: readonly Diagnostic[];
}

/** Checks properties against their declared types. An unknown fits any type, and no message shows a secret. */
export function conform(values: ValueMap, shape: Shape, options: ConformOptions): Conformed {
  const checker = new Checker(options);
  return { values: checker.properties(values, shape, TOP), problems: checker.problems };
}

interface Position {
  readonly path: PropertyPath;
  /** Inside a secret, where keys and lengths are secret too. `path` then ends at the secret. */
  readonly hidden: boolean;
  /** Whether `path` stops short of the value. */
  readonly deeper: boolean;
}

const TOP: Position = { path: [], hidden: false, deeper: false };

function inside(at: Position, step: string | number): Position {
  return at.hidden ? { ...at, deeper: true } : { path: [...at.path, step], hidden: false, deeper: false };
}

class Checker {
  readonly problems: Diagnostic[] = [];
  readonly #options: ConformOptions;

  constructor(options: ConformOptions) {
    this.#options = options;
  }

  properties(values: ValueMap, shape: Shape, at: Position): ValueMap {
    const entries: [string, Value][] = [];
    for (const [name, type] of namedProperties(shape)) {
      const given = own(values, name) ?? null;
      const absent = unwrapSecret(given) === null;
      if (!absent && type.spec.deprecated && this.#options.noun !== "output")
        this.#report(inside(at, name), "is deprecated", type.spec.deprecated, "warning");
      const value = absent ? type.spec.default : given;
      if (value !== undefined) entries.push([name, this.#value(value, type, inside(at, name))]);
      else if (isRequired(type) && !(this.#options.partial && at === TOP)) {
        if (at.hidden) this.#report(at, `needs the property "${name}"`);
        else this.#report(inside(at, name), "is required", type.spec.description);
      }
    }
    const rest = shape[REST];
    for (const [name, value] of Object.entries(values)) {
      if (name !== REST && Object.hasOwn(shape, name)) continue;
      if (value === null && rest?.spec.form.kind !== "any") continue;
      if (rest) entries.push([name, this.#value(value, rest, inside(at, name))]);
      else if (at.hidden) this.#report(at, "has a property that is not known", listed(shape));
      else this.#report(inside(at, name), "is not known", didYouMean(name, Object.keys(shape)) ?? listed(shape));
    }
    return Object.fromEntries(entries);
  }

  #value(marked: Value, { spec }: AnyType, outer: Position): Value {
    const secret = spec.secret || isSecret(marked);
    const at = secret ? { ...outer, hidden: true } : outer;
    let value = unwrapSecret(marked);
    if (!isUnknown(value)) {
      const before = this.problems.length;
      if (this.#options.fromText) value = parseText(value, spec.form);
      value = this.#content(value, spec.form, at);
      if (spec.checks && !this.#failedSince(before) && !containsUnknown(value)) {
        for (const check of spec.checks) this.#applyRule(check(reveal(value) as never), value, at);
      }
    }
    return secret ? secretOf(value) : value;
  }

  #content(value: Value, form: Form, at: Position): Value {
    if (form.kind === "union") return this.#option(value, form, at);
    if (!fits(value, form)) {
      const near = form.kind === "enum" && typeof value === "string" && !at.hidden;
      const hint = near ? didYouMean(value, form.values.map(String)) : undefined;
      this.#report(at, `must be ${describeForm(form)}, but is ${describeValue(value, at.hidden)}`, hint);
      return value;
    }
    if (form.kind === "list" && isList(value))
      return value.map((item, index) => this.#value(item, form.items, inside(at, index)));
    return form.kind === "object" && isMap(value) ? this.properties(value, form.properties, at) : value;
  }

  /** The first option that takes the value. Failing that, the problems of the first that is of the right kind. */
  #option(value: Value, form: Form & { kind: "union" }, at: Position): Value {
    let nearest: Checker | undefined;
    for (const option of form.options) {
      const trial = new Checker(this.#options);
      const result = trial.#value(value, option, at);
      if (!trial.#failedSince(0)) {
        this.problems.push(...trial.problems);
        return result;
      }
      if (fits(value, option.spec.form)) nearest ??= trial;
    }
    if (nearest) this.problems.push(...nearest.problems);
    else this.#report(at, `must be ${describeForm(form)}, but is ${describeValue(value, at.hidden)}`);
    return value;
  }

  /** An author's message may quote the value, so it is not shown for a secret that it would give away. */
  #applyRule(message: string | undefined, value: Value, at: Position): void {
    if (typeof message !== "string") return;
    const plain = reveal(value);
    const quotes = typeof plain === "object" || message.includes(String(plain));
    this.#report(at, (at.hidden || containsSecret(value)) && quotes ? "is not valid (it is secret)" : message);
  }

  #failedSince(index: number): boolean {
    return this.problems.slice(index).some(({ severity }) => severity === "error");
  }

  #report(at: Position, message: string, hint?: string, severity: "error" | "warning" = "error"): void {
    const subject = `${at.deeper ? "a part of " : ""}${nameProperty(this.#options.noun, at.path)}`;
    this.problems.push({ severity, message: `${subject} ${message}`, hint, path: at.path });
  }
}

export function nameProperty(noun: string, path: PropertyPath): string {
  return `${noun} \`${formatPath(path)}\``;
}

function listed(shape: Shape): string {
  const names = Object.keys(shape);
  return names.length > 0 ? `There are: ${names.join(", ")}.` : "There are none.";
}

/** Looks at the outermost layer only. */
function fits(value: Value, form: Form): boolean {
  switch (form.kind) {
    case "any":
      return true;
    case "string":
    case "boolean":
      return typeof value === form.kind;
    case "number":
      return Number.isFinite(value);
    case "integer":
      return Number.isSafeInteger(value);
    case "asset":
      return isAsset(value);
    case "archive":
      return isArchive(value);
    case "list":
      return isList(value);
    case "object":
      return isMap(value);
    case "enum":
      return form.values.some((choice) => choice === value);
    case "union":
      return form.options.some((option) => fits(value, option.spec.form));
    case "resource":
      return isResourceRef(value) && (form.token === undefined || parseUrn(value.urn).type === form.token);
  }
}
