import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import type {
  FunctionSchema,
  PackageSchema,
  PropertySchemas,
  ResourceSchema,
  TypeSchema,
} from "../../../model/schema.ts";
import { providerType } from "../../../model/urn.ts";
import { own } from "../../../model/value.ts";
import {
  BUILT_IN_REFS,
  type ByName,
  type FunctionSpec,
  type NamedTypeSpec,
  type PackageSpec,
  type PropertySpec,
  type ResourceSpec,
  type TypeSpec,
} from "./spec.ts";

const ANY: TypeSchema = { kind: "any" };

/** Reads what a plugin says of itself. `undefined` if it says nothing, as plugins without a schema do. */
export function parsePulumiSchema(packageName: string, text: string): PackageSchema | undefined {
  const spec = parsePackageSpec(packageName, text);
  if (!spec.resources && !spec.functions && !spec.provider && !spec.config) return undefined;
  return new PulumiSchema({ ...spec, name: spec.name || packageName });
}

export function parsePackageSpec(packageName: string, text: string): Partial<PackageSpec> {
  try {
    return JSON.parse(text.trim() || "null") ?? {};
  } catch (error) {
    throw new PlinthError(`the schema of the plugin ${packageName} is not JSON: ${messageOf(error)}`);
  }
}

/** Converts each member when it is asked for: a cloud's schema has thousands. */
class PulumiSchema implements PackageSchema {
  readonly name: string;
  readonly version: string | undefined;
  readonly description: string | undefined;
  readonly config: PropertySchemas;
  readonly open: boolean;
  readonly #spec: PackageSpec;

  constructor(spec: PackageSpec) {
    this.#spec = spec;
    this.name = spec.name;
    this.version = spec.version?.replace(/^v/, "") || undefined;
    this.description = spec.description;
    // The schema has no way to say this, and the Kubernetes plugin serves every custom resource.
    this.open = spec.name === "kubernetes";
    this.config = spec.provider?.inputProperties
      ? this.#properties(spec.provider.inputProperties, spec.provider.requiredInputs, "input")
      : this.#properties(spec.config?.variables, spec.config?.defaults, "input");
  }

