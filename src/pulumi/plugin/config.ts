// A plugin's calls about its own settings.
import type { CallContext, ConfigRequest, Place } from "../../model/provider.ts";
import { remark } from "../../model/secrecy.ts";
import { isDefaultProvider, parseUrn, type Urn } from "../../model/urn.ts";
import { isList, isMap, secretOf, unwrapSecret, type Value, type ValueMap } from "../../model/value.ts";
import { containsSecret, mapValues } from "../../model/value-walk.ts";
import { textOf } from "../config.ts";
import { decodeProperties } from "../decode.ts";
import { ACCEPTS_ALL, type Accepts, encodeProperties } from "../encode.ts";
import { interpretDiff } from "./changes.ts";
import { refuseFailures } from "./failures.ts";
import { type Session, unlessImplemented } from "./session.ts";

/** Before it is configured, a plugin has not said what it understands. */
const PLAIN: Accepts = { secrets: false, resources: false };

export async function checkConfig(session: Session, request: ConfigRequest, context: CallContext): Promise<ValueMap> {
  // Pulumi gives a default provider every setting as text, and plugins compare them with the stored ones in that form.
  const config = isDefaultProvider(request.urn) ? mapValues(request.config, structureAsText) : request.config;
  const message = {
    ...subjectOf(request.urn),
    olds: encodeProperties(request.prior ? withVersion(session, request.prior) : {}, PLAIN),
    news: encodeProperties(withVersion(session, config), PLAIN),
  };
  const reply = await session.send("check its settings", context, (rpc, signal) =>
    rpc.checkConfig(message, signal).catch(unlessImplemented),
  );
  refuseFailures(reply?.failures ?? []);
  if (!reply?.inputs) return config;
  const { version: _, ...checked } = decodeProperties(reply.inputs);
  return remark(checked, config);
}

/** A plugin that cannot tell is taken to reach the same objects, or any new setting would replace them all. */
export async function diffConfig(
  session: Session,
  { urn, prior, config }: Required<ConfigRequest>,
  context: CallContext,
): Promise<Place> {
  const [olds, news] = [prior, config].map((settings) => encodeProperties(withVersion(session, settings), PLAIN));
  const message = { ...subjectOf(urn), olds, oldInputs: olds, news };
  const reply = await session.send("compare its settings", context, (rpc, signal) =>
    rpc.diffConfig(message, signal).catch(unlessImplemented),
  );
  const verdict = reply && interpretDiff(reply, { inputs: prior, outputs: prior }, config);
  return verdict?.action === "replace" ? "different" : "same";
}

export async function configure(session: Session, config: ValueMap, context: CallContext): Promise<void> {
  // Older plugins read only these.
  const variables = Object.entries(config)
    .filter(([, value]) => unwrapSecret(value) !== null)
    .map(([key, value]): [string, string] => [`${session.name}:config:${key}`, textOf(value)]);
  const message = {
    variables: new Map(variables),
    args: encodeProperties(withVersion(session, config), ACCEPTS_ALL),
    acceptSecrets: true,
    acceptResources: true,
    sendsOldInputs: true,
    sendsOldInputsToDelete: true,
  };
  const reply = await session.send("take its settings", context, (rpc, signal) => rpc.configure(message, signal));
  session.learn({
    secrets: reply.acceptSecrets,
    resources: reply.acceptResources,
    outputs: reply.acceptOutputs,
    previews: reply.supportsPreview,
  });
}

/** Plugins are used to finding their version among their settings. The state keeps it with the package. */
function withVersion({ options: { version } }: Session, config: ValueMap): ValueMap {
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
