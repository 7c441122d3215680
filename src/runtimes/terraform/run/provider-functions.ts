import { messageOf } from "../../../model/diagnostic.ts";
import { terraformPackageName } from "../../../model/terraform.ts";
import type { Module } from "../config/blocks.ts";
import type { AsyncCalls } from "../eval/async-calls.ts";
import { FunctionError, type TfFunction } from "../functions/function.ts";
import { DYNAMIC, dynamicType, type TfValue, typeToJson, valueToJson } from "../values/index.ts";
import { callPackageFunction } from "./package-functions.ts";
import type { TerraformRun } from "./run.ts";

/** `provider::NAME::FUNCTION`, or with an alias after the name. NAME is in `required_providers`, or is a package. */
export function providerFunction(
  fullName: string,
  module: Module,
  { boundary, monitor, options }: TerraformRun,
  calls: AsyncCalls | undefined,
): TfFunction | undefined {
  const [, localName = "", name = ""] = /^provider::([^:]+)(?:::[^:]+)?::([^:]+)$/.exec(fullName) ?? [];
  const source = module.requiredProviders.get(localName)?.source;
  if (source === undefined && !options.packages?.includes(localName)) return undefined;
  const call = (args: readonly TfValue[]): Promise<TfValue> =>
    (source === undefined
      ? callPackageFunction(monitor, localName, name, args)
      : boundary.callFunction(terraformPackageName(source), name, args)
    ).catch((error: unknown) => {
      throw new FunctionError(messageOf(error));
    });
  return {
    // The provider's own signature is checked at the boundary.
    parameters: [],
    variadic: { name: "arguments", type: dynamicType, allowNull: true, allowDynamic: true },
    returns: dynamicType,
    run(args) {
      if (!calls || args.some(({ whollyKnown }) => !whollyKnown)) return DYNAMIC;
      const key = JSON.stringify([fullName, args.map((each) => [typeToJson(each.type), valueToJson(each)])]);
      return calls.resultOf(key, () => call(args));
    },
  };
}
