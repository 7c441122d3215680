import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { PreviewOptions } from "../api/index.ts";
import {
  jsonOption,
  lockTimeoutOption,
  positiveInteger,
  repeated,
  type StackFlag,
  showSecretsOption,
  stackOption,
  yesOption,
} from "./define.ts";
import { addVariableFlags, type VariableFlags } from "./variable-flags.ts";

export interface RunFlags extends StackFlag, VariableFlags {
  readonly config?: readonly string[];
  readonly parallel?: number;
  readonly json?: boolean;
  readonly diff?: boolean;
  readonly showSames?: boolean;
  readonly showSecrets?: boolean;
  readonly suppressOutputs?: boolean;
  readonly debug?: boolean;
}

export function addRunFlags(command: Command): Command {
  command
    .optionsGroup("Output:")
    .option("--diff", "show each resource's provider, source line and properties")
    .addOption(jsonOption())
    .option("--show-sames", "also list the resources that do not change")
    .addOption(showSecretsOption())
    .option("--suppress-outputs", "do not print the stack's outputs")
    .option("-d, --debug", "also print debug messages")
    .optionsGroup("Options:")
    .addOption(stackOption())
    .option("-c, --config <key=value>", "config for this run only; repeatable", repeated)
    .option("-p, --parallel <count>", "how many provider calls may run at once", positiveInteger);
  return addVariableFlags(command);
}

export interface ApplyFlags extends RunFlags {
  readonly yes?: boolean;
  readonly skipPreview?: boolean;
  readonly previewOnly?: boolean;
  readonly expectNoChanges?: boolean;
  readonly continueOnError?: boolean;
  readonly message?: string;
  readonly lockTimeout?: number;
}

export const expectNoChangesOption = (): Option =>
  new Option("--expect-no-changes", "exit with code 2 if anything would change");

/** `import` has no `-f` for `--skip-preview`: in Pulumi's, that names a file. */
export function addApplyFlags(command: Command, skipPreviewFlags = "-f, --skip-preview"): Command {
  return addRunFlags(command)
    .addOption(yesOption())
    .addOption(new Option(skipPreviewFlags, "do not preview first").conflicts("previewOnly"))
    .option("--preview-only", "stop after the preview")
    .addOption(expectNoChangesOption())
    .option("--continue-on-error", "after a failure, go on with what does not depend on it")
    .option("-m, --message <text>", "a note for the stack's history")
    .addOption(lockTimeoutOption());
}

export interface TargetFlags {
  readonly target?: readonly string[];
  readonly targetDependents?: boolean;
  readonly exclude?: readonly string[];
  readonly excludeDependents?: boolean;
}

export function addTargetFlags(command: Command): Command {
  return command
    .optionsGroup("Choosing resources (by URN, unique name, Terraform address or glob; repeatable):")
    .option("-t, --target <resource>", "act on this resource only", repeated)
    .option("--target-dependents", "and on what depends on the targets")
    .option("-x, --exclude <resource>", "leave this resource alone", repeated)
    .option("--exclude-dependents", "and what depends on those");
}

export function targetOptions({ target, targetDependents, exclude, excludeDependents }: TargetFlags): TargetFlags {
  return { target, targetDependents, exclude, excludeDependents };
}

export interface DeployFlags extends TargetFlags {
  readonly replace?: readonly string[];
  readonly refresh?: boolean;
  readonly runProgram?: boolean;
  readonly providerChange?: "keep" | "replace";
  readonly retryPending?: boolean;
  readonly policyPack?: readonly string[];
  readonly policyPackConfig?: readonly string[];
}

export function addRefreshFlags(command: Command): Command {
  return command
    .option("-r, --refresh", "read every resource first")
    .option("--no-refresh", "do not, even if the project file says to")
    .addOption(new Option("--refresh=false", "the same, as Terraform spells it").implies({ refresh: false }))
    .addOption(new Option("--refresh=true").implies({ refresh: true }).hideHelp());
}

/** What `preview` and `up` share. */
export function addDeployFlags(command: Command): Command {
  const providerChange = "what to do with resources that a provider's new config may not reach";
  addRefreshFlags(command)
    .option("--run-program", "with --refresh, read through the providers' current config")
    .addOption(new Option("--provider-change <choice>", providerChange).choices(["keep", "replace"]))
    .option("--retry-pending", "create again what an interrupted run may have created")
    .option("--policy-pack <folder>", "hold the run to a Pulumi policy pack; repeatable", repeated)
    .option("--policy-pack-config <file>", "a JSON config for the pack at the same position", repeated);
  return addTargetFlags(command).option("--replace <resource>", "replace it, even if it has not changed", repeated);
}

export function deployOptions(flags: DeployFlags, cwd: string): PreviewOptions {
  const { replace, refresh, runProgram, providerChange, retryPending } = flags;
  const paths = (given?: readonly string[]): string[] | undefined => given?.map((path) => path && resolve(cwd, path));
  const policies = { policyPacks: paths(flags.policyPack), policyPackConfigs: paths(flags.policyPackConfig) };
  return { ...targetOptions(flags), replace, refresh, runProgram, providerChange, retryPending, ...policies };
}
