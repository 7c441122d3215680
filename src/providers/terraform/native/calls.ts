// Data sources, functions and the queries of the Terraform language.
import { type Diagnostic, PlinthError } from "../../../model/diagnostic.ts";
import type { CallContext } from "../../../model/provider.ts";
import { reveal } from "../../../model/secrecy.ts";
import { parseTerraformRequest, parseTerraformToken } from "../../../model/terraform.ts";
import { isList, isMap, secretOf, type Value, type ValueMap } from "../../../model/value.ts";
import { containsSecret } from "../../../model/value-walk.ts";
import { CAPABILITIES } from "../../../protocols/terraform/client.ts";
import { toDiagnostic } from "../../../protocols/terraform/diagnostics.ts";
import { parameterType, parseSignature } from "../../../protocols/terraform/schema.ts";
import { objectOf } from "../../../protocols/terraform/type.ts";
import { expand } from "../../../protocols/terraform/values/compact.ts";
import { secretPaths } from "../../../protocols/terraform/values/sensitive.ts";
import { pack, unpack } from "../../../protocols/terraform/values/wire.ts";
import type { ProviderConnection } from "../connection.ts";
import { Exchange } from "../exchange.ts";
import type { ResourceExchange } from "../resource/snapshot.ts";
import { markedState, metaIn, splitInputs } from "./records.ts";

/** The calls about one block. `properties` may hold secrets, and `meta` is its module's `provider_meta`. */
export async function nativeExchange(
  connection: ProviderConnection,
  { mode, type }: { readonly mode: "managed" | "data" | "ephemeral"; readonly type: string },
  context: CallContext,
  properties: readonly (ValueMap | undefined)[],
  meta?: ValueMap,
): Promise<ResourceExchange> {
  const { native } = await connection.catalog();
  const exchange = new Exchange(connection, native.find(mode, type), context, properties);
  if (meta) exchange.meta = pack(native.meta.type, expand(native.meta.type, meta));
  return exchange;
}

/** The outputs of a data source or an ephemeral resource. */
export function resultOf({ subject }: ResourceExchange, state: ValueMap | null, args: ValueMap): ValueMap {
  if (!state) throw new PlinthError(`the provider returned nothing for ${subject.name}`);
  return markedState(subject.type, state, {
    inputs: args,
    sensitive: secretPaths(subject.type, args),
    meta: undefined,
  });
}

export async function readNativeData(
  connection: ProviderConnection,
  type: string,
  inputs: ValueMap,
  context: CallContext,
): Promise<ValueMap> {
  const [args, { provider_meta: meta }] = splitInputs(inputs);
  const exchange = await nativeExchange(connection, { mode: "data", type }, context, [args], metaIn(meta));
  const config = exchange.pack(expand(exchange.subject.type, reveal(args)));
  exchange.check(await exchange.call("validateData", { type, config, capabilities: undefined }));
  const { state } = exchange.check(await exchange.call("readData", { type, config, meta: exchange.meta }));
  return resultOf(exchange, exchange.unpack(state), args);
}

export async function callNativeFunction(
  connection: ProviderConnection,
  name: string,
  args: ValueMap,
  context: CallContext,
): Promise<ValueMap> {
  const signature = parseSignature((await connection.catalog()).native.encoded("function", name));
  const exchange = new Exchange(connection, { type: objectOf([]) }, context, [args]);
  const packed = (isList(args.arguments) ? args.arguments : []).map((argument, index) => {
    const type = parameterType(signature, index);
    return pack(type, expand(type, reveal(argument)));
  });
  const { result, failure } = await exchange.call("callFunction", { name, arguments: packed });
  if (failure) throw new PlinthError(`the function ${name} failed: ${exchange.scrubber()(failure.text)}`);
  const value = unpack(signature.returns.fields[0]?.type ?? { kind: "dynamic" }, result);
  // A function's result is its arguments in another form.
  return { result: containsSecret(args) ? secretOf(value) : value };
}

/** What needs no configured provider. */
export async function query(
  connection: ProviderConnection,
  token: string,
  args: ValueMap,
  context: CallContext,
): Promise<ValueMap> {
  const member = parseTerraformToken(token);
  if (member?.mode === "function") return callNativeFunction(connection, member.type, args, context);
  const request = parseTerraformRequest(token);
  const { mode, type, config } = args as { mode: Subject["mode"]; type: string; config?: Value };
  if (request === "validate" && isMap(config)) {
    const diagnostics = await validateBlock(connection, { mode, type }, config, context);
    return { diagnostics: diagnostics as unknown as Value };
  }
  if (request !== "schema") throw new PlinthError(`${token} cannot be asked of a provider that is not configured`);
  const { native } = await connection.catalog();
  return { protocol: native.protocol, schema: Buffer.from(native.encoded(mode, type)).toString("base64") };
}

interface Subject {
  readonly mode: keyof typeof VALIDATE_CALLS;
  readonly type: string;
}

const VALIDATE_CALLS = {
  provider: "validateSettings",
  managed: "validate",
  data: "validateData",
  ephemeral: "validateEphemeral",
} as const;

async function validateBlock(
  connection: ProviderConnection,
  { mode, type: name }: Subject,
  args: ValueMap,
  context: CallContext,
): Promise<Diagnostic[]> {
  const { native } = await connection.catalog();
  const { type } = mode === "provider" ? native.settings : native.find(mode, name);
  const exchange = new Exchange(connection, { type }, context, [args]);
  const config = exchange.pack(expand(type, reveal(args)));
  const request = { type: name, config, capabilities: mode === "managed" ? CAPABILITIES : undefined };
  const { diagnostics } = await exchange.call(VALIDATE_CALLS[mode], request);
  const scrub = exchange.scrubber();
  return diagnostics.map((diagnostic) => toDiagnostic(diagnostic, type, scrub));
}
