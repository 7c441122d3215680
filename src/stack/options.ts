import type { Targeting } from "../engine/approval/selection.ts";
import type { ImportSpec } from "../engine/operations/options.ts";
import type { Environment } from "../host/installation.ts";
import type { Diagnostic } from "../model/diagnostic.ts";
import type { EngineEvent, StepView } from "../model/events.ts";
import type { MissingSetting } from "../model/provider-error.ts";
import type { Urn } from "../model/urn.ts";
import type { Secret } from "../model/value.ts";
import type { Package } from "../sdk/package/erased.ts";
import type { RunResult } from "./results.ts";

/** What Plinth needs from whoever embeds it. Where a question has no callback, the operation fails and says why. */
export interface HostOptions {
  /** For Plinth's own settings, and for every process that it starts. By default `process.env`. */
  readonly environment?: Environment;
  /** Takes the place of `PLINTH_BACKEND_URL` and `backend.url`. */
  readonly backendUrl?: string;
  /** Messages that belong to no run: a stack or key was made, a download goes on, a lock is waited for. */
  readonly onNotice?: (notice: Diagnostic) => void;
  /** Asked when a secret is first touched, if the stack uses a passphrase and the environment has none. */
  readonly askPassphrase?: (request: { readonly stack: string }) => Promise<string>;
}

export interface ProjectOptions extends HostOptions {
  /** The project file is looked for here and then upwards. By default the current folder. */
  readonly cwd?: string;
}

/** A project that is all in code. Its stacks have no config files, and are made on first use. */
export interface InlineOptions extends HostOptions {
  readonly name: string;
  /** Declares resources, and returns the stack's outputs. It is called once for each preview and each update. */
  readonly program: () => unknown;
  /** By `KEY` or `NAMESPACE:KEY`. */
  readonly config?: ConfigInputs;
  /** Results of `definePackage`, or what `packages` in a project file would say. */
  readonly packages?: readonly Package[] | { readonly [name: string]: Package | string | object };
  /** Relative paths start here, and state is kept in `.plinth` inside it. By default the current folder. */
  readonly directory?: string;
}

/** What every run takes. */
export interface RunOptions {
  /** Config for this run only, by `KEY` or `NAMESPACE:KEY`. It wins over the stack's. */
  readonly config?: ConfigInputs;
  /**
   * For a Terraform configuration: values of its variables, or a list of those and of paths of `.tfvars` files, in
   * which a later one wins. A string is read as the text of `--var` is.
   */
  readonly variables?: ConfigInputs | readonly (ConfigInputs | string)[];
  /** Asked for a required variable that has no value. */
  readonly askVariable?: (request: VariableRequest) => Promise<string>;
  /** How many provider calls may be under way at once. By default 32, and 10 for a Terraform configuration. */
  readonly parallel?: number;
  /** Keep the content of secrets in events and in the result. They are still marked: see `reveal`. */
  readonly showSecrets?: boolean;
  /** An operation that previews first reports two runs, each from `run-started` to `run-finished`. */
  readonly onEvent?: (event: EngineEvent) => void;
  /** Start nothing new; let running steps finish, and record them. */
  readonly signal?: AbortSignal;
  /** Stop at once. Steps that do not answer stay listed as interrupted. */
  readonly forceSignal?: AbortSignal;
  /** Asked when a provider lacks required settings. */
  readonly askSettings?: (request: SettingsRequest) => Promise<SettingsAnswer>;
}

export interface VariableRequest {
  readonly name: string;
  readonly description?: string;
  readonly secret: boolean;
}

export interface ValidateOptions extends Pick<RunOptions, "variables" | "signal"> {
  /** Whose config is read. By default the selected stack, which need not exist. */
  readonly stack?: string;
}

export interface SettingsRequest {
  readonly provider: Urn;
  readonly settings: readonly MissingSetting[];
  /** Only a default provider takes its settings from stack config. */
  readonly canSave: boolean;
}

export interface SettingsAnswer {
  readonly values: { readonly [name: string]: string };
  /** Also write them to the stack's config, the secret ones encrypted. */
  readonly save?: boolean;
}

export interface LockOptions {
  /** How long to wait for another holder of the stack's lock. By default not at all. */
  readonly lockTimeoutMs?: number;
}

