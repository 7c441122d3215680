import { type Diagnostic, diagnosticsOf, PlinthError, type SourcePosition } from "../../../model/diagnostic.ts";
import type { PackageChoice } from "../../../model/goal.ts";
import type { Monitor } from "../../../model/monitor.ts";
import { reveal } from "../../../model/secrecy.ts";
import { type TerraformMode, terraformRequestToken, terraformToken } from "../../../model/terraform.ts";
import type { Urn } from "../../../model/urn.ts";
import { isUnknown, type ValueMap } from "../../../model/value.ts";
import type { Protocol } from "../../../protocols/terraform/launch.ts";
import { type FunctionSignature, parseBlockSchema, parseSignature } from "../../../protocols/terraform/schema.ts";
import type { ObjectType } from "../../../protocols/terraform/type.ts";
import { EPHEMERAL, type TfValue, unknownValue, withMarks } from "../values/index.ts";
import { fromOutputs, fromShape } from "./from-value.ts";
import { convertArguments } from "./function-arguments.ts";
import { type ProviderMeta, toArguments, toInputs } from "./to-value.ts";
import { typeOf } from "./types.ts";

export type BlockMode = Exclude<TerraformMode, "function">;

/** To read a data source, or open an ephemeral resource. */
export interface ReadRequest {
  readonly packageName: string;
  readonly type: string;
  readonly config: TfValue;
  readonly provider?: Urn;
  readonly parent?: Urn;
  readonly dependsOn?: readonly Urn[];
  readonly source?: SourcePosition;
  readonly providerMeta?: ProviderMeta;
}

export interface OpenEphemeral {
  readonly value: TfValue;
  /** Until this is called, the resource is renewed whenever its provider asks for that. */
  close(): Promise<void>;
}

/** Everything that the language asks of providers, apart from registering resources. One serves a whole run. */
export class ProviderBoundary {
  readonly #monitor: Pick<Monitor, "invoke" | "query">;
  readonly #choiceOf: (packageName: string) => PackageChoice;
  readonly #schemas = new Map<string, Promise<ObjectType>>();
  readonly #signatures = new Map<string, Promise<FunctionSignature>>();

  constructor(
    monitor: Pick<Monitor, "invoke" | "query">,
    choiceOf: (packageName: string) => PackageChoice = () => ({}),
  ) {
    this.#monitor = monitor;
    this.#choiceOf = choiceOf;
  }

  schema(packageName: string, mode: BlockMode, type: string): Promise<ObjectType> {
    return this.#blockSchema(packageName, mode, type);
  }

  settingsSchema(packageName: string): Promise<ObjectType> {
    return this.#blockSchema(packageName, "provider", "");
  }

  /** `undefined` if the provider takes no `provider_meta` block. */
  async metaSchema(packageName: string): Promise<ObjectType | undefined> {
    const schema = await this.#blockSchema(packageName, "meta", "");
    return schema.fields.length > 0 ? schema : undefined;
  }

  /** The provider's errors and warnings about a block. It is not configured for this. */
  async validate(packageName: string, mode: BlockMode, type: string, config: TfValue): Promise<Diagnostic[]> {
    return this.#validate(packageName, mode, type, toArguments(await this.schema(packageName, mode, type), config));
  }

  async validateSettings(packageName: string, config: TfValue): Promise<Diagnostic[]> {
    return this.#validate(packageName, "provider", "", toArguments(await this.settingsSchema(packageName), config));
  }

  /** `undefined` if it has to wait: its config or its provider's is unknown, or a dependency is still to be created. */
  async readData(request: ReadRequest): Promise<TfValue | undefined> {
    const { packageName, type, config, providerMeta } = request;
    const schema = await this.schema(packageName, "data", type);
    const token = terraformToken(packageName, "data", type);
    const outputs = await this.#invoke(request, token, toInputs(schema, config, { providerMeta }));
    return outputs && fromOutputs(schema, { outputs, complete: true }, config);
  }

