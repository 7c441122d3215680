// Reads version 4 of the state files of Terraform and OpenTofu.
import { PlinthError } from "../../model/diagnostic.ts";
import { isList, isMap, MAX_VALUE_DEPTH, own, secretOf, type Value, type ValueMap } from "../../model/value.ts";
import { mapValues } from "../../model/value-walk.ts";
import { parseType } from "../../protocols/terraform/schema.ts";
import { conform, parseExactJson } from "../../protocols/terraform/values/wire.ts";
import type { RawSnapshot } from "./resource/snapshot.ts";
import { toData } from "./values/properties.ts";

export interface StateFile {
  readonly objects: readonly StoredObject[];
  /** Sensitive ones are secret. */
  readonly outputs: ValueMap;
}

/** One instance of a managed resource. */
export interface StoredObject extends RawSnapshot {
  /** `module.net["a"].aws_subnet.main[0]` */
  readonly address: string;
  /** The same without instance keys, which is how dependencies name it. */
  readonly resource: string;
  readonly type: string;
  /** The names and keys in its address: `net`, `a`, `main`, `0`. */
  readonly labels: readonly string[];
  readonly provider: ProviderUse;
  readonly dependencies: readonly string[];
  /** The attributes that hold a value which the configuration made sensitive. */
  readonly sensitive: readonly string[];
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

const PROVIDER = /^(?:(module\..*)\.)?provider\["([^"]+)"\](?:\.(.+))?$/;
const LABEL = /\["((?:[^"\\]|\\.)*)"\]|\[(\d+)\]|(?:module\.)?([^.[\]]+)/g;
const INSTANCE_KEY = /\["(?:[^"\\]|\\.)*"\]|\[\d+\]/g;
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
    const objects = managed.flatMap((resource) =>
      maps(resource.instances, "instances").map((instance) => readObject(resource, instance)),
    );
    return { objects, outputs: isMap(state.outputs) ? mapValues(state.outputs, readOutput) : {} };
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

function readObject(resource: ValueMap, instance: ValueMap): StoredObject {
  const { module = "", type, name } = resource;
  if (typeof module !== "string" || typeof type !== "string" || typeof name !== "string") {
    throw damaged("a resource has no type or name");
  }
  const { index_key: key = null, attributes: state, schema_version: schemaVersion = 0 } = instance;
  const whole = `${module && `${module}.`}${type}.${name}`;
  const address = key === null ? whole : `${whole}[${JSON.stringify(key)}]`;
  if (!isMap(state) || typeof schemaVersion !== "number") {
    throw damaged(`${address} has no attributes, or has them as Terraform 0.11 wrote them`);
  }
  const paths = isList(instance.sensitive_attributes) ? instance.sensitive_attributes : [];
  return {
    address,
    resource: whole.replace(INSTANCE_KEY, ""),
    type,
    labels: [...labelsOf(module), name, ...(key === null ? [] : [String(key)])],
    provider: readProvider(instance.provider ?? resource.provider, address),
    state,
    schemaVersion,
    private: Buffer.from(String(instance.private ?? ""), "base64"),
    dependencies: isList(instance.dependencies) ? instance.dependencies.map(String) : [],
    sensitive: paths.flatMap((path) => (isList(path) && isMap(path[0]) ? [String(path[0].value)] : [])),
    tainted: instance.status === "tainted",
    deposed: Boolean(instance.deposed),
    createBeforeDestroy: instance.create_before_destroy === true,
  };
}

function readProvider(text: Value | undefined, address: string): ProviderUse {
  const [, module = "", source, alias = ""] = PROVIDER.exec(String(text)) ?? [];
  if (!source) throw damaged(`${address} names no provider`);
  if (source.startsWith("terraform.io/builtin/")) {
    throw new PlinthError(`${address} is built into Terraform, so no provider can serve it`, {
      hint: "It stands for no real object. Take it out of a copy of the state with `tofu state rm`.",
    });
  }
  return { source, labels: [...labelsOf(module), ...labelsOf(alias)] };
}

function labelsOf(address: string): string[] {
  return [...address.matchAll(LABEL)].map(([, text, index, name]) => text ?? index ?? name ?? "");
}

function readOutput(output: Value, name: string): Value {
  try {
    const { type: notation = null, value, sensitive } = output as ValueMap;
    const type = parseType(notation);
    const data = toData(type, conform(type, value));
    return sensitive ? secretOf(data) : data;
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
