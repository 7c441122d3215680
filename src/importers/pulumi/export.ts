import type { Diagnostic } from "../../model/diagnostic.ts";
import { describeUrn, type Urn } from "../../model/urn.ts";
import { SECRET_TEXT, type ValueMap } from "../../model/value.ts";
import { encodeMap, encodeValue, type Json, type JsonEncoding, type JsonObject } from "../../model/value-json.ts";
import { Ledger } from "../../state/ledger.ts";
import { isDeleted, isDeposed, pendingOperation } from "../../state/lifecycle.ts";
import type { State } from "../../state/load.ts";
import { dependencyOrder } from "../../state/order.ts";
import { edgesOf, type RecordKey, type ResourceRecord } from "../../state/record.ts";
import { encodeId } from "../../state/record-json.ts";
import { SecretIds } from "../../state/secret-echoes.ts";
import type { Key, Keyring, SecretsSettings } from "../../state/secrets/keyring.ts";
import { sealed } from "../../state/secrets/sealing.ts";
import {
  type Deployment,
  type DeploymentResource,
  hookField,
  KEY_FILE_PROVIDER,
  PENDING_TYPES,
  scaleTimeouts,
} from "./deployment.ts";

export interface ExportOptions {
  readonly keyring: Keyring;
  readonly showSecrets?: boolean;
  readonly notify?: (notice: Diagnostic) => void;
}

/** `state` must have been read with its secrets open. */
export async function exportDeployment(
  state: State,
  { keyring, showSecrets, notify }: ExportOptions,
): Promise<Deployment> {
  let settings = state.secrets;
  // Pulumi cannot read a key file, so a passphrase in the environment is taken as the wish to use that instead.
  if (settings?.type === "keyfile" && (await keyring.hasPassphrase()))
    settings = (await keyring.key(undefined)).settings;
  const unlock = async (): Promise<Key["cipher"]> => {
    const key = await keyring.key(settings);
    settings = key.settings;
    return key.cipher;
  };

  const ledger = new Ledger(state.records);
  const records = exportOrder(ledger);
  const secretIds = showSecrets ? undefined : new SecretIds(records);
  const hidden = records.filter(({ id }) => secretIds?.has(id));
  if (hidden.length > 0) notify?.(idsAreSealed(hidden));
  const convert = (encoding: JsonEncoding): Pick<Deployment["deployment"], "resources" | "pending_operations"> => {
    const resource = (record: ResourceRecord): DeploymentResource => toResource(record, ledger, encoding, secretIds);
    const pending = records.flatMap((record) => {
      const operation = pendingOperation(record);
      return operation ? [{ type: PENDING_TYPES[operation], resource: resource(record) }] : [];
    });
    return {
      resources: records.filter(({ status }) => status !== "creating").map(resource),
      pending_operations: pending.length > 0 ? pending : undefined,
    };
  };
  const content = showSecrets
    ? convert({ sealSecret: (value) => ({ plaintext: JSON.stringify(value) }) })
    : await sealed(unlock, convert);
  const manifest = { time: new Date().toISOString(), magic: "", version: "" };
  return { version: 3, deployment: { manifest, secrets_providers: toSecretsProvider(settings), ...content } };
}

/** Pulumi also wants the current copy of a resource ahead of those that await deletion. */
function exportOrder(ledger: Ledger): ResourceRecord[] {
  const records = ledger.ordered();
  const successor = (record: ResourceRecord): RecordKey[] => {
    const current = isDeposed(record) ? ledger.current(record.urn) : undefined;
    return current ? [current.key] : [];
  };
  // The second pass restores the real edges where the two kinds conflict.
  return dependencyOrder(dependencyOrder(records, (record) => [...edgesOf(record), ...successor(record)]));
}

function toSecretsProvider(settings: SecretsSettings | undefined): Deployment["deployment"]["secrets_providers"] {
  if (settings?.type === "passphrase") return { type: "passphrase", state: { salt: settings.salt } };
  if (settings && "url" in settings)
    return { type: "cloud", state: { url: settings.url, encryptedkey: settings.encryptedKey } };
  return settings && { type: KEY_FILE_PROVIDER, state: { keyId: settings.keyId } };
}

