import type { Environment } from "../host/installation.ts";
import type { Diagnostic } from "../model/diagnostic.ts";
import type { Value } from "../model/value.ts";
import type { ProjectSettings } from "./project-file.ts";

/** All that a kind of package, a runtime or a backend is given. */
export interface ProjectContext {
  readonly project: ProjectSettings;
  readonly environment: Environment;
  /** `PLINTH_HOME`, absolute. */
  readonly home: string;
  readonly notify: (notice: Diagnostic) => void;
  /** Fires when the user cancels the operation under way. */
  readonly signal?: AbortSignal;
  /** The config of the stack that an operation is under way on. */
  readonly stackConfig?: ReadonlyMap<string, Value>;
}

/** Whether inputs are to stand in for outputs that a preview cannot know. */
export function wantsLegacyPreview(environment: Environment): boolean {
  const setting = environment.PLINTH_LEGACY_PROVIDER_PREVIEW ?? environment.PULUMI_LEGACY_PROVIDER_PREVIEW;
  return /^(1|true)$/i.test(setting ?? "");
}
