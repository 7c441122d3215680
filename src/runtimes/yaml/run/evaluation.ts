import { Abandoned, diagnosticsOf, PlinthError } from "../../../model/diagnostic.ts";
import { packageOf, type Urn } from "../../../model/urn.ts";
import {
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isUnknown,
  own,
  ResourceRef,
  secretOf,
  UNKNOWN,
  unwrapSecret,
  type Value,
  type ValueMap,
} from "../../../model/value.ts";
import { containsSecret, containsUnknown, visitValue } from "../../../model/value-walk.ts";
import type { Member } from "../check/members.ts";
import { conform, describeValue } from "../conform.ts";
import { checkExtent } from "../limits.ts";
import type { Expr, Invoke, MapExpr, Reference } from "../syntax/tree.ts";
import { flagOf, itemAt, outermost, textOf } from "./builtins.ts";
import { oneResource, resourceList } from "./resource-values.ts";
import { allDone, type Scope, type Tracked } from "./scope.ts";

/** Evaluates expressions in a scope, and notes which resources went into them. */
export class Evaluation {
  readonly uses = new Set<Urn>();
  readonly #scope: Scope;
  readonly #each: Tracked | undefined;

  constructor(scope: Scope, each?: Tracked) {
    this.#scope = scope;
    this.#each = each;
  }

  static async track(scope: Scope, expr: Expr, each?: Tracked): Promise<Tracked> {
    const evaluation = new Evaluation(scope, each);
    return { value: await evaluation.value(expr), uses: evaluation.uses };
  }

  async value(expr: Expr): Promise<Value> {
    if (expr.kind === "literal")
      return this.#scope.run.analysis.spelled.has(expr) ? (expr.spelling ?? null) : expr.value;
    return this.read(expr, (value) => value);
  }

  /** Evaluates an expression and converts its value. A failure of either is placed at the expression. */
  async read<T>(expr: Expr, convert: (value: Value) => T): Promise<T> {
    try {
      const value = await this.#compute(expr);
      checkExtent(value);
      return convert(value);
    } catch (error) {
      throw new PlinthError(diagnosticsOf(error, { source: expr.source }));
    }
  }

  /** Notes the resources that a value holds, for when it is about to lose them or leave the program. */
  consume<T extends Value>(value: T): T {
    visitValue(value, (part) => {
      if (isResourceRef(part)) this.uses.add(part.urn);
    });
    return value;
  }

