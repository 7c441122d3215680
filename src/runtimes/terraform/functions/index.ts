import { conversionFunctions } from "./conversions.ts";
import { dateFunctions } from "./dates.ts";
import { documentFunctions } from "./documents.ts";
import { encodingFunctions } from "./encodings.ts";
import { fileFunctions } from "./files.ts";
import { formatFunctions } from "./format.ts";
import type { TfFunction } from "./function.ts";
import { hashFunctions } from "./hashes.ts";
import { mapFunctions } from "./maps.ts";
import { networkFunctions } from "./networks.ts";
import { numberFunctions } from "./numbers.ts";
import { regexFunctions } from "./regex.ts";
import { searchFunctions } from "./searches.ts";
import { sequenceFunctions } from "./sequences.ts";
import { setFunctions } from "./sets.ts";
import { stringFunctions } from "./strings.ts";
import { templateFunctions } from "./templates.ts";
import { terraformProviderFunctions } from "./terraform-provider.ts";

export { callFunction, FunctionError, type FunctionHost, type Parameter, type TfFunction } from "./function.ts";

const BUILT_IN = new Map<string, TfFunction>(
  [
    conversionFunctions,
    dateFunctions,
    documentFunctions,
    encodingFunctions,
    fileFunctions,
    formatFunctions,
    hashFunctions,
    mapFunctions,
    networkFunctions,
    numberFunctions,
    regexFunctions,
    searchFunctions,
    sequenceFunctions,
    setFunctions,
    stringFunctions,
    templateFunctions,
    terraformProviderFunctions,
  ].flatMap((functions) => Object.entries(functions)),
);

/** `try` and `can` take expressions, not values, so they belong to the evaluator. */
export const findFunction = (name: string): TfFunction | undefined => BUILT_IN.get(name.replace(/^core::(?=\w+$)/, ""));

export const functionNames = (): string[] => [...BUILT_IN.keys()];
