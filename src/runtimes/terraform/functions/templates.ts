import { isIdentifier } from "../syntax/parse.ts";
import { DYNAMIC, dynamicType, isMapping, type TfValue, unmarkDeep, withMarks } from "../values/index.ts";
import { anyParam, define, type Functions, marked, stringParam, wrongType } from "./define.ts";
import { locate, readText } from "./files.ts";
import { FunctionError } from "./function.ts";

/** The variables keep their marks, so that an error in the template can be shown without quoting a secret. */
function variablesOf(mapping: TfValue): ReadonlyMap<string, TfValue> {
  if (!isMapping(mapping)) throw wrongType("a map or object", mapping, 1);
  const invalid = [...mapping.value.keys()].find((name) => !isIdentifier(name));
  if (invalid !== undefined)
    throw new FunctionError("the name of a template variable must be an identifier", 1, JSON.stringify(invalid));
  return new Map(Array.from(mapping.value, ([name, value]) => [name, withMarks(value, mapping.marks)]));
}

export const templateFunctions: Functions = {
  templatefile: define({
    parameters: [stringParam("path"), marked(anyParam("vars", { allowUnknown: true, allowDynamic: true }))],
    returns: dynamicType,
    neverNull: false,
    run([path, variables], _, host) {
      if (variables.kind === "unknown") return withMarks(DYNAMIC, variables.marks);
      const result = host.renderTemplate(readText(path.value, host), locate(path.value, host), variablesOf(variables));
      // Unlike `templatestring`, this takes the marks of variables that the template does not use.
      return withMarks(unmarkDeep(result), result.deepMarks | variables.deepMarks);
    },
  }),
  templatestring: define({
    parameters: [stringParam("data"), marked(anyParam("vars"))],
    returns: dynamicType,
    neverNull: false,
    run: ([source, variables], _, host) => host.renderTemplate(source.value, "<template>", variablesOf(variables)),
  }),
};