  resourceTokens(): readonly string[] {
    return servedTokens(this.#spec.resources);
  }

  functionTokens(): readonly string[] {
    return servedTokens(this.#spec.functions);
  }

  resource(spelling: string): ResourceSchema | undefined {
    const [token, spec] = findMember(this.#spec.resources, spelling) ?? [];
    return token && spec ? this.#resource(token, spec) : undefined;
  }

  function(spelling: string): FunctionSchema | undefined {
    const [token, spec] = findMember(this.#spec.functions, spelling) ?? [];
    return token && spec ? this.#function(token, spec) : undefined;
  }

  type(token: string): TypeSchema | undefined {
    const spec: NamedTypeSpec | undefined = own(this.#spec.types ?? {}, token);
    if (!spec) return undefined;
    if (spec.enum) return { kind: "enum", values: spec.enum.map(({ value }) => value) };
    if (spec.type && spec.type !== "object") return this.#type(spec);
    return { kind: "object", properties: this.#properties(spec.properties, spec.required, "input") };
  }

  #resource(token: string, spec: ResourceSpec): ResourceSchema {
    return {
      token,
      description: spec.description,
      deprecated: spec.deprecationMessage,
      component: spec.isComponent === true,
      inputs: this.#properties(spec.inputProperties, spec.requiredInputs, "input"),
      outputs: this.#properties(spec.properties, spec.required, "output"),
      methods: spec.methods,
    };
  }

  #function(token: string, { inputs, outputs, description, deprecationMessage }: FunctionSpec): FunctionSchema {
    return {
      token,
      description,
      deprecated: deprecationMessage,
      inputs: this.#properties(inputs?.properties, inputs?.required, "input"),
      outputs: this.#functionOutputs(outputs),
    };
  }

  #functionOutputs(outputs: FunctionSpec["outputs"]): PropertySchemas {
    if (!outputs || outputs.properties) return this.#properties(outputs?.properties, outputs?.required, "output");
    const type = this.#type(outputs);
    const named = type.kind === "named" ? this.type(type.token) : undefined;
    // A single value travels under a key of the plugin's choosing, so there is no property to promise.
    return named?.kind === "object" ? named.properties : {};
  }

  #properties(
    specs: ByName<PropertySpec> | undefined,
    required: readonly string[] | undefined,
    role: "input" | "output",
  ): PropertySchemas {
    const requiredNames = new Set(required);
    return Object.fromEntries(
      Object.entries(specs ?? {}).map(([name, spec]) => {
        const fallback = spec.default ?? spec.const;
        const filledIn = role === "input" && (fallback !== undefined || spec.defaultInfo !== undefined);
        const property = {
          type: this.#type(spec),
          description: spec.description,
          deprecated: spec.deprecationMessage,
          required: requiredNames.has(name) && !filledIn,
          secret: spec.secret,
          plain: spec.plain,
          default: fallback,
        };
        return [name, property];
      }),
    );
  }

  #type(spec: TypeSpec | undefined): TypeSchema {
    if (!spec) return ANY;
    if (spec.$ref) return this.#reference(spec.$ref);
    if (spec.oneOf) return { kind: "union", options: spec.oneOf.map((option) => this.#type(option)) };
    switch (spec.type) {
      case "string":
      case "number":
      case "integer":
      case "boolean":
        return { kind: spec.type };
      case "array":
        return { kind: "list", items: this.#type(spec.items) };
      case "object":
        return { kind: "map", values: this.#type(spec.additionalProperties ?? { type: "string" }) };
      default:
        return ANY;
    }
  }

  /** `#/types/TOKEN`, `#/resources/TOKEN` or `#/provider`, after the address of a schema if it is another's. */
  #reference(ref: string): TypeSchema {
    // Pulumi's SDKs take an archive wherever a schema says asset.
    if (ref === BUILT_IN_REFS.asset) return { kind: "union", options: [{ kind: "asset" }, { kind: "archive" }] };
    if (ref === BUILT_IN_REFS.archive) return { kind: "archive" };
    const [, document = "", section, escaped = ""] = /^([^#]*)#\/(types|resources|provider)\/?(.*)$/.exec(ref) ?? [];
    const token = escaped.replace(/%[0-9a-f]{2}/gi, (code) => String.fromCharCode(Number.parseInt(code.slice(1), 16)));
    if (section === "resources") return { kind: "resource", token };
    if (section === "provider") {
      const owner = /([^/]+)\/v[^/]+\/schema\.json$/.exec(document)?.[1] ?? this.name;
      return { kind: "resource", token: providerType(owner) };
    }
    return section === "types" && own(this.#spec.types ?? {}, token) ? { kind: "named", token } : ANY;
  }
}

function servedTokens(members: ByName<{ readonly isOverlay?: boolean }> = {}): string[] {
  return Object.keys(members).filter((token) => !members[token]?.isOverlay);
}

/** `aws:s3:Bucket` also finds `aws:s3/bucket:Bucket`, and `tls:PrivateKey` finds `tls:index/privateKey:PrivateKey`. */
function findMember<T extends { readonly isOverlay?: boolean }>(
  members: ByName<T> | undefined,
  spelling: string,
): [string, T] | undefined {
  const parts = spelling.split(":");
  const [owner, module, name = ""] = parts.length === 2 ? [parts[0], "index", parts[1]] : parts;
  const file = name.charAt(0).toLowerCase() + name.slice(1);
  for (const token of [spelling, `${owner}:${module}:${name}`, `${owner}:${module}/${file}:${name}`]) {
    const member = own(members ?? {}, token);
    if (member && !member.isOverlay) return [token, member];
  }
  return undefined;
}
