// Version 4 of the state files of Terraform and OpenTofu.

import { PlinthError } from "../../model/diagnostic.ts";
import { isList, isMap, MAX_VALUE_DEPTH, own, type Value, type ValueMap } from "../../model/value.ts";
import { groupBy } from "../../util/group.ts";
import {
  formatModuleAddress,
  formatProviderAddress,
  formatResourceAddress,
  type ProviderConfigAddress,
  type ResourceAddress,
  tryParseAddress,
  tryParseProviderAddress,
} from "./address.ts";
import { parseType } from "./schema.ts";
import type { Dynamic } from "./type.ts";
import { withExactNumbers } from "./values/exact-number.ts";
import { fromStatePath, type SensitivePath, toStatePath } from "./values/sensitive.ts";
import { conform, parseExactJson, toExactJson } from "./values/wire.ts";

export interface StateFile {
  /** Names the history that this state belongs to. `serial` counts the writes in it. */
  readonly lineage: string;
  readonly serial: number;
  /** Data sources are left out, since every plan reads them again. */
  readonly instances: readonly StateInstance[];
  readonly outputs: { readonly [name: string]: StateOutput };
}

/** Its value is in Terraform's shape. */
export type StateOutput = Dynamic & { readonly sensitive: boolean };

/** One object of a managed resource. */
export interface StateInstance {
  readonly address: ResourceAddress;
  readonly provider: ProviderConfigAddress;
  readonly schemaVersion: number;
  readonly attributes: ValueMap;
  readonly sensitive: readonly SensitivePath[];
  readonly private: Uint8Array;
  /** The addresses of blocks, without instance keys. */
  readonly dependencies: readonly string[];
  readonly tainted: boolean;
  /** Set if it has been replaced and awaits deletion: eight hex digits that tell it from other such objects. */
  readonly deposed: string | undefined;
  readonly createBeforeDestroy: boolean;
}

const PULL = "Get one with `tofu state pull` or `terraform state pull`.";

export function parseStateFile(text: string, file: string): StateFile {
  try {
    const state = parseJson(text.replace(/^\uFEFF/, ""));
    if (own(state, "encrypted_data")) throw new PlinthError("the state is encrypted", { hint: PULL });
    if (state.version !== 4) {
      const what =
        typeof state.serial === "number" ? `a state of format ${state.version}, not 4` : "not a Terraform state";
      throw new PlinthError(`the file is ${what}`, { hint: PULL });
    }
    const managed = maps(state.resources, "resources").filter(({ mode }) => mode === "managed");
    const outputs = Object.entries(isMap(state.outputs) ? state.outputs : {});
    return {
      lineage: typeof state.lineage === "string" ? state.lineage : "",
      serial: typeof state.serial === "number" ? state.serial : 0,
      instances: managed.flatMap((resource) =>
        maps(resource.instances, "instances").map((instance) => readInstance(resource, instance)),
      ),
      outputs: Object.fromEntries(outputs.map(([name, output]) => [name, readOutput(output, name)])),
    };
  } catch (error) {
    if (!(error instanceof PlinthError)) throw error;
    throw new PlinthError(error.diagnostics, { source: { file } });
  }
}

function parseJson(text: string): ValueMap {
  let state: Value;
  try {
    state = parseExactJson(text);
  } catch {
    // The parser's message quotes the text, which may hold secrets.
    throw new PlinthError("the file is not valid JSON", { hint: PULL });
  }
  if (isDeeperThan(state, MAX_VALUE_DEPTH)) throw damaged(`it is nested more than ${MAX_VALUE_DEPTH} levels deep`);
  return isMap(state) ? state : {};
}

function isDeeperThan(value: Value, levels: number): boolean {
  if (!isList(value) && !isMap(value)) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(item, levels - 1));
}

