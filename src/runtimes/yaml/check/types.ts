import type { SourcePosition } from "../../../model/diagnostic.ts";
import type { FunctionSchema, PackageSchema, PropertySchemas, TypeSchema } from "../../../model/schema.ts";
import { isProviderType } from "../../../model/urn.ts";
import { own } from "../../../model/value.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { ANY, conform, describeType, resolveType } from "../conform.ts";
import type { Problems } from "../problems.ts";
import {
  type Body,
  type Call,
  type Declaration,
  type Expr,
  type Invoke,
  inputsOf,
  literalText,
  type MapExpr,
  partsOf,
  type Reference,
  type Resource,
} from "../syntax/tree.ts";
import type { Member } from "./members.ts";
import { OPTION_TYPES } from "./option-types.ts";

/** A type, with the schema that defines the types it names. */
interface Typed {
  readonly type: TypeSchema;
  readonly schema?: PackageSchema;
  /** What messages call it, if it is a resource or a module, of which `type` lists the outputs. */
  readonly owner?: string;
}

const UNTYPED: Typed = { type: ANY };
const TEXT = { type: { kind: "string" } } as const;
const record = (names: Iterable<string>, type: TypeSchema): PropertySchemas =>
  Object.fromEntries([...names].map((name) => [name, { type }]));
const objectOf = (properties: PropertySchemas): TypeSchema => ({ kind: "object", properties });

const PULUMI = { type: objectOf(record(["cwd", "organization", "project", "rootDirectory", "stack"], TEXT.type)) };
const EACH = { type: objectOf(record(["key", "value"], ANY)) };
/** Pulumi's engine reads these among any provider's settings. */
const ENGINE_SETTINGS = record(["version", "pluginDownloadURL"], TEXT.type);

export function inputSchemas(body: Body): PropertySchemas {
  return Object.fromEntries(
    inputsOf(body).map(({ key, type, secret, description, default: preset }) => [
      key,
      { type, secret, description, required: !preset },
    ]),
  );
}

export interface TypeContext {
  readonly problems: Problems;
  readonly members: ReadonlyMap<Resource | Invoke, Member>;
  /** Collects the numbers and booleans that are written where text is expected. */
  readonly spelled: Set<Expr>;
}

/** Finds what cannot be right, whatever the values turn out to be. The rest is left to the run and the providers. */
export class TypeChecker {
  readonly #context: TypeContext;
  readonly #names = new Map<string, Typed>([["pulumi", PULUMI]]);
  /** The type of one instance, for what has `forEach`. */
  readonly #instances = new Map<string, Typed>();
  #hasEach = false;

  constructor(context: TypeContext) {
    this.#context = context;
  }

  /** Declarations have to come in the order of their dependencies. */
  declare(declaration: Declaration): void {
    const { key } = declaration;
    if (declaration.kind === "variable") this.#names.set(key, this.infer(declaration.value));
    else if (declaration.kind === "input") {
      const { type, default: preset, inferred } = declaration;
      if (preset) this.#check(preset, { type }, `the default of "${key}"`);
      this.#names.set(key, inferred ? UNTYPED : { type });
    } else {
      const { forEach, when, options } = declaration;
      if (forEach) this.infer(forEach);
      this.#hasEach = forEach !== undefined;
      if (when) this.#check(when, { type: { kind: "boolean" } }, "`when`");
      for (const [name, option] of options) this.#check(option, { type: OPTION_TYPES.get(name) ?? ANY }, `\`${name}\``);
      const one = declaration.kind === "call" ? this.#call(declaration) : this.#resource(declaration);
      this.#hasEach = false;
      const instance = { ...one, owner: `${declaration.kind === "call" ? "the module" : declaration.type} "${key}"` };
      this.#names.set(key, forEach ? { ...one, type: { kind: "map", values: ANY } } : instance);
      if (forEach) this.#instances.set(key, instance);
    }
  }

