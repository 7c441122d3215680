import { isPlinthError, messageOf, PlinthError } from "../../model/diagnostic.ts";
import { hookNames } from "../../model/named-hook.ts";
import type { PackageIdentity } from "../../model/provider.ts";
import { describeUrn, isProviderType, isUrn, packageOf, type Urn } from "../../model/urn.ts";
import { isMap, own, type Value, type ValueMap } from "../../model/value.ts";
import { decodeMap, decodeValue, type SecretOpener } from "../../model/value-json.ts";
import { integrityProblems } from "../../state/integrity.ts";
import { flagsOf, statusFrom } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { decodeId } from "../../state/record-json.ts";
import { serviceKeySettings } from "../../state/secrets/key-services.ts";
import type { Keyring, SecretsSettings } from "../../state/secrets/keyring.ts";
import { mentionsSecret, openWith } from "../../state/secrets/sealing.ts";
import {
  type Deployment,
  type DeploymentResource,
  hookField,
  KEY_FILE_PROVIDER,
  PENDING_TYPES,
  scaleTimeouts,
} from "./deployment.ts";

export interface ImportedDeployment {
  readonly records: readonly ResourceRecord[];
  /** The key that it was encrypted with, if Plinth has that kind. */
  readonly secrets?: SecretsSettings;
}

/** Each of these changes what a deployment does, so dropping one would be wrong. */
const UNSUPPORTED_FIELDS = ["viewOf", "extensionRef", "snippetID"];

/** Reads the text of `plinth stack export` or `pulumi stack export`. */
export async function importDeployment(text: string, keyring: Keyring): Promise<ImportedDeployment> {
  const { deployment } = parseDeployment(text);
  const { type, state } = deployment.secrets_providers ?? {};
  let secrets: SecretsSettings | undefined;
  if (type === "passphrase" && state?.salt) secrets = { type: "passphrase", salt: state.salt };
  if (type === KEY_FILE_PROVIDER && state?.keyId) secrets = { type: "keyfile", keyId: state.keyId };
  if (type === "cloud") secrets = serviceKeySettings(state?.url, state?.encryptedkey);
  const encrypted = mentionsSecret(text);
  if (encrypted && !secrets) {
    throw new PlinthError(
      `the deployment's secrets are encrypted by the provider ${JSON.stringify(type ?? "")}, which Plinth lacks`,
      {
        hint: "Export it with its secrets in the clear, and Plinth encrypts them again: pulumi stack export --show-secrets",
      },
    );
  }
  const open = openWith(encrypted ? (await keyring.key(secrets)).cipher : undefined);

  try {
    const reader = new ResourceReader(open);
    for (const resource of deployment.resources ?? []) reader.add(resource);
    for (const { type, resource } of deployment.pending_operations ?? []) reader.addPending(type, resource);
    const [problem] = integrityProblems(reader.records);
    if (problem) throw invalid(problem);
    return { records: reader.records, secrets };
  } catch (error) {
    // A field of the wrong type surfaces as a TypeError.
    throw isPlinthError(error) ? error : invalid(`a field has the wrong form (${messageOf(error)})`);
  }
}

function invalid(problem: string): PlinthError {
  return new PlinthError(`the deployment cannot be imported: ${problem}`, {
    hint: "Nothing was changed. It should be the output of `plinth stack export` or `pulumi stack export`.",
  });
}

function parseDeployment(text: string): Deployment {
  let parsed: Partial<Deployment> | null;
  try {
    parsed = JSON.parse(text.replace(/^\uFEFF/, "")) as Partial<Deployment> | null;
  } catch (error) {
    // Only the position is kept: the parser's message may quote a secret.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    throw invalid(`it is not JSON${position ? ` (line ${text.slice(0, Number(position)).split("\n").length})` : ""}`);
  }
  if (typeof parsed?.deployment !== "object" || parsed.deployment === null) throw invalid('it has no "deployment"');
  // Version 4 is version 3 with optional features, whose fields are checked one by one.
  if (parsed.version !== 3 && parsed.version !== 4)
    throw invalid(`it has version ${parsed.version}, and Plinth reads 3 and 4`);
  return parsed as Deployment;
}

/** Turns references by URN into edges. A URN means every copy that came earlier, which can form no cycle. */
class ResourceReader {
  readonly records: ResourceRecord[] = [];
  readonly #copies = new Map<Urn, ResourceRecord[]>();
  readonly #open: SecretOpener;

  constructor(open: SecretOpener) {
    this.#open = open;
  }

  add(resource: DeploymentResource, pending?: "create"): void {
    if (typeof resource.urn !== "string" || !isUrn(resource.urn))
      throw invalid(`resource ${this.records.length + 1} has no URN`);
    const unsupported = Object.entries(resource).find(
      ([field, value]) => UNSUPPORTED_FIELDS.includes(field) && isSet(value),
    );
    if (unsupported)
      throw invalid(`${describeUrn(resource.urn)} uses "${unsupported[0]}", which Plinth does not support`);
    const record: ResourceRecord = {
      key: this.records.length + 1,
      status: statusFrom({
        superseded: resource.delete || undefined,
        vacant: resource.pendingReplacement || undefined,
        pending,
      }),
      ...this.#content(resource),
      ...this.#edges(resource),
    };
    this.records.push(record);
    this.#copies.set(record.urn, [...(this.#copies.get(record.urn) ?? []), record]);
  }

