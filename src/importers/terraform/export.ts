// A stack's state as a state file that Terraform and OpenTofu can go on from.

import { randomUUID } from "node:crypto";
import { PlinthError } from "../../model/diagnostic.ts";
import { parseTerraformToken, terraformSource } from "../../model/terraform.ts";
import { describeUrn, parseUrn, STACK_TYPE } from "../../model/urn.ts";
import type { Value, ValueMap } from "../../model/value.ts";
import { containsSecret, someValue } from "../../model/value-walk.ts";
import {
  blockWithoutKeys,
  type ProviderConfigAddress,
  type ResourceAddress,
  tryParseAddress,
  tryParseProviderAddress,
} from "../../protocols/terraform/address.ts";
import { formatStateFile, type StateInstance } from "../../protocols/terraform/state-file.ts";
import { JSON_NUMBER, withExactNumbers } from "../../protocols/terraform/values/exact-number.ts";
import { notesOf } from "../../providers/terraform/native/records.ts";
import { rawSnapshotOf } from "../../providers/terraform/resource/snapshot.ts";
import type { StackStorage } from "../../stack/storage.ts";
import { configurationOfStack } from "../../stack/terraform-state/locate.ts";
import { exportedOutputs } from "../../stack/terraform-state/outputs.ts";
import { holdsObject, isDeposed, pendingOperation } from "../../state/lifecycle.ts";
import type { State } from "../../state/load.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { deposedKey } from "./deposed-key.ts";
import { PlanSchemas } from "./plan-json/schemas.ts";
import { providerSources } from "./provider-sources.ts";

export async function exportStateFile(storage: StackStorage, state: State, showSecrets = false): Promise<string> {
  const { records, origin } = state;
  const stack = records.find(({ type }) => type === STACK_TYPE);
  if (state.version === 0 && records.length === 0) {
    throw new PlinthError(`Plinth has no state for the stack ${storage.name}, so there is nothing to export`);
  }
  checkExportable(records, stack, showSecrets);
  // The way out must not depend on the configuration being in order.
  const configuration = origin ? undefined : await configurationOfStack(storage).catch(() => undefined);
  const sources = providerSources(storage.project, origin, configuration);
  const byKey = new Map(records.map((record) => [record.key, record]));
  const dependencies = blocksBehind(records);
  const sourceOf = (name: string): string => sources(name) ?? terraformSource(name);
  const schemas = new PlanSchemas(storage.workspace.packages(), records, sources);
  const instances = records.filter(holdsObject).map(async (record): Promise<StateInstance> => {
    const server = byKey.get(record.provider ?? 0);
    const provider = providerAddressOf(record, server);
    const module = provider.module.map(({ name }) => ({ name }));
    const instance = toInstance(
      record,
      { ...provider, module, source: sourceOf(provider.source) },
      dependencies(record),
    );
    if (!someValue(instance.attributes, mayBeLongNumber)) return instance;
    // If the provider is not available, the number stays a string, which Terraform converts when it reads the state.
    const served = await schemas.ofResource(record.type, server?.urn).catch(() => undefined);
    return { ...instance, attributes: withExactNumbers(served?.member.type, instance.attributes) as ValueMap };
  });
  // One step on from what was adopted: `state push` then refuses it if Terraform's own state has gone further.
  const history = { lineage: origin?.lineage || randomUUID(), serial: (origin?.serial ?? 0) + 1 };
  return formatStateFile({ ...history, instances: await Promise.all(instances), outputs: exportedOutputs(stack) });
}

const mayBeLongNumber = (value: Value): boolean =>
  typeof value === "string" && value.length > 15 && JSON_NUMBER.test(value);

function checkExportable(
  records: readonly ResourceRecord[],
  stack: ResourceRecord | undefined,
  showSecrets: boolean,
): void {
  const pending = records.find(pendingOperation);
  if (pending) {
    throw new PlinthError(`an operation on ${describeUrn(pending.urn)} was interrupted, and its outcome is not known`, {
      hint: "A Terraform state cannot say that. Resolve it first; see: plinth state pending",
    });
  }
  const exported = [...records.filter(holdsObject), ...(stack ? [stack] : [])];
  if (!showSecrets && exported.some((record) => containsSecret([record.outputs, record.private ?? null]))) {
    throw new PlinthError("the state holds secrets, and a Terraform state keeps them in plain text", {
      hint: "To write them so, add --show-secrets.",
    });
  }
}

function tryAddressOf({ type, urn }: ResourceRecord): ResourceAddress | undefined {
  const address = parseTerraformToken(type) && tryParseAddress(parseUrn(urn).name);
  return address?.kind === "resource" ? address : undefined;
}

const notFromTerraform = ({ urn }: ResourceRecord): PlinthError =>
  new PlinthError(`${describeUrn(urn)} is not declared in the Terraform language, so it has no address there`, {
    hint: "Only the stack of a Terraform configuration can be exported with --format tfstate.",
  });

function providerAddressOf(record: ResourceRecord, provider: ResourceRecord | undefined): ProviderConfigAddress {
  const address = provider && tryParseProviderAddress(parseUrn(provider.urn).name);
  if (!address) throw notFromTerraform(record);
  return address;
}

function toInstance(record: ResourceRecord, provider: ProviderConfigAddress, needs: Set<string>): StateInstance {
  const address = tryAddressOf(record);
  if (!address) throw notFromTerraform(record);
  const { state, private: bytes, schemaVersion } = rawSnapshotOf(record);
  return {
    address,
    provider,
    schemaVersion,
    attributes: state,
    sensitive: notesOf(record).sensitive ?? [],
    private: bytes,
    dependencies: [...needs].filter((block) => block !== blockWithoutKeys(address)).sort(),
    tainted: record.tainted?.operation === "create" || record.mustReplace === true,
    deposed: isDeposed(record) ? deposedKey(record) : undefined,
    createBeforeDestroy: record.createBeforeDestroy === true,
  };
}

/** Terraform lists every block that a resource depends on, through other resources and through its provider too. */
function blocksBehind(records: readonly ResourceRecord[]): (record: ResourceRecord) => Set<string> {
  const reached = new Map<RecordKey | undefined, Set<string>>();
  const behind = ({ dependencies = [], provider }: ResourceRecord): Set<string> =>
    new Set([...dependencies, provider].flatMap((key) => [...(reached.get(key) ?? [])]));
  // Each record comes after everything that it needs.
  for (const record of records) {
    const address = tryAddressOf(record);
    reached.set(record.key, address ? behind(record).add(blockWithoutKeys(address)) : behind(record));
  }
  return behind;
}
