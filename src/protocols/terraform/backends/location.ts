import type { Environment } from "../../../host/installation.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import { own, type Value, type ValueMap } from "../../../model/value.ts";

/** A `backend` block, or the `backend` and `config` of a `terraform_remote_state`. */
export interface BackendConfig {
  readonly type: string;
  readonly settings: ValueMap;
}

export interface BackendContext {
  /** The root module's folder. */
  readonly directory: string;
  readonly environment: Environment;
}

/** Where Terraform keeps the state of one workspace. It is only ever read, and no lock is taken. */
export interface StateLocation {
  /** A path or a URL, without credentials. */
  readonly description: string;
  /** `undefined` if there is no state. */
  read(): Promise<string | undefined>;
}

/** A setting that is not empty, as text. */
export function textOf(settings: ValueMap, key: string): string | undefined {
  const value: Value = own(settings, key) ?? null;
  return typeof value === "object" || value === "" ? undefined : String(value);
}

export function missingSetting(type: string, key: string): PlinthError {
  return new PlinthError(`the ${type} backend has no \`${key}\``, {
    hint: "If it is given with -backend-config, run `tofu init` or `terraform init` first, which saves it.",
  });
}
