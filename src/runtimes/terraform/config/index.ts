export { type BackendSettings, backendSettings } from "./backend.ts";
export type * from "./blocks.ts";
export { LANGUAGE_VERSION } from "./decode/settings.ts";
export {
  type InstalledModule,
  type LoadOptions,
  loadConfiguration,
  type ModuleInstaller,
  type ModuleRequest,
} from "./load.ts";
export { bindProvider, providerKey, providerSource } from "./providers.ts";
export { type RootVariables, rootVariables, type VariableSources } from "./root-variables.ts";
export * from "./tree.ts";
export { variableValue } from "./variables.ts";
