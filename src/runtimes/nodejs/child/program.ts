// The process of a Node program. Its argument is the path of the SDK's runner. It loads the SDK, waits for its handover,
// and starts the runner, which takes this module for the program and calls the default export inside the stack.
import { closeSync, readFileSync } from "node:fs";
import { Module } from "node:module";
import { isPlinthError } from "../../../model/diagnostic.ts";
import { DIAGNOSTICS_HEADING } from "../../hosting/crashes.ts";
import type { Handover } from "../program.ts";
import { loadEntry, requireFor } from "./load.ts";
import { preloadSdk } from "./preload.ts";
import { findTopLevelDeclarations, fixScopedFrames, type PositionPatterns, signalOnlySuccess } from "./sdk-fixes.ts";
import { tuneSdk } from "./sdk-tuning.ts";

interface Sdk {
  readonly Resource: PositionPatterns;
  readonly RunError: new (message: string) => Error;
  readonly runtime: { setAllConfig(config: Handover["config"], secretKeys: Handover["secretKeys"]): void };
}

const HANDOVER_DESCRIPTOR = 3;

const [node = "", , runner = ""] = process.argv;
preloadSdk(runner);
const { args, load, config, secretKeys }: Handover = JSON.parse(readFileSync(HANDOVER_DESCRIPTOR, "utf8"));
closeSync(HANDOVER_DESCRIPTOR);
process.argv = [node, runner, ...args];
// As the main module, which it is under Pulumi. `Module.runMain` would set up the user's `--loader` a second time.
(Module as unknown as { _load(file: string, parent: null, isMain: true): void })._load(runner, null, true);

export default async function runProgram(): Promise<unknown> {
  const require = requireFor(load);
  const sdk: Sdk = require("@pulumi/pulumi");
  sdk.runtime.setAllConfig(config, secretKeys);
  findTopLevelDeclarations(sdk.Resource);
  fixScopedFrames();
  signalOnlySuccess(require);
  tuneSdk(require);
  try {
    const exported = await loadEntry(load);
    return await (typeof exported === "function" ? exported() : exported);
  } catch (error) {
    // The SDK logs the message of a RunError as it is.
    throw isPlinthError(error)
      ? new sdk.RunError(`${DIAGNOSTICS_HEADING}\n${JSON.stringify(error.diagnostics)}`)
      : error;
  }
}
