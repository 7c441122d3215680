import { diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { CallContext } from "../../model/provider.ts";
import { MissingSettings } from "../../model/provider-error.ts";
import { copySecretMarks } from "../../model/secrecy.ts";
import { isList, isMap, isSecret, own, secretOf, type Value, type ValueMap } from "../../model/value.ts";
import { equivalent, mapValues } from "../../model/value-walk.ts";
import { CAPABILITIES } from "../../protocols/terraform/client.ts";
import { type Field, isCollection, type ObjectType, shownType, type Type } from "../../protocols/terraform/type.ts";
import { parseExactJson } from "../../protocols/terraform/values/wire.ts";
import type { ProviderConnection } from "./connection.ts";
import { Exchange } from "./exchange.ts";
import { camelCase } from "./schema/names.ts";
import { quirksOf } from "./schema/quirks.ts";
import { toConfig } from "./values/config.ts";
import { storable, toProperties } from "./values/properties.ts";

/** Some providers ask which Terraform they serve, to know what the protocol's client can do. */
const TERRAFORM_VERSION = "1.11.0";

/** What Pulumi's engine, SDKs and bridge put among a provider's settings for their own use. */
const PULUMI_SETTINGS = new Set([
  "version",
  "pluginDownloadURL",
  "pluginName",
  "autonaming",
  "__internal",
  "__defaults",
]);

/** They prove who the caller is and, unlike a token or a key's ID, have no say in who that is. */
const PROOFS = new Set(["password", "secretKey", "clientSecret", "passphrase"]);

/** Checks settings against the schema, which needs no process, and gives them their one stored form. */
export async function checkSettings(connection: ProviderConnection, config: ValueMap): Promise<ValueMap> {
  const { settings: type } = await connection.catalog();
  const settings = normalize(type, config);
  if (missingFrom(type, settings).length === 0) return settings;
  const missing = missingFrom((await connection.liveCatalog()).settings, settings);
  if (missing.length === 0) return settings;
  throw new MissingSettings(
    missing.map(({ name, description, sensitive }) => ({ name, description, secret: sensitive })),
  );
}

function missingFrom(type: ObjectType, settings: ValueMap): Field[] {
  return type.fields.filter(({ required, name }) => required && own(settings, name) === undefined);
}

function normalize(type: ObjectType, config: ValueMap): ValueMap {
  const entries = Object.entries(config)
    .filter(([name]) => type.byName.has(name) || !PULUMI_SETTINGS.has(name))
    .map(([name, value]): [string, Value] => [name, fromText(type.byName.get(name), value)]);
  const given = { ...emptyBlocks(type), ...Object.fromEntries(entries) };
  const typed = toProperties(type, toConfig(type, given, { source: "partial" }), "inputs");
  return storable(type, copySecretMarks(typed, storable(type, given)));
}

/** Some providers demand a block even if it holds nothing, as azurerm does `features`. */
function emptyBlocks(type: ObjectType): ValueMap {
  const blocks = type.fields.filter((field) => {
    const shown = shownType(field);
    return field.required && shown.kind === "object" && !shown.fields.some((member) => member.required);
  });
  return Object.fromEntries(blocks.map(({ name }) => [name, {}]));
}

/** Stack config, and the providers of Pulumi's SDKs, give whatever is not a string as JSON text. */
function fromText(field: Field | undefined, value: Value): Value {
  if (isSecret(value)) return secretOf(fromText(field, value.value));
  if (!field || typeof value !== "string" || shownType(field).kind === "string") return value;
  if (value === "null") return null;
  if (field.type.kind !== "object" && !isCollection(field.type)) return value;
  try {
    return withUsualNames(field.type, parseExactJson(value));
  } catch {
    throw new PlinthError(`the setting ${field.name} takes a list or an object, and its text is not JSON`, {
      path: [field.name],
      hint: "Write it as JSON, or set its parts with: plinth config set --path",
    });
  }
}

/** Pulumi's Python SDK writes a dictionary into that text with the keys that it was given, such as `role_arn`. */
function withUsualNames(type: Type | undefined, value: Value): Value {
  const element = type && isCollection(type) ? type.element : undefined;
  if (isList(value)) return value.map((item) => withUsualNames(element, item));
  if (!isMap(value) || !type) return value;
  if (type.kind === "map") return mapValues(value, (item) => withUsualNames(element, item));
  if (type.kind !== "object") return withUsualNames(element, value);
  const entries = Object.entries(value).map(([given, item]) => {
    const usual = camelCase(given);
    const name = !type.byName.has(given) && type.byName.has(usual) && !Object.hasOwn(value, usual) ? usual : given;
    return [name, withUsualNames(type.byName.get(name)?.type, item)];
  });
  return Object.fromEntries(entries);
}

export type SettingsChange = "none" | "proofs" | "other";

/** An unknown setting counts as changed. `prior` may come from Pulumi, or from another version of the provider. */
export function compareSettings(type: ObjectType, prior: ValueMap, config: ValueMap): SettingsChange {
  const tidy = (settings: ValueMap): ValueMap => {
    try {
      return normalize(type, settings);
    } catch {
      return settings;
    }
  };
  const [before, after] = [tidy(prior), tidy(config)];
  const changed = Object.keys({ ...before, ...after }).filter(
    (name) => !equivalent(own(before, name), own(after, name)),
  );
  return changed.length === 0 ? "none" : changed.every((name) => PROOFS.has(name)) ? "proofs" : "other";
}

export async function configure(connection: ProviderConnection, given: ValueMap, context: CallContext): Promise<void> {
  const [{ settings: type }] = await Promise.all([connection.catalog(), connection.client()]);
  connection.settings = normalize(type, given);
  try {
    await sendSettings(connection, type, toConfig(type, connection.settings, { source: "partial" }), context);
  } catch (error) {
    const said = diagnosticsOf(error).flatMap(({ message, detail = "" }) => [message, detail]);
    const missing = quirksOf(connection.options.address, connection.options.version).needed?.filter(
      (setting) => !own(connection.settings, setting.name) && said.some((text) => setting.error.test(text)),
    );
    throw missing?.length ? new MissingSettings(missing) : error;
  }
}

/** Configures the provider with settings in Terraform's shape. */
export async function sendSettings(
  connection: ProviderConnection,
  type: ObjectType,
  settings: ValueMap,
  context: CallContext,
): Promise<void> {
  const exchange = new Exchange(connection, { type }, context, []);
  const config = exchange.pack(settings);
  exchange.check(await exchange.call("validateSettings", { config }));
  exchange.check(
    await exchange.call("configure", { terraformVersion: TERRAFORM_VERSION, config, capabilities: CAPABILITIES }),
  );
}
