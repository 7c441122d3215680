import { PlinthError } from "../../../model/diagnostic.ts";
import { own } from "../../../model/value.ts";
import { type CachedSchema, type SchemaEntry, SchemaResponse } from "../../../protocols/terraform/gen/schema.ts";
import type { Protocol } from "../../../protocols/terraform/launch.ts";
import {
  type BlockSchema,
  type FunctionSignature,
  parseBlockSchema,
  parseSignature,
} from "../../../protocols/terraform/schema.ts";
import type { ObjectType } from "../../../protocols/terraform/type.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { NativeSchemas } from "../native/schemas.ts";
import { type Conventions, camelCase, objectType, parseExceptions, withPropertyNames } from "./names.ts";
import { type Content, type Naming, type Quirks, quirksOf } from "./quirks.ts";
import { type Resolved, TokenTable, withoutProvider } from "./tokens.ts";

export interface CatalogOptions {
  /** The package's name in the project, with which its tokens start. */
  readonly name: string;
  readonly address: string;
  readonly version: string;
  /** The `tokens` of its `packages:` entry: from token to Terraform type. */
  readonly tokens?: Readonly<Record<string, string>>;
}

/** A resource type or data source, as one token sees it. */
export interface Member extends Resolved, BlockSchema {
  /** Its values go by Terraform's own names, as the Terraform language writes them. */
  readonly native?: true;
  /** For a bridged resource that has a naming attribute. */
  readonly naming?: Naming;
  /** The same under Plinth's own tokens, where only `pulumi:autonaming` has a name generated. */
  readonly namingIfAsked?: Naming;
  /** The names of a resource's inputs that name a file to read, and so take an asset or an archive too. */
  readonly fileInputs?: readonly string[];
  readonly readsFilesOnApply?: boolean;
  readonly content?: Content;
  /** For a bridged resource: its replacement cannot exist beside it. */
  readonly deletedFirst?: boolean;
}

export interface ProviderFunction extends FunctionSignature {
  readonly name: string;
  readonly token: string;
}

/** No schema says that a text is a path. These are the names that providers give to one. */
const FILE_INPUT = /^(source|filename|file_path|source_path|(source|content|zip|zip_deploy)_file)$/;
const DEFAULT_NAMING: Naming = { key: "name", generated: true, maxLength: 255, separator: "-", lowerCase: false };

/** The resources or the data sources of a provider. Each is decoded when it is first asked for. */
export class Members {
  readonly tokens: TokenTable;
  readonly #parse: (resolved: Resolved) => Member;
  readonly #parsed = new Map<string, Member>();

  constructor(tokens: TokenTable, parse: (resolved: Resolved) => Member) {
    this.tokens = tokens;
    this.#parse = parse;
  }

  find(token: string): Member {
    const member = this.#parsed.get(token) ?? this.#parse(this.tokens.resolve(token));
    this.#parsed.set(token, member);
    return member;
  }

  tryFind(token: string): Member | undefined {
    return this.#parsed.has(token) || this.tokens.tryResolve(token) ? this.find(token) : undefined;
  }
}

/** Everything that one build of a provider offers. */
export class Catalog {
  readonly options: CatalogOptions;
  readonly settings: ObjectType;
  readonly resources: Members;
  readonly dataSources: Members;
  readonly native: NativeSchemas;
  /** It can convert the state of another resource type. */
  readonly movesState: boolean;
  /** It wants to plan a delete before it applies one. */
  readonly plansDeletes: boolean;
  /** It works only after it has been asked for its schema. */
  readonly needsSchemaCall: boolean;
  readonly #functions: ReadonlyMap<string, SchemaEntry>;
  readonly #protocol: Protocol;
  readonly #quirks: Quirks;