function readInstance(resource: ValueMap, instance: ValueMap): StateInstance {
  const { module = "", type, name } = resource;
  if (typeof module !== "string" || typeof type !== "string" || typeof name !== "string") {
    throw damaged("a resource has no type or name");
  }
  const { index_key, attributes, schema_version: schemaVersion = 0, sensitive_attributes: sensitive } = instance;
  const key = typeof index_key === "string" || typeof index_key === "number" ? index_key : undefined;
  const above = module === "" ? { kind: "module", module: [] } : tryParseAddress(module);
  if (above?.kind !== "module") throw damaged(`${JSON.stringify(module)} is not the address of a module`);
  const address = { module: above.module, mode: "managed", type, name, key } as const;
  const provider = tryParseProviderAddress(String(instance.provider ?? resource.provider));
  if (!provider) throw damaged(`${formatResourceAddress(address)} names no provider`);
  if (!isMap(attributes) || typeof schemaVersion !== "number") {
    throw damaged(`${formatResourceAddress(address)} has no attributes, or has them as Terraform 0.11 wrote them`);
  }
  return {
    address,
    provider,
    schemaVersion,
    attributes,
    sensitive: isList(sensitive) ? sensitive.map(fromStatePath).filter((path) => path.length > 0) : [],
    private: Buffer.from(String(instance.private ?? ""), "base64"),
    dependencies: isList(instance.dependencies) ? instance.dependencies.map(String) : [],
    tainted: instance.status === "tainted",
    deposed: instance.deposed ? String(instance.deposed) : undefined,
    createBeforeDestroy: instance.create_before_destroy === true,
  };
}

function readOutput(output: Value, name: string): StateOutput {
  try {
    const { type = null, value, sensitive } = output as ValueMap;
    return { type, value: conform(parseType(type), value), sensitive: sensitive === true };
  } catch {
    throw damaged(`the output ${name} does not fit its type`);
  }
}

function maps(value: Value | undefined, what: string): readonly ValueMap[] {
  if (value === undefined || value === null) return [];
  if (isList(value) && value.every(isMap)) return value;
  throw damaged(`\`${what}\` is not a list of objects`);
}

const damaged = (problem: string): PlinthError =>
  new PlinthError(`the state cannot be read: ${problem}`, { hint: PULL });

/** Every release from this one on reads version 4, and none refuses a state for coming from it. */
const WRITTEN_BY = "1.0.0";

export function formatStateFile({ lineage, serial, instances, outputs }: StateFile): string {
  const blocks = groupBy(instances, ({ address }) => [formatResourceAddress({ ...address, key: undefined })]);
  const written = Object.entries(outputs).map(([name, { value, type, sensitive }]) => [
    name,
    { value: withExactNumbers(parseType(type), value), type, ...(sensitive && { sensitive }) },
  ]);
  const resources = [...blocks.keys()].sort().map((address) => writeResource(blocks.get(address) ?? []));
  const state = { version: 4, terraform_version: WRITTEN_BY, serial, lineage, outputs: Object.fromEntries(written) };
  return `${toExactJson({ ...state, resources }, "  ")}\n`;
}

function writeResource(instances: readonly StateInstance[]): ValueMap {
  const [{ address, provider }] = instances as [StateInstance];
  const { module, type, name } = address;
  // OpenTofu names a provider that has `for_each` on each instance, and any other on the resource.
  const isPerInstance = instances.some((instance) => instance.provider.key !== undefined);
  return {
    ...(module.length > 0 && { module: formatModuleAddress(module) }),
    mode: "managed",
    type,
    name,
    ...(!isPerInstance && { provider: formatProviderAddress(provider) }),
    instances: instances.map((instance) => writeInstance(instance, isPerInstance)),
  };
}

function writeInstance(instance: StateInstance, withProvider: boolean): ValueMap {
  const { address, deposed, dependencies } = instance;
  return {
    ...(address.key !== undefined && { index_key: address.key }),
    ...(instance.tainted && { status: "tainted" }),
    ...(deposed && { deposed }),
    ...(withProvider && { provider: formatProviderAddress(instance.provider) }),
    schema_version: instance.schemaVersion,
    attributes: instance.attributes,
    sensitive_attributes: instance.sensitive.map(toStatePath),
    ...(instance.private.length > 0 && { private: Buffer.from(instance.private).toString("base64") }),
    ...(dependencies.length > 0 && { dependencies }),
    ...(instance.createBeforeDestroy && { create_before_destroy: true }),
  };
}
