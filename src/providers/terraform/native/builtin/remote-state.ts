// `terraform_remote_state`: the root outputs of another configuration's state.
import { PlinthError } from "../../../../model/diagnostic.ts";
import { isList, isMap, type Value, type ValueMap } from "../../../../model/value.ts";
import { mapValues } from "../../../../model/value-walk.ts";
import { type BackendContext, locateState } from "../../../../protocols/terraform/backends/index.ts";
import { parseStateFile } from "../../../../protocols/terraform/state-file.ts";
import type { Dynamic } from "../../../../protocols/terraform/type.ts";
import { looksTyped, withoutTypes } from "../../../../protocols/terraform/values/compact.ts";

export async function readRemoteState(config: ValueMap, context: BackendContext): Promise<ValueMap> {
  const settings = withoutTypes({ kind: "dynamic" }, config.config ?? null) ?? {};
  if (!isMap(settings)) throw new PlinthError("`config` must be an object", { path: ["config"] });
  const workspace = typeof config.workspace === "string" ? config.workspace : "default";
  const location = locateState({ type: String(config.backend), settings }, workspace, context);
  const text = await location.read();
  if (text === undefined) throw new PlinthError(`there is no state at ${location.description}`);
  const stored = parseStateFile(text, location.description).outputs;
  const members = { ...defaultsIn(config.defaults ?? null), ...stored };
  const pick = (part: keyof Dynamic): Value => mapValues(members, (member) => (member as Dynamic)[part]);
  return { ...config, outputs: { type: ["object", pick("type")], value: pick("value") } };
}

/** Each default with its type. */
function defaultsIn(defaults: Value): ValueMap {
  if (!looksTyped(defaults) || defaults.value === null) return {};
  const [kind, inner = null] = isList(defaults.type) ? defaults.type : [];
  if (!isMap(defaults.value)) throw new PlinthError("`defaults` must be an object", { path: ["defaults"] });
  return mapValues(defaults.value, (value, name) => ({
    type: kind === "object" && isMap(inner) ? (inner[name] ?? "dynamic") : inner,
    value,
  }));
}
