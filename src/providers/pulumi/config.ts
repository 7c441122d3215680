// A plugin's calls about its own settings.
import type { CallContext, ConfigRequest, Place } from "../../model/provider.ts";
import { copySecretMarks } from "../../model/secrecy.ts";
import { isDefaultProvider, parseUrn, type Urn } from "../../model/urn.ts";
import { isList, isMap, secretOf, unwrapSecret, type Value, type ValueMap } from "../../model/value.ts";
import { containsSecret, mapValues } from "../../model/value-walk.ts";
import { textOf } from "../../protocols/pulumi/config.ts";
import { decodeProperties } from "../../protocols/pulumi/decode.ts";
import { ACCEPTS_ALL, type Accepts, encodeProperties } from "../../protocols/pulumi/encode.ts";
import { refuseFailures } from "../../protocols/pulumi/plugin/failures.ts";
import { unlessImplemented } from "../../protocols/pulumi/rpc.ts";
import { interpretDiff } from "./changes.ts";
import type { PluginConnection } from "./connection.ts";

/** Before it is configured, a plugin has not said what it understands. */
const PLAIN: Accepts = { secrets: false, resources: false };

export async function checkConfig(
  connection: PluginConnection,
  request: ConfigRequest,
  context: CallContext,
): Promise<ValueMap> {
  // Pulumi gives a default provider every setting as text, and plugins compare them with the stored ones in that form.
  const config = isDefaultProvider(request.urn) ? mapValues(request.config, structureAsText) : request.config;
  const message = {
    ...subjectOf(request.urn),
    olds: encodeProperties(request.prior ? withVersion(connection, request.prior) : {}, PLAIN),
    news: encodeProperties(withVersion(connection, config), PLAIN),
  };
  const reply = await connection.send("check its settings", context, (rpc, signal) =>
    rpc.checkConfig(message, signal).catch(unlessImplemented),
  );
  refuseFailures(reply?.failures ?? []);
  if (!reply?.inputs) return config;
  const { version: _, ...checked } = decodeProperties(reply.inputs);
  return copySecretMarks(checked, config);
}

/** A plugin that cannot tell is taken to reach the same objects, or any new setting would replace them all. */
export async function diffConfig(
  connection: PluginConnection,
  { urn, prior, config }: Required<ConfigRequest>,
  context: CallContext,
): Promise<Place> {
  const [olds, news] = [prior, config].map((settings) => encodeProperties(withVersion(connection, settings), PLAIN));
  const message = { ...subjectOf(urn), olds, oldInputs: olds, news };
  const reply = await connection.send("compare its settings", context, (rpc, signal) =>
    rpc.diffConfig(message, signal).catch(unlessImplemented),
  );
  const verdict = reply && interpretDiff(reply, { inputs: prior, outputs: prior }, config);
  return verdict?.action === "replace" ? "different" : "same";
}

export async function configure(connection: PluginConnection, config: ValueMap, context: CallContext): Promise<void> {
  // Older plugins read only these.
  const variables = Object.entries(config)
    .filter(([, value]) => unwrapSecret(value) !== null)
    .map(([key, value]): [string, string] => [`${connection.name}:config:${key}`, textOf(value)]);
  const message = {
    variables: new Map(variables),
    args: encodeProperties(withVersion(connection, config), ACCEPTS_ALL),
    acceptSecrets: true,
    acceptResources: true,
    sendsOldInputs: true,
    sendsOldInputsToDelete: true,
  };
  const reply = await connection.send("take its settings", context, (rpc, signal) => rpc.configure(message, signal));
  connection.learn({
    secrets: reply.acceptSecrets,
    resources: reply.acceptResources,
    outputs: reply.acceptOutputs,
    previews: reply.supportsPreview,
    autonaming: reply.supportsAutonaming,
  });
}

/** Plugins are used to finding their version among their settings. The state keeps it with the package. */
function withVersion({ options: { version } }: PluginConnection, config: ValueMap): ValueMap {
  return version ? { ...config, version } : config;
}

function subjectOf(urn: Urn): { urn: Urn; type: string; name: string } {
  const { type, name } = parseUrn(urn);
  return { urn, type, name };
}

function structureAsText(value: Value): Value {
  const content = unwrapSecret(value);
  if (!isMap(content) && !isList(content)) return value;
  return containsSecret(value) ? secretOf(textOf(value)) : textOf(value);
}
