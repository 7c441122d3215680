// Where the evaluator's values meet the engine and the providers.
export * from "./from-value.ts";
export * from "./provider-boundary.ts";
export * from "./root-outputs.ts";
export * from "./to-value.ts";
export * from "./types.ts";