  infer(expr: Expr): Typed {
    if (expr.kind === "reference") return this.#reference(expr);
    if (expr.kind === "invoke") return this.#invoke(expr);
    for (const part of partsOf(expr)) this.infer(part);
    if (expr.kind === "list") return { type: { kind: "list", items: ANY } };
    if (expr.kind === "map") return { type: { kind: "map", values: ANY } };
    return expr.kind === "text" ? TEXT : UNTYPED;
  }

  #resource(resource: Resource): Typed {
    const { signature, schema, token = "" } = this.#context.members.get(resource) ?? {};
    if (resource.id) this.#check(resource.id, TEXT, "`id`");
    const isProvider = isProviderType(token);
    const accepted = signature && {
      ...signature,
      inputs: { ...(isProvider && ENGINE_SETTINGS), ...(resource.id && signature.outputs), ...signature.inputs },
    };
    // A provider's missing settings are asked for, and a read needs only an ID.
    const required = isProvider || resource.id ? undefined : resource.source;
    this.#arguments(resource.properties, accepted, { schema, what: `${resource.type} "${resource.key}"`, required });
    if (!signature || signature.otherOutputs) return UNTYPED;
    return { type: objectOf({ id: TEXT, urn: TEXT, ...signature.outputs }), schema };
  }

  #call({ key, body, properties, providers, source }: Call): Typed {
    for (const provider of providers.values()) this.infer(provider);
    this.#arguments(properties, body && { inputs: inputSchemas(body) }, { what: `"${key}"`, required: source });
    return body ? { type: objectOf({ urn: TEXT, ...record(body.outputs.keys(), ANY) }) } : UNTYPED;
  }

  #invoke(invoke: Invoke): Typed {
    const { token, args, options, returns, source } = invoke;
    const { signature, schema } = this.#context.members.get(invoke) ?? {};
    for (const option of options.values()) this.infer(option);
    this.#arguments(args, signature, { schema, what: token, required: source });
    if (!signature || signature.otherOutputs) return UNTYPED;
    const result = { type: objectOf(signature.outputs), schema };
    return returns === undefined ? result : this.#step(result, returns, `the result of ${token}`, source);
  }

  #arguments(expr: Expr, signature: Pick<FunctionSchema, "inputs" | "otherInputs"> | undefined, site: Site): void {
    if (expr.kind === "map" && signature) this.#properties(expr, signature.inputs, site, signature.otherInputs);
    else this.#check(expr, { type: { kind: "map", values: ANY } }, `the properties of ${site.what}`);
  }

  #properties({ entries }: MapExpr, properties: PropertySchemas, site: Site, open = false): void {
    const { problems } = this.#context;
    const missing = new Set(Object.keys(properties).filter((name) => mustBeGiven(properties, name)));
    for (const { key, value } of entries) {
      const name = literalText(key);
      const property = name === undefined ? undefined : own(properties, name);
      this.infer(key);
      if (name === undefined) missing.clear();
      else if (property) missing.delete(name);
      else if (!open) {
        const hint = suggest(name, properties);
        problems.add(key.source, `${site.what} has no property "${name}"`, hint);
        // A required property that is only misspelt is not also reported as missing.
        for (const other of missing) if (hint === didYouMean(other, [other])) missing.delete(other);
      }
      // Pulumi's providers take a policy document as a map, where their schemas say text.
      const isPolicy = value.kind === "map" && property?.type.kind === "string" && /polic(y|ies)/i.test(name ?? "");
      this.#check(value, property && !isPolicy ? { type: property.type, schema: site.schema } : UNTYPED, `\`${name}\``);
    }
    for (const name of missing)
      if (site.required) problems.add(site.required, `${site.what} needs the property "${name}"`);
  }

  #check(expr: Expr, { type: declared, schema }: Typed, what: string): void {
    const { problems, spelled } = this.#context;
    const type = resolveType(declared, schema);
    if (expr.kind === "literal") {
      const hint = type.kind === "enum" ? didYouMean(literalText(expr) ?? "", type.values.map(String)) : undefined;
      if (type.kind === "string" && expr.spelling !== undefined) spelled.add(expr);
      conform(expr.value, type, {
        schema,
        onMismatch: (problem) => problems.add(expr.source, `${what} ${problem}`, hint),
      });
    } else if (expr.kind === "if") {
      this.infer(expr.test);
      for (const branch of [expr.yes, expr.no]) this.#check(branch, { type, schema }, what);
    } else if (expr.kind === "list" && type.kind === "list") {
      for (const item of expr.items) this.#check(item, { type: type.items, schema }, `an item of ${what}`);
    } else if (expr.kind === "map" && type.kind === "map") {
      for (const { key, value } of expr.entries) {
        this.infer(key);
        this.#check(value, { type: type.values, schema }, `a value of ${what}`);
      }
    } else if (expr.kind === "map" && type.kind === "object" && Object.keys(type.properties).length > 0) {
      this.#properties(expr, type.properties, { schema, what, required: expr.source });
    } else {
      const found = this.infer(expr);
      const actual = found.owner ? ANY : resolveType(found.type, found.schema);
      if (shapeOf(actual) && shapeOf(type) && shapeOf(actual) !== shapeOf(type))
        problems.add(expr.source, `${what} must be ${describeType(type)}, not ${describeType(actual)}`);
    }
  }

  #reference({ root, path, source }: Reference): Typed {
    const isEach = root === "each" && this.#hasEach;
    let typed = isEach ? EACH : (this.#names.get(root) ?? UNTYPED);
    let name = root;
    for (const [index, step] of path.entries()) {
      if (typeof step === "object") this.infer(step);
      const instance = index === 0 && !isEach ? this.#instances.get(root) : undefined;
      typed = instance ?? this.#step(typed, step, name, source);
      name += typeof step === "string" ? `.${step}` : `[${typeof step === "number" ? step : "..."}]`;
    }
    return typed;
  }

  #step(from: Typed, step: Reference["path"][number], name: string, source: SourcePosition): Typed {
    const { problems } = this.#context;
    const { schema, owner } = from;
    const type = resolveType(from.type, schema);
    if (type.kind === "map") return { type: type.values, schema };
    if (type.kind === "list" && typeof step !== "string") return { type: type.items, schema };
    if (type.kind === "object" && typeof step !== "object" && Object.keys(type.properties).length > 0) {
      const property = own(type.properties, String(step));
      if (property) return { type: property.type, schema };
      const problem = owner ? `${owner} has no output "${step}"` : `${name} has no property "${step}"`;
      problems.add(source, problem, suggest(String(step), type.properties));
    } else if (type.kind === "list") problems.add(source, `${name} is a list, so it has no "${step}"`, "Use [0].");
    else if (shapeOf(type) === "scalar") problems.add(source, `${name} is ${describeType(type)}, which has no parts`);
    return UNTYPED;
  }
}

/** The owner of a map of properties. `required` is where to report one that is missing, if any has to be there. */
interface Site {
  readonly what: string;
  readonly schema?: PackageSchema;
  readonly required?: SourcePosition;
}

function mustBeGiven(properties: PropertySchemas, name: string): boolean {
  return properties[name]?.required === true && properties[name].default === undefined;
}

function suggest(name: string, properties: PropertySchemas): string | undefined {
  const names = Object.keys(properties);
  const listed = names.length > 0 && names.length <= 20 ? `It has: ${names.join(", ")}.` : undefined;
  return didYouMean(name.replaceAll("_", ""), names) ?? listed;
}

function shapeOf({ kind }: TypeSchema): "scalar" | "list" | "map" | undefined {
  if (kind === "list") return "list";
  if (kind === "map" || kind === "object") return "map";
  return ["string", "number", "integer", "boolean", "enum"].includes(kind) ? "scalar" : undefined;
}
