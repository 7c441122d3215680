// The functions of the project's packages, called as a provider's are.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { Monitor } from "../../../model/monitor.ts";
import { isMap, isUnknown } from "../../../model/value.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { fromPlinthValue, toPlinthValue } from "../boundary/index.ts";
import { snakeCase } from "../config/component-module.ts";
import { DYNAMIC, objectValue, type TfValue } from "../values/index.ts";

/** It takes one object or nothing, and gives an object. Their attributes, and `name`, are in snake case. */
export async function callPackageFunction(
  monitor: Monitor,
  packageName: string,
  name: string,
  args: readonly TfValue[],
): Promise<TfValue> {
  const schema = await monitor.schema(packageName);
  const tokens = new Map(schema?.functionTokens().map((token) => [snakeCase(token.replace(/.*:/, "")), token]));
  const found = schema?.function(tokens.get(name) ?? "");
  if (!found) {
    const hint = didYouMean(name, tokens.keys());
    throw new PlinthError(`the package "${packageName}" has no function ${name}${hint ? `. ${hint}` : ""}`);
  }
  const [given = {}, ...others] = args.map(toPlinthValue);
  if (!isMap(given) || others.length > 0) throw new PlinthError("it takes one object, which holds its inputs");
  const inputs = new Map(Object.keys(found.inputs).map((input) => [snakeCase(input), input]));
  const entries = Object.entries(given).map(([key, value]) => [inputs.get(key) ?? key, value]);
  const result = await monitor.invoke({ token: found.token, args: Object.fromEntries(entries) });
  if (isUnknown(result)) return DYNAMIC;
  const outputs = new Set([...Object.keys(found.outputs), ...Object.keys(result)]);
  return objectValue([...outputs].map((output) => [snakeCase(output), fromPlinthValue(result[output] ?? null)]));
}
