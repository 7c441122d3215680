import { type Diagnostic, PlinthError } from "../model/diagnostic.ts";
import { openConfiguration } from "../packages/terraform/configuration.ts";
import { isTerraformProject } from "../project/terraform-folder.ts";
import { consoleProgram, type TerraformConsole } from "../runtimes/terraform/run/console.ts";
import { operate } from "./operation.ts";
import type { RunOptions } from "./options.ts";
import type { StackStorage } from "./storage.ts";
import { configurationRequest } from "./terraform-project.ts";

/** Gives `use` a console on the stack's configuration and state. A variable that has no value is unknown. */
export async function openConsole(
  storage: StackStorage,
  options: RunOptions,
  use: (console: TerraformConsole) => Promise<void>,
): Promise<void> {
  const context = { ...storage.workspace.context, signal: options.signal };
  if (!isTerraformProject(context.project)) {
    const { name } = context.project.runtime;
    throw new PlinthError(`the console is for Terraform configurations, and this project's runtime is ${name}`);
  }
  const config = (): ReturnType<StackStorage["config"]> => storage.config(() => true, options.config);
  const request = { purpose: "validate", stack: storage.name, variables: options.variables, config } as const;
  const { configuration } = await openConfiguration(context, await configurationRequest(context, request));

  const errors: Diagnostic[] = [];
  let session: Promise<void> | undefined;
  const program = consoleProgram({ configuration, environment: context.environment }, errors, (console) => {
    session = use(console);
    return session.catch(() => {});
  });
  const onEvent: RunOptions["onEvent"] = (event) => {
    if (event.type === "diagnostic" && event.diagnostic.severity === "error") errors.push(event.diagnostic);
  };
  const task = { operation: "refresh", program: Object.assign(program, { configuration }), observeOnly: true } as const;
  // Once the session has begun, each error has gone to the expression that met it.
  await operate(storage, task, { ...options, onEvent, previewOnly: true, continueOnError: true }).catch(
    (error: unknown) => session ?? Promise.reject(error),
  );
  await session;
}
