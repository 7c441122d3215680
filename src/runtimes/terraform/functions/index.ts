import type { TfFunction } from "./function.ts";

export { callFunction, FunctionError, type FunctionHost, type Parameter, type TfFunction } from "./function.ts";

const BUILT_IN = new Map<string, TfFunction>();

/** `try` and `can` take expressions, not values, so they belong to the evaluator. */
export const findFunction = (name: string): TfFunction | undefined =>
  BUILT_IN.get(name.startsWith("core::") ? name.slice("core::".length) : name);

export const functionNames = (): string[] => [...BUILT_IN.keys()];