  async #compute(expr: Expr): Promise<Value> {
    const { run, body, slots } = this.#scope;
    switch (expr.kind) {
      case "literal":
        return this.value(expr);
      case "list":
        return this.#all(expr.items);
      case "map":
        return this.#map(expr);
      case "reference":
        return this.#reference(expr);
      case "text":
        return this.#text(expr.parts);
      case "slot":
        return new ResourceRef(slots.get(expr.slot) as Urn);
      case "invoke":
        return this.#invoke(expr);
      case "builtin": {
        const argument = this.consume(await this.value(expr.argument));
        try {
          return await expr.builtin.run(argument, { body: body.directory, run: run.monitor.run.directory });
        } catch (error) {
          const named = diagnosticsOf(error).map((each) => ({
            ...each,
            message: `${expr.builtin.name}: ${each.message}`,
          }));
          throw new PlinthError(named);
        }
      }
      case "if": {
        const test = await this.read(expr.test, (value) => outermost(value, flagOf));
        const known = unwrapSecret(test);
        const chosen = isUnknown(known) ? UNKNOWN : await this.value(known ? expr.yes : expr.no);
        return isSecret(test) ? secretOf(chosen) : chosen;
      }
      case "stackReference": {
        const { urn } = await run.stack(expr.stack, expr.source);
        return this.#inside(await this.#inside(new ResourceRef(urn), "outputs"), await this.value(expr.output));
      }
    }
  }

  #all(exprs: readonly Expr[]): Promise<Value[]> {
    return allDone(exprs.map((expr) => this.value(expr)));
  }

  async #map({ entries }: MapExpr): Promise<Value> {
    const keys = await this.#all(entries.map(({ key }) => key));
    const values = await this.#all(entries.map(({ value }) => value));
    const names = keys.map(unwrapSecret);
    const map = containsUnknown(names)
      ? UNKNOWN
      : Object.fromEntries(names.map((name, at) => [textOf(name), values[at] ?? null]));
    if (isMap(map) && Object.keys(map).length < names.length)
      throw new PlinthError("two keys of this map are the same");
    return keys.some(isSecret) ? secretOf(map) : map;
  }

  async #text(parts: readonly (string | Reference)[]): Promise<Value> {
    const values = this.consume(
      await allDone(parts.map(async (part) => (typeof part === "string" ? part : this.value(part)))),
    );
    const plain = values.map(unwrapSecret);
    for (const [index, value] of plain.entries()) {
      if (typeof value !== "object" || isUnknown(value) || isResourceRef(value)) continue;
      throw new PlinthError(
        `${spell(parts[index] as Reference)} is ${describeValue(value)}, so it cannot be interpolated into text`,
        {
          hint:
            value === null ? "Check its spelling, or choose other text with fn::if." : "Use fn::toJSON or fn::join.",
        },
      );
    }
    checkExtent(plain);
    const text = containsUnknown(plain) ? UNKNOWN : plain.map(textOf).join("");
    return values.some(isSecret) ? secretOf(text) : text;
  }

  async #reference({ root, path }: Reference): Promise<Value> {
    let value = this.#named(root);
    for (const step of path)
      value = await this.#inside(value, typeof step === "object" ? await this.value(step) : step);
    return value;
  }

  #named(name: string): Value {
    const found = (name === "each" && this.#each) || this.#scope.values.get(name);
    if (!found) throw new Abandoned();
    for (const urn of found.uses) this.uses.add(urn);
    return found.value;
  }

  /** What is missing from a map is null, and so is every part of null. */
  async #inside(container: Value, index: Value): Promise<Value> {
    const [value, step] = [unwrapSecret(container), unwrapSecret(index)];
    let part: Value;
    if (value === null || isUnknown(value)) part = value;
    else if (isUnknown(step)) part = containsSecret(value) ? secretOf(UNKNOWN) : UNKNOWN;
    else if (isList(value)) part = itemAt(value, step);
    else if (isMap(value)) part = own(value, textOf(step)) ?? null;
    else if (isResourceRef(value)) part = await this.#output(value.urn, textOf(step));
    else throw new PlinthError(`expected a list, a map or a resource to look into, not ${describeValue(value)}`);
    return isSecret(container) || isSecret(index) ? secretOf(part) : part;
  }

  async #output(urn: Urn, name: string): Promise<Value> {
    const { id, outputs, complete, outputDependencies } = await this.#scope.run.resource(urn);
    for (const used of outputDependencies?.get(name) ?? [urn]) this.uses.add(used);
    const output = own(outputs, name);
    if (name === "id" && id !== undefined) return id;
    if (name === "urn" && (id !== undefined || output === undefined)) return urn;
    return output === undefined && !complete ? UNKNOWN : (output ?? null);
  }

  async #invoke(invoke: Invoke): Promise<Value> {
    const { run, graph, parent: scopeParent, waitsFor } = this.#scope;
    const { token, choice, signature, schema } = run.analysis.members.get(invoke) as Member;
    const inner = new Evaluation(this.#scope, this.#each);
    const option = async <T>(name: string, convert: (value: Value, name: string) => T): Promise<T | undefined> => {
      const expr = invoke.options.get(name);
      return expr && inner.read(expr, (value) => convert(value, name));
    };
    const given = inner.consume(await inner.value(invoke.args));
    for (const urn of (await option("dependsOn", resourceList))?.urns ?? []) inner.uses.add(urn);
    const byDefault = invoke.options.has("provider") ? undefined : graph.defaultProviders.get(packageOf(token));
    const fallback = byDefault && inner.#named(byDefault.key);
    const provider = fallback ? oneResource(fallback, "provider") : await option("provider", oneResource);
    const parent = (await option("parent", oneResource)) ?? scopeParent;
    for (const urn of inner.uses) this.uses.add(urn);

    const plain = unwrapSecret(given);
    let result: Value = UNKNOWN;
    if (!isUnknown(plain) && !isUnknown(provider) && !isUnknown(parent)) {
      if (!isMap(plain)) throw new PlinthError(`the arguments must be a map, not ${describeValue(plain)}`);
      const typed = conform(plain, { kind: "object", properties: signature?.inputs ?? {} }, { schema }) as ValueMap;
      const args = Object.entries(typed).filter(([, value]) => value !== null);
      result = await run.monitor.invoke({
        ...{ ...choice, token, parent, provider, source: invoke.source },
        args: Object.fromEntries(args.map(([name, value]) => [name, isSecret(given) ? secretOf(value) : value])),
        dependsOn: [...inner.uses, ...waitsFor],
      });
    }
    // A Pulumi function whose result is no object has no outputs in its schema, and answers with one entry.
    const isBare = signature && !signature.otherOutputs && Object.keys(signature.outputs).length === 0;
    const entries = isBare && isMap(result) ? Object.values(result) : [];
    if (entries.length === 1 && invoke.returns === undefined) result = entries[0] ?? null;
    if (invoke.returns !== undefined) result = await this.#inside(result, invoke.returns);
    return containsSecret(given) ? secretOf(result) : result;
  }
}

function spell({ root, path }: Reference): string {
  const steps = path.map((step) =>
    typeof step === "string" ? `.${step}` : `[${typeof step === "number" ? step : "..."}]`,
  );
  return `\${${root}${steps.join("")}}`;
}