function idsAreSealed(records: readonly ResourceRecord[]): Diagnostic {
  return {
    severity: "warning",
    message: "some IDs hold a secret, and are encrypted in a way that only Plinth can import",
    detail: records.map(({ urn }) => describeUrn(urn)).join("\n"),
    hint: "To move the stack to Pulumi, export it with --show-secrets.",
  };
}

/** Without `secretIds`, secrets are being shown. */
function toResource(
  record: ResourceRecord,
  ledger: Ledger,
  base: JsonEncoding,
  secretIds: SecretIds | undefined,
): DeploymentResource {
  const echoes = secretIds?.learn(record);
  const encoding = { ...base, hides: secretIds?.hiddenIn(echoes) };
  const sealedId = (id: string | undefined): Json | undefined =>
    secretIds?.has(id) ? encodeId(id, base, secretIds) : undefined;
  const forPulumi = { ...encoding, pulumi: true };
  const properties = (map: ValueMap): JsonObject | undefined =>
    Object.keys(map).length > 0 ? encodeMap(map, forPulumi) : undefined;
  const urns = (keys: readonly RecordKey[]): Urn[] => [...new Set(keys.map((key) => ledger.get(key).urn))];
  const provider = ledger.tryGet(record.provider);
  const extension: DeploymentResource["plinth"] = {
    id: sealedId(record.id),
    importId: sealedId(record.importId),
    package: record.package,
    private: record.private && encodeMap(record.private, encoding),
    unfinished: record.tainted?.operation,
    adopted: record.adopted,
    insideApply: record.insideApply,
    createBeforeDestroy: record.createBeforeDestroy,
    internal: record.internal,
  };
  return {
    urn: record.urn,
    custom: record.kind !== "component",
    delete: isDeposed(record) || undefined,
    id: extension.id ? SECRET_TEXT : record.id,
    type: record.type,
    inputs: properties({ ...record.inputs, ...pluginInputs(record) }),
    outputs: properties(record.outputs),
    parent: ledger.tryGet(record.parent)?.urn,
    protect: record.protect,
    taint: record.mustReplace,
    external: record.kind === "external" || undefined,
    dependencies: record.dependencies && urns(record.dependencies),
    initErrors: record.tainted?.errors.map((error) => echoes?.redact(error) ?? error),
    provider: provider && `${provider.urn}::${provider.id}`,
    propertyDependencies:
      record.propertyDependencies &&
      Object.fromEntries(Object.entries(record.propertyDependencies).map(([name, keys]) => [name, urns(keys)])),
    pendingReplacement: isDeleted(record) || undefined,
    additionalSecretOutputs: record.additionalSecretOutputs,
    customTimeouts: scaleTimeouts(record.timeouts, 1 / 1000),
    importID: extension.importId ? undefined : record.importId,
    retainOnDelete: record.retainOnDelete,
    deletedWith: ledger.tryGet(record.deletedWith)?.urn,
    replaceWith: record.replaceWith && urns(record.replaceWith),
    created: record.created,
    modified: record.modified,
    ignoreChanges: record.ignoreChanges,
    replaceOnChanges: record.replaceOnChanges,
    resourceHooks:
      record.hooks &&
      Object.fromEntries(Object.entries(record.hooks).map(([point, names]) => [hookField(point), names])),
    hideDiff: record.hideDiffs,
    replacementTrigger:
      record.replacementTrigger === undefined ? undefined : encodeValue(record.replacementTrigger, forPulumi),
    plinth: Object.values(extension).some((field) => field !== undefined) ? extension : undefined,
  };
}

/** Pulumi keeps the choice of a provider's plugin among the provider's inputs. */
function pluginInputs({ package: identity }: ResourceRecord): ValueMap {
  if (identity?.implementation !== "pulumi") return {};
  const { version, pluginDownloadURL, parameterization: base } = identity;
  const internal = {
    ...(pluginDownloadURL && { pluginDownloadURL }),
    ...(base && { name: base.plugin, version: base.pluginVersion, parameterization: base.value }),
  };
  return { ...(version && { version }), ...(Object.keys(internal).length > 0 && { __internal: internal }) };
}
