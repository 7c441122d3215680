import { PlinthError } from "../model/diagnostic.ts";
import { didYouMean } from "../util/suggest.ts";
import type * as Options from "./options.ts";

/** Does not compile unless it is given exactly the names of `T`. */
const namesOf =
  <T>() =>
  <const Names extends readonly (keyof T & string)[]>(
    names: Names & ([keyof T] extends [Names[number]] ? unknown : never),
  ): readonly string[] =>
    names;

const HOST = ["environment", "backendUrl", "onNotice", "askPassphrase"] as const;
const VARIABLES = ["variables", "askVariable"] as const;
const RUN = [
  "config",
  ...VARIABLES,
  "parallel",
  "showSecrets",
  "onEvent",
  "signal",
  "forceSignal",
  "askSettings",
] as const;
const ASKING = ["confirm", "skipPreview", "previewOnly", "expectNoChanges"] as const;
const APPLY = [...RUN, ...ASKING, "continueOnError", "message", "lockTimeoutMs"] as const;
const TARGETING = ["target", "targetDependents", "exclude", "excludeDependents"] as const;
const POLICY = ["policyPacks", "policyPackConfigs"] as const;
const DEPLOY = [...TARGETING, ...POLICY, "replace", "refresh", "runProgram", "providerChange", "retryPending"] as const;

export const OPTION_NAMES = {
  project: namesOf<Options.ProjectOptions>()([...HOST, "cwd"]),
  inline: namesOf<Options.InlineOptions>()([...HOST, "name", "program", "config", "packages", "directory"]),
  validate: namesOf<Options.ValidateOptions>()(["variables", "signal", "stack"]),
  explain: namesOf<Options.RunOptions>()(RUN),
  preview: namesOf<Options.PreviewOptions>()([...RUN, ...DEPLOY, "expectNoChanges", "savePlan"]),
  up: namesOf<Options.UpOptions>()([...APPLY, ...DEPLOY, "plan", "allowUnplanned", "askAgain"]),
  refresh: namesOf<Options.RefreshOptions>()([...APPLY, ...TARGETING, "runProgram"]),
  destroy: namesOf<Options.DestroyOptions>()([...APPLY, ...TARGETING, "runProgram", "refresh", "excludeProtected"]),
  import: namesOf<Options.ImportOptions>()([...APPLY, "resources", "runProgram"]),
} as const;

/** Plain JavaScript has no compiler to notice `destroy({ targets })`, which would otherwise destroy everything. */
export function checkOptions(options: object, known: readonly string[]): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!known.includes(name))
      throw new PlinthError(`there is no option \`${name}\``, { hint: didYouMean(name, known) });
    if (["target", "exclude", "replace", ...POLICY].includes(name) && !Array.isArray(value))
      throw new PlinthError(`\`${name}\` must be a list`);
    if (name === "target" && value.length === 0)
      throw new PlinthError("`target` is empty", { hint: "To act on every resource, leave it out." });
    if (name === "parallel" && !(Number.isInteger(value) && value > 0))
      throw new PlinthError("`parallel` must be a whole number, at least 1");
  }
}
