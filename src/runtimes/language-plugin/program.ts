// Any other language, through the plugin that Pulumi itself would use.

import { join } from "node:path";
import { findExecutable, isExecutable } from "../../host/executable.ts";
import { pulumiHome } from "../../host/home.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import type { Program } from "../../model/monitor.ts";
import type { JsonObject } from "../../model/value-json.ts";
import { LanguageRuntimeDefinition, type RunRequest } from "../../protocols/pulumi/gen/language.ts";
import { PluginProcess } from "../../protocols/pulumi/plugin/process.ts";
import { type Draft, hasRpcCode, RpcCode, Unanswered } from "../../protocols/pulumi/rpc.ts";
import { connect } from "../../protocols/pulumi/rpc-client.ts";
import { writeStruct } from "../../protocols/pulumi/struct.ts";
import { didYouMean } from "../../util/suggest.ts";
import { type HostedRun, hostProgram } from "../hosting/hosted-run.ts";
import { type EntryPoint, entryPointOf, type HostedProject } from "../hosting/project.ts";

const BUILT_IN_RUNTIMES = ["plinth", "yaml", "terraform", "nodejs", "python", "go"];

/** `folder` holds the plugin, if the project file says where it is. */
export function languagePluginProgram(project: HostedProject, folder?: string): Program {
  return async (monitor, signal) => {
    const entry = await entryPointOf(project);
    const name = `pulumi-language-${project.runtime}`;
    const command = await findLanguagePlugin(name, project, folder);
    // The Java and .NET SDKs cannot dial a Unix socket.
    return hostProgram(monitor, "loopback", async (run) => {
      signal.throwIfAborted();
      const options = { name, directory: entry.directory, environment: project.environment, onLine: run.onLine };
      const plugin = new PluginProcess({ command, args: [] }, run.address, options);
      const stop = (): void => void plugin.stop();
      signal.addEventListener("abort", stop);
      try {
        return await runInPlugin(await plugin.port, runRequest(project, entry, run), run.address);
      } finally {
        signal.removeEventListener("abort", stop);
        await plugin.stop();
      }
    });
  };
}

/** An inline program of Pulumi's Automation API, whose process serves the language runtime at `address`. */
export function clientProgram(project: HostedProject, address: string): Program {
  return async (monitor, signal) => {
    const entry = await entryPointOf(project);
    return hostProgram(monitor, "loopback", (run) => {
      signal.throwIfAborted();
      // The SDKs take the engine's address from the first argument.
      const request = { ...runRequest(project, entry, run), args: [run.address], parallel: run.parallel };
      return runInClient(address, request, signal);
    });
  };
}

async function runInClient(
  address: string,
  request: Draft<RunRequest>,
  signal: AbortSignal,
): Promise<string | undefined> {
  const client = connect(LanguageRuntimeDefinition, address);
  try {
    const { error, bail } = await client.run(request, signal);
    return error ? `failed: ${error}` : bail ? "failed" : undefined;
  } catch (error) {
    // Node's SDK reports a program's exception as the failure of the call.
    return `${error instanceof Unanswered ? `did not answer at ${address}` : "failed"}: ${messageOf(error)}`;
  } finally {
    client.close();
  }
}

async function findLanguagePlugin(name: string, project: HostedProject, folder?: string): Promise<string> {
  const { runtime, environment, directory } = project;
  if (folder !== undefined) {
    if (await isExecutable(join(folder, name))) return join(folder, name);
    throw new PlinthError(`\`plugins.languages\` names ${folder}, which holds no executable ${name}`);
  }
  const onPath = await findExecutable(name, environment, directory);
  if (onPath) return onPath;
  const installed = join(pulumiHome(environment), "bin", name);
  if (await isExecutable(installed)) return installed;
  throw new PlinthError(`the runtime ${runtime} is not built in, and its plugin ${name} is not on PATH`, {
    hint:
      didYouMean(runtime, BUILT_IN_RUNTIMES) ||
      `Put it on PATH. Those for Java and .NET come with Pulumi: brew install pulumi. Built in are ${BUILT_IN_RUNTIMES.join(", ")}.`,
  });
}

function runRequest({ options, directory }: HostedProject, entry: EntryPoint, hosted: HostedRun): Draft<RunRequest> {
  const { run } = hosted;
  return {
    organization: run.organization,
    project: run.project,
    stack: run.stack,
    dryRun: run.preview,
    parallel: run.parallel,
    monitorAddress: hosted.address,
    config: hosted.config,
    configSecretKeys: hosted.secretKeys,
    // Older plugins read these two, newer ones `info`.
    pwd: entry.directory,
    program: entry.name,
    info: {
      rootDirectory: directory,
      programDirectory: entry.directory,
      entryPoint: entry.name,
      options: writeStruct(options as JsonObject),
    },
  };
}

async function runInPlugin(
  port: number,
  request: Draft<RunRequest>,
  engineAddress: string,
): Promise<string | undefined> {
  const client = connect(LanguageRuntimeDefinition, `127.0.0.1:${port}`);
  try {
    await client.handshake({ engineAddress }).catch((error: unknown) => {
      if (!hasRpcCode(error, RpcCode.UNIMPLEMENTED)) throw error;
    });
    const { error, bail } = await client.run(request);
    return error ? `failed: ${error}` : bail ? "failed" : undefined;
  } catch (error) {
    return `could not be run by its language plugin: ${messageOf(error)}`;
  } finally {
    client.close();
  }
}
