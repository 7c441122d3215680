// From a component's inputs to its module's variables.
import { type Diagnostic, PlinthError } from "../../../model/diagnostic.ts";
import { formatPath, type PropertyPath } from "../../../model/property-path.ts";
import { isList, isMap, isSecret, own, secretOf, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { fromPlinthValue } from "../boundary/index.ts";
import type { Module, Variable } from "../config/blocks.ts";
import { variableValue } from "../config/index.ts";
import { isCollectionType, type TfType, type TfValue, ValueError } from "../values/index.ts";
import { inputsOf, propertiesFor } from "./names.ts";

/** It throws all that is wrong with the inputs at once. */
export function variablesFrom(module: Module, inputs: ValueMap): Map<string, TfValue> {
  const names = inputsOf(module);
  const faults: Diagnostic[] = Object.keys(inputs)
    .filter((key) => !names.has(key) && inputs[key] !== null)
    .map((key) => ({
      severity: "error",
      message: `the module has no input "${key}"`,
      hint: didYouMean(key, names.keys()),
    }));
  const values = new Map<string, TfValue>();
  for (const [property, name] of names) {
    const variable = module.variables.get(name);
    if (!variable) continue;
    const given = own(inputs, property);
    try {
      values.set(name, variableValue(variable, given === undefined ? given : asVariable(variable, given)));
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const message =
        given === undefined
          ? `the input "${property}" is required`
          : `invalid value for the input "${property}": ${error.message}`;
      faults.push({ severity: "error", message, hint: variable.description });
    }
  }
  if (faults.length > 0) throw new PlinthError(faults);
  return values;
}

const asVariable = ({ type, sensitive }: Variable, given: Value): TfValue =>
  fromPlinthValue(withDeclaredNames(type, given, sensitive ? undefined : []));

/**
 * Attributes that the type declares may be written in camel case. Terraform drops any other in silence, which would hide
 * a misspelt optional one. There is no `path` inside a secret, whose keys must not be shown.
 */
function withDeclaredNames(type: TfType | undefined, value: Value, path: PropertyPath | undefined): Value {
  if (isSecret(value)) return secretOf(withDeclaredNames(type, value.value, undefined));
  const element = type && isCollectionType(type) ? type.element : undefined;
  if (isList(value)) {
    return value.map((item, index) =>
      withDeclaredNames(type?.kind === "tuple" ? type.elements[index] : element, item, path && [...path, index]),
    );
  }
  if (!isMap(value)) return value;
  if (type?.kind !== "object")
    return mapValues(value, (item, key) => withDeclaredNames(element, item, path && [...path, key]));
  const names = propertiesFor(type.attributes.keys());
  const entries = Object.entries(value).map(([key, item]) => {
    const name = names.get(key) ?? key;
    if (!type.attributes.has(name)) throw noSuchAttribute(path && [...path, key], [...names.keys()]);
    return [name, withDeclaredNames(type.attributes.get(name), item, path && [...path, key])] as const;
  });
  return Object.fromEntries(entries);
}

function noSuchAttribute(path: PropertyPath | undefined, known: readonly string[]): ValueError {
  const which = path ? `\`${formatPath(path)}\`` : "one of its keys";
  return new ValueError(`${which} is not among the attributes of its type: ${known.join(", ")}`);
}

/** The inputs as they are stored: sensitive ones are secret, and ephemeral ones are left out. */
export function storedInputs(module: Module, inputs: ValueMap): ValueMap {
  const names = inputsOf(module);
  const entries = Object.entries(inputs).flatMap(([key, value]) => {
    const variable = module.variables.get(names.get(key) ?? key);
    return variable?.ephemeral ? [] : [[key, variable?.sensitive ? secretOf(value) : value] as const];
  });
  return Object.fromEntries(entries);
}