  constructor(cached: CachedSchema, options: CatalogOptions) {
    const response = SchemaResponse.decode(cached.response);
    const { provider, resources, dataSources, functions, capabilities } = response;
    this.options = options;
    this.#protocol = cached.protocol === 5 ? 5 : 6;
    this.#quirks = quirksOf(options.address, options.version);
    this.#functions = new Map(functions.map((entry) => [`${options.name}:functions:${camelCase(entry.name)}`, entry]));
    this.settings = withPropertyNames(parseBlockSchema(provider, this.#protocol).type, this.#conventions("provider"));
    this.resources = this.#members("resource", resources);
    this.dataSources = this.#members("data source", dataSources);
    this.native = new NativeSchemas(response, this.#protocol, options);
    this.movesState = capabilities?.movesState ?? false;
    this.plansDeletes = capabilities?.plansDeletes ?? false;
    this.needsSchemaCall = !capabilities?.schemaCallOptional;
  }

  functionTokens(): string[] {
    return [...this.#functions.keys()].sort();
  }

  tryFindFunction(token: string): ProviderFunction | undefined {
    const entry = this.#functions.get(token);
    if (!entry) return undefined;
    const signature = parseSignature(entry.schema);
    const returns = withPropertyNames(signature.returns, { exceptions: { ".result": { name: "result" } } });
    return { ...signature, parameters: withPropertyNames(signature.parameters), returns, name: entry.name, token };
  }

  findFunction(token: string): ProviderFunction {
    const found = this.tryFindFunction(token);
    if (found) return found;
    throw new PlinthError(`the package ${this.options.name} has no function ${token}`, {
      hint: didYouMean(token, this.#functions.keys()),
    });
  }

  #members(kind: "resource" | "data source", entries: readonly SchemaEntry[]): Members {
    const schemas = new Map(entries.map(({ name, schema }) => [name, schema]));
    const { name: packageName, tokens: overrides = {} } = this.options;
    const tokens = new TokenTable(schemas.keys(), { packageName, kind, overrides, quirks: this.#quirks });
    return new Members(tokens, (resolved) => {
      const short = withoutProvider(resolved.name);
      const conventions = this.#conventions(kind === "resource" ? short : `data.${short}`, resolved);
      const parsed = parseBlockSchema(schemas.get(resolved.name) ?? new Uint8Array(), this.#protocol);
      const schema = { ...parsed, type: withPropertyNames(parsed.type, conventions) };
      if (kind !== "resource") return { ...resolved, ...schema };
      const naming = resolved.bridged ? this.#naming(short, schema.type) : undefined;
      const deletedFirst = this.#quirks.deletedFirst?.includes(short);
      return {
        ...resolved,
        ...schema,
        type: withoutReservedNames(schema.type),
        naming,
        namingIfAsked: resolved.bridged ? undefined : this.#naming(short, schema.type),
        deletedFirst,
        ...this.#files(short, schema.type),
      };
    });
  }

  #conventions(type: string, resolved?: Resolved): Conventions {
    const { singles = {}, properties = {}, singleBlocks } = this.#quirks;
    const always = own(singles, type) ?? "";
    if (!resolved?.bridged) return { exceptions: parseExceptions(always) };
    const className = resolved.token.slice(resolved.token.lastIndexOf(":") + 1);
    const listed = own(properties, className) ?? own(properties, type) ?? "";
    return { exceptions: parseExceptions(`${always} ${listed}`), singleBlocks };
  }

  #files(short: string, type: ObjectType): Pick<Member, "fileInputs" | "readsFilesOnApply" | "content"> {
    const { naming = {}, contents = {}, readsFilesOnApply } = this.#quirks;
    // Where a file is the object itself, its name says where to write.
    const fileInputs = type.fields
      .filter(({ key, type, readOnly }) => FILE_INPUT.test(key) && type.kind === "string" && !readOnly)
      .filter(({ key }) => key !== own(naming, short)?.key);
    return { fileInputs: fileInputs.map(({ name }) => name), readsFilesOnApply, content: own(contents, short) };
  }

  #naming(short: string, type: ObjectType): Naming | undefined {
    const naming = { ...DEFAULT_NAMING, ...own(this.#quirks.naming ?? {}, short) };
    const field = type.byKey.get(naming.key);
    return field?.type.kind === "string" && !field.readOnly ? naming : undefined;
  }
}

/** Every resource has an `id` and a `urn` from the engine, so attributes that mean something else give way. */
function withoutReservedNames(type: ObjectType): ObjectType {
  const renamed = type.fields.filter(({ key, computed }) => key === "urn" || (key === "id" && !computed));
  if (renamed.length === 0) return type;
  return objectType(type.fields, (key) => {
    const field = type.byKey.get(key);
    if (!field || !renamed.includes(field)) return field;
    const name = camelCase(`resource_${key}`);
    return { name: type.byName.has(name) ? `${key}Attribute` : name };
  });
}
