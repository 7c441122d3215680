import { isCredential } from "../../../model/credentials.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import type { CallContext } from "../../../model/provider.ts";
import { MissingSettings } from "../../../model/provider-error.ts";
import { reveal } from "../../../model/secrecy.ts";
import { LIFECYCLE_INPUT } from "../../../model/terraform.ts";
import { isList, own, secretOf, type Value, type ValueMap } from "../../../model/value.ts";
import { containsSecret, mapValues } from "../../../model/value-walk.ts";
import type { Field, ObjectType } from "../../../protocols/terraform/type.ts";
import { expand } from "../../../protocols/terraform/values/compact.ts";
import { markPaths, schemaPaths } from "../../../protocols/terraform/values/sensitive.ts";
import type { ProviderConnection } from "../connection.ts";
import { sendSettings } from "../settings.ts";
import { toConfig } from "../values/config.ts";
import { toProperties } from "../values/properties.ts";
import { splitInputs } from "./records.ts";

export async function checkNativeSettings(connection: ProviderConnection, config: ValueMap): Promise<ValueMap> {
  const { type } = (await connection.catalog()).native.settings;
  const missingFrom = ({ fields }: ObjectType): Field[] =>
    fields.filter(({ key, required, block }) => required && !block && own(config, key) === undefined);
  const missing =
    missingFrom(type).length > 0 ? missingFrom((await connection.liveCatalog()).native.settings.type) : [];
  if (missing.length === 0) return markPaths(type, config, schemaPaths(type, config));
  throw new MissingSettings(
    missing.map(({ key, description, sensitive }) => ({ name: key, description, secret: sensitive })),
  );
}

/** The settings of a `provider` block under the names of programs, for a component that a .tf file calls. */
export async function fromProviderBlock(connection: ProviderConnection, config: ValueMap): Promise<ValueMap> {
  const [settings, { ephemeral }] = splitInputs(config);
  if (isList(ephemeral))
    throw new PlinthError(`a component's provider is stored, so ${ephemeral.join(", ")} cannot be ephemeral`);
  const { settings: type } = await connection.catalog();
  const secret = type.fields.filter(({ key }) => containsSecret(own(settings, key) ?? null)).map(({ name }) => name);
  const properties = toProperties(type, expand(type, reveal(settings)), "inputs");
  return mapValues(properties, (value, name) => (secret.includes(name) ? secretOf(value) : value));
}

/** Settings without those that hold an ephemeral value. Their names remain. */
export function storedSettings(config: ValueMap): ValueMap {
  const [, { ephemeral }] = splitInputs(config);
  if (!isList(ephemeral)) return config;
  return Object.fromEntries(Object.entries(config).filter(([key]) => !ephemeral.includes(key)));
}

export async function configureNative(
  connection: ProviderConnection,
  given: ValueMap,
  context: CallContext,
): Promise<void> {
  const [settings, { ephemeral, unknown_settings }] = splitInputs(given);
  const { address } = connection.options;
  if (unknown_settings) {
    throw new PlinthError(`Terraform's state does not hold the settings of this configuration of ${address}`, {
      hint: "Keep its `provider` block in the configuration until the resources that use it are destroyed.",
    });
  }
  const dropped = isList(ephemeral) ? ephemeral.filter((key) => own(settings, String(key)) === undefined) : [];
  if (dropped.length > 0) {
    throw new PlinthError(`${dropped.join(", ")} of ${address} came from an ephemeral value, and so was not stored`, {
      hint: "Keep its `provider` block in the configuration until the resources that use it are destroyed.",
    });
  }
  const [{ native }] = await Promise.all([connection.catalog(), connection.client()]);
  const { type } = native.settings;
  connection.settings = settings;
  connection.copiedSettings = secretsBesideCredentials(type, settings);
  await sendSettings(connection, type, expand(type, withAnswersConverted(type, reveal(settings))), context);
}

/** Credentials are left out, because one such as `root` would be found in outputs by chance. */
function secretsBesideCredentials({ byKey }: ObjectType, settings: ValueMap): ValueMap | undefined {
  const entries = Object.entries(settings).filter(
    ([key, value]) => containsSecret(value) && !byKey.get(key)?.sensitive && !isCredential(key, String(reveal(value))),
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** What the user types at a prompt is text, whatever the setting's type. */
function withAnswersConverted(type: ObjectType, settings: ValueMap): ValueMap {
  return mapValues(settings, (value, key): Value => {
    const kind = key === LIFECYCLE_INPUT ? undefined : type.byKey.get(key)?.type.kind;
    if (typeof value !== "string" || kind === undefined || kind === "string" || kind === "dynamic") return value;
    return own(toConfig(type, { [key]: value }, { source: "partial" }), key) ?? null;
  });
}
