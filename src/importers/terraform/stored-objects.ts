// A Terraform state, as the importer that writes a program needs it.
import { PlinthError } from "../../model/diagnostic.ts";
import { BUILTIN_TERRAFORM } from "../../model/terraform.ts";
import { secretOf, type ValueMap } from "../../model/value.ts";
import { parseType } from "../../protocols/terraform/schema.ts";
import { addressOf, parseStateFile, type StateFile, type StateInstance } from "../../protocols/terraform/state-file.ts";
import type { ForeignObject } from "../../providers/terraform/resource/adopt.ts";
import { toData } from "../../providers/terraform/values/properties.ts";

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

const LABEL = /\["((?:[^"\\]|\\.)*)"\]|\[(\d+)\]|(?:module\.)?([^.[\]]+)/g;
const INSTANCE_KEY = /\["(?:[^"\\]|\\.)*"\]|\[\d+\]/g;

export const withoutKeys = (address: string): string => address.replace(INSTANCE_KEY, "");

export function readStoredObjects(text: string, file: string): { objects: StoredObject[]; outputs: ValueMap } {
  const state = parseStateFile(text, file);
  return { objects: state.instances.map((instance) => toStoredObject(instance, file)), outputs: outputsOf(state) };
}

/** As plain data. Sensitive ones are secret. */
export function outputsOf({ outputs }: StateFile): ValueMap {
  const entries = Object.entries(outputs).map(([name, { type, value, sensitive }]) => {
    const data = toData(parseType(type), value);
    return [name, sensitive ? secretOf(data) : data];
  });
  return Object.fromEntries(entries);
}

function toStoredObject(instance: StateInstance, file: string): StoredObject {
  const { module, name, key, provider, attributes, sensitive, deposed, ...rest } = instance;
  const address = addressOf(instance);
  if (provider.source === BUILTIN_TERRAFORM) {
    throw new PlinthError(`${address} is built into Terraform, so no provider can serve it`, {
      source: { file },
      hint: "It stands for no real object. Take it out of a copy of the state with `tofu state rm`.",
    });
  }
  const instanceLabels = [provider.alias, provider.key].filter((label) => label !== undefined);
  return {
    ...rest,
    address,
    resource: withoutKeys(address),
    labels: [...labelsOf(module), name, ...(key === undefined ? [] : [String(key)])],
    provider: { source: provider.source, labels: [...labelsOf(provider.module), ...instanceLabels] },
    state: attributes,
    sensitive: sensitive.map(([attribute]) => String(attribute)),
    deposed: deposed !== undefined,
  };
}

function labelsOf(address: string): string[] {
  return [...address.matchAll(LABEL)].map(([, text, index, name]) => text ?? index ?? name ?? "");
}