  addPending(type: string, resource: DeploymentResource): void {
    const operation = (["create", "update", "delete"] as const).find((name) => PENDING_TYPES[name] === type);
    // An interrupted read or import changed nothing, and neither did anything that happened to a provider.
    if (!operation || !resource.custom || isProviderType(resource.type)) return;
    const copies = this.#copies.get(resource.urn) ?? [];
    const subject = copies.find((copy) =>
      operation === "create" ? copy.status === "pending-replacement" : copy.id === this.#idOf(resource),
    );
    if (subject)
      this.records[subject.key - 1] = {
        ...subject,
        status: statusFrom({ ...flagsOf(subject.status), pending: operation }),
      };
    else if (operation === "create") this.add({ ...resource, id: undefined }, operation);
  }

  #idOf({ id, plinth }: DeploymentResource): string | undefined {
    return decodeId(plinth?.id ?? id ?? undefined, this.#open) || undefined;
  }

  #content(resource: DeploymentResource): Omit<ResourceRecord, "key" | "status"> {
    const { urn, type, plinth, initErrors, replacementTrigger: trigger } = resource;
    const isProvider = isProviderType(type);
    const inputs = decodeMap(resource.inputs, this.#open);
    const identity = isProvider ? (plinth?.package ?? pluginIdentity(type, inputs)) : undefined;
    const strip = identity?.implementation === "pulumi" || !plinth ? withoutPluginInputs : undefined;
    const outputs = decodeMap(resource.outputs, this.#open);
    return {
      urn,
      type,
      kind: isProvider ? "provider" : resource.external ? "external" : resource.custom ? "custom" : "component",
      id: this.#idOf(resource),
      inputs: isProvider && strip ? strip(inputs) : inputs,
      outputs: isProvider && strip ? strip(outputs) : outputs,
      private: plinth?.private && decodeMap(plinth.private, this.#open),
      tainted: initErrors?.length ? { operation: plinth?.unfinished ?? "update", errors: initErrors } : undefined,
      package: identity,
      protect: resource.protect || undefined,
      mustReplace: resource.taint || undefined,
      retainOnDelete: resource.retainOnDelete || undefined,
      additionalSecretOutputs: resource.additionalSecretOutputs,
      ignoreChanges: resource.ignoreChanges,
      replaceOnChanges: resource.replaceOnChanges,
      replacementTrigger: trigger === undefined || trigger === null ? undefined : decodeValue(trigger, this.#open),
      hooks: hookNames((point) => resource.resourceHooks?.[hookField(point)] ?? undefined),
      hideDiffs: resource.hideDiff,
      timeouts: scaleTimeouts(resource.customTimeouts, 1000),
      importId: decodeId(plinth?.importId ?? resource.importID ?? undefined, this.#open) || undefined,
      adopted: plinth?.adopted ?? (resource.importID ? true : undefined),
      insideApply: plinth?.insideApply,
      createBeforeDestroy: plinth?.createBeforeDestroy,
      internal: plinth?.internal,
      created: resource.created,
      modified: resource.modified,
    };
  }

  #edges(resource: DeploymentResource): Partial<ResourceRecord> {
    const copiesOf = (urn: string): ResourceRecord[] => {
      const copies = this.#copies.get(urn as Urn);
      if (!copies) throw invalid(`${describeUrn(resource.urn)} needs ${urn}, which does not come before it`);
      return copies;
    };
    const one = (urn: Urn | undefined): RecordKey | undefined => (urn ? copiesOf(urn).at(-1)?.key : undefined);
    const many = (urns: readonly Urn[] | null | undefined): RecordKey[] | undefined =>
      urns?.length ? urns.flatMap((urn) => copiesOf(urn).map(({ key }) => key)) : undefined;
    const properties = Object.entries(resource.propertyDependencies ?? {}).flatMap(([name, urns]) =>
      urns?.length ? [[name, many(urns) ?? []] as const] : [],
    );
    const [, providerUrn, providerId] = /^(.*)::(.*)$/s.exec(resource.provider ?? "") ?? [];
    const provider = providerUrn ? copiesOf(providerUrn).find(({ id }) => id === providerId) : undefined;
    if (providerUrn && !provider)
      throw invalid(`${describeUrn(resource.urn)} needs the provider ${resource.provider}, which is missing`);
    return {
      parent: one(resource.parent),
      provider: provider?.key,
      dependencies: many(resource.dependencies),
      propertyDependencies: properties.length > 0 ? Object.fromEntries(properties) : undefined,
      deletedWith: one(resource.deletedWith),
      replaceWith: many(resource.replaceWith),
    };
  }
}

const isSet = (value: unknown): boolean =>
  typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);

function pluginIdentity(type: string, inputs: ValueMap): PackageIdentity {
  const name = packageOf(type);
  // Stack references are served by the engine itself, in Pulumi as here.
  if (name === "pulumi") return { name, implementation: "builtin" };
  const text = (map: Value | undefined, key: string): string | undefined => {
    const value = isMap(map) ? own(map, key) : undefined;
    return typeof value === "string" && value !== "" ? value : undefined;
  };
  const internal = own(inputs, "__internal");
  const value = text(internal, "parameterization");
  return {
    name,
    implementation: "pulumi",
    version: text(inputs, "version"),
    pluginDownloadURL: text(internal, "pluginDownloadURL") ?? text(inputs, "pluginDownloadURL"),
    parameterization: value
      ? { plugin: text(internal, "name") ?? name, pluginVersion: text(internal, "version") ?? "", value }
      : undefined,
  };
}

function withoutPluginInputs({ version, __internal, pluginDownloadURL, ...config }: ValueMap): ValueMap {
  return config;
}
