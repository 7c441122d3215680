import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { UncertainFailure } from "../../model/provider-error.ts";
import * as calls from "./gen/calls.ts";
import { type LaunchOptions, launch, type Protocol, type RunningPlugin } from "./launch.ts";

interface Method<Request, Response> {
  readonly names: Readonly<Record<Protocol, string>>;
  readonly request: { encode(message: Request): { finish(): Uint8Array } };
  readonly response: { decode(bytes: Uint8Array): Response };
}

function method<Request, Response>(
  request: Method<Request, Response>["request"],
  response: Method<Request, Response>["response"],
  name: string,
  nameIn5 = name,
): Method<Request, Response> {
  return { request, response, names: { 5: `/tfplugin5.Provider/${nameIn5}`, 6: `/tfplugin6.Provider/${name}` } };
}

const METHODS = {
  schema: method(calls.Empty, { decode: (bytes) => bytes }, "GetProviderSchema", "GetSchema"),
  validateSettings: method(
    calls.ValidateSettingsRequest,
    calls.ValidateSettingsResponse,
    "ValidateProviderConfig",
    "PrepareProviderConfig",
  ),
  configure: method(calls.ConfigureRequest, calls.Diagnostics, "ConfigureProvider", "Configure"),
  validate: method(calls.ValidateRequest, calls.Diagnostics, "ValidateResourceConfig", "ValidateResourceTypeConfig"),
  validateData: method(
    calls.ValidateRequest,
    calls.Diagnostics,
    "ValidateDataResourceConfig",
    "ValidateDataSourceConfig",
  ),
  upgrade: method(calls.UpgradeRequest, calls.StateResponse, "UpgradeResourceState"),
  read: method(calls.ReadRequest, calls.ReadResponse, "ReadResource"),
  plan: method(calls.PlanRequest, calls.PlanResponse, "PlanResourceChange"),
  apply: method(calls.ApplyRequest, calls.ApplyResponse, "ApplyResourceChange"),
  import: method(calls.ImportRequest, calls.ImportResponse, "ImportResourceState"),
  readData: method(calls.ReadDataRequest, calls.StateResponse, "ReadDataSource"),
  move: method(calls.MoveRequest, calls.MoveResponse, "MoveResourceState"),
  validateEphemeral: method(calls.ValidateRequest, calls.Diagnostics, "ValidateEphemeralResourceConfig"),
  open: method(calls.OpenRequest, calls.OpenResponse, "OpenEphemeralResource"),
  renew: method(calls.LeaseRequest, calls.RenewResponse, "RenewEphemeralResource"),
  close: method(calls.LeaseRequest, calls.Diagnostics, "CloseEphemeralResource"),
  callFunction: method(calls.FunctionRequest, calls.FunctionResponse, "CallFunction"),
  stop: method(calls.Empty, calls.Empty, "StopProvider", "Stop"),
};

export type MethodName = keyof typeof METHODS;
export type RequestOf<Name extends MethodName> = Parameters<(typeof METHODS)[Name]["request"]["encode"]>[0];
export type ResponseOf<Name extends MethodName> = ReturnType<(typeof METHODS)[Name]["response"]["decode"]>;

/** One provider process, whichever version of the protocol it speaks. */
export interface Client {
  readonly protocol: Protocol;
  /** An `apply` that was sent and not answered rejects with an `UncertainFailure`. */
  call<Name extends MethodName>(name: Name, request: RequestOf<Name>, signal?: AbortSignal): Promise<ResponseOf<Name>>;
  close(): Promise<void>;
}

export const CAPABILITIES: calls.ClientCapabilities = { writeOnly: true };
export const NO_BYTES: Uint8Array = new Uint8Array();

const EXIT_WAIT_MS = 2000;

export async function startClient(options: LaunchOptions): Promise<Client> {
  const plugin = await launch(options);
  const { protocol, channel } = plugin;
  return {
    protocol,
    async call<Name extends MethodName>(name: Name, message: RequestOf<Name>, signal?: AbortSignal) {
      const { names, request, response } = METHODS[name] as Method<RequestOf<Name>, ResponseOf<Name>>;
      const sent = channel.isOpen && !signal?.aborted;
      try {
        return response.decode(await channel.call(names[protocol], request.encode(message).finish(), signal));
      } catch (error) {
        const Failure = name === "apply" && sent ? UncertainFailure : PlinthError;
        const provider = `the provider ${options.address}`;
        if (signal?.aborted) throw new Failure(`${provider} was interrupted before it answered`);
        const ending = channel.isOpen && (error as Error).name === "StatusError" ? undefined : await endOf(plugin);
        if (!ending) throw new Failure(`a call to ${provider} failed: ${messageOf(error)}`);
        throw new Failure(`${provider} crashed: ${ending}`, {
          detail: plugin.crashReport()?.trimEnd(),
          hint: "Run the command again. If it crashes again, report that to the provider's maintainers.",
        });
      }
    },
    async close() {
      // It exits without answering.
      channel.call("/plugin.GRPCController/Shutdown", NO_BYTES).catch(() => {});
      if (!(await endOf(plugin))) await plugin.process.stop(0);
      channel.close();
    },
  };
}

/** How the process ended, if it does so soon. */
function endOf({ ended }: RunningPlugin): Promise<string | undefined> {
  return Promise.race([ended, sleep(EXIT_WAIT_MS, undefined, { ref: false })]);
}
