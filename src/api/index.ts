export type { ImportSpec } from "../engine/operations/options.ts";
export type { Environment } from "../host/installation.ts";
export type {
  ImportStackOptions,
  PulumiImportOptions,
  TerraformImport,
  TerraformImportOptions,
} from "../importers/options.ts";
export {
  type Diagnostic,
  isPlinthError,
  PlinthError,
  type Severity,
  type SourcePosition,
} from "../model/diagnostic.ts";
export type { PropertyChange } from "../model/diff.ts";
export type { EngineEvent, Operation, RunSummary, StepCounts, StepOp, StepView } from "../model/events.ts";
export type { AppliedTransform, Explanation, Origin, ProviderExplanation } from "../model/explanation.ts";
export type { PropertyPath } from "../model/property-path.ts";
export type { MissingSetting } from "../model/provider-error.ts";
export { reveal } from "../model/secrecy.ts";
export type { Urn } from "../model/urn.ts";
export {
  type ArchiveValue,
  type AssetValue,
  isSecret,
  isUnknown,
  type ResourceRef,
  type Secret,
  type Unknown,
  type Value,
  type ValueList,
  type ValueMap,
} from "../model/value.ts";
export type { Json, JsonObject } from "../model/value-json.ts";
export type { BindingLanguage } from "../project/lock-file.ts";
export type { StackConfig } from "../stack/config.ts";
export { secretValue } from "../stack/config-inputs.ts";
export type {
  ApplyOptions,
  ConfigInput,
  ConfigInputs,
  ConfigKeyOptions,
  DestroyOptions,
  ExportOptions,
  HostOptions,
  ImportOptions,
  InlineOptions,
  LockOptions,
  MoveOptions,
  PreviewOptions,
  ProjectOptions,
  RefreshOptions,
  RevealOptions,
  RunOptions,
  SecretsProvider,
  SetConfigOptions,
  SettingsAnswer,
  SettingsRequest,
  UpOptions,
  ValidateOptions,
  VariableRequest,
} from "../stack/options.ts";
export {
  type ImportResult,
  RunError,
  type RunFailure,
  type RunResult,
  type StoredResource,
  type TerraformPlanResult,
} from "../stack/results.ts";
export type { HistoryEntry } from "../state/backends/backend.ts";
export { type About, about, type ListedPackage } from "./about.ts";
export {
  type AddOptions,
  addPackage,
  type InstalledPackage,
  type InstallOptions,
  installPackages,
  type LocalPlugin,
  listPlugins,
} from "./package-commands.ts";
export {
  type CreateStackOptions,
  Project,
  type RemoveStackOptions,
  type StackSummary,
} from "./project.ts";
export { type ModuleOptions, packageSchema, type ServedPackage, type ServeOptions, servePackage } from "./publish.ts";
export { Stack } from "./stack.ts";
export type {
  DeleteFromStateOptions,
  ProviderChange,
  RecoverOptions,
  Settlement,
  StateEditor,
} from "./state-editor.ts";
export { importTerraformState } from "./terraform-import.ts";
