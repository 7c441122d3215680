import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "./installation.ts";

/** The folder for caches and keys. */
export function plinthHome(environment: Environment): string {
  return resolve(environment.PLINTH_HOME || join(environment.HOME || homedir(), ".plinth"));
}

/** Pulumi's own folder, with its plugins and its last login. Plinth only reads it. */
export function pulumiHome(environment: Environment): string {
  return resolve(environment.PULUMI_HOME || join(environment.HOME || homedir(), ".pulumi"));
}
