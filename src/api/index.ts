export type { ImportSpec } from "../engine/run-options.ts";
export type { Environment } from "../host/installation.ts";
export { type Diagnostic, isPlinthError, PlinthError, type SourcePosition } from "../model/diagnostic.ts";
export type { PropertyChange } from "../model/diff.ts";
export type { EngineEvent, Operation, RunSummary, StepCounts, StepOp, StepView } from "../model/events.ts";
export type { Explanation } from "../model/explanation.ts";
export type { MissingSetting } from "../model/provider-error.ts";
export { reveal } from "../model/secrecy.ts";
export type { Urn } from "../model/urn.ts";
export { isSecret, isUnknown, type Secret, type Unknown, type Value, type ValueMap } from "../model/value.ts";
export type { HistoryEntry } from "../state/backends/backend.ts";
export { type About, about, type ListedPackage } from "./about.ts";
export { secretValue } from "./config-inputs.ts";
export type * from "./options.ts";
export * from "./package-commands.ts";
export {
  type CreateStackOptions,
  type ImportStackOptions,
  Project,
  type RemoveStackOptions,
  type StackSummary,
} from "./project.ts";
export { type ModuleOptions, packageSchema, type ServedPackage, type ServeOptions, servePackage } from "./publish.ts";
export { type ImportResult, RunError, type RunFailure, type RunResult, type StoredResource } from "./results.ts";
export { Stack } from "./stack.ts";
export type { StackConfig } from "./stack-config.ts";
export type {
  DeleteFromStateOptions,
  ProviderChange,
  RecoverOptions,
  Settlement,
  StateEditor,
} from "./state-editor.ts";
export { importTerraformState, type TerraformImport, type TerraformImportOptions } from "./terraform-import.ts";
