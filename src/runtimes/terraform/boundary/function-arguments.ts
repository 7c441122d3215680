import { PlinthError } from "../../../model/diagnostic.ts";
import type { Value } from "../../../model/value.ts";
import { type FunctionSignature, parameterType } from "../../../protocols/terraform/schema.ts";
import { convert, type TfValue, ValueError } from "../values/index.ts";
import { toShape } from "./to-value.ts";
import { typeOf } from "./types.ts";

/** The arguments of a provider's function, each converted to its parameter's type. */
export function convertArguments(name: string, signature: FunctionSignature, args: readonly TfValue[]): Value[] {
  const { parameters, variadic, nullable } = signature;
  const required = parameters.fields.length - (variadic ? 1 : 0);
  if (args.length < required || (!variadic && args.length > required)) {
    const expected = `${variadic ? "at least " : ""}${required} argument${required === 1 ? "" : "s"}`;
    throw new PlinthError(`the function ${name} takes ${expected}, not ${args.length}`);
  }
  return args.map((argument, index) => {
    const position = Math.min(index, required);
    const invalid = (reason: string): PlinthError =>
      new PlinthError(`invalid value for the parameter "${parameters.fields[position]?.key}" of ${name}: ${reason}`);
    if (argument.kind === "null" && !nullable[position]) throw invalid("it must not be null");
    const type = parameterType(signature, index);
    try {
      return toShape(type, convert(argument, typeOf(type)));
    } catch (error) {
      throw error instanceof ValueError ? invalid(error.message) : error;
    }
  });
}
