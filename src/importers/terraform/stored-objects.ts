// A Terraform state, as the importer that writes a program needs it.

import type { Value, ValueMap } from "../../model/value.ts";
import { blockWithoutKeys, formatResourceAddress, type ModuleAddress } from "../../protocols/terraform/address.ts";
import { parseStateFile, type StateInstance } from "../../protocols/terraform/state-file.ts";
import type { ForeignObject } from "../../providers/terraform/resource/adopt.ts";
import { plainOutputs } from "../../stack/terraform-state/outputs.ts";
import { groupBy } from "../../util/group.ts";

/** One instance of a managed resource. */
export interface StoredObject extends ForeignObject {
  /** `module.net["a"].aws_subnet.main[0]` */
  readonly address: string;
  /** The same without instance keys, which is how dependencies name it. */
  readonly resource: string;
  /** The names and keys in its address: `net`, `a`, `main`, `0`. */
  readonly labels: readonly string[];
  readonly provider: ProviderUse;
  readonly dependencies: readonly string[];
  readonly tainted: boolean;
  /** Replaced, and awaiting deletion. */
  readonly deposed: boolean;
  readonly createBeforeDestroy: boolean;
}

export interface ProviderUse {
  /** `registry.opentofu.org/hashicorp/aws` */
  readonly source: string;
  /** Its modules, alias and key. The root module's default provider has none. */
  readonly labels: readonly string[];
}

export function readStoredObjects(text: string, file: string): { objects: StoredObject[]; outputs: ValueMap } {
  const state = parseStateFile(text, file);
  return { objects: state.instances.map(toStoredObject), outputs: plainOutputs(state) };
}

function toStoredObject(instance: StateInstance): StoredObject {
  const { address: parts, provider, attributes, sensitive, deposed, ...rest } = instance;
  const address = formatResourceAddress(parts);
  return {
    ...rest,
    address,
    type: parts.type,
    resource: blockWithoutKeys(parts),
    labels: labelsOf([...parts.module, parts]),
    provider: {
      source: provider.source,
      labels: labelsOf([...provider.module, { name: provider.alias, key: provider.key }]),
    },
    state: attributes,
    sensitive: sensitive.map(([attribute]) => String(attribute)),
    deposed: deposed !== undefined,
  };
}

function labelsOf(steps: readonly Partial<ModuleAddress[number]>[]): string[] {
  return steps.flatMap(({ name, key }) => [name, key].filter((label) => label !== undefined).map(String));
}

const NAMING_ATTRIBUTES = ["id", "arn", "name"];

/** Gives, for an object, those of other types that name it in one of their attributes. */
export function referrersAmong(objects: readonly StoredObject[]): (object: StoredObject) => StoredObject[] {
  const holders = groupBy(objects, ({ state }): (Value | undefined)[] =>
    [...new Set(Object.values(state))].filter((value) => typeof value === "string" && value !== ""),
  );
  return ({ type, state }) =>
    [...new Set(NAMING_ATTRIBUTES.flatMap((key) => holders.get(state[key]) ?? []))].filter(
      (other) => other.type !== type,
    );
}
