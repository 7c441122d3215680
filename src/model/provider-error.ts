import { type Diagnostic, isPlinthError, PlinthError } from "./diagnostic.ts";
import type { ResourceState } from "./provider.ts";

/** A create or update failed after it had changed something. The engine stores `state` and tries again next time. */
export class PartialFailure extends PlinthError {
  readonly state: ResourceState;

  constructor(problem: string | readonly Diagnostic[], state: ResourceState) {
    super(problem);
    this.name = "PartialFailure";
    this.state = state;
  }
}

/** A call ended without an answer, as when a provider crashes. The engine keeps the operation listed as interrupted. */
export class UncertainFailure extends PlinthError {
  override name = "UncertainFailure";
}

export interface MissingSetting {
  readonly name: string;
  readonly description?: string;
  readonly secret?: boolean;
}

/** From `checkConfig` or `configure`: required settings have no value. The engine asks for them, or says how to set them. */
export class MissingSettings extends PlinthError {
  readonly settings: readonly MissingSetting[];

  constructor(settings: readonly MissingSetting[]) {
    super(`required settings have no value: ${settings.map(({ name }) => name).join(", ")}`);
    this.name = "MissingSettings";
    this.settings = settings;
  }
}

// By name, so that errors from a second installed copy of the package are known too.
const named = (error: unknown, name: string): boolean => isPlinthError(error) && error.name === name;

export const isPartialFailure = (error: unknown): error is PartialFailure => named(error, "PartialFailure");
export const isUncertainFailure = (error: unknown): error is UncertainFailure => named(error, "UncertainFailure");
export const isMissingSettings = (error: unknown): error is MissingSettings => named(error, "MissingSettings");