/** What runs that change something take. The lock is held from the preview, through `confirm`, to the end. */
export interface ApplyOptions extends RunOptions, LockOptions {
  /** Asked between the preview and the changes, even if there are none. Without it the answer is yes. */
  readonly confirm?: (preview: RunResult) => boolean | Promise<boolean>;
  readonly skipPreview?: boolean;
  /** Stop after the preview. No lock is taken and nothing is written. */
  readonly previewOnly?: boolean;
  /** Fail if anything would change. That is found out in the preview, unless it is skipped. */
  readonly expectNoChanges?: boolean;
  /** After a failure, go on with what does not depend on it. */
  readonly continueOnError?: boolean;
  /** Kept in the stack's history. */
  readonly message?: string;
}

interface DeployOptions extends Targeting {
  /** Read every resource first. By default `options.refresh` of the project file, and on for a Terraform configuration. */
  readonly refresh?: boolean;
  /** Run the program before that refresh too, without effect, so that providers get their current config. */
  readonly runProgram?: boolean;
  /** What to do with a resource when it is in doubt whether its provider's new config reaches it. */
  readonly providerChange?: "keep" | "replace";
  /** Create again what an interrupted run may or may not have created. */
  readonly retryPending?: boolean;
  /** Folders of policy packs to hold the run to. */
  readonly policyPacks?: readonly string[];
  /** A JSON file for each of `policyPacks`, in the same order. */
  readonly policyPackConfigs?: readonly string[];
}

export interface ExportOptions extends RevealOptions {
  /** An earlier state, from the history. */
  readonly version?: number;
  /** `tfstate` is for the stack of a Terraform configuration, and needs `showSecrets` if the state holds any. */
  readonly format?: "pulumi" | "tfstate";
}

export interface PreviewOptions extends RunOptions, DeployOptions {
  readonly expectNoChanges?: boolean;
  /** Write the plan to this file, for `up`. Its secrets are encrypted. */
  readonly savePlan?: string;
}

export interface UpOptions extends ApplyOptions, DeployOptions {
  /** A file from `savePlan`. Nothing is done that it does not show, and it is refused if the state has moved. */
  readonly plan?: string;
  /** Let deletes and replacements through that the preview did not show. It cannot be used with `plan`. */
  readonly allowUnplanned?: boolean;
  /** Asked about such steps otherwise. Without it, they stop the run. */
  readonly askAgain?: (steps: readonly StepView[]) => Promise<boolean>;
}

export interface RefreshOptions extends ApplyOptions, Omit<Targeting, "replace"> {
  /** Run the program first, without effect, for its providers' current config. On for a Terraform configuration. */
  readonly runProgram?: boolean;
}

export interface DestroyOptions extends RefreshOptions {
  readonly refresh?: boolean;
  /** Keep protected resources and what they need, instead of refusing. */
  readonly excludeProtected?: boolean;
}

export interface ImportOptions extends ApplyOptions {
  /** They are protected unless they say `protect: false`. */
  readonly resources: readonly ImportSpec[];
  /** With `false`, parents and providers are those in the state, and the program is not run. */
  readonly runProgram?: boolean;
}

/** Numbers and booleans are read as the text that spells them. `secretValue` marks a secret, at any depth. */
export type ConfigInput = string | number | bigint | boolean | Secret | readonly ConfigInput[] | ConfigInputs;
export type ConfigInputs = { readonly [key: string]: ConfigInput };

export interface RevealOptions {
  /** Without it, secrets come back empty and print as `[secret]`, and no key or passphrase is needed. */
  readonly showSecrets?: boolean;
}

export interface ConfigKeyOptions {
  /** The key is a path into a structured value, such as `db.hosts[0]`. */
  readonly path?: boolean;
}

export interface SetConfigOptions extends ConfigKeyOptions {
  /** Encrypt it. A key that the project file declares secret always is. */
  readonly secret?: boolean;
  /** Inside a structure, text like `3` or `true` becomes a number or a boolean unless this is set. */
  readonly type?: "string";
}

/** A new passphrase, or a KMS key as `awskms://KEY?region=REGION`. */
export type SecretsProvider = { readonly passphrase: string } | { readonly kmsUrl: string };

export interface MoveOptions extends LockOptions {
  /** Move their parents too. Otherwise a resource whose parent stays gets the other stack as its parent. */
  readonly includeParents?: boolean;
  readonly confirm?: (urns: readonly Urn[]) => boolean | Promise<boolean>;
}