  /** `undefined` if it has to wait, as for a data source. */
  async openEphemeral(request: ReadRequest): Promise<OpenEphemeral | undefined> {
    const { packageName, type, config } = request;
    const schema = await this.schema(packageName, "ephemeral", type);
    const token = terraformToken(packageName, "ephemeral", type);
    const opened = await this.#invoke(request, token, toArguments(schema, config));
    if (!opened) return undefined;
    const { result, lease = null } = opened;
    const close = terraformRequestToken(packageName, "close");
    return {
      value: withMarks(fromOutputs(schema, { outputs: result as ValueMap, complete: true }, config), EPHEMERAL),
      close: async () => void (await this.#invoke({ ...request, dependsOn: undefined }, close, { lease })),
    };
  }

  /** Some functions need a configured provider, so `provider` serves the call if its config is known. */
  async callFunction(packageName: string, name: string, args: readonly TfValue[], provider?: Urn): Promise<TfValue> {
    const signature = await this.signature(packageName, name);
    const returns = signature.returns.fields[0]?.type ?? { kind: "dynamic" };
    const given = { arguments: convertArguments(name, signature, args) };
    const marks = args.reduce((all, { deepMarks }) => all | deepMarks, 0);
    if (args.some(({ whollyKnown }) => !whollyKnown)) return withMarks(unknownValue(typeOf(returns)), marks);
    const token = terraformToken(packageName, "function", name);
    const configured = provider && (await this.#invoke({ packageName, provider }, token, given));
    const { result = null } = configured ?? (await this.#query(packageName, token, given));
    return withMarks(fromShape(returns, reveal(result)), marks);
  }

  signature(packageName: string, name: string): Promise<FunctionSignature> {
    return cached(this.#signatures, `${packageName} ${name}`, async () =>
      parseSignature((await this.#encodedSchema(packageName, "function", name)).bytes),
    );
  }

  #blockSchema(packageName: string, mode: string, type: string): Promise<ObjectType> {
    return cached(this.#schemas, `${packageName} ${mode} ${type}`, async () => {
      const { bytes, protocol } = await this.#encodedSchema(packageName, mode, type);
      return parseBlockSchema(bytes, protocol).type;
    });
  }

  /** A schema travels in the protocol's own encoding, one type at a time. */
  async #encodedSchema(
    packageName: string,
    mode: string,
    type: string,
  ): Promise<{ bytes: Uint8Array; protocol: Protocol }> {
    const token = terraformRequestToken(packageName, "schema");
    const { schema, protocol } = await this.#query(packageName, token, { mode, type });
    return { bytes: Buffer.from(String(schema), "base64"), protocol: protocol === 5 ? 5 : 6 };
  }

  async #validate(packageName: string, mode: string, type: string, config: ValueMap): Promise<Diagnostic[]> {
    const token = terraformRequestToken(packageName, "validate");
    const { diagnostics } = await this.#query(packageName, token, { mode, type, config });
    return diagnostics as unknown as Diagnostic[];
  }

  #query(packageName: string, token: string, args: ValueMap): Promise<ValueMap> {
    if (!this.#monitor.query) throw new PlinthError("the Terraform language runs only in the engine's own process");
    return this.#monitor.query(token, args, this.#choiceOf(packageName));
  }

  async #invoke(
    { packageName, provider, parent, dependsOn, source }: Omit<ReadRequest, "type" | "config">,
    token: string,
    args: ValueMap,
  ): Promise<ValueMap | undefined> {
    try {
      const choice = this.#choiceOf(packageName);
      const result = await this.#monitor.invoke({ ...choice, token, args, provider, parent, dependsOn, source });
      return isUnknown(result) ? undefined : result;
    } catch (error) {
      // The engine names the token, which the author of a .tf file has never seen.
      const diagnostics = diagnosticsOf(error);
      throw new PlinthError(diagnostics.map((each) => ({ ...each, message: each.message.replace(`${token}: `, "") })));
    }
  }
}

function cached<T>(cache: Map<string, T>, key: string, make: () => T): T {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}
