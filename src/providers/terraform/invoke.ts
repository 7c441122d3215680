import { PlinthError } from "../../model/diagnostic.ts";
import type { CallContext } from "../../model/provider.ts";
import { isList, own, secretOf, type ValueMap } from "../../model/value.ts";
import { containsSecret, mapValues } from "../../model/value-walk.ts";
import { isCollection } from "../../protocols/terraform/type.ts";
import { orderSets } from "../../protocols/terraform/values/equality.ts";
import { pack, unpack } from "../../protocols/terraform/values/wire.ts";
import type { ProviderConnection } from "./connection.ts";
import { Exchange } from "./exchange.ts";
import type { Member, ProviderFunction } from "./schema/catalog.ts";
import { toConfig } from "./values/config.ts";
import { storable, toProperties } from "./values/properties.ts";
import { markedOutputs } from "./values/secrets.ts";

/** Reads a data source, or calls one of the provider's functions. */
export async function invoke(
  connection: ProviderConnection,
  token: string,
  args: ValueMap,
  context: CallContext,
): Promise<ValueMap> {
  const catalog = await connection.catalog();
  if (token.split(":")[1] === "functions") {
    const signature = catalog.findFunction(token);
    return callFunction(new Exchange(connection, { ...signature, type: signature.parameters }, context, [args]), args);
  }
  return readDataSource(new Exchange(connection, catalog.dataSources.find(token), context, [args]), args);
}

async function readDataSource(exchange: Exchange<Member>, args: ValueMap): Promise<ValueMap> {
  const { name, type, bridged } = exchange.subject;
  const config = toConfig(type, args, { bridged });
  const request = { type: name, config: exchange.pack(config), capabilities: undefined };
  exchange.check(await exchange.call("validateData", request));
  const state = exchange.unpack(exchange.check(await exchange.call("readData", request)).state);
  if (!state) throw new PlinthError(`the data source ${name} returned nothing`);
  return markedOutputs(type, orderSets(type, state, config), storable(type, args));
}

async function callFunction(
  exchange: Exchange<ProviderFunction & { readonly type: ProviderFunction["parameters"] }>,
  args: ValueMap,
): Promise<ValueMap> {
  const { name, parameters, variadic, returns } = exchange.subject;
  const config = toConfig(parameters, args);
  const last = parameters.fields.at(-1);
  const positional = parameters.fields.flatMap((field) => {
    const [type, value] = [field.type, own(config, field.key) ?? null];
    const isRest = variadic && field === last && isCollection(type) && isList(value);
    return isRest ? value.map((item) => pack(type.element, item)) : [pack(type, value)];
  });
  const { result, failure } = await exchange.call("callFunction", { name, arguments: positional });
  if (failure) {
    const culprit = failure.argument === undefined ? undefined : (parameters.fields[failure.argument] ?? last);
    throw new PlinthError(`the function ${name} failed: ${exchange.scrubber()(failure.text)}`, {
      path: culprit && [culprit.name],
    });
  }
  const state = Object.fromEntries(returns.fields.map(({ key, type }) => [key, unpack(type, result)]));
  const outputs = toProperties(returns, state);
  // A function's result is its arguments in another form.
  return containsSecret(args) ? mapValues(outputs, secretOf) : outputs;
}
